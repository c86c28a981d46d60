//! Every route that is neither a socket, a proxy nor a file of the page. A test holds this list to the router.

use autopilot_protocol::Timestamp;
use autopilot_protocol::about::About;
use autopilot_protocol::access::{Claim, Link, MadeLink, NewLink, User};
use autopilot_protocol::approval::{Decision, Verdict};
use autopilot_protocol::backend::{Backend, NewBackend};
use autopilot_protocol::bodies::{
    AgentList, MadeKey, MessagePage, NewInquiry, NewKey, OpenedEditor, RecentTarget, Registered,
    Registration, RoomName, RuleChange, SocketTicket, StartRequest, TaskRenaming, TunnelStatus,
};
use autopilot_protocol::browse::{Briefing, Change, Checks, Discussion, ListPage, Opened};
use autopilot_protocol::digest::Digest;
use autopilot_protocol::explore::{OwnRepo, RepoSuggestions};
use autopilot_protocol::files::FileListing;
use autopilot_protocol::fleet::{Budget, CallSummaries, CallSummary, Spending, StopResult};
use autopilot_protocol::hub_process::{HubOrder, HubProcess};
use autopilot_protocol::import::{ImportOffer, ImportRun};
use autopilot_protocol::inbox::Mark;
use autopilot_protocol::menus::{Menus, PastSession, SettingChoice};
use autopilot_protocol::publish::{NewPublication, Publication};
use autopilot_protocol::push::{PushSetup, Subscription};
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::review::{
    Changes, CheckOffer, CheckOutput, Comment, FileDiff, HunkRef, Matches, ObjectId,
    Operation as GitOperation, Review, ReviewEdit,
};
use autopilot_protocol::room::{AgentEvent, CallRecord, NewCall, NewEvent, NewMessage, Page, Record, Room};
use autopilot_protocol::rule::{Preview, RuleBook};
use autopilot_protocol::runner::{
    Admission, Challenge, Pairing, PairingCode, PairingRequest, RoomProof, Runner,
};
use autopilot_protocol::search::SearchResults;
use autopilot_protocol::session::{Program, Started, Steering};
use autopilot_protocol::storage::{Retention, Storage};
use autopilot_protocol::task::{
    Confirmation, Progress, Removal, RepositoryInfo, Task, TaskMessage, TaskOrder, TaskPage, Turn,
};
use autopilot_protocol::terminal::Terminals;
use autopilot_protocol::usage::UsageReport;
use serde_json::Value;

use super::operation::Operation;

pub(super) fn all() -> impl Iterator<Item = Operation> {
    [rooms(), agents(), tasks(), review(), fleet(), history(), repositories(), access(), other_machines()]
        .into_iter()
        .flatten()
}

fn rooms() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/rooms", "List the rooms, newest first")
            .optional::<bool>(&["tasks"])
            .gives::<Vec<Room>>(),
        Operation::new("POST /api/rooms", "Make a room").takes::<RoomName>().creates::<Room>(),
        Operation::new("PATCH /api/rooms/{id}", "Rename a room").takes::<RoomName>().gives::<Room>(),
        Operation::new("DELETE /api/rooms/{id}", "Delete a room with its tasks"),
        Operation::new("POST /api/rooms/{id}/inbox", "Clear, snooze or reopen an inbox item")
            .optional::<bool>(&["tasks"])
            .takes::<Mark>()
            .gives::<Room>(),
        Operation::new("GET /api/rooms/{id}/messages", "Read every message")
            .optional::<u64>(&["since_seq"])
            .optional::<String>(&["after", "exclude", "sender_type"])
            .gives::<Vec<Record>>(),
        Operation::new("POST /api/rooms/{id}/messages", "Post a message, or queue one for an agent")
            .takes::<NewMessage>()
            .creates::<Record>()
            .may_be_held(),
        Operation::new("GET /api/rooms/{id}/messages/pages", "Read the latest messages")
            .optional::<u64>(&["before_seq", "limit"])
            .gives::<MessagePage>(),
        Operation::new("GET /api/rooms/{id}/events", "Read events")
            .optional::<String>(&["agent", "event_type"])
            .optional::<Timestamp>(&["since"])
            .optional::<u64>(&["since_seq", "limit"])
            .gives::<Vec<AgentEvent>>(),
        Operation::new("POST /api/rooms/{id}/events", "Post an event")
            .takes::<NewEvent>()
            .creates::<AgentEvent>(),
        Operation::new("POST /api/rooms/{id}/tool-calls", "Report on a tool call")
            .takes::<NewCall>()
            .creates::<CallRecord>(),
        Operation::new("GET /api/rooms/{id}/timeline", "Read the latest frames, with the agents' state")
            .optional::<u64>(&["before_seq", "limit"])
            .optional::<bool>(&["tasks", "masked"])
            .gives::<Page>(),
        Operation::new("GET /api/rooms/{id}/records", "Read the next frames")
            .optional::<u64>(&["since_seq", "limit"])
            .optional::<bool>(&["masked"])
            .gives::<Vec<Record>>(),
        Operation::new("GET /api/rooms/{id}/moment", "Read a page as of a time or a call")
            .optional::<Timestamp>(&["at"])
            .optional::<u64>(&["call"])
            .optional::<String>(&["agent"])
            .optional::<bool>(&["masked"])
            .gives::<Page>(),
        Operation::new("GET /api/rooms/{id}/report", "Sum up what each agent did")
            .optional::<Timestamp>(&["since"])
            .optional::<u64>(&["since_seq"])
            .gives::<Digest>(),
        Operation::new("GET /api/rooms/{id}/images/{image}", "Get an image of a message or a call")
            .sends("image/*"),
        Operation::new("GET /api/rooms/{id}/repository", "Describe a runner's clone")
            .gives::<RepositoryInfo>(),
        Operation::new("GET /api/rooms/{id}/models", "List the models of a runner's agent")
            .required::<String>(&["program"])
            .gives::<Vec<SettingChoice>>(),
    ]
}

fn agents() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/rooms/{id}/agents", "List a room's agents").gives::<AgentList>(),
        Operation::new("POST /api/rooms/{id}/agents/{name}", "Stop, end, resume or set an agent")
            .takes::<Steering>()
            .gives::<Started>(),
        Operation::new("GET /api/rooms/{id}/agents/{name}/menus", "List an agent's settings and commands")
            .gives::<Menus>(),
        Operation::new("GET /api/rooms/{id}/agents/{name}/files", "List the files in an agent's folder")
            .optional::<String>(&["known"])
            .gives::<FileListing>(),
        Operation::new("POST /api/rooms/{id}/agents/{name}/queue/{seq}", "Send a queued message now")
            .gives::<Value>(),
        Operation::new("DELETE /api/rooms/{id}/agents/{name}/queue/{seq}", "Withdraw a queued message")
            .gives::<Prompt>(),
        Operation::new("POST /api/rooms/{id}/approvals/{approval}", "Answer a request")
            .takes::<Verdict>()
            .creates::<Decision>()
            .may_be_held(),
        Operation::new("POST /api/tunnel/register", "Make a tunnel for an agent elsewhere")
            .takes::<Registration>()
            .creates::<Registered>(),
        Operation::new("GET /api/tunnel/status/{id}", "Say whether a tunnel is connected")
            .gives::<TunnelStatus>(),
        Operation::new("GET /api/local/agents", "List the agent programs").gives::<Vec<Program>>(),
        Operation::new("POST /api/local/agents", "Start an agent in a folder")
            .takes::<StartRequest>()
            .creates::<Started>(),
        Operation::new("GET /api/local/agents/{program}/models", "List a program's models")
            .gives::<Vec<SettingChoice>>(),
        Operation::new("GET /api/local/agents/{program}/sessions", "List a program's past sessions")
            .optional::<String>(&["path"])
            .gives::<Vec<PastSession>>(),
        Operation::new("GET /api/local/terminals", "Describe the hooks and transcripts of every program")
            .gives::<Terminals>(),
        Operation::new("POST /api/local/terminals/hooks", "Install every program's hooks")
            .gives::<Terminals>(),
        Operation::new("GET /api/local/terminals/{program}", "Describe one program's hooks and transcripts")
            .gives::<Terminals>(),
        Operation::new("POST /api/local/terminals/{program}/hooks", "Install one program's hooks")
            .gives::<Terminals>(),
        Operation::new("GET /api/local/terminals/{program}/transcripts/{id}", "Get a transcript, unmasked")
            .sends("*/*"),
        Operation::new("GET /api/local/claude", "Describe Claude Code's hooks and transcripts")
            .gives::<Terminals>(),
        Operation::new("POST /api/local/claude/hooks", "Install Claude Code's hooks").gives::<Terminals>(),
        Operation::new("GET /api/local/claude/transcripts/{id}", "Get a transcript of Claude Code, unmasked")
            .sends("*/*"),
    ]
}

fn tasks() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/tasks", "List tasks, newest first")
            .optional::<String>(&["room_id", "before", "query", "reference"])
            .optional::<bool>(&["archived", "imported", "all", "live", "worktree", "settled"])
            .optional::<u64>(&["limit"])
            .optional::<Timestamp>(&["created_before"])
            .gives::<Vec<Task>>(),
        Operation::new("POST /api/tasks", "Start a task for each agent of an order")
            .takes::<TaskOrder>()
            .creates::<Vec<Task>>(),
        Operation::new("GET /api/tasks/{id}", "Get a task").gives::<Task>(),
        Operation::new("PATCH /api/tasks/{id}", "Give a task a title")
            .takes::<TaskRenaming>()
            .gives::<Task>(),
        Operation::new("DELETE /api/tasks/{id}", "Delete a task").optional::<bool>(&["discard"]),
        Operation::new("GET /api/tasks/{id}/wait", "Wait up to 20 seconds for a task to settle")
            .gives::<Progress>(),
        Operation::new("GET /api/tasks/{id}/turns", "List a task's turns")
            .optional::<u64>(&["after", "limit"])
            .gives::<Vec<Turn>>(),
        Operation::new("GET /api/tasks/{id}/records", "Read a task's frames")
            .optional::<u64>(&["before_seq", "since_seq", "around_seq", "limit"])
            .optional::<bool>(&["masked"])
            .gives::<TaskPage<Record>>(),
        Operation::new("GET /api/tasks/{id}/calls", "List a task's calls")
            .optional::<u64>(&["before_seq", "since_seq", "around_seq", "limit"])
            .gives::<TaskPage<CallSummary>>(),
        Operation::new("GET /api/tasks/{id}/report", "Sum up what a task did").gives::<Digest>(),
        Operation::new("POST /api/tasks/{id}/messages", "Queue a message for a task")
            .takes::<TaskMessage>()
            .creates::<Record>()
            .may_be_held(),
        Operation::new("GET /api/tasks/{id}/removal", "Say what archiving or deleting would lose")
            .gives::<Removal>(),
        Operation::new("POST /api/tasks/{id}/archive", "Put a task's worktree away")
            .takes::<Confirmation>()
            .gives::<Task>(),
        Operation::new("POST /api/tasks/{id}/restore", "Bring an archived task back").gives::<Task>(),
        Operation::new("GET /api/local/repository", "Describe a repository for a new task")
            .required::<String>(&["path"])
            .gives::<RepositoryInfo>(),
    ]
}

fn review() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/tasks/{id}/review", "Get the state of a task's review").gives::<Review>(),
        Operation::new("PATCH /api/tasks/{id}/review", "Comment, mark, or start an operation of git")
            .takes::<ReviewEdit>()
            .gives::<Review>(),
        Operation::new("GET /api/tasks/{id}/changes", "List the changed files of a range")
            .optional::<String>(&["range"])
            .gives::<Changes>(),
        Operation::new("GET /api/tasks/{id}/diff", "Get one file's hunks")
            .required::<ObjectId>(&["from", "to"])
            .required::<String>(&["path"])
            .optional::<String>(&["old_path"])
            .optional::<u64>(&["context"])
            .gives::<FileDiff>(),
        Operation::new("GET /api/tasks/{id}/patch", "Get a span as a patch")
            .required::<ObjectId>(&["from", "to"])
            .sends("*/*"),
        Operation::new("GET /api/tasks/{id}/file", "Get a file of a tree")
            .required::<ObjectId>(&["tree"])
            .required::<String>(&["path"])
            .sends("*/*"),
        Operation::new("GET /api/tasks/{id}/find", "Find text in the changes")
            .required::<ObjectId>(&["from", "to"])
            .required::<String>(&["text"])
            .gives::<Matches>(),
        Operation::new("POST /api/tasks/{id}/origin", "Find the calls that made a hunk")
            .takes::<HunkRef>()
            .gives::<Vec<u64>>(),
        Operation::new("GET /api/tasks/{id}/comments", "List the line comments")
            .required::<ObjectId>(&["from", "to"])
            .gives::<Vec<Comment>>(),
        Operation::new("GET /api/tasks/{id}/check", "Get the check that the task would run")
            .gives::<Option<CheckOffer>>(),
        Operation::new("GET /api/tasks/{id}/check/output", "Read a check's output")
            .required::<u64>(&["number"])
            .optional::<u64>(&["offset"])
            .gives::<CheckOutput>(),
        Operation::new("GET /api/tasks/{id}/operations/{operation}", "Wait for an operation of git")
            .gives::<GitOperation>(),
    ]
}

fn fleet() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/fleet/calls", "List the calls that changed")
            .optional::<u64>(&["after"])
            .optional::<Timestamp>(&["since"])
            .gives::<CallSummaries>(),
        Operation::new("GET /api/fleet/spending", "Sum up the recent spending")
            .optional::<i16>(&["utc_offset_min"])
            .gives::<Spending>(),
        Operation::new("PUT /api/fleet/budget", "Set the daily budget").takes::<Budget>(),
        Operation::new("POST /api/fleet/stop", "Stop every agent at work").gives::<Vec<StopResult>>(),
        Operation::new("GET /api/rules", "List the approval rules").gives::<RuleBook>(),
        Operation::new("PATCH /api/rules", "Add and remove approval rules")
            .takes::<RuleChange>()
            .gives::<RuleBook>(),
        Operation::new("POST /api/rules/preview", "Try rules on past requests")
            .takes::<RuleChange>()
            .gives::<Preview>(),
    ]
}

fn history() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/search", "Find words in all tasks and rooms")
            .required::<String>(&["q"])
            .optional::<String>(&["room_id", "agent"])
            .optional::<Timestamp>(&["since", "until"])
            .optional::<u64>(&["limit"])
            .gives::<SearchResults>(),
        Operation::new("GET /api/usage", "Sum up tokens and dollars")
            .optional::<Timestamp>(&["since", "until"])
            .optional::<String>(&["time_zone"])
            .optional::<i16>(&["utc_offset_min"])
            .gives::<UsageReport>(),
        Operation::new("GET /api/import", "Say what can be imported").gives::<ImportOffer>(),
        Operation::new("POST /api/import", "Import past sessions").gives::<ImportRun>(),
        Operation::new("DELETE /api/import", "Stop importing").gives::<ImportOffer>(),
        Operation::new("GET /api/import/run", "Get the latest import").gives::<Option<ImportRun>>(),
        Operation::new("GET /api/storage", "Say what is stored").gives::<Storage>(),
        Operation::new("PUT /api/storage/retention", "Set how long tasks are kept")
            .takes::<Retention>()
            .gives::<Storage>(),
        Operation::new("GET /api/backup", "Get a backup").sends("*/*"),
    ]
}

fn repositories() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/github/explore", "Explore a repository on GitHub")
            .required::<String>(&["repo"])
            .sends("*/*"),
        Operation::new("GET /api/local/explore", "Explore a folder")
            .required::<String>(&["path"])
            .optional::<String>(&["from"])
            .sends("*/*"),
        Operation::new("POST /api/inquiries", "Search a repository, or ask about its dependencies or checks")
            .takes::<NewInquiry>()
            .sends("text/event-stream"),
        Operation::new("GET /api/repos", "List the user's repositories on GitHub").gives::<Vec<OwnRepo>>(),
        Operation::new("GET /api/local/places", "Suggest repositories")
            .optional::<String>(&["from"])
            .gives::<RepoSuggestions>(),
        Operation::new("POST /api/local/recent", "Remember a repository as recent").takes::<RecentTarget>(),
        Operation::new("GET /api/local/files", "List the files in a folder")
            .required::<String>(&["path"])
            .optional::<String>(&["known"])
            .gives::<FileListing>(),
        Operation::new("GET /api/repository/path", "Open a folder or a file")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .optional::<String>(&["path", "at"])
            .optional::<bool>(&["start"])
            .gives::<Opened>(),
        Operation::new("GET /api/repository/image", "Get an image")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .optional::<String>(&["path", "at"])
            .sends("image/*"),
        Operation::new("GET /api/repository/list", "List issues, pull requests or commits")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .required::<String>(&["kind"])
            .optional::<String>(&["filter"])
            .optional::<bool>(&["closed"])
            .optional::<u64>(&["page"])
            .gives::<ListPage>(),
        Operation::new("GET /api/repository/discussion", "Get an issue or a pull request")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .required::<u64>(&["number"])
            .gives::<Discussion>(),
        Operation::new("GET /api/repository/commit", "Get a commit's changes")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .required::<String>(&["at"])
            .gives::<Change>(),
        Operation::new("GET /api/repository/pull", "Get a pull request's changes")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .required::<u64>(&["number"])
            .gives::<Change>(),
        Operation::new("GET /api/repository/diff", "Get one file's hunks between two commits")
            .required::<ObjectId>(&["from", "to"])
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .required::<String>(&["path"])
            .optional::<String>(&["old_path"])
            .optional::<u64>(&["context"])
            .gives::<FileDiff>(),
        Operation::new("GET /api/repository/checks", "List the checks of the latest commit")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .gives::<Checks>(),
        Operation::new("GET /api/repository/briefing", "Say how a repository is built and tested")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .gives::<Briefing>(),
        Operation::new("POST /api/repository/editor", "Open a file in the user's editor")
            .required::<String>(&["repo"])
            .optional::<String>(&["folder"])
            .required::<String>(&["path"])
            .optional::<u64>(&["line"])
            .gives::<OpenedEditor>(),
    ]
}

fn access() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/hub", "Describe the hub").keyless().gives::<About>(),
        Operation::new("GET /api/openapi.json", "Get this description").keyless().gives::<Value>(),
        Operation::new("GET /api/auth/me", "Say whose key this is")
            .optional::<bool>(&["offline", "remembered"])
            .gives::<User>(),
        Operation::new("POST /api/auth/ticket", "Get a ticket for a socket").creates::<SocketTicket>(),
        Operation::new("POST /api/auth/share", "Make a link that works once")
            .takes::<NewLink>()
            .creates::<MadeLink>(),
        Operation::new("GET /api/auth/claim/{token}", "Turn a link into a key").keyless().gives::<Claim>(),
        Operation::new("GET /api/auth/links", "List the links and keys").gives::<Vec<Link>>(),
        Operation::new("DELETE /api/auth/links/{id}", "Revoke a link"),
        Operation::new("POST /api/keys", "Make a key").takes::<NewKey>().creates::<MadeKey>(),
        Operation::new("DELETE /api/keys/{id}", "Revoke a key"),
        Operation::new("GET /api/local/hub", "Describe the hub's process").gives::<HubProcess>(),
        Operation::new("POST /api/local/hub", "Keep the hub running, or stop it")
            .takes::<HubOrder>()
            .gives::<HubProcess>(),
        Operation::new("GET /api/fonts", "Find fonts for some characters")
            .required::<String>(&["for"])
            .gives::<Vec<usize>>(),
        Operation::new("GET /api/fonts/{id}", "Get a font").sends("*/*"),
    ]
}

fn other_machines() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/connections", "List the saved backends").gives::<Vec<Backend>>(),
        Operation::new("POST /api/connections", "Save a backend").takes::<NewBackend>().creates::<Backend>(),
        Operation::new("DELETE /api/connections/{id}", "Forget a backend"),
        Operation::new("GET /api/publications", "List the published rooms").gives::<Vec<Publication>>(),
        Operation::new("POST /api/publications", "Publish a repository's room")
            .takes::<NewPublication>()
            .creates::<Publication>(),
        Operation::new("DELETE /api/publications/{id}", "Withdraw a published room").may_be_held(),
        Operation::new("GET /api/runners", "List the runners").gives::<Vec<Runner>>(),
        Operation::new("POST /api/runners/codes", "Make a code that pairs a runner").creates::<PairingCode>(),
        Operation::new("DELETE /api/runners/{id}", "Revoke a runner"),
        Operation::new("POST /api/pairings", "Pair a runner")
            .keyless()
            .takes::<PairingRequest>()
            .creates::<Pairing>(),
        Operation::new("POST /api/pairings/{id}/challenges", "Get a challenge for a runner")
            .keyless()
            .creates::<Challenge>(),
        Operation::new("PUT /api/pairings/{id}/rooms/{room}", "Prove a runner, and offer a room")
            .keyless()
            .takes::<RoomProof>()
            .gives::<Admission>(),
        Operation::new("GET /api/push", "Describe the notified devices").gives::<PushSetup>(),
        Operation::new("POST /api/push/devices", "Notify a device")
            .takes::<Subscription>()
            .gives::<PushSetup>(),
        Operation::new("DELETE /api/push/devices/{id}", "Stop notifying a device").gives::<PushSetup>(),
        Operation::new("POST /api/push/presence", "Say that the user is at a screen"),
    ]
}
