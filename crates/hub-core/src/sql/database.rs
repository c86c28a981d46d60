use std::ops::ControlFlow;

use super::row::{FromRow, Row};
use super::value::Value;
use crate::error::{Error, Result};

pub type RowVisitor<'a> = dyn FnMut(&dyn Row) -> Result<ControlFlow<()>> + 'a;

/// One synchronous SQLite connection, with foreign keys enforced. Its own failures are [`Error::Storage`].
pub trait Database {
    /// Runs one statement, and gives its rows to `visit` until that breaks. `visit` runs no SQL.
    ///
    /// The set of texts is small and fixed, so they are worth caching as prepared statements.
    fn query(&self, sql: &str, parameters: &[Value], visit: &mut RowVisitor) -> Result<()>;

    /// Runs several statements that take no parameters.
    fn execute_script(&self, sql: &str) -> Result<()>;

    /// Calls `work` once, and undoes all that it wrote if it fails. Calls may nest.
    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()>;

    /// The number of migrations that have run, which is zero in a new database.
    fn schema_version(&self) -> Result<usize>;

    /// Takes part in the surrounding [`Database::atomically`], as any write does.
    fn set_schema_version(&self, version: usize) -> Result<()>;
}

impl dyn Database + '_ {
    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.query(sql, parameters, &mut |_| Ok(ControlFlow::Continue(())))
    }

    pub fn all<T: FromRow>(&self, sql: &str, parameters: &[Value]) -> Result<Vec<T>> {
        self.take_until(sql, parameters, |_| false)
    }

    /// The rows up to and including the first for which `is_last` holds.
    pub fn take_until<T: FromRow>(
        &self,
        sql: &str,
        parameters: &[Value],
        mut is_last: impl FnMut(&T) -> bool,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.query(sql, parameters, &mut |row| {
            let row = T::from_row(row)?;
            let flow = if is_last(&row) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
            rows.push(row);
            Ok(flow)
        })?;
        Ok(rows)
    }

    /// The first row. A statement with `RETURNING` has made all its changes by then.
    pub fn optional<T: FromRow>(&self, sql: &str, parameters: &[Value]) -> Result<Option<T>> {
        let mut first = None;
        self.query(sql, parameters, &mut |row| {
            first = Some(T::from_row(row)?);
            Ok(ControlFlow::Break(()))
        })?;
        Ok(first)
    }

    pub fn one<T: FromRow>(&self, sql: &str, parameters: &[Value]) -> Result<T> {
        self.optional(sql, parameters)?.ok_or_else(|| Error::Storage("a row is missing".to_owned()))
    }

    pub fn exists(&self, sql: &str, parameters: &[Value]) -> Result<bool> {
        Ok(self.optional::<()>(sql, parameters)?.is_some())
    }
}
