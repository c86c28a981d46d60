use std::borrow::Cow;

use autopilot_protocol::Timestamp;

use crate::error::{Error, Result};

/// The largest integer that a JavaScript number holds exactly.
pub const MAX_INTEGER: i64 = (1 << 53) - 1;

/// An upper bound or a `LIMIT` that leaves no row out.
pub(crate) const UNBOUNDED: u64 = MAX_INTEGER as u64;

/// A parameter or a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Blob(Cow<'a, [u8]>),
}

/// The parameters `?1`, `?2` and so on, borrowed where possible.
#[macro_export]
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::ToSql::to_sql(&$value)),*] };
}
pub use params;

pub trait ToSql {
    fn to_sql(&self) -> Value<'_>;
}

pub trait FromSql: Sized {
    fn from_sql(value: Value) -> Result<Self>;
}

pub(super) fn mismatch(expected: &str) -> Error {
    Error::Storage(format!("a column does not hold {expected}"))
}

impl<T: ToSql + ?Sized> ToSql for &T {
    fn to_sql(&self) -> Value<'_> {
        (**self).to_sql()
    }
}

impl<T: ToSql> ToSql for Option<T> {
    fn to_sql(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::to_sql)
    }
}

impl<T: FromSql> FromSql for Option<T> {
    fn from_sql(value: Value) -> Result<Self> {
        match value {
            Value::Null => Ok(None),
            value => T::from_sql(value).map(Some),
        }
    }
}

/// Saturates at [`MAX_INTEGER`]. No stored count or time comes near it, so as a bound it selects the same rows.
impl ToSql for i64 {
    fn to_sql(&self) -> Value<'_> {
        integer(*self)
    }
}

fn integer(number: i64) -> Value<'static> {
    Value::Integer(number.clamp(-MAX_INTEGER, MAX_INTEGER))
}

impl FromSql for i64 {
    fn from_sql(value: Value) -> Result<Self> {
        match value {
            Value::Integer(number) => Ok(number),
            Value::Real(number) if number.fract() == 0.0 => Ok(number as Self),
            _ => Err(mismatch("an integer")),
        }
    }
}

macro_rules! unsigned {
    ($($type:ty),*) => {$(
        impl ToSql for $type {
            fn to_sql(&self) -> Value<'_> {
                integer(i64::try_from(*self).unwrap_or(MAX_INTEGER))
            }
        }

        impl FromSql for $type {
            fn from_sql(value: Value) -> Result<Self> {
                Self::try_from(i64::from_sql(value)?).map_err(|_| mismatch("a count"))
            }
        }
    )*};
}
unsigned!(u16, u32, u64, usize);

impl ToSql for bool {
    fn to_sql(&self) -> Value<'_> {
        Value::Integer(i64::from(*self))
    }
}

impl FromSql for bool {
    fn from_sql(value: Value) -> Result<Self> {
        Ok(i64::from_sql(value)? != 0)
    }
}

impl ToSql for f64 {
    fn to_sql(&self) -> Value<'_> {
        Value::Real(*self)
    }
}

impl FromSql for f64 {
    fn from_sql(value: Value) -> Result<Self> {
        match value {
            Value::Real(number) => Ok(number),
            Value::Integer(number) => Ok(number as Self),
            _ => Err(mismatch("a number")),
        }
    }
}

impl ToSql for str {
    fn to_sql(&self) -> Value<'_> {
        Value::Text(self.into())
    }
}

impl ToSql for String {
    fn to_sql(&self) -> Value<'_> {
        Value::Text(self.into())
    }
}

impl FromSql for String {
    fn from_sql(value: Value) -> Result<Self> {
        match value {
            Value::Text(text) => Ok(text.into_owned()),
            _ => Err(mismatch("text")),
        }
    }
}

impl ToSql for Timestamp {
    fn to_sql(&self) -> Value<'_> {
        integer(self.0)
    }
}

impl FromSql for Timestamp {
    fn from_sql(value: Value) -> Result<Self> {
        i64::from_sql(value).map(Self)
    }
}
