//! `images`: the images of each record. The schema deletes them with it.

use crate::error::{Error, Result};
use crate::ids::RoomNumber;
use crate::sql::{Database, FromSql, ToSql, Value, params};

pub(crate) struct Content(pub Vec<u8>);

impl ToSql for Content {
    fn to_sql(&self) -> Value<'_> {
        Value::Blob(self.0.as_slice().into())
    }
}

impl FromSql for Content {
    fn from_sql(value: Value) -> Result<Self> {
        match value {
            Value::Blob(bytes) => Ok(Self(bytes.into_owned())),
            _ => Err(Error::Storage("a column does not hold an image".to_owned())),
        }
    }
}

pub(crate) fn insert(
    db: &dyn Database,
    room: RoomNumber,
    seq: u64,
    position: usize,
    content: &Content,
) -> Result<()> {
    let sql = "INSERT INTO images (room, seq, position, content) VALUES (?1, ?2, ?3, ?4)";
    db.execute(sql, params![room, seq, position, content])
}

pub(crate) fn get(db: &dyn Database, room: RoomNumber, seq: u64, position: u64) -> Result<Option<Content>> {
    let sql = "SELECT content FROM images WHERE room = ?1 AND seq = ?2 AND position = ?3";
    db.optional(sql, params![room, seq, position])
}
