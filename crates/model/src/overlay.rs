//! The state of the autopilot chat pane.

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{CallUpdate, Place, Utterance, Voice};

use crate::conversation::Conversation;
use crate::thread::{Delivery, Thread};

/// The user's questions take the groups from here on, so they stay after an intro that is still being told.
pub(crate) const TALK_START: u64 = 1 << 40;

/// Whether a floating pane shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Visibility {
    /// Whether it does.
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
    /// What it holds.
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
        let entries = self.thread().entries();
        let last = entries.partition_point(|entry| entry.place.0 < TALK_START).checked_sub(1);
        Place(last.map_or(0, |index| entries[index].place.0 + 1), 0)
    }

    /// Whether it is shown.
    pub fn is_visible(&self) -> bool {
        self.visibility.is_visible
    }

    /// Who it was shown to.
    pub fn user_name(&self) -> Option<&str> {
        self.user_name.as_deref()
    }

    /// Its entries.
    pub fn thread(&self) -> &Thread {
        &self.conversation.thread
    }

    /// Adds a user's, assistant's, system or error message at the end.
    pub fn push(&mut self, voice: Voice, text: impl Into<String>) -> Place {
        let place = self.next_place();
        self.conversation.thread.say(place, Utterance::new(voice, text), Delivery::Stored);
        place
    }

    /// Adds a tool card at the end. Later reports go to the place that this returns.
    pub fn push_tool(&mut self, update: CallUpdate) -> Place {
        let place = self.next_place();
        self.conversation.thread.report(place, update);
        place
    }
}
