use super::value::{FromSql, Value};
use crate::error::Result;

/// One row of a result, which may borrow from the database's own memory.
pub trait Row {
    /// Columns count from zero.
    fn column(&self, index: usize) -> Result<Value<'_>>;
}

impl dyn Row + '_ {
    pub fn get<T: FromSql>(&self, index: usize) -> Result<T> {
        T::from_sql(self.column(index)?)
    }
}

pub trait FromRow: Sized {
    fn from_row(row: &dyn Row) -> Result<Self>;
}

impl FromRow for () {
    fn from_row(_: &dyn Row) -> Result<Self> {
        Ok(())
    }
}

impl<T: FromSql> FromRow for T {
    fn from_row(row: &dyn Row) -> Result<Self> {
        row.get(0)
    }
}

impl<A: FromSql, B: FromSql> FromRow for (A, B) {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok((row.get(0)?, row.get(1)?))
    }
}

impl<A: FromSql, B: FromSql, C: FromSql> FromRow for (A, B, C) {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok((row.get(0)?, row.get(1)?, row.get(2)?))
    }
}
