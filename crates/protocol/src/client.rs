//! What the client's state asks of the network, and what it hears back. With these as plain
//! values, the state needs no network and the network knows no state.

mod browse;
mod history;
mod push;
mod review;
mod runners;
mod tasks;

use std::sync::Arc;

use crate::Timestamp;
use crate::about::Terms;
use crate::access::{Link, MadeLink, Role, User};
use crate::api_error::{ApiError, ApiResult};
use crate::approval::Verdict;
use crate::backend::{Backend, NewBackend};
use crate::browse::PathQuery;
use crate::decoded::Decoded;
use crate::digest::{Digest, Since};
use crate::explore::{Finding, OwnRepo, RepoSuggestions};
use crate::files::{FileIndex, FileSource};
use crate::fleet::{CallSummaries, Spending, StopResult, When};
use crate::hub_process::HubOrder;
use crate::ids::{BackendId, RoomId, Seq, TaskKey};
use crate::inbox::Mark;
use crate::inquiry::{Inquiry, InquiryEvent};
use crate::menus::{Menus, PastSession};
use crate::push::PushSetup;
use crate::queue::{Prompt, QueueAction};
use crate::recording::{Masking, Recording};
use crate::repo::Target;
use crate::room::{NewMessage, Page, Record, Room};
use crate::rule::{Preview, Rule, RuleBook};
use crate::session::{NewAgent, Program, Started, Steering};
use crate::task::{Task, TaskId, TaskPage};
use crate::terminal::Terminals;
pub use browse::{BrowseRequest, Browsed};
pub use history::{HistoryReply, HistoryRequest};
pub use push::PushRequest;
pub use review::{ReviewReply, ReviewRequest, Ticket};
pub use runners::{RunnerReply, RunnerRequest};
pub use tasks::{TaskChange, TaskReply, TaskRequest};

/// Work for the network. A request that names no backend or room goes to the user's own hub.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    User {
        /// Whether to leave GitHub and any worker alone.
        offline: bool,
    },
    /// The current folder and the recent repositories.
    RepoSuggestions,
    OwnRepos,
    /// Explores, and ends any exploration before it. Replies carry the same number.
    Explore(u64, Target),
    /// Puts a repository among the recent ones.
    Remember(Target),
    /// Asks about a repository. Replies carry the same number.
    Inquire(u64, Target, Inquiry),
    /// The reply carries the same number.
    Browse(u64, Target, BrowseRequest),
    /// Answered by the [`Reply::Image`] with this number.
    RepositoryImage(u64, Target, PathQuery),
    /// The hooks and transcripts of terminal agents on the hub's machine.
    Terminals,
    InstallHooks,
    OrderHub(HubOrder),
    /// Reads a recording, and ends any reading before it. Replies carry the same number.
    Replay(u64, RecordingSource, Masking),

    Backends,
    /// Adds a connection, or renames one or renews its key.
    AddBackend(NewBackend),
    RemoveBackend(BackendId),
    /// Keeps a backend's room list up to date.
    FollowLobby(BackendId),

    /// Makes a room with this title.
    CreateRoom(String),
    RenameRoom(RoomId, String),
    DeleteRoom(RoomId),
    /// Loads a room and keeps it up to date, beside any others that are followed.
    FollowRoom(RoomId),
    /// As [`Request::FollowRoom`], for a Supervisor. Only these earlier runs get their cards back.
    FollowSupervisor(RoomId, Vec<u64>),
    UnfollowRoom(RoomId),
    /// The page of a room's history before a record.
    Older(RoomId, Seq),
    /// The same for one task of the room, without the records of the others.
    OlderOfTask(RoomId, TaskId, Seq),
    /// Posts a message once, trying until the backend answers.
    Send {
        room: RoomId,
        /// The idempotency key.
        key: String,
        message: NewMessage,
    },
    /// Cancels a Supervisor's run.
    CancelRun(RoomId, u64),

    /// The agent programs that the hub knows.
    Programs,
    /// Starts an agent, or registers its tunnel.
    StartAgent(NewAgent),
    Steer {
        room: RoomId,
        agent: String,
        steering: Steering,
    },
    /// Acts on the message in this agent's queue that has this place.
    ChangeQueue {
        room: RoomId,
        agent: String,
        message: Seq,
        action: QueueAction,
    },
    /// What the agent of this name offers to choose from.
    Menus(RoomId, String),
    /// The files to mention, unless they are still those of this revision.
    Files(FileSource, Option<String>),
    /// The image with this id in a room. The reply carries the same number.
    Image(u64, RoomId, String),
    /// The sessions that a program has kept of a folder on the hub's machine.
    PastSessions {
        program: String,
        path: String,
    },
    /// Answers a request for approval. It is tried once, so that no answer arrives long after it was given.
    Decide {
        room: RoomId,
        approval: String,
        verdict: Verdict,
    },
    /// Clears, snoozes or restores an item for all of the user's devices. Answered by [`Reply::Marked`].
    MarkInboxItem(RoomId, Mark),

    /// Makes a link to a room.
    Share(RoomId, Role),
    Links(BackendId),
    /// Revoke the page's own key.
    SignOut,
    /// Revokes the link with this id.
    Revoke(BackendId, String),

    Fleet(FleetRequest),
    History(HistoryRequest),
    Push(PushRequest),
    /// Tells a hub that the user is at a screen, so that it notifies no device. It has no reply.
    ReportPresence(BackendId),
    Runners(RunnerRequest),
    Task(TaskRequest),
    Review(TaskKey, ReviewRequest),
}

/// What a hub works out or keeps for all its rooms. Most are answered by the [`FleetReply`] of the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum FleetRequest {
    /// The calls after this revision, unless they were over before this time.
    Calls(u64, Timestamp),
    /// A room as it was, with the thread of one agent or else of all.
    Snapshot(RoomId, When, Option<String>),
    Digest(RoomId, Since),
    /// For a time zone this many milliseconds ahead of UTC.
    Spending(i64),
    /// Sets the daily budget in dollars, or removes it.
    Budget(Option<f64>),
    StopAll,
    Rules,
    /// Answered by [`FleetReply::Rules`].
    ChangeRules {
        add: Vec<Rule>,
        remove: Vec<Rule>,
    },
    /// What these rules would have done so far.
    Preview(BackendId, Vec<Rule>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FleetReply {
    Calls(ApiResult<CallSummaries>),
    Snapshot(RoomId, When, ApiResult<Page>),
    Digest(RoomId, Since, ApiResult<Digest>),
    Spending(ApiResult<Spending>),
    Budget(ApiResult<()>),
    StopAll(ApiResult<Vec<StopResult>>),
    Rules(ApiResult<RuleBook>),
    Preview(Vec<Rule>, ApiResult<Preview>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordingSource {
    /// On the client's machine.
    File(std::path::PathBuf),
    Bytes(Arc<[u8]>),
    /// Among the transcripts on the hub's machine, under this id.
    Transcript {
        program: String,
        id: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReplayEvent {
    /// More of the recording, and the fraction that has been read.
    Piece(Recording, f32),
    /// The rest.
    End(Recording),
    Failed(ApiError),
}

/// How a socket is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Connection {
    #[default]
    Connecting,
    /// Open, and caught up.
    Live,
    /// Lost, and being tried again.
    Reconnecting(ApiError),
    /// Refused for good.
    Closed(ApiError),
}

/// What the network says. Most variants answer the [`Request`] of the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// Empty if the backend did not say.
    User(User),
    RepoSuggestions(ApiResult<RepoSuggestions>),
    OwnRepos(ApiResult<Vec<OwnRepo>>),
    /// Part of the exploration with this number.
    Finding(u64, Finding),
    /// Part of the answer to the inquiry with this number.
    Inquiry(u64, InquiryEvent),
    Browsed(u64, ApiResult<Browsed>),
    /// Also answers [`Request::InstallHooks`].
    Terminals(ApiResult<Terminals>),
    HubOrdered(ApiResult<()>),
    Replay(u64, ReplayEvent),

    Backends(Vec<Backend>),
    BackendAdded(ApiResult<Backend>),
    BackendRemoved(ApiResult<BackendId>),
    Lobby(BackendId, LobbyEvent),
    /// The user's own hub is this release, and the client is another.
    OtherRelease(String),
    SignedOut(ApiResult<()>),

    RoomCreated(ApiResult<Room>),
    /// With its new name.
    RoomRenamed(RoomId, ApiResult<String>),
    RoomDeleted(RoomId, ApiResult<()>),
    Room(RoomId, RoomEvent),
    /// The message with this key could not be sent yet.
    SendDelayed(String),
    /// A hub keeps the message with this key for its room's publisher. It is still asked after.
    SendHeld(String),
    /// The outcome of [`Request::Send`] with this key. A Supervisor gives no record.
    Sent(String, ApiResult<Option<Record>>),

    Programs(ApiResult<Vec<Program>>),
    /// Answers [`Request::StartAgent`] or [`Steering::Resume`].
    AgentStarted(BackendId, ApiResult<Started>),
    /// A message to this agent that was withdrawn for editing.
    TakenBack(RoomId, String, Prompt),
    Menus(RoomId, String, ApiResult<Menus>),
    /// `None` if they have not changed.
    Files(FileSource, ApiResult<Option<Arc<FileIndex>>>),
    Image(u64, ApiResult<Arc<[u8]>>),
    /// Those of the program with this name.
    PastSessions(String, ApiResult<Vec<PastSession>>),
    /// The room with this mark, or nothing if the mark's item is gone.
    Marked(RoomId, Mark, ApiResult<Option<Room>>),

    Shared(Role, ApiResult<MadeLink>),
    Links(ApiResult<Vec<Link>>),
    /// What came of revoking the link with this id.
    Revoked(String, ApiResult<()>),

    Fleet(FleetReply),
    History(HistoryReply),
    Push(ApiResult<PushSetup>),
    Runners(RunnerReply),
    Task(TaskReply),
    Review(TaskKey, ReviewReply),
}

/// A change on one backend. Its rooms have the ids that it gave them.
#[derive(Clone, Debug, PartialEq)]
pub enum LobbyEvent {
    Connection(Connection),
    /// Its clock is this many milliseconds ahead of the client's.
    ClockOffset(i64),
    /// What the hub can do, and what the user's key may do there.
    Terms(Terms),
    /// All its rooms.
    Rooms(Vec<Room>),
    /// A room is new or changed.
    Changed(Room),
    Deleted(String),
    /// Its tasks that have not ended or still have a worktree, and its latest others.
    Tasks {
        tasks: Vec<Task>,
        /// Whether it has no more than these.
        is_complete: bool,
    },
    /// A task is new or changed.
    TaskChanged(Box<Task>),
    TaskDeleted(TaskId),
    /// How many of the user's devices it notifies.
    PushDevices(u64),
}

/// A change in one room.
#[derive(Clone, Debug, PartialEq)]
pub enum RoomEvent {
    Connection(Connection),
    /// Its latest page, from which all later records follow without a gap.
    Latest(Page),
    Older(ApiResult<Page>),
    /// A task's page before this record.
    OlderOfTask(TaskId, Seq, ApiResult<TaskPage>),
    Record(Record),
    /// More of a room that has no records, as on a Rooms worker.
    Decoded(Decoded),
    /// A Supervisor began this run, or ended the last.
    Run(Option<u64>),
    /// The answer to the request with this id did not count, or may not have arrived.
    Undecided(String, ApiError),
    /// A command failed.
    Refused(ApiError),
    /// Something to know about the backend that is no failure.
    Remark(Option<String>),
}
