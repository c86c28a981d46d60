//! Where the user left off in the open room, and what they missed.

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::digest::Since;

use super::OpenRoom;
use crate::Effect;
use crate::catch_up::CatchUp;

/// What the user is shown on coming back.
#[derive(Debug, Default)]
pub struct Visit {
    /// The last sequence number that they had seen, if more came after it.
    pub left_off: Option<u64>,
    /// The cards, until they are dismissed.
    pub catch_up: Option<CatchUp>,
    /// Whether the thread has shown as it now stands. Until then nothing counts as seen.
    pub(super) has_begun: bool,
    pub(super) is_awaited: bool,
}

impl OpenRoom {
    /// The user is back, or here for the first time, in which case they are told of the last day.
    pub(crate) fn begin_visit(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let looked = ["", self.desk.agent.as_deref().unwrap_or_default()]
            .map(|thread| self.desk.looked.get(thread).copied());
        let looked = looked.into_iter().flatten().max();
        self.visit.has_begun = true;
        if looked.unwrap_or(0) < self.last_seq() {
            let since = looked.map_or(Since::Time(now.shifted(-Timestamp::DAY)), Since::Seq);
            (self.visit.left_off, self.visit.is_awaited) = (looked, true);
            effects.push(FleetRequest::Digest(self.id.clone(), since).into());
        }
    }

    /// Notes that all of the thread so far has been before the user's eyes.
    pub(crate) fn mark_looked(&mut self) {
        if !self.visit.has_begun {
            return;
        }
        let (thread, last_seq) = (self.desk.agent.clone().unwrap_or_default(), self.last_seq());
        if thread.is_empty() {
            self.desk.looked.clear();
        }
        self.desk.looked.insert(thread, last_seq);
    }
}
