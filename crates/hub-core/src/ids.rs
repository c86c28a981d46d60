//! The database's own keys. No client sees any of them.

use autopilot_protocol::access::Member;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::sql::{FromRow, FromSql, Row, ToSql, Value};

/// Holding one means that access to the room has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomNumber(i64);

/// Holding one means that access to the task's room has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskNumber(pub(crate) i64);

/// Whose rooms a key reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner(pub i64);

impl Owner {
    /// The user whose data folder this is, or on a team hub the team.
    pub const HOST: Self = Self(1);
    /// Has the rooms that are being deleted.
    pub(crate) const NOBODY: Self = Self(0);

    /// A team shares its rooms, but each member has their own devices. Those are kept under this owner.
    pub fn of_devices(self, member: Option<&Member>) -> Self {
        member.filter(|_| self == Self::HOST).map_or(self, |member| Self(-member.id.cast_signed()))
    }

    /// Whether the devices that are kept under this owner are of someone who reads the rooms of `owner`.
    pub fn reads(self, owner: Self) -> bool {
        self == owner || (owner == Self::HOST && self.0 < 0)
    }
}

/// A room, to the code that sends its notifications. On a team hub that code has another database than the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel(pub i64);

impl From<RoomNumber> for Channel {
    fn from(RoomNumber(number): RoomNumber) -> Self {
        Self(number)
    }
}

macro_rules! integer_column {
    ($($type:ty),*) => {$(
        impl ToSql for $type {
            fn to_sql(&self) -> Value<'_> {
                self.0.to_sql()
            }
        }

        impl FromSql for $type {
            fn from_sql(value: Value) -> Result<Self> {
                i64::from_sql(value).map(Self)
            }
        }
    )*};
}
integer_column!(RoomNumber, TaskNumber, Owner, Channel);

/// An agent in its room. Names are unique within a room only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentRef {
    pub room: RoomNumber,
    pub name: String,
}

impl AgentRef {
    pub fn new(room: RoomNumber, name: impl Into<String>) -> Self {
        Self { room, name: name.into() }
    }

    /// `claude` for `claude-2`.
    pub(crate) fn name_without_number(&self) -> &str {
        let stem = self.name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        stem.strip_suffix('-').unwrap_or(&self.name)
    }
}

impl FromRow for AgentRef {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self { room: row.get(0)?, name: row.get(1)? })
    }
}
