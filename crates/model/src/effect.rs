//! Work that the model asks of the platform.

use std::sync::Arc;
use std::time::Duration;

use autopilot_protocol::client::{FleetRequest, HistoryRequest, Request, TaskRequest};
use autopilot_protocol::ids::{RoomId, Seq, TaskKey};

use crate::changes::Destination;
use crate::ids::{ConversationId, ThreadId};
use crate::thread::{Bookmark, Spot};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Request(Request),
    /// Store a value under a key, or remove it.
    Store(String, Option<String>),
    /// Send this timer back as a message after a while.
    After(Duration, Timer),
    Scroll(ScrollTarget),
    /// Put text on the clipboard.
    Copy(String),
    /// Save text as a file.
    Save(String),
    /// Let the user choose image files.
    PickImages,
    Decode(Decode),
    /// Have a screen reader say this.
    Announce(String),
    FocusFind,
    /// Move the keyboard to the card of the request with this id.
    FocusRequest(String),
    /// Move the keyboard to the field in which the inbox replies to this conversation.
    FocusReply(ConversationId),
    Focus(FocusTarget),
    Notify(Notification),
    /// Ask the user to permit notifications.
    AskToNotify,
    /// Subscribe this browser to Web Push from the hub with this public key.
    Subscribe(String),
    /// Leave the page for the hub's sign-in with GitHub.
    SignIn(SignInFor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignInFor {
    Browser,
    /// It ends in a link for `autopilot publish`.
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// An alert that was held back may be due, or an agent may have stalled.
    CheckInbox,
    SaveRooms,
    /// A thread may have been scrolled further since its place was stored.
    SaveBookmarks,
    /// The thread has changed since it was searched.
    RecountMatches,
    /// Agents have done more since a catch-up was made.
    RefreshCatchUps,
    /// More tasks may have been imported or deleted since the last were dealt with.
    FollowHistory,
    /// More may have been spent since the cost screen last asked.
    RefreshCost,
    /// A hub that was still indexing may have more hits now.
    SearchAgain,
}

/// A file for the platform to decode.
#[derive(Clone, Debug, PartialEq)]
pub struct Decode {
    /// Comes back with the pixels.
    pub number: u64,
    pub bytes: Arc<[u8]>,
    /// A larger image is scaled down to this.
    pub longest_side: u32,
}

/// An alert outside the window.
#[derive(Clone, Debug, PartialEq)]
pub struct Notification {
    /// Comes back when the user opens it.
    pub tag: String,
    pub title: String,
    pub body: String,
}

/// What is to have the keyboard.
#[derive(Clone, Debug, PartialEq)]
pub enum FocusTarget {
    Composer(ConversationId),
    /// The list of a task's changes.
    Changes(TaskKey),
    ChangesSearch,
    /// The field of the draft with this id.
    CommentDraft(TaskKey, u64),
    /// The field of the search screen.
    Search,
    /// The field that finds or filters on a repository's page.
    PageField,
}

/// Which list to move, and where to.
#[derive(Clone, Debug, PartialEq)]
pub enum ScrollTarget {
    /// To a bookmark, or else to the end.
    Thread(ThreadId, Option<Bookmark>),
    /// To what a search found.
    Match(ThreadId, Spot),
    /// A room's activity panel, to an event.
    Activity(RoomId, Seq),
    Changes(TaskKey, Destination),
    /// The diff on the repository's page with this id.
    Commit(u64, Destination),
    /// The file on a repository's page: with this piece of a line in the middle, or else just far enough to show it.
    Line {
        page: u64,
        index: usize,
        piece: Option<usize>,
    },
    /// Any other list, just far enough to show a row. Its view takes its id from the same name.
    Row {
        list: &'static str,
        index: usize,
    },
}

impl Effect {
    pub(crate) fn scroll_thread(thread: impl Into<ThreadId>, bookmark: Option<Bookmark>) -> Self {
        Self::Scroll(ScrollTarget::Thread(thread.into(), bookmark))
    }

    pub(crate) fn reveal_row(list: &'static str, index: usize) -> Self {
        Self::Scroll(ScrollTarget::Row { list, index })
    }
}

impl From<Request> for Effect {
    fn from(request: Request) -> Self {
        Self::Request(request)
    }
}

impl From<FleetRequest> for Effect {
    fn from(request: FleetRequest) -> Self {
        Request::Fleet(request).into()
    }
}

impl From<HistoryRequest> for Effect {
    fn from(request: HistoryRequest) -> Self {
        Request::History(request).into()
    }
}

impl From<TaskRequest> for Effect {
    fn from(request: TaskRequest) -> Self {
        Request::Task(request).into()
    }
}
