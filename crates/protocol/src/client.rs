//! What the client's state asks of the network, and what it hears back. With these as plain
//! values, the state needs no network and the network knows no state.

use crate::Timestamp;
use crate::access::{Link, MadeLink, Role, User};
use crate::approval::Verdict;
use crate::backend::{Backend, NewBackend};
use crate::decoded::Decoded;
use crate::digest::{Digest, Since};
use crate::explore::{Finding, OwnRepo, RepoSuggestions};
use crate::fleet::{CallSummaries, Spending, Stoppage, When};
use crate::inquiry::{Inquiry, InquiryEvent};
use crate::recording::Recording;
use crate::repo::Target;
use crate::room::{NewMessage, Page, Record, Room};
use crate::rule::{Preview, Rule, RuleBook};
use crate::session::{NewAgent, Program, Started, Steering};
use crate::terminal::Terminals;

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
    /// The connections.
    Backends,
    /// Adds a connection, or renames one or renews its key.
    AddBackend(NewBackend),
    /// Removes the connection with this id.
    RemoveBackend(String),
    /// Keeps the room list of the backend with this id up to date. The own hub's id is empty.
    FollowLobby(String),
    /// As [`Request::FollowRoom`], for a Supervisor's conversation. Only these earlier runs get their cards back.
    FollowSupervisor(String, Vec<u64>),
    /// Cancels this run of a Supervisor's conversation.
    Stop(String, u64),
    /// Asks about a repository. Replies carry the same number.
    Inquire(u64, Target, Inquiry),
    /// Claude Code's hooks and transcripts on the hub's machine.
    Terminals,
    /// Installs the hooks there.
    InstallHooks,
    /// Reads a recording, and ends any reading before it. Replies carry the same number.
    Replay(u64, RecordingSource),
    /// The agent programs that the hub knows.
    Programs,
    /// Starts an agent, or registers its tunnel.
    StartAgent(NewAgent),
    /// Steers an agent.
    Steer {
        /// The room's id.
        room: String,
        /// The agent's name.
        agent: String,
        /// What to tell it.
        steering: Steering,
    },
    /// Answers a request. It is tried once, so that no answer arrives long after it was given.
    Decide {
        /// The room's id.
        room: String,
        /// The request's id.
        approval: String,
        /// The answer.
        verdict: Verdict,
    },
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
    /// Lists the links of this room's backend.
    Links(String),
    /// Revokes a link of this room's backend, and then lists the links.
    Revoke(String, String),
    /// Something that a hub works out or keeps for all its rooms.
    Fleet(FleetRequest),
}

/// Each is answered by the [`FleetNews`] of the same name. Those with no room go to the user's own hub.
#[derive(Clone, Debug, PartialEq)]
pub enum FleetRequest {
    /// The calls after this revision, unless they were over before this time.
    Calls(u64, Timestamp),
    /// This room at a moment, with the thread of this agent or else of all.
    Moment(String, When, Option<String>),
    /// What happened in this room.
    Digest(String, Since),
    /// Spending, for a time zone this many milliseconds ahead of UTC.
    Spending(i64),
    /// Sets the daily budget.
    Budget(Option<f64>),
    /// Stops every agent.
    StopAll,
    /// The rules, after any changes.
    Rules {
        /// Those to add.
        add: Vec<Rule>,
        /// Those to remove.
        remove: Vec<Rule>,
    },
    /// What these rules would have done, on the hub of this room.
    Preview(String, Vec<Rule>),
}

/// The answer to a [`FleetRequest`].
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the requests say it all")]
pub enum FleetNews {
    Calls(Result<CallSummaries, Sentence>),
    Moment(String, When, Result<Page, Sentence>),
    Digest(String, Result<Digest, Sentence>),
    Spending(Result<Spending, Sentence>),
    Budget(Result<(), Sentence>),
    StopAll(Result<Vec<Stoppage>, Sentence>),
    Rules(Result<RuleBook, Sentence>),
    Preview(Vec<Rule>, Result<Preview, Sentence>),
}

/// Where a recording is.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordingSource {
    /// On the client's machine.
    File(std::path::PathBuf),
    /// In memory.
    Bytes(std::sync::Arc<[u8]>),
    /// Among Claude Code's transcripts on the hub's machine, under this id.
    Transcript(String),
}

/// News of a recording that is being read.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplayNews {
    /// More of it, and the fraction that has been read.
    Piece(Recording, f32),
    /// The rest.
    End(Recording),
    /// Why there is no more, as the rest of a sentence.
    Failed(String),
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
    Places(Result<RepoSuggestions, Sentence>),
    /// The answer to [`Request::OwnRepos`].
    OwnRepos(Result<Vec<OwnRepo>, Sentence>),
    /// News of the exploration with this number.
    Finding(u64, Finding),
    /// News of the inquiry with this number.
    Clue(u64, InquiryEvent),
    /// The answer to [`Request::Terminals`] or [`Request::InstallHooks`].
    Terminals(Result<Terminals, Sentence>),
    /// News of the recording with this number.
    Replay(u64, ReplayNews),
    /// The answer to [`Request::Programs`].
    Programs(Result<Vec<Program>, Sentence>),
    /// The answer to [`Request::StartAgent`], or to [`Steering::Resume`].
    AgentStarted(Result<Started, Sentence>),
    /// The answer to [`Request::Backends`].
    Backends(Vec<Backend>),
    /// The answer to [`Request::AddBackend`].
    BackendAdded(Result<Backend, Sentence>),
    /// The answer to [`Request::RemoveBackend`].
    BackendRemoved(Result<String, Sentence>),
    /// News of the backend with this id.
    Lobby(String, LobbyNews),
    /// The answer to [`Request::CreateRoom`].
    RoomCreated(Result<Room, Sentence>),
    /// News of the room with this id.
    Room(String, RoomNews),
    /// The message with this key could not be sent yet.
    SendDelayed(String),
    /// The outcome of [`Request::Send`] with this key. A Supervisor gives no record.
    Sent(String, Result<Option<Record>, Sentence>),
    /// The answer to [`Request::Share`].
    Shared(Role, Result<MadeLink, Sentence>),
    /// The answer to [`Request::Links`].
    Links(Result<Vec<Link>, Sentence>),
    /// The user's own hub is this release, and the client is another.
    OtherRelease(String),
    /// The answer to [`Request::Fleet`].
    Fleet(FleetNews),
}

/// News of one backend.
#[derive(Clone, Debug, PartialEq)]
pub enum LobbyNews {
    /// Its connection changed.
    Connection(Connection),
    /// Its clock is this many milliseconds ahead of the client's.
    ClockOffset(i64),
    /// All its rooms.
    Rooms(Vec<Room>),
    /// A room is new or changed.
    Changed(Room),
    /// The room with this id is gone.
    Deleted(String),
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
    /// More of a room that has no records, as on a Rooms worker.
    Decoded(Decoded),
    /// A Supervisor began this run, or ended the last.
    Run(Option<u64>),
    /// The answer to the request with this id did not count, or may not have arrived.
    Undecided(String, Sentence),
    /// A command failed.
    Refused(Sentence),
    /// Something to know about the backend that is no trouble.
    Remark(Option<Sentence>),
}
