//! Changes to a conversation. History, the live stream and reconnects overlap, so applying
//! an op twice, or ops in another order, must end in the same state.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Timestamp;
use crate::action::{Invocation, ToolAction, ToolKind};
use crate::approval::{Approval, Decision, Waiting};
use crate::arguments::shorten;
pub use crate::author::Author;
pub use crate::call::{CallState, Diff};
use crate::fleet::Collision;
use crate::image::ImageRef;
use crate::room_state::{RoomState, Todo};

/// An entry's identity and its position in a thread: a group, such as a run, and a slot in it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Place(pub u64, pub u64);

impl Place {
    /// The place just before `group` for an entry that began with the later record `seq`. It comes after the
    /// calls of a subagent in the group before, whose slots are sequence numbers.
    pub fn before(group: u64, seq: u64) -> Self {
        Self(group.saturating_sub(1), seq | 1 << 52)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ThreadOp {
    /// A whole message, which replaces whatever was streamed in its place.
    Say(Place, ChatMessage),
    /// More of an assistant's message, starting at byte `offset`.
    Stream {
        place: Place,
        sender: String,
        voice: Voice,
        /// How much of it came before.
        offset: usize,
        text: String,
    },
    /// News of a tool call.
    Call(Place, Box<CallUpdate>),
    /// The message at the first place belongs at the second.
    Move(Place, Place),
    /// The message at this place was withdrawn.
    Withdraw(Place),
    /// A run is over, so the outcome of its open calls is lost.
    EndRun(String),
    /// News of agents and their to-dos.
    RoomState(RoomState),
    /// The whole to-do list, from a backend that sends no less.
    Todos(BTreeMap<String, Todo>),
}

/// Whose message it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    User,
    Assistant,
    /// An agent, to itself.
    Thinking,
    /// The product, in passing.
    System,
    /// The product, about a failure.
    Error,
}

/// A message.
#[derive(Clone, Debug, PartialEq)]
pub struct ChatMessage {
    pub voice: Voice,
    /// Who said it, where that is worth showing.
    pub author: Option<Author>,
    /// Markdown for users and assistants, else plain text.
    pub text: String,
    /// When, if that is known.
    pub at: Option<Timestamp>,
    /// The agent whose queue it went to.
    pub to: Option<String>,
    pub images: Vec<ImageRef>,
    /// Whether anyone could have given the author's name.
    pub is_claimed: bool,
}

impl ChatMessage {
    /// A message with no author or time.
    pub fn new(voice: Voice, text: impl Into<String>) -> Self {
        Self {
            voice,
            author: None,
            text: text.into(),
            at: None,
            to: None,
            images: Vec::new(),
            is_claimed: false,
        }
    }
}

/// How serious a log line is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    Debug,
    #[serde(alias = "warning")]
    Warn,
    Error,
    /// Progress, and any level that is not known.
    #[default]
    #[serde(other)]
    Info,
}

/// A line that a tool wrote while it ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LogLine {
    pub message: String,
    #[serde(default)]
    pub level: LogLevel,
}

/// What a report says about a call. Whatever is absent stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CallReport {
    /// The call's id, which is unique within its run.
    pub id: String,
    pub run_id: String,
    /// The tool's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(flatten, with = "crate::call::state_fields::optional")]
    #[schemars(with = "crate::call::state_fields::Fields")]
    pub state: Option<CallState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Value>,
    /// What `input` does, where the agent's module has said. It comes with each new name or input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<ToolAction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// The images in its result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageRef>,
    /// Why it failed, was denied, was cancelled or has no outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_details: Option<Value>,
    /// The exit status of its command, where the agent says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// How long it took, as its runner measured it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// One more log line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<LogLine>,
    /// The id of the call, in the same run, whose subagent made this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The changes that it makes to files, if it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diffs: Option<Vec<Diff>>,
    /// What it asks of a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Box<Approval>>,
    /// What came of asking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// Who else edits its files. Only the hub says this, and each time in full.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub collisions: Vec<Collision>,
}

impl CallReport {
    /// The arguments of its request, or else its own. The name of the `tool` counts only if they have no action.
    pub fn invocation(&self, tool: &str) -> Option<Invocation<'_>> {
        match &self.approval {
            Some(approval) => Some(approval.invocation(tool)),
            None => Some(Invocation::new(tool, self.action.as_ref(), self.input.as_ref()?)),
        }
    }
}

impl Waiting {
    /// The entry for `report`, which the record `seq` holds.
    pub fn of(agent: &str, report: &CallReport, seq: u64, since: Timestamp) -> Self {
        let tool = report.name.as_deref().unwrap_or("tool");
        let question = report.approval.as_ref().and_then(|approval| approval.questions.first());
        let summary = match question {
            Some(question) => shorten(&question.text),
            None => {
                let preview = report.invocation(tool).map(|call| call.preview()).unwrap_or_default();
                format!("{tool} {preview}").trim().to_owned()
            }
        };
        Self {
            seq,
            approval: report.approval.as_ref().map(|approval| approval.id.clone()),
            agent: agent.to_owned(),
            summary,
            wish: report.invocation(tool).filter(|_| question.is_none()).and_then(|call| wish(&call, report)),
            is_question: question.is_some(),
            since,
        }
    }
}

fn wish(call: &Invocation, report: &CallReport) -> Option<String> {
    let verb = match (call.kind(), call.topic()) {
        (ToolKind::Read, None) => "read",
        (ToolKind::Edit, None) => "edit",
        (ToolKind::Run, None) => "run",
        (ToolKind::Fetch, None) => "fetch",
        _ => return None,
    };
    let folder = report.approval.as_ref().and_then(|approval| approval.folder.as_deref());
    let in_folder = |path: &str| Some(shorten(path.strip_prefix(folder?)?.strip_prefix('/')?));
    let path = call.paths().next().filter(|_| call.command().is_none());
    // With only spaces between them, several commands would read as one.
    let script = call.command().map(str::trim).filter(|command| command.contains('\n'));
    let script = script.map(|lines| shorten(&lines.replace('\n', "; ")));
    Some(format!("Wants to {verb} {}", path.and_then(in_folder).or(script).unwrap_or_else(|| call.preview())))
}

/// A report, with where and when it was made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallUpdate {
    /// Its place in its stream. A repeat has the same one.
    pub order: u64,
    /// When, on the backend's clock.
    pub at: Timestamp,
    /// Whose call it is, where that is worth showing.
    pub author: Option<Author>,
    pub report: CallReport,
}
