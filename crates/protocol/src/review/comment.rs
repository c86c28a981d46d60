//! Comments on lines, which collect until they go to the agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Side, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NewComment {
    /// The diff in which it was written.
    pub span: Span,
    /// The file's path on that side.
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub text: String,
}

impl NewComment {
    /// In characters.
    pub const TEXT_LIMIT: usize = 10_000;
    /// For each task.
    pub const COUNT_LIMIT: u64 = 200;
}

/// A comment, placed in the span that `GET /api/tasks/{id}/comments` was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub id: u64,
    pub text: String,
    /// The file's path on that side.
    pub path: String,
    pub side: Side,
    /// Where its line is now. `None` if that side no longer has it.
    pub line: Option<u32>,
    /// The line as it was when the comment was written.
    pub quote: String,
}
