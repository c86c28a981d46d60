//! The Supervisor's server-sent events, as ops.
//!
//! A run is one group of places: the user's message, the cards in order of arrival, the reply, and
//! then any closing remark. So a card comes before the reply even if it is replayed after it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use autopilot_domain::mask::Mask;
use autopilot_protocol::op::{
    Author, CallReport, CallState, CallUpdate, ChatMessage, LogLevel, LogLine, Place, ThreadOp, Voice,
};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room_state::{Agent, Latest, RoomState, Status};
use autopilot_protocol::{Timestamp, items};
use serde::Deserialize;
use serde_json::Value;

const SUPERVISOR: &str = "supervisor";
const QUESTION_SLOT: u64 = 0;
const REPLY_SLOT: u64 = 1 << 32;
/// Followed by two slots for each worker: its failure and its summary.
const CLOSING_SLOT: u64 = REPLY_SLOT + 1;
/// Followed by the history rows between this run and the next known one.
const HISTORY_SLOT: u64 = 1 << 40;
/// A history row is a known run's question if it has the same text and is this close in time.
const SAME_QUESTION_MS: u64 = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    /// Only `connected` has it here.
    run_id: Option<u64>,
    timestamp: Option<Timestamp>,
    payload: Option<Payload>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    run_id: Option<u64>,
    job_id: Option<u64>,
    task: Option<String>,
    token: Option<String>,
    status: Option<String>,
    message: Option<String>,
    level: Option<LogLevel>,
    summary: Option<String>,
    result: Option<Value>,
    result_preview: Option<String>,
    error: Option<String>,
    error_details: Option<Value>,
    duration_ms: Option<f64>,
    finished_at: Option<String>,
    tool_call_id: Option<String>,
    tool_name: Option<String>,
    tool_args: Option<Value>,
    tool_args_preview: Option<String>,
}

#[derive(Default)]
struct Run {
    slots: HashMap<(Option<u64>, String), u64>,
    jobs: BTreeSet<u64>,
    finished_jobs: BTreeSet<u64>,
    streamed: String,
    is_over: bool,
    /// Tokens sent while a stream was down are lost, so none after that can be placed.
    has_gap: bool,
    question: Option<(String, Timestamp)>,
    last_event_id: u64,
}

/// Whether `place` is that of the remark on a run that failed or was cancelled.
pub fn is_early_end(place: Place) -> bool {
    place.1 == CLOSING_SLOT
}

/// Decodes the events of one conversation, across any number of streams.
#[derive(Default)]
pub struct Decoder {
    runs: BTreeMap<u64, Run>,
    /// The run of the open stream. Replayed events do not name theirs.
    current_run: Option<u64>,
    seen_ids: BTreeSet<u64>,
    order: u64,
    now: Timestamp,
    masking: Masking,
    /// Events that were malformed or of an unknown kind.
    pub skipped: usize,
}

impl Decoder {
    pub fn new(masking: Masking) -> Self {
        Self { masking, ..Self::default() }
    }

    /// Notes that a stream opens: of `run`, or else a chat, which will name its run itself.
    pub fn open_stream(&mut self, run: Option<u64>) {
        self.current_run = run;
    }

    /// The time of the latest event.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The run that the open stream is about, once that is known.
    pub fn current_run(&self) -> Option<u64> {
        self.current_run
    }

    /// Whether the closing event of `run` has come.
    pub fn has_ended(&self, run: u64) -> bool {
        self.runs.get(&run).is_some_and(|run| run.is_over)
    }

    /// Whether `run` has ended and so have its workers, which can outlast its reply.
    pub fn has_settled(&self, run: u64) -> bool {
        self.runs.get(&run).is_some_and(|run| run.is_over && run.jobs.is_subset(&run.finished_jobs))
    }

    /// Ends `run` by its summary, if it failed or was cancelled and no event said so.
    pub fn conclude(&mut self, run: u64, summary: &Value) -> Vec<ThreadOp> {
        self.order += 1;
        match Payload::deserialize(summary) {
            Ok(payload) if matches!(payload.status.as_deref(), Some("failed" | "cancelled")) => {
                self.end_run(run, "error", payload, None)
            }
            _ => Vec::new(),
        }
    }

    /// Notes that the stream of `run` ended, and gives the event id to resume after.
    pub fn interrupt(&mut self, run: u64) -> u64 {
        let run = self.runs.entry(run).or_default();
        run.has_gap = true;
        run.last_event_id
    }

    /// The rows of a history reply that starts at row `offset`. Rows have no ids, so the turns
    /// of known runs are recognised by their questions and left out.
    pub fn history(&self, reply: &Value, offset: u64) -> Vec<ThreadOp> {
        // Rows before the first question of a later page belong to a turn that began before it.
        let mut is_known = offset > 0;
        let mut last_run = 0;
        let mut ops = Vec::new();
        for (row, index) in items(&reply["messages"]).zip(offset..) {
            let Some(text) = row["content"].as_str().filter(|content| !content.is_empty()) else { continue };
            let at = Timestamp::deserialize(&row["timestamp"]).ok();
            let voice = if row["role"] == "user" { Voice::User } else { Voice::Assistant };
            if voice == Voice::User {
                let run = self.run_that_asked(text, at, last_run);
                is_known = run.is_some();
                last_run = run.unwrap_or(last_run);
            }
            if !is_known {
                ops.push(ThreadOp::Say(
                    Place(last_run, HISTORY_SLOT.saturating_add(index)),
                    chat_message(voice, text, at, self.masking),
                ));
            }
        }
        ops
    }

    /// Decodes one event. Stored events have an `id`, and give nothing the second time.
    pub fn event(&mut self, name: &str, id: Option<u64>, data: &str) -> Vec<ThreadOp> {
        if id.is_some_and(|id| self.seen_ids.contains(&id)) {
            return Vec::new();
        }
        let Some(ops) = serde_json::from_str(data).ok().and_then(|envelope| self.decode(name, envelope))
        else {
            self.skipped += 1;
            return Vec::new();
        };
        if let Some(id) = id {
            self.seen_ids.insert(id);
            if let Some(run) = self.current_run.and_then(|run| self.runs.get_mut(&run)) {
                run.last_event_id = run.last_event_id.max(id);
            }
        }
        ops
    }

    /// Ends every run, as nothing more will be heard of them.
    pub fn close(&self) -> Vec<ThreadOp> {
        self.runs.keys().flat_map(|run| self.abandon(*run)).collect()
    }

    /// The run after `after` whose question is `text`, and was asked closest to `at`.
    fn run_that_asked(&self, text: &str, at: Option<Timestamp>, after: u64) -> Option<u64> {
        let candidates = self.runs.iter().filter_map(|(id, run)| {
            let (_, asked_at) = run.question.as_ref().filter(|(question, _)| question == text)?;
            let distance = at.map_or(0, |at| at.0.abs_diff(asked_at.0));
            (distance < SAME_QUESTION_MS && *id > after).then_some((distance, *id))
        });
        candidates.min().map(|(_, id)| id)
    }

    fn decode(&mut self, name: &str, envelope: Envelope) -> Option<Vec<ThreadOp>> {
        let payload = envelope.payload.unwrap_or_default();
        self.now = self.now.max(envelope.timestamp.unwrap_or_default());
        self.order += 1;
        match name {
            "connected" => {
                self.current_run = envelope.run_id;
                return Some(Vec::new());
            }
            "heartbeat" | "supervisor_thinking" | "run_created" | "run_updated" | "agent_updated" => {
                return Some(Vec::new());
            }
            _ => {}
        }
        let run = payload.run_id.or(self.current_run)?;
        self.runs.entry(run).or_default().jobs.extend(payload.job_id);
        let at = envelope.timestamp;
        let masking = self.masking;
        let say =
            |slot, voice, text: &str| ThreadOp::Say(Place(run, slot), chat_message(voice, text, at, masking));
        let job_slot = payload.job_id.map(|job| CLOSING_SLOT + 1 + 2 * (job % REPLY_SLOT));
        Some(match name {
            "supervisor_started" => {
                let question = payload.task?;
                self.runs.entry(run).or_default().question = Some((question.clone(), at.unwrap_or(self.now)));
                vec![say(QUESTION_SLOT, Voice::User, &question), self.status(None, Status::Working, None)]
            }
            "supervisor_heartbeat" => vec![self.status(None, Status::Working, None)],
            "supervisor_token" => self.token(run, payload.token?),
            "supervisor_complete" | "supervisor_deferred" | "error" => self.end_run(run, name, payload, at),
            "worker_spawned" | "worker_started" => {
                vec![self.status(Some(payload.job_id?), Status::Working, None)]
            }
            "worker_complete" => {
                let job = payload.job_id?;
                self.runs.entry(run).or_default().finished_jobs.insert(job);
                let mut ops = vec![
                    ThreadOp::EndRun(run_name(run, Some(job))),
                    self.status(Some(job), Status::Offline, None),
                ];
                if payload.status.as_deref() == Some("failed") {
                    let cause = payload.error.as_deref().unwrap_or("it gave no reason");
                    ops.push(say(job_slot?, Voice::Error, &format!("Worker {job} failed: {cause}")));
                }
                ops
            }
            "worker_summary_ready" => vec![say(job_slot? + 1, Voice::System, &payload.summary?)],
            _ => vec![self.tool(run, name.split_once("_tool_")?.1, payload, at.unwrap_or(self.now))?],
        })
    }

    fn token(&mut self, run_id: u64, text: String) -> Vec<ThreadOp> {
        let run = self.runs.entry(run_id).or_default();
        if text.is_empty() || run.is_over || run.has_gap {
            return Vec::new();
        }
        let offset = run.streamed.len();
        run.streamed.push_str(&text);
        vec![ThreadOp::Stream {
            voice: Voice::Assistant,
            place: Place(run_id, REPLY_SLOT),
            sender: SUPERVISOR.to_owned(),
            offset,
            text,
        }]
    }

    fn end_run(&mut self, run: u64, name: &str, payload: Payload, at: Option<Timestamp>) -> Vec<ThreadOp> {
        let masking = self.masking;
        let say =
            |slot, voice, text: &str| ThreadOp::Say(Place(run, slot), chat_message(voice, text, at, masking));
        // A cancelled or deferred run can arrive as `error`, so the status decides.
        let status = payload.status.as_deref();
        if name == "supervisor_deferred" || status == Some("deferred") {
            return vec![say(REPLY_SLOT - 1, Voice::System, "The run moved to the background.")];
        }
        if std::mem::replace(&mut self.runs.entry(run).or_default().is_over, true) {
            return Vec::new();
        }
        let mut error = None;
        let mut ops;
        if status == Some("cancelled") {
            ops = self.cut_short(run);
            ops.push(say(CLOSING_SLOT, Voice::System, "Run cancelled."));
        } else if name == "error" {
            let cause = payload.message.or(payload.error).unwrap_or_else(|| "The run failed.".to_owned());
            let cause = error.insert(masking.apply(&cause).into_owned());
            ops = self.cut_short(run);
            ops.push(say(CLOSING_SLOT, Voice::Error, cause));
        } else {
            // Workers go on after the reply, so only the supervisor's own calls end.
            ops = vec![ThreadOp::EndRun(run_name(run, None))];
            // The one-event stream of a finished run has `finished_at`, and its `result` is the
            // conversation's latest answer, not this run's.
            let is_own_reply = payload.finished_at.is_none();
            let state = self.runs.entry(run).or_default();
            state.is_over = is_own_reply;
            let reply = payload.result.as_ref().and_then(Value::as_str);
            if let Some(reply) = reply.filter(|text| is_own_reply && !text.is_empty()) {
                state.streamed.clear();
                ops.push(say(REPLY_SLOT, Voice::Assistant, reply));
            }
        }
        ops.push(self.status(None, Status::Idle, error));
        ops
    }

    fn tool(&mut self, run_id: u64, stage: &str, payload: Payload, at: Timestamp) -> Option<ThreadOp> {
        let state = match stage {
            "started" => Some(CallState::Running),
            "completed" => Some(CallState::Completed),
            "failed" => Some(CallState::Failed),
            "progress" => None,
            _ => return None,
        };
        let id = payload.tool_call_id?;
        let job = payload.job_id;
        let slots = &mut self.runs.entry(run_id).or_default().slots;
        let next_slot = slots.len() as u64 + 1;
        let slot = *slots.entry((job, id.clone())).or_insert(next_slot);
        // The raw result is cut at 2,000 characters, so it is JSON only if it still parses.
        let raw = payload
            .result
            .and_then(|result| result["raw"].as_str().map(str::to_owned))
            .or(payload.result_preview);
        let parsed = |raw: String| {
            serde_json::from_str(&raw)
                .ok()
                .filter(|value: &Value| value.is_object() || value.is_array())
                .unwrap_or(Value::String(raw))
        };
        let mut report = CallReport {
            id,
            run_id: run_name(run_id, job),
            name: payload.tool_name,
            state,
            // A worker's calls have only the preview, which is Python notation.
            input: payload.tool_args.or(payload.tool_args_preview.map(Value::String)),
            result: raw.map(parsed),
            error: payload.error,
            error_details: payload.error_details,
            duration_ms: payload.duration_ms.map(|duration| duration as u64),
            log: (payload.message.filter(|_| state.is_none()))
                .map(|message| LogLine { message, level: payload.level.unwrap_or_default() }),
            ..CallReport::default()
        };
        if self.masking == Masking::On {
            report.mask();
        }
        let update =
            CallUpdate { order: self.order, at, author: Some(Author::named(agent_name(job))), report };
        Some(ThreadOp::Call(Place(run_id, slot), Box::new(update)))
    }

    /// Abandons `run`, and waits for none of its workers any more.
    fn cut_short(&mut self, run: u64) -> Vec<ThreadOp> {
        let ops = self.abandon(run);
        let run = self.runs.entry(run).or_default();
        run.finished_jobs.clone_from(&run.jobs);
        ops
    }

    /// Ends `run` and its workers, as nothing more will be heard of them.
    pub fn abandon(&self, run: u64) -> Vec<ThreadOp> {
        let Some(Run { jobs, finished_jobs, streamed, is_over, .. }) = self.runs.get(&run) else {
            return Vec::new();
        };
        let ends =
            jobs.iter().copied().map(Some).chain([None]).map(|job| ThreadOp::EndRun(run_name(run, job)));
        // A secret can span tokens, so a reply that was cut short is redacted as a whole.
        let reply = (!streamed.is_empty()).then(|| {
            ThreadOp::Say(
                Place(run, REPLY_SLOT),
                chat_message(Voice::Assistant, streamed, None, self.masking),
            )
        });
        // These come after the last event, so they must outrank it.
        let stop = |job, status| self.ranked_status(self.order + 1, job, status, None);
        let workers = jobs.difference(finished_jobs).map(|job| stop(Some(*job), Status::Offline));
        let mut ops: Vec<_> = ends.chain(reply).chain(workers).collect();
        if !is_over {
            ops.push(stop(None, Status::Idle));
        }
        ops
    }

    fn status(&self, job: Option<u64>, status: Status, error: Option<String>) -> ThreadOp {
        self.ranked_status(self.order, job, status, error)
    }

    fn ranked_status(&self, seq: u64, job: Option<u64>, status: Status, error: Option<String>) -> ThreadOp {
        let agent = Agent {
            last_seen: Some(Latest { seq, value: self.now }),
            said: Some(Latest { seq, value: status }),
            error: Some(Latest { seq, value: error }),
            ..Agent::default()
        };
        ThreadOp::RoomState(RoomState::of_agent(agent_name(job), agent))
    }
}

fn chat_message(voice: Voice, text: &str, at: Option<Timestamp>, masking: Masking) -> ChatMessage {
    let author = match voice {
        Voice::User => Some(Author::named("you")),
        Voice::Assistant => Some(Author::named(SUPERVISOR)),
        Voice::Thinking | Voice::System | Voice::Error => None,
    };
    ChatMessage { author, at, ..ChatMessage::new(voice, masking.apply(text)) }
}

fn agent_name(job: Option<u64>) -> String {
    job.map_or_else(|| SUPERVISOR.to_owned(), |job| format!("worker {job}"))
}

/// A worker's calls are a run of their own, since they outlive the supervisor's reply.
fn run_name(run: u64, job: Option<u64>) -> String {
    job.map_or_else(|| run.to_string(), |job| format!("{run}/{job}"))
}
