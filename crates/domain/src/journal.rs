//! Turns the updates of a recorded session into the records that a hub would have made of them live.

use std::collections::{BTreeMap, HashMap};

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, CUT_SHORT};
use autopilot_protocol::approval::{Decision, Outcome};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::{
    CallRecord, Message, MessageKind, NewEvent, NewMessage, Record, SenderType, SessionRecord, Stamp,
};
use autopilot_protocol::room_state::OpenCalls;
use autopilot_protocol::session::Session;
use autopilot_protocol::usage::Cost;

use crate::call::Lifecycle;
use crate::mask::Mask;
use crate::update;

/// A call's run and id.
type CallKey = (String, String);

struct KnownCall {
    call_seq: u64,
    root_seq: Option<u64>,
    name: Option<String>,
    lifecycle: Lifecycle,
}

struct OpenMessage {
    id: String,
    kind: MessageKind,
    first_seq: u64,
    before_seq: Option<u64>,
    began_at: Timestamp,
    text: String,
}

/// One agent's conversation. Its records are numbered from 1, and the same updates always give the same records.
#[derive(Default)]
pub struct Journal {
    room_id: String,
    agent: String,
    masking: Masking,
    pub session: Session,
    records: Vec<Record>,
    seq: u64,
    at: Timestamp,
    message: Option<OpenMessage>,
    calls: HashMap<CallKey, KnownCall>,
    open: BTreeMap<CallKey, CallState>,
    /// How many of those await approval. Every record says so, and a recording may leave thousands open.
    awaiting_approval: u32,
    approvals: HashMap<String, CallKey>,
}

impl Journal {
    pub fn new(room_id: &str, agent: &str, masking: Masking) -> Self {
        Self { room_id: room_id.to_owned(), agent: agent.to_owned(), masking, ..Self::default() }
    }

    /// For one that goes on from earlier records.
    #[must_use]
    pub fn numbered_after(self, seq: u64) -> Self {
        Self { seq, ..self }
    }

    pub fn masking(&self) -> Masking {
        self.masking
    }

    /// The records since the last call.
    pub fn take(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.records)
    }

    pub fn append(&mut self, mut update: AgentUpdate, at: Timestamp) {
        if self.masking == Masking::On {
            update.mask();
            update::fit(&mut update);
        }
        self.at = at;
        if let Some(event) = update::event(&update, &self.agent) {
            self.add_event(event);
        }
        match update {
            AgentUpdate::Prompt(content) => {
                let to = Some(self.agent.clone());
                let prompt = NewMessage { sender: "you".to_owned(), content, to, ..NewMessage::default() };
                let prompt = prompt.stamp(self.stamp(), None);
                self.records.push(Record::Message(prompt));
            }
            AgentUpdate::Image(image) => {
                let message =
                    Message { images: vec![image], ..self.message(MessageKind::Reply, String::new()) };
                self.records.push(Record::Message(message));
            }
            AgentUpdate::Notice(text) => self.say(MessageKind::Notice, text),
            AgentUpdate::CutShort => self.say(MessageKind::Notice, CUT_SHORT.to_owned()),
            AgentUpdate::Failed(text) => self.say(MessageKind::Error, text),
            AgentUpdate::Text { id, kind, text } => self.add_text(id, kind, &text),
            AgentUpdate::TextEnd => self.end_message(),
            AgentUpdate::TextEndBefore { run_id, id } => {
                if let Some((call, message)) = self.calls.get(&(run_id, id)).zip(self.message.as_mut()) {
                    let call_seq = call.root_seq.unwrap_or(call.call_seq);
                    message.before_seq = Some(call_seq).filter(|call_seq| *call_seq < message.first_seq);
                }
                self.end_message();
            }
            AgentUpdate::Call(call) => self.add_call(*call, false),
            AgentUpdate::Withdraw { approval, reason } => self.withdraw(approval, reason),
            AgentUpdate::Session(fact) => self.session.learn(fact),
            AgentUpdate::Turn(_)
            | AgentUpdate::Todo { .. }
            | AgentUpdate::Usage(_)
            | AgentUpdate::Charge(_)
            | AgentUpdate::Conversation(_)
            | AgentUpdate::Took(_)
            | AgentUpdate::Returned(_)
            | AgentUpdate::Ended => {}
        }
    }

    /// Notes what the agent has spent so far, which only the caller can work out.
    pub fn append_metric(&mut self, spent: Cost) {
        self.add_event(update::metric(&self.agent, spent));
    }

    /// Adds what only the end of a recording settles. The last record is the session's.
    pub fn finish(&mut self) {
        self.end_message();
        let seq = self.next_seq();
        let session = self.session.clone();
        let record = SessionRecord { seq, agent: self.agent.clone(), created_at: self.at, session };
        self.records.push(Record::Session(Box::new(record)));
    }

    fn next_seq(&mut self) -> u64 {
        self.seq += 1;
        self.seq
    }

    fn stamp(&mut self) -> Stamp {
        let seq = self.next_seq();
        Stamp { id: format!("{}:{seq}", self.agent), room_id: self.room_id.clone(), seq, created_at: self.at }
    }

    fn message(&mut self, kind: MessageKind, content: String) -> Message {
        let sender = self.agent.clone();
        let message = NewMessage { sender, sender_type: SenderType::Agent, content, ..NewMessage::default() };
        Message { kind, ..message.stamp(self.stamp(), None) }
    }

    fn say(&mut self, kind: MessageKind, text: String) {
        let message = self.message(kind, text);
        self.records.push(Record::Message(message));
    }

    fn add_event(&mut self, event: NewEvent) {
        if event.ends_run() {
            self.end_message();
            for (run_id, id) in self.open.clone().into_keys() {
                let state = Some(CallState::Lost);
                self.add_call(CallReport { id, run_id, state, ..CallReport::default() }, true);
            }
        }
        let event = event.stamp(self.stamp());
        self.records.push(Record::AgentEvent { event });
    }

    fn add_text(&mut self, id: String, kind: MessageKind, text: &str) {
        if self.message.as_ref().is_some_and(|open| open.id != id || open.kind != kind) {
            self.end_message();
        }
        match &mut self.message {
            Some(message) => message.text.push_str(text),
            None => {
                let first_seq = self.next_seq();
                let text = text.to_owned();
                self.message =
                    Some(OpenMessage { id, kind, first_seq, before_seq: None, began_at: self.at, text });
            }
        }
    }

    fn end_message(&mut self) {
        let Some(open) = self.message.take().filter(|message| !message.text.trim().is_empty()) else {
            return;
        };
        // If nothing came in between, it takes the number that was kept for it.
        let is_in_place = open.first_seq == self.seq;
        self.seq -= u64::from(is_in_place);
        let message = Message {
            first_seq: (!is_in_place).then_some(open.first_seq),
            before_seq: open.before_seq,
            created_at: Some(open.began_at),
            ..self.message(open.kind, open.text)
        };
        self.records.push(Record::Message(message));
    }

    fn withdraw(&mut self, approval: String, reason: String) {
        let Some((run_id, id)) = self.approvals.remove(&approval) else { return };
        let decision =
            Decision { note: Some(reason), ..Decision::new(approval, Outcome::Withdrawn, self.at) };
        self.add_call(CallReport { id, run_id, decision: Some(decision), ..CallReport::default() }, true);
    }

    fn add_call(&mut self, mut report: CallReport, by_hub: bool) {
        let seq = self.next_seq();
        let key = (report.run_id.clone(), report.id.clone());
        let parent =
            report.parent.clone().and_then(|parent| self.calls.get(&(report.run_id.clone(), parent)));
        let root_seq = parent.map(|parent| parent.root_seq.unwrap_or(parent.call_seq));
        let new = KnownCall { call_seq: seq, root_seq, name: None, lifecycle: Lifecycle::default() };
        let call = self.calls.entry(key.clone()).or_insert(new);
        if let Some(approval) = &report.approval {
            self.approvals.insert(approval.id.clone(), key.clone());
        }
        if call.lifecycle.apply(seq, self.at, &report).state {
            let state = call.lifecycle.state();
            let before = if state.is_open() { self.open.insert(key, state) } else { self.open.remove(&key) };
            self.awaiting_approval += u32::from(state == CallState::AwaitingApproval);
            self.awaiting_approval -= u32::from(before == Some(CallState::AwaitingApproval));
        }
        // Every record names its tool, since a page of history may begin halfway through a call.
        call.name = report.name.take().or(call.name.take());
        report.name.clone_from(&call.name);
        let call = CallRecord {
            room_id: self.room_id.clone(),
            seq,
            call_seq: call.call_seq,
            root_seq: call.root_seq,
            agent: self.agent.clone(),
            color: None,
            created_at: self.at,
            open_calls: OpenCalls {
                total: self.open.len() as u32,
                awaiting_approval: self.awaiting_approval,
            },
            by_hub,
            repeat: None,
            report,
        };
        self.records.push(Record::ToolCall { call: Box::new(call) });
    }
}
