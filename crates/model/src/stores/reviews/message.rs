//! What the user can do in a task's review.

use autopilot_protocol::review::{Range, ReviewEdit, Side};

use crate::changes::{Excerpt, RowKey, Stride, Viewport};

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum ReviewMessage {
    SetRange(Range),
    ShowLastTurn,
    /// The list was drawn with this in view.
    Shown(Viewport),
    Next(Stride),
    Previous(Stride),
    /// Acts on a row, or else at the cursor.
    Act(Option<RowKey>, RowAction),
    SetAllOpen(bool),
    ToggleLayout,
    Copy(Excerpt),
    Search(SearchMessage),
    /// For the draft with this id.
    Draft(u64, DraftMessage),
    /// Has the hub do something that needs no question first.
    Edit(Box<ReviewEdit>),
    /// Brings back the comment that was deleted last.
    RestoreComment,
    SendComments,
    FinishReview,
    /// Asks which files of the last turn that changed any to take back.
    UndoLastTurn,
    Open(Sheet),
    /// Shows this turn's prompt in the thread.
    GoToTurn(u64),
    /// Asks again for whatever could not be read.
    Retry,
    /// Puts away the word on the last operation, or on a refusal.
    DismissOutcome,
}

impl From<ReviewEdit> for ReviewMessage {
    fn from(edit: ReviewEdit) -> Self {
        Self::Edit(Box::new(edit))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowAction {
    ToggleOpen,
    ToggleViewed,
    ShowMoreContext,
    /// Begins a comment on the line of this side, or by default the newer. On a comment, edits that.
    Comment(Option<Side>),
    DeleteComment,
    /// Goes to the turn that made the hunk.
    ShowOrigin,
    /// Takes back the hunk, or on a file's header the file.
    Undo,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SearchMessage {
    Open,
    Close,
    QueryChanged(String),
    /// Go on by this many matches.
    Step(isize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DraftMessage {
    TextChanged(String),
    Save,
    /// Gives the keyboard back to the list, and keeps any text.
    Leave,
    Discard,
    /// A finger easily misses a line by one.
    MoveUp,
    MoveDown,
}

/// What opens over the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sheet {
    Ranges,
    Actions,
    /// For the turns from this one on.
    Undo(u64),
    Check,
    Commit,
    Merge,
    /// Pushes, and opens a pull request unless there is one.
    Push,
    /// The checks and the comments of the pull request.
    PullRequest,
    Archive,
}
