//! Text that is stored deflated: its length in four bytes, the lowest first, and then a zlib stream.

use zlib_rs::{DeflateConfig, InflateConfig, ReturnCode};

use super::value::{FromSql, ToSql, Value};
use crate::error::{Error, Result};

/// The quickest that fits its codes to the text.
const LEVEL: i32 = 2;

pub(crate) struct Packed(Vec<u8>);

impl Packed {
    pub(crate) fn new(text: &str) -> Self {
        let length = u32::try_from(text.len()).expect("records are cut far below 4 GiB");
        let mut room = vec![0; zlib_rs::compress_bound(text.len())];
        let (stream, code) = zlib_rs::compress_slice(&mut room, text.as_bytes(), DeflateConfig::new(LEVEL));
        assert_eq!(code, ReturnCode::Ok, "the bound holds any text");
        Self([&length.to_le_bytes(), &*stream].concat())
    }

    /// Equal for equal texts, and below 2^53.
    pub(crate) fn digest(text: &str) -> u64 {
        let length = text.len() as u64 % (1 << 20);
        (length << 32) | u64::from(zlib_rs::crc32::crc32(0, text.as_bytes()))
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
        unpack(&bytes).map(Self).ok_or_else(|| Error::Storage("a compressed record is damaged".to_owned()))
    }
}

fn unpack(bytes: &[u8]) -> Option<String> {
    let (length, stream) = bytes.split_first_chunk()?;
    let mut text = vec![0; usize::try_from(u32::from_le_bytes(*length)).ok()?];
    let (written, code) = zlib_rs::decompress_slice(&mut text, stream, InflateConfig::default());
    let is_whole = code == ReturnCode::Ok && written.len() == text.len();
    String::from_utf8(text).ok().filter(|_| is_whole)
}
