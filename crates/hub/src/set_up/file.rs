//! A repository's `.autopilot.toml`.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use autopilot_hub_core::Error;
use autopilot_text::redact::redact;
use autopilot_text::unicode;
use serde::Deserialize;

use crate::git::git;

pub(super) const NAME: &str = ".autopilot.toml";
const VERSION: u32 = 1;
/// In bytes. The user is to read all of it.
const SIZE_LIMIT: u64 = 64 * 1024;

#[derive(Debug, thiserror::Error)]
#[error("{path:?} cannot be used: {cause}. Correct the file, or start the task without its set-up.")]
pub(crate) struct FileError {
    path: PathBuf,
    cause: String,
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Unusable(error.to_string())
    }
}

/// A file that asks for something to be done in a new worktree.
#[derive(Debug, PartialEq)]
pub(crate) struct SetUpFile {
    pub text: String,
    pub(super) script: Option<String>,
    /// Paths inside the checkout.
    pub(super) copy: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Fields {
    version: u32,
    setup: Strings,
    copy: Strings,
    #[serde(rename = "check")]
    _check: Strings,
}

#[derive(Default, Deserialize)]
#[serde(untagged, expecting = "give a string in quotes, or a list of them")]
enum Strings {
    #[default]
    #[serde(skip)]
    Absent,
    One(String),
    Several(Vec<String>),
}

impl Strings {
    fn into_list(self) -> Vec<String> {
        let mut list = match self {
            Self::Absent => Vec::new(),
            Self::One(text) => vec![text],
            Self::Several(list) => list,
        };
        list.retain(|text| !text.trim().is_empty());
        list
    }
}

/// The file at the top of a checkout, as it is on disk. A bare repository has it in `HEAD`.
pub(crate) async fn read_text(checkout: &Path) -> Result<Option<String>, FileError> {
    let path = checkout.join(NAME);
    let failed = |cause: String| FileError { path: path.clone(), cause };
    let too_large = || failed(format!("it must be a file of at most {} KiB", SIZE_LIMIT >> 10));
    let bytes = if checkout.join(".git").exists() {
        match tokio::fs::metadata(&path).await {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(metadata) if !metadata.is_file() || metadata.len() > SIZE_LIMIT => return Err(too_large()),
            _ => tokio::fs::read(&path).await.map_err(|error| failed(error.to_string()))?,
        }
    } else {
        let Ok(bytes) = git(checkout, &["cat-file", "blob", &format!("HEAD:{NAME}")]).await else {
            return Ok(None);
        };
        bytes
    };
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err(too_large());
    }
    Ok(Some(unicode::decode(&bytes).replace("\r\n", "\n")))
}

impl SetUpFile {
    pub(crate) async fn read(checkout: &Path) -> Result<Option<Self>, FileError> {
        let Some(text) = read_text(checkout).await? else { return Ok(None) };
        Self::parse(text).map_err(|cause| FileError { path: checkout.join(NAME), cause })
    }

    /// It gives nothing if the text asks for nothing. An error is the rest of a sentence.
    pub(crate) fn parse(text: String) -> Result<Option<Self>, String> {
        // A shell would take a carriage return for part of a command.
        let source = text.replace("\r\n", "\n");
        let fields: Fields = toml::from_str(&source).map_err(|error| {
            let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, redact(error.message().trim_end()))
        })?;
        if fields.version > VERSION {
            return Err(format!("it is of version {}, which needs a newer Autopilot", fields.version));
        }
        let copy = fields.copy.into_list();
        if let Some(name) = copy.iter().find(|name| !is_inside(name)) {
            return Err(format!("`copy` names {name:?}, which is not a path inside the checkout"));
        }
        let script = Some(fields.setup.into_list().join("\n")).filter(|script| !script.is_empty());
        Ok((script.is_some() || !copy.is_empty()).then_some(Self { text, script, copy }))
    }
}

fn is_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components().filter(|part| *part != Component::CurDir).peekable();
    parts.peek().is_some()
        && parts.all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}
