//! The interface to SQLite, small enough to implement on a Cloudflare Durable Object.
//!
//! That sets the limits which all SQL in this crate keeps to: no `PRAGMA`, `BEGIN` or `SAVEPOINT`, at most
//! 100 parameters, and integers within [`MAX_INTEGER`]. Numbers may also be bound and read as floats, so a
//! query that needs integer division casts.
//!
//! A Durable Object also refuses a row of more than 2 MB, which a record can exceed. Nothing here splits one.

mod database;
mod json;
mod packed;
mod row;
mod value;

pub use database::{Database, RowVisitor};
pub(crate) use json::Json;
pub(crate) use packed::{Packed, Unpacked};
pub(crate) use row::FromRow;
pub use row::Row;
pub(crate) use value::{FromSql, ToSql, UNBOUNDED, params};
pub use value::{MAX_INTEGER, Value};
