//! What a room's records mean: for the chat, for the board and for the activity panel.

use autopilot_text::plain::{first_characters, plain};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentEvent, CallRecord, Record, SenderType};
use crate::Timestamp;
use crate::op::{Author, CallReport, CallState, CallUpdate, Place, ThreadOp, Utterance, Voice};
use crate::room_state::{Agent, Latest, RoomState, Status, Todo};

/// The most characters of an event that a summary or the board keeps.
const SUMMARY_LENGTH: usize = 500;

/// The types of event that mean something here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are the wire's names")]
pub enum EventKind {
    StatusChange,
    TaskUpdate,
    ToolUse,
    Error,
    Metric,
    Other,
    Heartbeat,
}

impl EventKind {
    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::StatusChange,
        Self::TaskUpdate,
        Self::ToolUse,
        Self::Error,
        Self::Metric,
        Self::Other,
        Self::Heartbeat,
    ];

    /// The kind of an `event_type`.
    pub fn of(event_type: &str) -> Self {
        match event_type {
            "status_change" => Self::StatusChange,
            "task_update" => Self::TaskUpdate,
            "tool_use" => Self::ToolUse,
            "heartbeat" => Self::Heartbeat,
            "error" => Self::Error,
            "metric" => Self::Metric,
            _ => Self::Other,
        }
    }
}

/// A line of the activity panel.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    /// Its place in the room.
    pub seq: u64,
    /// The agent.
    pub author: Author,
    /// What the filters go by.
    pub kind: EventKind,
    /// What happened.
    pub summary: String,
    /// When.
    pub at: Timestamp,
}

impl Record {
    /// What this changes in the chat and on the board. With `inline_events`, changes of status,
    /// errors and finished tasks become lines in the chat too.
    pub fn ops(&self, inline_events: bool) -> Vec<ThreadOp> {
        let entry = match self {
            Self::Message(message) => {
                let voice =
                    if message.sender_type == SenderType::Agent { message.kind.voice() } else { Voice::User };
                let author = Author { name: message.sender.clone(), color: message.color.clone() };
                let utterance = Utterance {
                    author: (voice != Voice::System).then_some(author),
                    at: message.created_at,
                    to: message.to.clone(),
                    ..Utterance::new(voice, &message.content)
                };
                Some(ThreadOp::Say(Place(message.first_seq.unwrap_or(message.seq), 0), utterance))
            }
            Self::Chunk(chunk) => Some(ThreadOp::Stream {
                place: Place(chunk.first_seq, 0),
                sender: chunk.agent.clone(),
                voice: chunk.kind.voice(),
                offset: chunk.offset,
                text: chunk.text.clone(),
            }),
            Self::Session(_) => None,
            Self::Taken(taken) => Some(ThreadOp::Move(Place(taken.message_seq, 0), Place(taken.seq, 1))),
            Self::AgentEvent { event } => event.card().or_else(|| {
                event
                    .inline_line()
                    .filter(|_| inline_events && event.data.get("inline") != Some(&Value::Bool(false)))
            }),
            Self::ToolCall { call } => {
                let update = CallUpdate {
                    order: call.seq,
                    at: call.created_at,
                    author: Some(call.author()),
                    report: call.report.clone(),
                };
                let place = call.root_seq.map_or(Place(call.call_seq, 0), |root| Place(root, call.call_seq));
                Some(ThreadOp::Call(place, Box::new(update)))
            }
        };
        entry.into_iter().chain(self.board().map(ThreadOp::RoomState)).collect()
    }

    /// What this tells of agents and tasks.
    pub fn board(&self) -> Option<RoomState> {
        match self {
            Self::Message(message) => {
                let color = Some(Latest { seq: message.seq, value: message.color.clone()? });
                Some(RoomState {
                    chat_colors: [(message.sender.clone(), color)].into(),
                    ..RoomState::default()
                })
            }
            Self::AgentEvent { event } => Some(event.board()),
            Self::ToolCall { call } => Some(call.board()),
            Self::Chunk(chunk) => {
                let last_seen = Some(Latest { seq: chunk.seq, value: chunk.created_at });
                Some(RoomState::of_agent(&chunk.agent, Agent { last_seen, ..Agent::default() }))
            }
            Self::Taken(_) => None,
            Self::Session(record) => {
                let session = Some(Latest { seq: record.seq, value: record.session.clone() });
                Some(RoomState::of_agent(&record.agent, Agent { session, ..Agent::default() }))
            }
        }
    }

    /// Its line in the activity panel.
    pub fn activity(&self) -> Option<Activity> {
        let (author, kind, summary) = match self {
            Self::Message(_) | Self::Chunk(_) | Self::Session(_) | Self::Taken(_) => return None,
            Self::AgentEvent { event } => (event.author(), event.kind(), event.summary()),
            Self::ToolCall { call } if let Some(last) = call.report.collisions.last() => (
                call.author(),
                EventKind::Other,
                shorten(&format!("{} also edited {}", last.agent, last.path)),
            ),
            Self::ToolCall { call } => {
                let (state, name) = (call.report.state?, call.report.name.as_deref().unwrap_or("Tool"));
                let kind = if state == CallState::Failed { EventKind::Error } else { EventKind::ToolUse };
                (
                    call.author(),
                    kind,
                    join(
                        [
                            Some(format!("{name} {}", state.describe())),
                            call.report.error.as_deref().map(shorten),
                        ],
                        ": ",
                    ),
                )
            }
        };
        Some(Activity { seq: self.seq(), author, kind, summary, at: self.created_at()? })
    }
}

impl CallRecord {
    fn author(&self) -> Author {
        Author { name: self.agent.clone(), color: self.color.clone() }
    }

    /// Whether it is the agent's word that a call completed or failed.
    pub fn is_outcome(&self) -> bool {
        !self.by_hub && matches!(self.report.state, Some(CallState::Completed | CallState::Failed))
    }

    fn board(&self) -> RoomState {
        let seq = self.seq;
        let agent = Agent {
            last_seen: (!self.by_hub).then_some(Latest { seq, value: self.created_at }),
            error: (!self.by_hub).then_some(Latest { seq, value: None }),
            color: self.color.clone().map(|value| Latest { seq, value }),
            open_calls: Some(Latest { seq, value: self.open_calls }),
            repeat: self.is_outcome().then(|| Latest { seq, value: self.repeat.clone() }),
            ..Agent::default()
        };
        RoomState::of_agent(&self.agent, agent)
    }
}

impl AgentEvent {
    /// Its type.
    pub fn kind(&self) -> EventKind {
        EventKind::of(&self.event_type)
    }

    fn author(&self) -> Author {
        Author { name: self.agent.clone(), color: self.color.clone() }
    }

    /// A field of the data as short text, whatever its JSON type.
    fn text(&self, field: &str) -> Option<String> {
        match self.data.get(field)? {
            Value::Null => None,
            Value::String(text) => Some(shorten(text)).filter(|text| !text.is_empty()),
            other => Some(shorten(&other.to_string())),
        }
    }

    fn number(&self, field: &str) -> Option<f64> {
        self.data.get(field)?.as_f64().filter(|number| *number >= 0.0)
    }

    fn fact<T>(&self, value: Option<T>) -> Option<Latest<T>> {
        value.map(|value| Latest { seq: self.seq, value })
    }

    /// A number up to 1 is a fraction, and a larger one a percentage.
    fn progress(&self) -> Option<String> {
        let is_fraction = |number: f64| number < 1.0 || (number == 1.0 && self.data["progress"].is_f64());
        let percent =
            self.number("progress").map(|number| if is_fraction(number) { number * 100.0 } else { number });
        percent.map(|percent| format!("{percent:.0}%")).or_else(|| self.text("progress"))
    }

    fn task(&self) -> Todo {
        Todo {
            agent: self.fact(Some(self.agent.clone())),
            subject: self.fact(self.text("subject")),
            status: self.fact(self.text("status")),
            progress: self.fact(self.progress()),
        }
    }

    fn board(&self) -> RoomState {
        let kind = self.kind();
        let claims_status = matches!(kind, EventKind::StatusChange | EventKind::Heartbeat);
        let said = self.text("status").filter(|_| claims_status).and_then(|name| Status::reported(&name));
        let error =
            (kind == EventKind::Error).then(|| self.text("message").unwrap_or_else(|| "error".to_owned()));
        let metric = |field| self.number(field).filter(|_| kind == EventKind::Metric);
        let agent = Agent {
            last_seen: self.fact(Some(self.created_at)),
            color: self.fact(self.color.clone()),
            said: self.fact(said),
            detail: self.fact((kind == EventKind::StatusChange).then(|| self.text("detail"))),
            // A heartbeat shows that the process lives, not that the error is over.
            error: self.fact((kind != EventKind::Heartbeat || said.is_some()).then_some(error)),
            open_calls: None,
            session: None,
            repeat: self.fact((kind == EventKind::StatusChange).then_some(None)),
            changed_at: self
                .fact(matches!(kind, EventKind::StatusChange | EventKind::Error).then_some(self.created_at)),
            has_worked: self.fact(match said {
                _ if kind != EventKind::StatusChange => None,
                Some(Status::Working) => Some(true),
                _ => (self.data.get("interrupted") == Some(&Value::Bool(true))).then_some(false),
            }),
            tokens_in: self.fact(metric("tokens_in").map(|count| count as u64)),
            tokens_out: self.fact(metric("tokens_out").map(|count| count as u64)),
            cost_usd: self.fact(metric("cost_usd")),
        };
        let mut board = RoomState::of_agent(&self.agent, agent);
        if kind == EventKind::TaskUpdate {
            board
                .tasks
                .extend(self.text("task_id").or_else(|| self.text("subject")).map(|id| (id, self.task())));
        }
        board
    }

    /// The call that a `tool_use` event reports, which is over.
    pub fn call(&self) -> Option<CallReport> {
        if self.kind() != EventKind::ToolUse {
            return None;
        }
        let input = self.data.iter().filter(|(name, _)| *name != "tool");
        Some(CallReport {
            id: self.id.clone(),
            name: self.text("tool"),
            state: Some(CallState::Completed),
            input: Some(input.map(|(name, value)| (name.clone(), value.clone())).collect()),
            duration_ms: self.number("duration_ms").map(|duration| duration as u64),
            ..CallReport::default()
        })
    }

    fn card(&self) -> Option<ThreadOp> {
        let report = self.call()?;
        let update = CallUpdate { order: self.seq, at: self.created_at, author: Some(self.author()), report };
        Some(ThreadOp::Call(Place(self.seq, 0), Box::new(update)))
    }

    fn inline_line(&self) -> Option<ThreadOp> {
        let news = match self.kind() {
            EventKind::StatusChange => {
                format!("is {}", join([self.text("status"), self.text("detail")], ": "))
            }
            EventKind::Error => join([Some("hit an error".to_owned()), self.text("message")], ": "),
            EventKind::TaskUpdate if self.task().is_done() => {
                format!("finished {}", self.text("subject").unwrap_or_else(|| self.task_by_id()))
            }
            _ => return None,
        };
        Some(ThreadOp::Say(
            Place(self.seq, 0),
            Utterance::new(Voice::System, format!("{} {news}", self.agent)),
        ))
    }

    fn task_by_id(&self) -> String {
        join([Some("task".to_owned()), self.text("task_id")], " ")
    }

    fn summary(&self) -> String {
        let text = |field| self.text(field);
        let with = |field, unit: &str| self.text(field).map(|value| unit.replace("{}", &value));
        let summary = match self.kind() {
            EventKind::StatusChange => join([with("status", "Now {}"), text("detail")], ": "),
            EventKind::TaskUpdate => {
                let state =
                    join([text("status").map(|status| status.replace('_', " ")), self.progress()], ", ");
                join(
                    [
                        text("subject").or_else(|| Some(self.task_by_id())),
                        Some(state).filter(|state| !state.is_empty()),
                    ],
                    ": ",
                )
            }
            EventKind::ToolUse => join([text("tool"), text("file"), text("description")], " · "),
            EventKind::Heartbeat => {
                join([Some("Heartbeat".to_owned()), text("status"), with("uptime_s", "up {} s")], ", ")
            }
            EventKind::Error => join([text("message"), text("context")], " · "),
            EventKind::Metric => join(
                [
                    with("tokens_in", "{} tokens in"),
                    with("tokens_out", "{} out"),
                    self.number("cost_usd").map(|cost| format!("${cost:.2}")),
                    self.number("elapsed_s").map(|seconds| format!("{seconds:.0} s")),
                ],
                ", ",
            ),
            EventKind::Other => String::new(),
        };
        if !summary.is_empty() {
            return summary;
        }
        let data = (!self.data.is_empty()).then(|| Value::Object(self.data.clone()).to_string());
        shorten(&join([Some(self.event_type.clone()), data], " "))
    }
}

fn join<const N: usize>(parts: [Option<String>; N], separator: &str) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(separator)
}

fn shorten(text: &str) -> String {
    let start = first_characters(text, SUMMARY_LENGTH);
    format!("{}{}", plain(start).trim(), if start.len() < text.len() { "…" } else { "" })
}
