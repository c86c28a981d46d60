//! A repository's `.autopilot.toml`.

use std::path::{Component, Path, PathBuf};

use autopilot_connector::repository_file::{self, NAME};
use autopilot_explore::repository_file::Fields;
use autopilot_hub_core::Error;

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

pub(crate) async fn read_text(checkout: &Path) -> Result<Option<String>, FileError> {
    repository_file::read(checkout).await.map_err(|cause| FileError { path: checkout.join(NAME), cause })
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
