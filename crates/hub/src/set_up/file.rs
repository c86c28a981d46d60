//! A repository's `.autopilot.toml`.

use std::path::{Component, Path, PathBuf};

use autopilot_connector::repository_file::{self, NAME};
use autopilot_hub_core::Error;
use autopilot_text::redact::redact;
use serde::Deserialize;

const VERSION: u32 = 1;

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
    check: Strings,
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
    fn into_script(self) -> Option<String> {
        Some(self.into_list().join("\n")).filter(|script| !script.is_empty())
    }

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

pub(crate) async fn read_text(checkout: &Path) -> Result<Option<String>, FileError> {
    repository_file::read(checkout).await.map_err(|cause| FileError { path: checkout.join(NAME), cause })
}

/// The script that a file with this text names as its `check`. An error is the rest of a sentence.
pub(crate) fn check_script(text: &str) -> Result<Option<String>, String> {
    Ok(Fields::parse(text)?.check.into_script())
}

impl Fields {
    fn parse(text: &str) -> Result<Self, String> {
        // A shell would take a carriage return for part of a command.
        let source = text.replace("\r\n", "\n");
        let fields: Self = toml::from_str(&source).map_err(|error| {
            let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, redact(error.message().trim_end()))
        })?;
        if fields.version > VERSION {
            return Err(format!("it is of version {}, which needs a newer Autopilot", fields.version));
        }
        Ok(fields)
    }
}

impl SetUpFile {
    pub(crate) async fn read(checkout: &Path) -> Result<Option<Self>, FileError> {
        let Some(text) = read_text(checkout).await? else { return Ok(None) };
        Self::parse(text).map_err(|cause| FileError { path: checkout.join(NAME), cause })
    }

    /// It gives nothing if the text asks for nothing. An error is the rest of a sentence.
    pub(crate) fn parse(text: String) -> Result<Option<Self>, String> {
        let fields = Fields::parse(&text)?;
        let copy = fields.copy.into_list();
        if let Some(name) = copy.iter().find(|name| !is_inside(name)) {
            return Err(format!("`copy` names {name:?}, which is not a path inside the checkout"));
        }
        let script = fields.setup.into_script();
        Ok((script.is_some() || !copy.is_empty()).then_some(Self { text, script, copy }))
    }
}

fn is_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components().filter(|part| *part != Component::CurDir).peekable();
    parts.peek().is_some()
        && parts.all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}
