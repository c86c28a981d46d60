//! The difference between two states of a checkout.
//!
//! Paths start at the top of the checkout. One that is not UTF-8 is written as git quotes it.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ObjectId;
use crate::task_id::TaskId;

/// Which changes to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Range {
    /// From the task's base to its latest files.
    #[default]
    All,
    /// The turn with this number. An open one reaches to the latest files.
    Turn(u64),
    /// From the user's last review, or else from the base.
    SinceReview,
    /// From `HEAD` to the files as they are now. This is what a commit chooses from.
    Uncommitted,
    /// From the latest files of another task of the repository to this task's.
    Task(TaskId),
    /// What it would do to the files to undo the turns from this one on.
    Undo(u64),
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => formatter.write_str("all"),
            Self::Turn(number) => write!(formatter, "turn:{number}"),
            Self::SinceReview => formatter.write_str("review"),
            Self::Uncommitted => formatter.write_str("uncommitted"),
            Self::Task(id) => write!(formatter, "task:{id}"),
            Self::Undo(number) => write!(formatter, "undo:{number}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotARange;

impl FromStr for Range {
    type Err = NotARange;

    fn from_str(text: &str) -> Result<Self, NotARange> {
        match text.split_once(':').unwrap_or((text, "")) {
            ("all", "") => Ok(Self::All),
            ("review", "") => Ok(Self::SinceReview),
            ("uncommitted", "") => Ok(Self::Uncommitted),
            ("turn", number) => number.parse().map(Self::Turn).map_err(|_| NotARange),
            ("undo", number) => number.parse().map(Self::Undo).map_err(|_| NotARange),
            ("task", id) => Ok(Self::Task(TaskId::new(id))),
            _ => Err(NotARange),
        }
    }
}

/// Two trees. Whatever is asked of a span has the same answer for ever.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    pub from: ObjectId,
    pub to: ObjectId,
}

impl Span {
    pub fn tree(&self, side: Side) -> &ObjectId {
        match side {
            Side::Old => &self.from,
            Side::New => &self.to,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}

/// The reply of `GET /api/tasks/{id}/changes`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    pub span: Span,
    /// In git's order.
    pub files: Vec<FileChange>,
    /// For [`Range::Uncommitted`] in a shared checkout, the files whose changes may not all be the task's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unrelated: Vec<String>,
    /// What the user must know to read these rightly.
    pub remark: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct FileChange {
    pub path: String,
    /// Present if it was renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    /// `None` if it was added.
    pub old: Option<Entry>,
    /// `None` if it was deleted.
    pub new: Option<Entry>,
    /// `None` for a binary file.
    pub lines: Option<LineCount>,
    /// Whether it is a lock file, or its name or the repository's attributes say that a program writes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_generated: bool,
}

impl FileChange {
    /// It changes exactly when the file does, whichever range shows it.
    pub fn version(&self) -> String {
        match &self.new {
            Some(entry) => format!("{}:{}", entry.kind.mode(), entry.object),
            None => "deleted".to_owned(),
        }
    }

    /// Its path, and the one that it had before if that is another.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        [&self.path].into_iter().chain(&self.old_path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub kind: EntryKind,
    /// Its content, or for a submodule its commit.
    pub object: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    File,
    Executable,
    /// Its one line is its target.
    Link,
    Submodule,
}

impl EntryKind {
    /// As git writes it.
    pub fn mode(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LineCount {
    pub added: u64,
    pub removed: u64,
}

impl LineCount {
    pub fn of_files(files: &[FileChange]) -> Self {
        let counts = files.iter().filter_map(|file| file.lines);
        counts.fold(Self::default(), |sum, lines| Self {
            added: sum.added + lines.added,
            removed: sum.removed + lines.removed,
        })
    }
}

/// Asks for the lines of one [`FileChange`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DiffQuery {
    pub span: Span,
    pub path: String,
    pub old_path: Option<String>,
    /// How many unchanged lines to give around each change.
    pub context: u32,
}

/// The reply of `GET /api/tasks/{id}/diff`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileDiff {
    pub hunks: Vec<Hunk>,
    /// Whether the lines end early, at [`FileDiff::LINE_LIMIT`] or [`FileDiff::BYTE_LIMIT`].
    pub is_cut: bool,
    /// Whether nothing differs but how lines end.
    pub has_only_line_ends: bool,
}

impl FileDiff {
    pub const LINE_LIMIT: usize = 20_000;
    pub const BYTE_LIMIT: usize = 2 * 1024 * 1024;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hunk {
    pub old: Lines,
    pub new: Lines,
    /// The line above it that git takes for the start of its function.
    pub heading: String,
    pub lines: Vec<DiffLine>,
}

/// Lines that follow each other in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Lines {
    /// Counts from 1. If there are no lines, it is the one that follows the place.
    pub start: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DiffLine {
    pub kind: LineKind,
    /// Without its end. Bytes that are not UTF-8 are replaced.
    pub text: String,
    #[serde(default, skip_serializing_if = "LineEnd::is_usual")]
    pub end: LineEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LineEnd {
    #[default]
    Lf,
    CrLf,
    /// The file ends with no line break.
    None,
}

impl LineEnd {
    fn is_usual(&self) -> bool {
        *self == Self::Lf
    }
}

/// Names a [`Hunk`], with however much context it was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct HunkRef {
    pub span: Span,
    pub path: String,
    pub old_path: Option<String>,
    pub old: Lines,
    pub new: Lines,
}

/// The reply of `GET /api/tasks/{id}/find`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Matches {
    /// In the order of the diff.
    pub lines: Vec<Match>,
    /// Whether there are more than [`Matches::LIMIT`].
    pub is_cut: bool,
}

impl Matches {
    pub const LIMIT: usize = 1_000;
}

/// A line of a diff with three lines of context. An unchanged line is on the new side.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    pub path: String,
    pub side: Side,
    pub line: u32,
}
