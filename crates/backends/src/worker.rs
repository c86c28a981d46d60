//! One room of a Rooms worker, as ops. Both its versions are read by tolerance, with no switch.
//!
//! A worker numbers only its messages. Everything else takes a slot after the message that it
//! belongs to, and agents' status is derived from the roster, the tasks and when they last spoke.

mod questions;
mod request_text;
mod review;
mod team;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use autopilot_domain::mask::{Mask, mask_all_but_request};
use autopilot_domain::{activity, thread};
use autopilot_protocol::approval::Waiting;
use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::op::{Author, CallReport, CallState, CallUpdate, Place, ThreadOp};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::{Activity, AgentEvent, EventKind, Message, Record, SenderType};
use autopilot_protocol::room_state::{Agent, Latest, RoomState};
use autopilot_protocol::{Timestamp, items, numbers};
use autopilot_text::plain::{first_characters, plain};
use autopilot_text::redact::{redact, redact_json};
use serde::Deserialize;
use serde_json::{Value, json};

pub use review::answer;

/// Senders that the worker itself speaks as.
const NOT_AGENTS: [&str; 2] = ["hook", "system"];

/// Masks a row of a worker's messages, which it stores as they were sent.
pub fn mask_message(row: &mut Value) {
    if let Some(Value::String(content)) = row.get_mut("content") {
        *content = request_text::masked(content);
    }
    redact_json(row);
}

/// A line for the activity panel that shows the `count`th frame that was not understood.
pub fn not_understood(frame: &str, count: usize, at: Timestamp) -> Decoded {
    let summary = format!("Frame {count} not understood: {}", plain(first_characters(&redact(frame), 1_000)));
    let line = Activity {
        seq: rank(at, count as u64),
        author: Author::named("backend"),
        kind: EventKind::Other,
        summary,
        at,
    };
    Decoded { ops: Vec::new(), activity: vec![line] }
}

/// The reviews among a worker's latest `messages` that still wait.
pub fn waiting(messages: &Value) -> Vec<Waiting> {
    items(messages).filter_map(review::waiting).collect()
}

/// Stands in for a sequence number: by time, and within a millisecond by arrival.
fn rank(at: Timestamp, order: u64) -> u64 {
    u64::try_from(at.0).unwrap_or(0).saturating_mul(1000).saturating_add(order % 1000)
}

#[derive(Deserialize)]
struct Log {
    id: String,
    message_id: Option<String>,
    sender: String,
    content: String,
    created_at: Option<Timestamp>,
}

/// Decodes one room's frames and history rows, across any number of sockets.
#[derive(Default)]
pub struct Decoder {
    message_seqs: HashMap<String, u64>,
    message_times: BTreeMap<u64, Timestamp>,
    /// The same, in the order of time.
    messages_by_time: BTreeSet<(Timestamp, u64)>,
    /// The ids of logs and events, which are decoded once.
    seen: HashSet<String>,
    reviews: review::Reviews,
    team: team::Team,
    order: u64,
    masking: Masking,
    /// Frames that were malformed or of an unknown kind.
    pub skipped: usize,
}

impl Decoder {
    pub fn new(masking: Masking) -> Self {
        Self { masking, ..Self::default() }
    }

    /// Decodes a frame or a row of messages. `now` stands in where it has no time of its own.
    pub fn frame(&mut self, mut frame: Value, now: Timestamp) -> Decoded {
        if self.masking == Masking::On {
            mask_all_but_review(&mut frame);
        }
        self.order += 1;
        let rank = rank(now, self.order);
        let decoded = match frame["type"].as_str().unwrap_or("message") {
            "message" => self.decode_message(&frame, now),
            "log" => self.decode_log(&frame, now),
            "agent_event" => self.decode_event(&frame["event"]),
            "team_info" => self.team.set_roster(&frame, rank).map(Decoded::from),
            "tasks_info" => self.team.set_tasks(&frame, rank).map(Decoded::from),
            "permission_decision" | "plan_decision" | "question_answer" => {
                self.reviews.settle(&frame, self.order, now).map(Decoded::from)
            }
            "pong" | "error" | "commands_info" | "room_deleted" => Some(Decoded::default()),
            other => other.starts_with("terminal_").then(Decoded::default),
        };
        decoded.unwrap_or_else(|| {
            self.skipped += 1;
            let text = frame.as_str().map_or_else(|| frame.to_string(), str::to_owned);
            not_understood(&text, self.skipped, now)
        })
    }

    /// Decodes the reply of a route under the room, given as its path's segments.
    pub fn reply(&mut self, route: &[&str], mut body: Value, now: Timestamp) -> Decoded {
        let rows = |body: Value| if let Value::Array(rows) = body { rows } else { vec![body] };
        let typed = |kind: &str, mut frame: Value| {
            if let Some(fields) = frame.as_object_mut() {
                fields.insert("type".to_owned(), kind.into());
            }
            frame
        };
        let frames = match route {
            ["messages"] => rows(body),
            ["messages", "pages"] => body.get_mut("messages").map(Value::take).map(rows).unwrap_or_default(),
            ["logs"] => {
                let mut logs = rows(body);
                logs.sort_by_key(|log| log["seq"].as_u64());
                logs.into_iter().map(|log| typed("log", log)).collect()
            }
            ["events"] => {
                rows(body).into_iter().map(|event| json!({"type": "agent_event", "event": event})).collect()
            }
            ["team-info"] if body.get("members").is_some() => vec![typed("team_info", body)],
            ["tasks"] if body.get("tasks").is_some() => vec![typed("tasks_info", body)],
            ["permission-reviews", _] if body.get("status").is_some() => {
                vec![typed("permission_decision", body)]
            }
            _ => Vec::new(),
        };
        let mut decoded = Decoded::default();
        decoded.extend(frames.into_iter().map(|frame| self.frame(frame, now)));
        decoded
    }

    /// The permission reviews that still wait. Catching up does not report their decisions.
    pub fn pending_reviews(&self) -> Vec<String> {
        self.reviews.pending()
    }

    /// A slot after the last message of that time.
    fn place_at(&self, at: Timestamp) -> Place {
        Place(
            self.messages_by_time.range(..=(at, u64::MAX)).next_back().map_or(0, |(_, seq)| *seq),
            self.order,
        )
    }

    fn last_seen(&self, name: &str, at: Timestamp) -> Option<ThreadOp> {
        let agent =
            Agent { last_seen: Some(Latest { seq: rank(at, self.order), value: at }), ..Agent::default() };
        (!NOT_AGENTS.contains(&name)).then(|| ThreadOp::RoomState(RoomState::of_agent(name, agent)))
    }

    fn decode_message(&mut self, frame: &Value, now: Timestamp) -> Option<Decoded> {
        let message = Message::deserialize(frame).ok()?;
        // The older worker's frames have no time, and its history has the true one.
        let at = message.created_at.or(self.message_times.get(&message.seq).copied()).unwrap_or(now);
        self.message_seqs.insert(message.id.clone(), message.seq);
        if let Some(guessed) = self.message_times.insert(message.seq, at) {
            self.messages_by_time.remove(&(guessed, message.seq));
        }
        self.messages_by_time.insert((at, message.seq));
        let last_seen =
            self.last_seen(&message.sender, at).filter(|_| message.sender_type == SenderType::Agent);
        let mut ops = self.reviews.open(frame, Message { created_at: Some(at), ..message }, self.order);
        for op in &mut ops {
            if let (ThreadOp::Call(_, update), Masking::On) = (op, self.masking) {
                mask_all_but_request(&mut update.report);
            }
        }
        Some(ops.into_iter().chain(last_seen).collect::<Vec<_>>().into())
    }

    fn decode_log(&mut self, frame: &Value, now: Timestamp) -> Option<Decoded> {
        let Log { id, message_id, sender, content, created_at } = Log::deserialize(frame).ok()?;
        if !self.seen.insert(id.clone()) {
            return Some(Decoded::default());
        }
        let at = created_at.unwrap_or(now);
        let grouped = message_id.and_then(|id| self.message_seqs.get(&id)).map(|seq| Place(*seq, self.order));
        let (name, subject, result) = read_log(&content);
        let summary = plain(first_characters([name, subject].join(" ").trim(), 500)).into_owned();
        // Hooks write a log once the tool has run.
        let report = CallReport {
            id,
            name: Some(name.to_owned()),
            state: Some(CallState::Completed),
            input: Some(if subject.is_empty() { json!({}) } else { json!({DESCRIPTION: subject}) }),
            result: result.map(Value::from),
            ..CallReport::default()
        };
        let last_seen = self.last_seen(&sender, at);
        let author = Author::named(sender);
        let update = CallUpdate { order: self.order, at, author: Some(author.clone()), report };
        let card = ThreadOp::Call(grouped.unwrap_or_else(|| self.place_at(at)), Box::new(update));
        let line = Activity { seq: rank(at, self.order), author, kind: EventKind::ToolUse, summary, at };
        Some(Decoded { ops: [card].into_iter().chain(last_seen).collect(), activity: vec![line] })
    }

    fn decode_event(&mut self, event: &Value) -> Option<Decoded> {
        let event: AgentEvent = numbers::read(event).ok()?;
        if !self.seen.insert(event.id.clone()) {
            return Some(Decoded::default());
        }
        let place = self.place_at(event.created_at);
        let record =
            Record::AgentEvent { event: AgentEvent { seq: rank(event.created_at, self.order), ..event } };
        let placed = |op| if let ThreadOp::Call(_, update) = op { ThreadOp::Call(place, update) } else { op };
        Some(Decoded {
            ops: thread::ops(&record, false).into_iter().map(placed).collect(),
            activity: Vec::from_iter(activity::line(&record)),
        })
    }
}

/// A worker has one key, so whoever reads a permission review may answer it, and must see its text as it is.
fn mask_all_but_review(frame: &mut Value) {
    let is_review = frame["permission_review_id"].is_string()
        && frame["type"].as_str().is_none_or(|kind| kind == "message")
        && Message::deserialize(&*frame).is_ok();
    let request = is_review.then(|| frame["content"].take());
    frame.mask();
    if let Some(request) = request {
        frame["content"] = request;
    }
}

/// A log's tool, what it worked on, and any output. A log is `Read: main.rs`, a bare name, or `[diff:path]`
/// and a diff.
fn read_log(content: &str) -> (&str, &str, Option<&str>) {
    if let Some((path, diff)) = content.strip_prefix("[diff:").and_then(|rest| rest.split_once("]\n")) {
        return ("Edit", path, Some(diff));
    }
    match content.split_once(": ").unwrap_or((content, "")) {
        (name, subject) if !name.is_empty() && !name.contains(char::is_whitespace) => (name, subject, None),
        _ => ("log", content, None),
    }
}
