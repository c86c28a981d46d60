//! A row holds at most 2 MB, and a record can have 12. So a large value is stored in pieces, and its row gets a reference.
//!
//! A reference has its value's type and is valid JSON, so SQL that looks into it finds nothing and does not fail.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use autopilot_hub_core::sql::{Database, Value, params};
use autopilot_hub_core::{Error, Result};
use sha2::{Digest, Sha256};

/// No row has more than two columns that can be this large.
const VALUE_BYTES: usize = 900_000;
/// A reference is these around the digest.
const OPENING: &str = r#"{"spilled":""#;
const CLOSING: &str = r#""}"#;
const REFERENCE_BYTES: usize = OPENING.len() + 64 + CLOSING.len();

fn bytes_of<'a>(value: &'a Value) -> &'a [u8] {
    match value {
        Value::Text(text) => text.as_bytes(),
        Value::Blob(bytes) => bytes,
        Value::Null | Value::Integer(_) | Value::Real(_) => &[],
    }
}

fn digest_in<'a>(value: &'a Value) -> Option<&'a str> {
    let bytes = Some(bytes_of(value)).filter(|bytes| bytes.len() == REFERENCE_BYTES)?;
    str::from_utf8(bytes).ok()?.strip_prefix(OPENING)?.strip_suffix(CLOSING)
}

fn with_type_of(value: &Value, bytes: Vec<u8>) -> Result<Value<'static>> {
    if matches!(value, Value::Blob(_)) {
        return Ok(Value::Blob(bytes.into()));
    }
    Ok(Value::Text(String::from_utf8(bytes).map_err(|_| damaged())?.into()))
}

fn damaged() -> Error {
    Error::Storage("a large value is damaged".to_owned())
}

/// Gives a reference if `value` is large, or could itself be taken for one. `db` must pass values as they are.
pub(super) fn store(db: &dyn Database, value: &Value) -> Result<Option<Value<'static>>> {
    let bytes = bytes_of(value);
    if bytes.len() <= VALUE_BYTES && digest_in(value).is_none() {
        return Ok(None);
    }
    let digest = format!("{:x}", Sha256::digest(bytes));
    for (position, piece) in (0..).zip(bytes.chunks(VALUE_BYTES)) {
        let parameters =
            [Value::Text(digest.as_str().into()), Value::Integer(position), Value::Blob(piece.into())];
        db.execute("INSERT OR IGNORE INTO spilled VALUES (?1, ?2, ?3)", &parameters)?;
    }
    with_type_of(value, [OPENING, &digest, CLOSING].concat().into_bytes()).map(Some)
}

/// Gives what `value` refers to, or else itself.
pub(super) fn load<'a>(db: &dyn Database, value: Value<'a>) -> Result<Value<'a>> {
    let Some(digest) = digest_in(&value) else { return Ok(value) };
    let length: Option<usize> =
        db.one("SELECT sum(length(content)) FROM spilled WHERE digest = ?1", params![digest])?;
    let mut bytes = Vec::with_capacity(length.ok_or_else(damaged)?);
    db.query(
        "SELECT content FROM spilled WHERE digest = ?1 ORDER BY position",
        params![digest],
        &mut |row| {
            bytes.extend_from_slice(bytes_of(&row.column(0)?));
            Ok(ControlFlow::Continue(()))
        },
    )?;
    with_type_of(&value, bytes)
}

/// It reads every table, but only in an object that has large values.
pub(super) fn sweep(db: &dyn Database) -> Result<()> {
    let mut unused = BTreeSet::<String>::from_iter(db.all("SELECT DISTINCT digest FROM spilled", &[])?);
    if unused.is_empty() {
        return Ok(());
    }
    // The platform's own tables and those of the search indexes are not strict.
    let tables: Vec<String> = db.all(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%) STRICT%' AND name != 'spilled'",
        &[],
    )?;
    for table in tables {
        let columns = format!("SELECT name FROM pragma_table_info('{table}') WHERE type IN ('TEXT', 'BLOB')");
        for column in db.all::<String>(&columns, &[])? {
            let referring = format!(
                "SELECT substr(CAST(\"{column}\" AS TEXT), {}, 64) FROM \"{table}\"
                 WHERE octet_length(\"{column}\") = {REFERENCE_BYTES}",
                OPENING.len() + 1
            );
            for digest in db.all::<String>(&referring, &[])? {
                unused.remove(&digest);
            }
        }
    }
    unused.iter().try_for_each(|digest| db.execute("DELETE FROM spilled WHERE digest = ?1", params![digest]))
}
