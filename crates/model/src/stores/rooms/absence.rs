//! A stretch of a conversation that the user missed.

use autopilot_protocol::Timestamp;
use autopilot_protocol::digest::Since;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::Place;
use serde::{Deserialize, Serialize};

use crate::thread::EntryKey;

/// How far the user has got with its catch-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Progress {
    Unread,
    /// It has been on screen while they were there.
    Seen,
    /// It shows again only if they ask for it.
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    /// The record after which its catch-up goes.
    after: Seq,
    /// Where it starts for a user who has never been here. Otherwise it starts with `after`.
    first_visit_since: Option<Timestamp>,
    pub(super) progress: Progress,
}

impl Absence {
    pub(super) fn after(last_seen: Seq) -> Self {
        Self { after: last_seen, first_visit_since: None, progress: Progress::Unread }
    }

    pub(super) fn last_day(after: Seq, now: Timestamp) -> Self {
        Self { after, first_visit_since: Some(now.shifted(-Timestamp::DAY)), progress: Progress::Unread }
    }

    /// The last record that the user had seen, unless they had seen none.
    pub fn left_off(self) -> Option<Seq> {
        self.first_visit_since.is_none().then_some(self.after)
    }

    /// The place of its catch-up among a thread's entries. No entry has it.
    pub fn key(self) -> EntryKey {
        Place(self.after.0, u64::MAX).into()
    }

    pub(super) fn since(self) -> Since {
        self.first_visit_since.map_or(Since::Seq(self.after.0), Since::Time)
    }
}
