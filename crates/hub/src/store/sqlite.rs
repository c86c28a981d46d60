//! `hub-core`'s SQL trait on rusqlite. Statements are cached, and values are borrowed in both directions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use autopilot_hub_core::sql::{Database, Row, RowVisitor, Value};
use autopilot_hub_core::{Error, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

pub(super) struct Sqlite<'a>(pub &'a Connection);

struct SqliteRow<'a>(&'a rusqlite::Row<'a>);

pub(super) fn storage_error(error: impl std::error::Error) -> Error {
    Error::Storage(error.to_string())
}

impl Sqlite<'_> {
    fn run(&self, sql: &str) -> Result<()> {
        self.0.prepare_cached(sql).and_then(|mut statement| statement.execute([])).map_err(storage_error)?;
        Ok(())
    }
}

impl Database for Sqlite<'_> {
    fn query(&self, sql: &str, parameters: &[Value], visit: &mut RowVisitor) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql).map_err(storage_error)?;
        let mut rows =
            statement.query(params_from_iter(parameters.iter().map(borrow))).map_err(storage_error)?;
        while let Some(row) = rows.next().map_err(storage_error)? {
            if visit(&SqliteRow(row))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.0.execute_batch(sql).map_err(storage_error)
    }

    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.run("SAVEPOINT work")?;
        // One bad job must not end the only writer.
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Bug));
        if outcome.is_err() {
            // After some failures, such as a full disk, SQLite has rolled back the whole transaction itself.
            if self.0.is_autocommit() {
                return outcome;
            }
            self.run("ROLLBACK TO work")?;
        }
        self.run("RELEASE work")?;
        outcome
    }

    fn schema_version(&self) -> Result<usize> {
        self.0.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(storage_error)
    }

    fn set_schema_version(&self, version: usize) -> Result<()> {
        self.0.pragma_update(None, "user_version", version).map_err(storage_error)
    }
}

impl Row for SqliteRow<'_> {
    fn column(&self, index: usize) -> Result<Value<'_>> {
        Ok(match self.0.get_ref(index).map_err(storage_error)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(bytes) => Value::Text(str::from_utf8(bytes).map_err(storage_error)?.into()),
            ValueRef::Blob(bytes) => Value::Blob(bytes.into()),
        })
    }
}

fn borrow<'a>(value: &'a Value) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Real(number) => ValueRef::Real(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Blob(bytes) => ValueRef::Blob(bytes),
    }
}
