//! Where things are in a thread.

use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::Place;
use serde::{Deserialize, Serialize};

/// An entry's identity and its position. Keys sort as entries show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[u64; 2]", into = "[u64; 2]")]
pub enum EntryKey {
    /// Where the backend put it.
    Placed(Place),
    /// A card whose request, made in this record, still waits. At the end of the thread it is seen however old
    /// its call is, and it stays still while others write. Once it is settled, the card goes back.
    Docked(Seq),
    /// The user's own message, written at this time, which the backend has yet to take.
    Unsent(Timestamp),
}

impl EntryKey {
    /// No key comes before it.
    pub const FIRST: Self = Self::Placed(Place(0, 0));

    pub fn place(self) -> Option<Place> {
        match self {
            Self::Placed(place) => Some(place),
            Self::Docked(_) | Self::Unsent(_) => None,
        }
    }
}

impl From<Place> for EntryKey {
    fn from(place: Place) -> Self {
        Self::Placed(place)
    }
}

// Stored bookmarks and the toolkit's lists name an entry by two numbers that sort as its key does.
// No backend's groups come near the top of the range, so the last two stand for the other variants.
const DOCKED_GROUP: u64 = u64::MAX - 1;
const UNSENT_GROUP: u64 = u64::MAX;

impl From<EntryKey> for [u64; 2] {
    fn from(key: EntryKey) -> Self {
        match key {
            EntryKey::Placed(Place(group, slot)) => [group, slot],
            EntryKey::Docked(Seq(seq)) => [DOCKED_GROUP, seq],
            EntryKey::Unsent(written_at) => [UNSENT_GROUP, written_at.0.cast_unsigned()],
        }
    }
}

impl From<[u64; 2]> for EntryKey {
    fn from([group, slot]: [u64; 2]) -> Self {
        match group {
            DOCKED_GROUP => Self::Docked(Seq(slot)),
            // "Select all" ends at the greatest pair, which must stay after every message.
            UNSENT_GROUP => Self::Unsent(Timestamp(slot.try_into().unwrap_or(i64::MAX))),
            _ => Self::Placed(Place(group, slot)),
        }
    }
}

/// Where a reader is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The entry at the top.
    #[serde(rename = "place")]
    pub key: EntryKey,
    /// Its row at the top.
    pub row: usize,
    /// How many pixels of that row are out of view.
    pub offset: f32,
}

impl Bookmark {
    /// With the start of this entry at the top.
    pub fn at(key: EntryKey) -> Self {
        Self { key, row: 0, offset: 0.0 }
    }
}

/// A place between two characters. Spots sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub key: EntryKey,
    pub row: usize,
    /// An index into the row's selectable texts.
    pub part: usize,
    /// It may be past the end of that text.
    pub byte: usize,
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::{EntryKey, Place, Seq, Timestamp};

    #[test]
    fn keys_survive_their_encoding_and_sort_the_same_in_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut key = || match random.u8(..3) {
            0 => EntryKey::Placed(Place(random.u64(..1 << 50) >> random.u8(..50), random.u64(..))),
            1 => EntryKey::Docked(Seq(random.u64(..))),
            _ => EntryKey::Unsent(Timestamp(random.i64(0..))),
        };
        for _ in 0..1_000 {
            let one = key();
            let other = key();
            assert_eq!(EntryKey::from(<[u64; 2]>::from(one)), one);
            assert_eq!(<[u64; 2]>::from(one).cmp(&other.into()), one.cmp(&other));
        }
    }
}
