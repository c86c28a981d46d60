//! Everything that can happen.

use std::ops::Range;
use std::sync::Arc;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{HistoryReply, LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::ids::{RoomId, Seq, TaskKey};
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::room::Record;

use crate::action::Action;
use crate::browser::{InnerLink, PageMessage};
use crate::bulletin::Bulletin;
use crate::call::{Disclosure, FormMessage};
use crate::catch_up::CatchUpMessage;
use crate::command::Command;
use crate::effect::Timer;
use crate::find::FindMessage;
use crate::ids::{ConversationId, ThreadId};
use crate::modals::ModalMessage;
use crate::modals::picker::Picker;
use crate::screens::{ScreenMessage, repository, room, timeline};
use crate::sidebar::SidebarMessage;
use crate::stores::Stores;
use crate::stores::hub_tie::HubTie;
use crate::stores::pictures::Pixels;
use crate::stores::preferences::{Pane, PaneState};
use crate::stores::reviews::ReviewMessage;
use crate::stores::rooms::ConversationMessage;
use crate::thread::{Bookmark, EntryKey, Spot};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// The program began. It comes first, and once.
    Started,
    Reply(Box<Reply>),
    Timer(Timer),
    /// The window gained or lost the user's attention.
    Focused(bool),
    /// The user moved the pointer, scrolled or pressed a key.
    Input {
        changes_view: bool,
    },
    /// The browser went to this address.
    Navigated(String),
    /// A page that was signed out of its team hub is to sign in again.
    SignIn,
    /// The user followed a link in some text.
    Link(InnerLink),
    /// The user opened the notification with this tag.
    NotificationOpened(String),
    /// Where a file was saved, or why it was not.
    Saved(Result<String, String>),
    PostBulletin(Bulletin),
    DismissBulletin,
    /// The window has found its hub, or has started one.
    HubTied(HubTie),

    Command(Command),
    Action(Action),
    Screen(ScreenMessage),
    Modal(ModalMessage),
    OpenPicker(Picker),
    /// A picker's row was chosen, which closes the picker.
    Picked(ScreenMessage),
    Sidebar(SidebarMessage),
    PaneResized(Pane, PaneState),
    /// Whether the window is now wide enough for a pane beside a task's conversation.
    RoomForDetails(bool),
    Conversation(ConversationId, ConversationMessage),
    Thread(ThreadId, ThreadMessage),
    Review(TaskKey, ReviewMessage),
    File(FileMessage),
    Find(FindMessage),
    /// Put this text on the clipboard.
    Copy(Arc<str>),
    /// Open the exploration's overlay.
    ShowOverlay,
    /// Dismiss the exploration's overlay.
    HideOverlay,
}

/// What the platform says of files and images. A file has a name, and its bytes or why they were not read.
#[derive(Clone, Debug, PartialEq)]
pub enum FileMessage {
    /// It was dropped on the window, or pasted.
    Dropped(String, Result<Arc<[u8]>, String>),
    /// It was chosen after [`Effect::PickImages`](crate::Effect::PickImages).
    Picked(String, Result<Arc<[u8]>, String>),
    /// Why no file could be chosen.
    PickFailed(String),
    /// The outcome of the [`Effect::Decode`](crate::Effect::Decode) with this number.
    Decoded(u64, Result<Pixels, String>),
}

/// What can be done in any thread, live or recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum ThreadMessage {
    /// Open or close a card.
    Disclose(EntryKey, Disclosure),
    /// Open or close the run of reads and searches that starts here.
    Unfold(EntryKey, bool),
    CatchUp(CatchUpMessage),
    JumpToLatest,
    /// The list came to rest here, or else at its end.
    Scrolled(Option<Bookmark>),
    /// The list is near its oldest loaded entry.
    LoadOlder,
    Copy(Arc<str>),
    CopyExcerpt(Range<Spot>),
    /// Show this image as large as the window allows.
    ViewImage(ImageRef),
    /// Save this text as a file.
    Save(Arc<str>),
    /// Something on the card of the request with this id.
    Answer(String, FormMessage),
    /// The request with this id was drawn by itself, in the inbox.
    RequestShown(String),
    /// "Always allow" on the request with this id.
    ProposeRule(String),
    /// A link to a call in the room that this thread's backend knows by this id.
    OpenCall(String, Seq),
    /// From the line that ends a turn, for the review of the thread's task.
    Review(ReviewMessage),
}

impl Message {
    /// The message for a movement of the pointer, a scroll or a key, if the model needs to hear of it.
    pub fn for_input(stores: &Stores, now: Timestamp) -> Option<Self> {
        let Stores { presence, inbox, rooms, .. } = stores;
        let shows = presence.has_focus() && (!presence.is_active(now) || inbox.has_finished_on_screen(rooms));
        (shows || presence.is_input_news(now)).then_some(Self::Input { changes_view: shows })
    }

    /// Whether a person caused it, rather than the network, a timer or a list that moved by itself.
    pub(crate) fn is_from_user(&self) -> bool {
        !matches!(
            self,
            Self::Started
                | Self::Reply(_)
                | Self::Timer(_)
                | Self::PostBulletin(_)
                | Self::HubTied(_)
                | Self::File(FileMessage::Decoded(..))
                | Self::Focused(_)
                | Self::RoomForDetails(_)
                | Self::Review(_, ReviewMessage::Shown(_))
                | Self::Thread(_, ThreadMessage::CatchUp(CatchUpMessage::Shown))
                | Self::Thread(_, ThreadMessage::Scrolled(_) | ThreadMessage::LoadOlder)
                | Self::Screen(ScreenMessage::Room(room::Message::LoadOlder))
                | Self::Screen(ScreenMessage::Repository(repository::Message::Page(PageMessage::Change(
                    ReviewMessage::Shown(_)
                ))))
                | Self::Thread(_, ThreadMessage::RequestShown(_))
        )
    }

    /// Whether it can change what is drawn.
    pub fn affects_view(&self, stores: &Stores) -> bool {
        match self {
            Self::Input { changes_view } => *changes_view,
            Self::Timer(Timer::RefreshCatchUps | Timer::SaveBookmarks) => false,
            _ => !self.is_for_hidden_room(stores),
        }
    }

    /// The conversation on screen to whose message it adds some words, if that is all that it does.
    pub fn streams_into<'a>(&self, stores: &'a Stores) -> Option<&'a ConversationId> {
        let (room, Record::Chunk(chunk)) = self.record()? else { return None };
        let [visible] = stores.rooms.visible() else { return None };
        (chunk.offset > 0 && visible.room == *room && visible.includes(&chunk.agent)).then_some(visible)
    }

    /// The record that it brings live from a room.
    pub(crate) fn record(&self) -> Option<(&RoomId, &Record)> {
        let Self::Reply(reply) = self else { return None };
        if let Reply::Room(room, RoomEvent::Record(record)) = &**reply { Some((room, record)) } else { None }
    }

    /// Whether it only keeps a room up to date that is not on screen.
    pub fn is_for_hidden_room(&self, stores: &Stores) -> bool {
        let Self::Reply(reply) = self else { return false };
        matches!(&**reply, Reply::Room(room, _) if !stores.rooms.is_visible(room))
    }

    /// The inbox goes by the room list, so the messages that come in floods need not recompute it.
    pub(crate) fn may_change_inbox(&self) -> bool {
        match self {
            Self::Reply(reply) => match &**reply {
                // It may put the end of finished work on screen.
                Reply::Room(_, event) => matches!(event, RoomEvent::Latest(_)),
                // The task list follows these at its own pace.
                Reply::Lobby(_, LobbyEvent::TaskChanged(task)) => !task.is_only_imported(),
                Reply::History(HistoryReply::ImportRun(_)) => false,
                other => !matches!(other, Reply::Replay(..) | Reply::Review(..)),
            },
            Self::Input { changes_view } => *changes_view,
            Self::Thread(_, ThreadMessage::Scrolled(_) | ThreadMessage::CatchUp(CatchUpMessage::Shown)) => {
                false
            }
            Self::Review(_, ReviewMessage::Shown(_)) | Self::Timer(Timer::SaveBookmarks) => false,
            // The key itself came before, as `Input`.
            Self::Conversation(_, ConversationMessage::DraftChanged(_)) => false,
            Self::Screen(ScreenMessage::Timeline(timeline::Message::Hover(_))) => false,
            _ => true,
        }
    }
}

impl From<Reply> for Message {
    fn from(reply: Reply) -> Self {
        Self::Reply(Box::new(reply))
    }
}

impl From<Timer> for Message {
    fn from(timer: Timer) -> Self {
        Self::Timer(timer)
    }
}

impl From<Command> for Message {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<Action> for Message {
    fn from(action: Action) -> Self {
        Self::Action(action)
    }
}

impl From<ModalMessage> for Message {
    fn from(message: ModalMessage) -> Self {
        Self::Modal(message)
    }
}

impl From<SidebarMessage> for Message {
    fn from(message: SidebarMessage) -> Self {
        Self::Sidebar(message)
    }
}

impl From<FindMessage> for Message {
    fn from(message: FindMessage) -> Self {
        Self::Find(message)
    }
}

impl From<PageMessage> for ScreenMessage {
    fn from(message: PageMessage) -> Self {
        repository::Message::Page(message).into()
    }
}

/// Covers every screen's own message, so that a new screen adds nothing here.
impl<M: Into<ScreenMessage>> From<M> for Message {
    fn from(message: M) -> Self {
        Self::Screen(message.into())
    }
}
