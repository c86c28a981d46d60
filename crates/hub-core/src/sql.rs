//! The interface to SQLite, small enough to implement on a Cloudflare Durable Object.
//!
//! That sets the limits which all SQL in this crate keeps to: no `PRAGMA`, `BEGIN` or `SAVEPOINT`, at most
//! 100 parameters, and integers within [`MAX_INTEGER`]. Numbers may also be bound and read as floats, so a
//! query that needs integer division casts.
//!
//! A Durable Object also refuses a row of more than 2 MB. The team hub stores a larger value in pieces, and SQL then
//! cannot look into it, so a query that must not miss one selects it whole.

mod database;
mod json;
mod packed;
mod row;
mod value;

pub use database::{Database, RowVisitor};
pub use json::Json;
pub(crate) use packed::{Packed, Unpacked};
pub use row::{FromRow, Row};
pub(crate) use value::UNBOUNDED;
pub use value::{FromSql, MAX_INTEGER, ToSql, Value, params};
