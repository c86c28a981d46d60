//! What a card can show.

use std::ops::Range;

use autopilot_protocol::approval::Decision;
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::op::LogLevel;

use super::exact::Exact;
use crate::code::Code;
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
