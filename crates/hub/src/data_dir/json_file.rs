//! A JSON file of the data folder, which holds its format's version beside its own fields.

use std::path::Path;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::DataDirError;
use super::private_file::replace_file;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    #[serde(default)]
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, DataDirError> {
    read_noting_unknown(path, &mut Vec::new())
}

pub(super) fn check_spelling<T: DeserializeOwned>(path: &Path) -> Result<(), DataDirError> {
    let mut unknown = Vec::new();
    read_noting_unknown::<T>(path, &mut unknown)?;
    // Editors read `$schema`, and people keep remarks under `//` or a name that begins with `_`.
    let is_remark = |field: &str| field.split('.').any(|name| name.starts_with(['$', '/', '_']));
    match unknown.into_iter().find(|field| field != "version" && !is_remark(field)) {
        Some(field) => Err(DataDirError::UnknownField(path.to_owned(), field)),
        None => Ok(()),
    }
}

fn read_noting_unknown<T: DeserializeOwned>(
    path: &Path,
    unknown: &mut Vec<String>,
) -> Result<Option<T>, DataDirError> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(DataDirError::Io(path.to_owned(), error)),
    };
    let text = autopilot_text::unicode::decode(&bytes);
    // The version comes first and by itself. A later format need not parse as this one, and a flattened
    // field's error has neither its name nor its line.
    let header: Versioned<()> = serde_json::from_str(&text)
        .map_err(|error| DataDirError::Damaged(path.to_owned(), error.to_string()))?;
    if header.version > VERSION {
        return Err(DataDirError::TooNew(path.to_owned()));
    }
    let mut json = serde_json::Deserializer::from_str(&text);
    let mut note = |field: serde_ignored::Path<'_>| unknown.push(field.to_string());
    serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&mut json, &mut note))
        .map(Some)
        .map_err(|error| DataDirError::Damaged(path.to_owned(), error.to_string()))
}

pub(super) fn write(path: &Path, content: impl Serialize) -> Result<(), DataDirError> {
    let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, content }).map_err(io::Error::from);
    json.and_then(|json| replace_file(path, &json)).map_err(|error| DataDirError::Io(path.to_owned(), error))
}
