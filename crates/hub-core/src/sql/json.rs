use serde::Serialize;
use serde::de::DeserializeOwned;

use super::packed::Unpacked;
use super::value::{FromSql, ToSql, Value, mismatch};
use crate::error::{Error, Result};

/// A column that holds JSON, which is read even if it is packed.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Value<'_> {
        Value::Text(serde_json::to_string(&self.0).expect("stored types have string keys").into())
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn from_sql(value: Value) -> Result<Self> {
        let text = match value {
            Value::Text(text) => text,
            Value::Blob(_) => Unpacked::from_sql(value)?.0.into(),
            _ => return Err(mismatch("JSON")),
        };
        serde_json::from_str(&text).map(Self).map_err(|error| Error::Storage(error.to_string()))
    }
}
