//! Whether the user is at the window.

use std::time::Duration;

use autopilot_protocol::Timestamp;

/// A glance at another window, or a pause to read, is no absence.
pub(super) const ABSENCE: Duration = Duration::from_secs(60);
/// A moving pointer is noted no more often than this.
const RESOLUTION: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Presence {
    is_elsewhere: bool,
    /// When they last did something here.
    active_at: Timestamp,
}

impl Presence {
    /// Whether the window has the focus, and has had input in the last minute.
    pub(crate) fn is_active(self, now: Timestamp) -> bool {
        !self.is_elsewhere && now.since(self.active_at) < ABSENCE
    }

    pub(crate) fn has_focus(self) -> bool {
        !self.is_elsewhere
    }

    pub(super) fn active_at(self) -> Timestamp {
        self.active_at
    }

    pub(crate) fn is_input_news(self, now: Timestamp) -> bool {
        self.has_focus() && now.since(self.active_at) >= RESOLUTION
    }

    /// Returns whether this ends an absence.
    pub(super) fn on_input(&mut self, now: Timestamp) -> bool {
        let before = std::mem::replace(&mut self.active_at, now);
        now.since(before) >= ABSENCE
    }

    pub(super) fn set_focused(&mut self, is_focused: bool) {
        self.is_elsewhere = !is_focused;
    }
}
