//! The state of the autopilot chat pane.

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{CallUpdate, Place, Utterance, Voice};

use crate::conversation::Conversation;
use crate::thread::{Delivery, Thread};

/// A chat that floats over another view. It is hidden until shown.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// What it holds.
    pub conversation: Conversation,
    is_visible: bool,
    toggled_at: Timestamp,
    user_name: Option<String>,
}

impl Overlay {
    /// Shows it to the user of this name.
    pub fn show(&mut self, user_name: Option<&str>, now: Timestamp) {
        self.user_name = user_name.map(str::to_owned);
        self.set_visible(true, now);
    }

    /// Hides it. What it holds is kept.
    pub fn hide(&mut self, now: Timestamp) {
        self.set_visible(false, now);
    }

    fn set_visible(&mut self, is_visible: bool, now: Timestamp) {
        if std::mem::replace(&mut self.is_visible, is_visible) != is_visible {
            self.toggled_at = now;
        }
    }

    /// Whether it is shown.
    pub fn is_visible(&self) -> bool {
        self.is_visible
    }

    /// When it was last shown or hidden.
    pub fn toggled_at(&self) -> Timestamp {
        self.toggled_at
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
        let place = self.thread().next_place();
        self.conversation.thread.say(place, Utterance::new(voice, text), Delivery::Stored);
        place
    }

    /// Adds a tool card at the end. Later reports go to the place that this returns.
    pub fn push_tool(&mut self, update: CallUpdate) -> Place {
        let place = self.thread().next_place();
        self.conversation.thread.report(place, update);
        place
    }
}
