//! The database's own keys. None of them goes on the wire.

use crate::error::Result;
use crate::sql::{FromRow, FromSql, Row, ToSql, Value};

/// Holding one means that access to the room has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomNumber(i64);

/// Holding one means that access to the task's room has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskNumber(pub(crate) i64);

/// Whose rooms a key reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(i64);

impl Owner {
    /// The user whose data folder this is.
    pub const HOST: Self = Self(1);
    /// Has the rooms that are being deleted.
    pub(crate) const NOBODY: Self = Self(0);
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
integer_column!(RoomNumber, TaskNumber, Owner);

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
