//! The state of the autopilot chat pane.

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{CallUpdate, ChatMessage, Place, Voice};

use crate::conversation::Conversation;
use crate::thread::{Delivery, Thread};

/// The user's questions take the groups from here on, so they stay after an intro that is still being told.
pub(crate) const FIRST_QUESTION_GROUP: u64 = 1 << 40;

/// Whether a floating pane shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Visibility {
    pub is_visible: bool,
    /// Since when.
    pub toggled_at: Timestamp,
}

impl Visibility {
    pub(crate) fn set(&mut self, is_visible: bool, now: Timestamp) {
        if std::mem::replace(&mut self.is_visible, is_visible) != is_visible {
            self.toggled_at = now;
        }
    }
}

/// A chat that floats over another view. It is hidden until shown.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub conversation: Conversation,
    visibility: Visibility,
    user_name: Option<String>,
}

impl Overlay {
    /// Shows it to the user of this name.
    pub fn show(&mut self, user_name: Option<&str>, now: Timestamp) {
        self.user_name = user_name.map(str::to_owned);
        self.visibility.set(true, now);
    }

    /// Hides it. What it holds is kept.
    pub fn hide(&mut self, now: Timestamp) {
        self.visibility.set(false, now);
    }

    /// Whether it shows, and since when.
    pub fn visibility(&self) -> Visibility {
        self.visibility
    }

    fn next_place(&self) -> Place {
        let places = self.thread().entries().iter().rev().filter_map(|entry| entry.key.place());
        let last_group = places.map(|Place(group, _)| group).find(|group| *group < FIRST_QUESTION_GROUP);
        Place(last_group.map_or(0, |group| group + 1), 0)
    }

    pub fn is_visible(&self) -> bool {
        self.visibility.is_visible
    }

    pub(crate) fn was_ever_shown(&self) -> bool {
        self.visibility.is_visible || self.visibility.toggled_at != Timestamp::default()
    }

    /// Who it was shown to.
    pub fn user_name(&self) -> Option<&str> {
        self.user_name.as_deref()
    }

    pub fn thread(&self) -> &Thread {
        &self.conversation.thread
    }

    /// Adds a user's, assistant's, system or error message at the end.
    pub fn push(&mut self, voice: Voice, text: impl Into<String>) -> Place {
        let place = self.next_place();
        self.conversation.thread.say(place.into(), ChatMessage::new(voice, text), Delivery::Stored);
        place
    }

    /// Adds a tool card at the end. Later reports go to the place that this returns.
    pub fn push_tool(&mut self, update: CallUpdate) -> Place {
        let place = self.next_place();
        self.conversation.thread.report(place, update);
        place
    }
}
