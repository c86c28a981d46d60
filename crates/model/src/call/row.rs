//! What a card can show.

use std::ops::Range;
use std::sync::Arc;

use autopilot_protocol::approval::Decision;
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::op::LogLevel;
use autopilot_protocol::repo::Target;

use super::exact::{self, Exact};
use super::wording::relative;
use crate::code::Code;
use crate::location::{Address, Location};
use crate::markdown::Block;

/// How much of a card shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Disclosure {
    /// One line.
    #[default]
    Collapsed,
    /// Previews of the input and the result, and the log.
    Expanded,
    /// The same with nothing left out.
    Whole,
    /// Everything, as JSON.
    Raw,
}

/// One row of an open card.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BodyRow {
    /// What the next rows are.
    Label(String),
    /// The file that the next rows are about.
    File(FileLabel),
    /// Some lines of text.
    Lines(Code, LogLevel),
    /// A text that is long, to be copied or saved.
    Long {
        /// How long it is, or how much of it is left out.
        summary: String,
        /// The row that holds its start.
        start: Code,
    },
    /// Some of a request, with nothing invisible.
    Exact(Exact),
    /// An argument that fits one line, with its name.
    Argument(String, Exact),
    /// A line of a diff.
    Diff(DiffLine),
    /// A block of a plan.
    Prose(Block),
    /// The request's question at this index.
    Question(usize),
    /// What was left out, or that there is nothing.
    Remark(String),
    /// Something to weigh before answering.
    Caution(String),
    /// Another agent that edits the same file.
    Collision(Collision),
    /// The choices. They come last, after all that is asked for.
    Answer,
    /// What came of a request.
    Decided(Decision),
}

impl BodyRow {
    /// Its texts that can be selected and found.
    pub fn parts(&self) -> Vec<&str> {
        match self {
            Self::Lines(code, _) => vec![code.text()],
            Self::Prose(block) => block.parts(),
            Self::File(label) => vec![&label.text],
            _ => Vec::from_iter(self.exact().map(|exact| exact.text.as_str())),
        }
    }

    pub(super) fn exact(&self) -> Option<&Exact> {
        match self {
            Self::Exact(text) | Self::Argument(_, text) | Self::Diff(DiffLine { text, .. }) => Some(text),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileLabel {
    /// Its path, and then any remark.
    pub text: String,
    pub path_length: usize,
    /// Opens it at its line. `None` if it is not known where the file is.
    pub link: Option<Arc<str>>,
}

impl FileLabel {
    /// `folder` is where the agent works.
    pub(super) fn new(path: &str, folder: Option<&str>, line: Option<usize>, remark: &str) -> Self {
        let inside = relative(path, folder);
        let shown = exact::one_line(inside);
        let repository =
            if inside.starts_with('/') { inside.rsplit_once('/').map(|(parent, _)| parent) } else { folder };
        let link = repository.filter(|folder| !folder.is_empty()).map(|folder| {
            // The folder may lie below the top of its repository, so the hub is given the whole path.
            let whole = if path.starts_with('/') { path.to_owned() } else { format!("{folder}/{path}") };
            let location = Location::line(whole, line.and_then(|line| u32::try_from(line).ok()));
            Address { repository: Some(Target::Folder(folder.to_owned())), location }.link().into()
        });
        Self { path_length: shown.len(), text: shown + remark, link }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Kept,
    Removed,
    Added,
}

/// One line of a diff, or one piece of a very long one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiffLine {
    pub change: Change,
    /// Its number in the old file if it was removed, else in the new, where that is known.
    pub number: Option<usize>,
    /// Whether it is a line's first piece.
    pub starts_line: bool,
    pub text: Exact,
    /// The bytes of `text` that the other side of the diff does not have.
    pub changed_words: Vec<Range<usize>>,
}
