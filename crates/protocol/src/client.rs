//! What the client's state asks of the network, and what it hears back. With these as plain
//! values, the state needs no network and the network knows no state.

use crate::access::{Link, MadeLink, Role, User};
use crate::explore::{Finding, OwnRepo, Places};
use crate::repo::Target;
use crate::room::{NewMessage, Page, Record, Room};

/// A failure, as a sentence that names the cause and the remedy.
pub type Sentence = String;

/// Work for the network.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Who the user is.
    User {
        /// Whether to leave GitHub and any worker alone.
        offline: bool,
    },
    /// The current folder and the recent repositories.
    Places,
    /// The user's own repositories.
    OwnRepos,
    /// Explores, and ends any exploration before it. Replies carry the same number.
    Explore(u64, Target),
    /// Puts a repository among the recent ones.
    Remember(Target),
    /// Keeps the room list up to date for good.
    FollowLobby,
    /// Loads this room and keeps it up to date, instead of the one before.
    FollowRoom(Option<String>),
    /// The page of a room's history before a sequence number.
    Older(String, u64),
    /// Makes a room of this name.
    CreateRoom(String),
    /// Posts a message once, trying until the backend answers.
    Send {
        /// The room's id.
        room: String,
        /// The idempotency key.
        key: String,
        /// The message.
        message: NewMessage,
    },
    /// Makes a link to this room.
    Share(String, Role),
    /// Lists the links.
    Links,
    /// Revokes this link, and then lists the links.
    Revoke(String),
}

/// How a socket is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Connection {
    /// Not yet open.
    #[default]
    Connecting,
    /// Open, and caught up.
    Live,
    /// Lost, and being tried again.
    Reconnecting(Sentence),
    /// Refused for good.
    Closed(Sentence),
}

/// News from the network.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// The answer to [`Request::User`], empty if there was none.
    User(User),
    /// The answer to [`Request::Places`].
    Places(Result<Places, Sentence>),
    /// The answer to [`Request::OwnRepos`].
    OwnRepos(Result<Vec<OwnRepo>, Sentence>),
    /// News of the exploration with this number.
    Finding(u64, Finding),
    /// The backend's clock is this many milliseconds ahead of the client's.
    ClockOffset(i64),
    /// The lobby's socket changed.
    LobbyConnection(Connection),
    /// All rooms.
    Rooms(Vec<Room>),
    /// A room is new or changed.
    RoomChanged(Room),
    /// The room with this id is gone.
    RoomDeleted(String),
    /// The answer to [`Request::CreateRoom`].
    RoomCreated(Result<Room, Sentence>),
    /// News of the room with this id.
    Room(String, RoomNews),
    /// The message with this key could not be sent yet.
    SendDelayed(String),
    /// The outcome of [`Request::Send`] with this key.
    Sent(String, Result<Record, Sentence>),
    /// The answer to [`Request::Share`].
    Shared(Role, Result<MadeLink, Sentence>),
    /// The answer to [`Request::Links`].
    Links(Result<Vec<Link>, Sentence>),
}

/// News of one room.
#[derive(Clone, Debug, PartialEq)]
pub enum RoomNews {
    /// Its socket changed.
    Connection(Connection),
    /// Its latest page, from which all later records follow without a gap.
    Latest(Page),
    /// The answer to [`Request::Older`].
    Older(Result<Page, Sentence>),
    /// One more record.
    Record(Record),
}
