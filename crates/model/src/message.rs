//! Everything that can happen, and everything that the model can ask for.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use autopilot_protocol::client::{FleetRequest, RecordingSource, Reply, Request};
use autopilot_protocol::op::{Place, ThreadOp};
use autopilot_protocol::repo::Target;

use crate::bulletin::Bulletin;
use crate::call::Disclosure;
use crate::cost::CostMessage;
use crate::find::FindMessage;
use crate::inbox::InboxMessage;
use crate::launcher::LaunchMessage;
use crate::palette::PaletteMessage;
use crate::room::RoomMessage;
use crate::rules::RuleMessage;
use crate::stopping::Stopping;
use crate::storage::{Appearance, Bookmark};
use crate::thread::Spot;
use crate::timeline::TimelineMessage;

/// Something that happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// The program began. It comes first, and once.
    Started,
    /// The network answered.
    Reply(Box<Reply>),
    /// A change to the conversation on screen.
    Op(ThreadOp),
    /// The user went to the start view.
    ShowStart,
    /// The start view's field changed.
    QueryChanged(String),
    /// The user moved the start view's selection by this many choices.
    MoveSelection(isize),
    /// The user pressed Enter in the start view.
    SubmitQuery,
    /// The user picked a repository. An earlier exploration of it resumes.
    Explore(Target),
    /// The user asked to explore the repository again.
    Refresh,
    /// The overlay's composer changed.
    QuestionChanged(String),
    /// The user sent what is in the overlay's composer.
    Ask,
    /// Something about starting agents.
    Launch(LaunchMessage),
    /// The user went back to the repository that was explored last.
    ShowRepository,
    /// The user went to the recording's conversation at this index.
    ShowReplay(usize),
    /// The user opened a recording of this name, or one that cannot be read for this cause.
    OpenRecording(String, Result<RecordingSource, String>),
    /// The user asked for Claude Code's hooks.
    InstallHooks,
    /// The window gained or lost the user's attention.
    Focused(bool),
    /// Something about the inbox.
    Inbox(InboxMessage),
    /// The user opened the overlay.
    ShowOverlay,
    /// The user dismissed the overlay.
    HideOverlay,
    /// The user opened or closed a card.
    Disclose(Place, Disclosure),
    /// The user asked for the end of the thread.
    JumpToLatest,
    /// The user asked for this text on the clipboard.
    Copy(Arc<str>),
    /// The user asked for this stretch of the thread on the clipboard.
    CopyExcerpt(Range<Spot>),
    /// The user asked for this text as a file.
    Save(Arc<str>),
    /// Where it was saved, or why it was not.
    Saved(Result<String, String>),
    /// Something about finding in the thread.
    Find(FindMessage),
    /// Something about the command palette.
    Palette(PaletteMessage),
    /// The user opened or closed the list of shortcuts.
    ShowShortcuts(bool),
    /// The user showed or hid how long frames take.
    ShowFrameTimes(bool),
    /// The user asked for an earlier (-1) or a later (1) message of theirs in the composer.
    Recall(isize),
    /// The user chose a theme.
    SetAppearance(Appearance),
    /// The user opened or closed the sidebar on a narrow screen.
    ShowSidebar(bool),
    /// Something is wrong with the client, or the user dismissed the last such thing.
    Bulletin(Option<Bulletin>),
    /// Something about the timeline.
    Timeline(TimelineMessage),
    /// Something about cost.
    Cost(CostMessage),
    /// Something about rules.
    Rule(RuleMessage),
    /// The user proposed or confirmed "stop all", or closed its dialog.
    StopAll(Option<Stopping>),
    /// Something about rooms.
    Room(RoomMessage),
}

impl Message {
    /// Whether a person caused it, rather than the network, a timer or a list that moved by itself.
    pub(crate) fn is_from_user(&self) -> bool {
        !matches!(
            self,
            Self::Started
                | Self::Reply(_)
                | Self::Op(_)
                | Self::Bulletin(Some(_))
                | Self::Focused(false)
                | Self::Find(FindMessage::Recount)
                | Self::Inbox(InboxMessage::Check)
                | Self::Room(RoomMessage::Save | RoomMessage::Scrolled(_) | RoomMessage::LoadOlder)
        )
    }
}

impl From<Reply> for Message {
    fn from(reply: Reply) -> Self {
        Self::Reply(Box::new(reply))
    }
}

impl From<LaunchMessage> for Message {
    fn from(message: LaunchMessage) -> Self {
        Self::Launch(message)
    }
}

impl From<InboxMessage> for Message {
    fn from(message: InboxMessage) -> Self {
        Self::Inbox(message)
    }
}

impl From<TimelineMessage> for Message {
    fn from(message: TimelineMessage) -> Self {
        Self::Timeline(message)
    }
}

impl From<CostMessage> for Message {
    fn from(message: CostMessage) -> Self {
        Self::Cost(message)
    }
}

impl From<RuleMessage> for Message {
    fn from(message: RuleMessage) -> Self {
        Self::Rule(message)
    }
}

impl From<RoomMessage> for Message {
    fn from(message: RoomMessage) -> Self {
        Self::Room(message)
    }
}

/// Work that the model wants done.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Ask the network.
    Request(Request),
    /// Store a value under a key, or remove it.
    Store(String, Option<String>),
    /// Send this message after a while.
    After(Duration, Message),
    /// Move a list.
    Scroll(ScrollTarget),
    /// Put text on the clipboard.
    Copy(String),
    /// Save text as a file.
    Save(String),
    /// Have a screen reader say this.
    Announce(String),
    /// Lead the keyboard to the field for finding.
    FocusFind,
    /// Alert the user, who is not looking.
    Notify(Notification),
    /// Ask the user to permit that.
    AskToNotify,
    /// Lead the keyboard to the card of the request with this id.
    FocusRequest(String),
}

/// An alert outside the window.
#[derive(Clone, Debug, PartialEq)]
pub struct Notification {
    /// The id of its item in the inbox, or the budget's tag.
    pub tag: String,
    /// Who needs what.
    pub title: String,
    /// A few words more.
    pub body: String,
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

/// Which list to move, and where to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScrollTarget {
    /// The thread on screen, to a bookmark or else to its end.
    Thread(Option<Bookmark>),
    /// The activity panel, to the event with this sequence number.
    Activity(u64),
    /// The start view, to this choice.
    Choice(usize),
    /// The inbox, to this item.
    Item(usize),
    /// The thread on screen, to what a search found.
    Match(Spot),
    /// The palette, to this command.
    Command(usize),
    /// The timeline, to the lane that is this many from the top.
    Lane(usize),
}
