//! How far back a thread's history has been read.

use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::Place;

use crate::thread::EntryKey;

/// It comes after every record, so the page before it is the latest. JSON's readers can all count this far.
pub(super) const END: Seq = Seq((1 << 53) - 1);

/// The history before what is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Older {
    /// There is none, or the network has not said yet.
    #[default]
    Nothing,
    Before(Seq),
    /// The page before this record is on its way.
    Loading(Seq),
    /// The backend refused a page. It is asked again once the room is loaded afresh.
    Refused,
}

impl Older {
    pub fn exists(self) -> bool {
        matches!(self, Self::Before(_) | Self::Loading(_))
    }

    /// Whether there is a page that has not been asked for.
    pub fn can_be_loaded(self) -> bool {
        matches!(self, Self::Before(_))
    }

    /// Whether the entry at `key` may be in it.
    pub(super) fn may_hold(self, key: EntryKey) -> bool {
        let (Self::Before(first_loaded) | Self::Loading(first_loaded)) = self else { return false };
        key.place().is_some_and(|Place(group, _)| Seq(group) < first_loaded)
    }
}
