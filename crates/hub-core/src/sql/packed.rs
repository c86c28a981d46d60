//! Text that is stored deflated.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;

use super::value::{FromSql, ToSql, Value};
use crate::error::{Error, Result};

/// The quickest. The next one saves a tenth more, and takes over twice as long.
const LEVEL: u8 = 1;

pub(crate) struct Packed(Vec<u8>);

impl Packed {
    pub(crate) fn new(text: &str) -> Self {
        Self(compress_to_vec(text.as_bytes(), LEVEL))
    }
}

impl ToSql for Packed {
    fn to_sql(&self) -> Value<'_> {
        Value::Blob(self.0.as_slice().into())
    }
}

/// The text of a column that may be [`Packed`].
pub(crate) struct Unpacked(pub String);

impl FromSql for Unpacked {
    fn from_sql(value: Value) -> Result<Self> {
        let Value::Blob(bytes) = value else { return String::from_sql(value).map(Self) };
        let text = decompress_to_vec(&bytes).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        text.map(Self).ok_or_else(|| Error::Storage("a compressed record is damaged".to_owned()))
    }
}
