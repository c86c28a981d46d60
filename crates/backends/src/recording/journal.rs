//! An agent's updates as ops, as a hub would have stored them.

use std::collections::{BTreeMap, HashMap};

use autopilot_domain::call::{Lifecycle, count_open};
use autopilot_domain::mask::Mask;
use autopilot_domain::usage::Totals;
use autopilot_domain::{thread, update};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, CUT_SHORT};
use autopilot_protocol::approval::{Decision, Outcome};
use autopilot_protocol::op::{
    Author, CallReport, CallState, CallUpdate, ChatMessage, Place, ThreadOp, Voice,
};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::{MessageKind, NewEvent, Record, Stamp};
use autopilot_protocol::room_state::{Agent, Latest, RoomState};
use autopilot_protocol::session::Session;

/// A call's run and id.
type CallKey = (String, String);

struct OpenMessage {
    id: String,
    kind: MessageKind,
    place: Place,
    chat_message: ChatMessage,
}

/// One agent's conversation.
#[derive(Default)]
pub(super) struct Journal {
    agent: String,
    pub session: Session,
    /// What was added since they were last taken.
    pub ops: Vec<ThreadOp>,
    seq: u64,
    at: Timestamp,
    message: Option<OpenMessage>,
    calls: HashMap<CallKey, (Place, Lifecycle)>,
    open: BTreeMap<CallKey, CallState>,
    approvals: HashMap<String, CallKey>,
    totals: Totals,
    pub masking: Masking,
}

impl Journal {
    /// The first `index` is 0, and gives the name `program`. Later ones give `program-2` and so on.
    pub(super) fn new(program: &str, index: usize, masking: Masking) -> Self {
        let agent = if index == 0 { program.to_owned() } else { format!("{program}-{}", index + 1) };
        Self { agent, masking, ..Self::default() }
    }

    pub(super) fn append(&mut self, mut update: AgentUpdate, at: Timestamp) {
        if self.masking == Masking::On {
            update.mask();
            update::fit(&mut update);
        }
        self.seq += 1;
        self.at = at;
        if let Some(event) = update::event(&update, &self.agent, self.totals) {
            self.add_event(event);
        }
        match update {
            AgentUpdate::Prompt(text) => {
                let author = Some(Author::named("you"));
                self.say(ChatMessage { author, ..ChatMessage::new(Voice::User, text) });
            }
            AgentUpdate::Image(image) => {
                let author = Some(Author::named(&self.agent));
                self.say(ChatMessage {
                    author,
                    images: vec![image],
                    ..ChatMessage::new(Voice::Assistant, "")
                });
            }
            AgentUpdate::Notice(text) => self.say(ChatMessage::new(Voice::System, text)),
            AgentUpdate::CutShort => self.say(ChatMessage::new(Voice::System, CUT_SHORT.to_owned())),
            AgentUpdate::Failed(text) => self.say(ChatMessage::new(Voice::Error, text)),
            AgentUpdate::Text { id, kind, text } => self.add_text(id, kind, &text),
            AgentUpdate::TextEnd => self.end_message(),
            AgentUpdate::TextEndBefore { run_id, id } => {
                if let Some((Place(call, _), _)) = self.calls.get(&(run_id, id))
                    && let Some(message) = self.message.as_mut().filter(|message| message.place.0 > *call)
                {
                    message.place = Place::before(*call, message.place.0);
                }
                self.end_message();
            }
            AgentUpdate::Call(call) => self.add_call(*call),
            AgentUpdate::Withdraw { approval, reason } => {
                if let Some((run_id, id)) = self.approvals.remove(&approval) {
                    let decision =
                        Decision { note: Some(reason), ..Decision::new(approval, Outcome::Withdrawn, at) };
                    self.add_call(CallReport {
                        id,
                        run_id,
                        decision: Some(decision),
                        ..CallReport::default()
                    });
                }
            }
            AgentUpdate::Usage(usage) => self.totals = self.totals.plus(usage),
            AgentUpdate::Session(fact) => self.session.learn(fact),
            AgentUpdate::Turn(_)
            | AgentUpdate::Todo { .. }
            | AgentUpdate::Conversation(_)
            | AgentUpdate::Took(_)
            | AgentUpdate::Returned(_)
            | AgentUpdate::Ended => {}
        }
    }

    /// Adds what only the end of a recording settles.
    pub(super) fn finish(&mut self) {
        self.end_message();
        let open_calls = count_open(self.open.values().copied());
        let agent = Agent {
            open_calls: Some(Latest { seq: self.seq, value: open_calls }),
            session: Some(Latest { seq: self.seq, value: self.session.clone() }),
            last_seen: Some(Latest { seq: 0, value: self.at }),
            ..Agent::default()
        };
        self.ops.push(ThreadOp::RoomState(RoomState::of_agent(&self.agent, agent)));
    }

    fn say(&mut self, chat_message: ChatMessage) {
        self.ops.push(ThreadOp::Say(Place(self.seq, 0), ChatMessage { at: Some(self.at), ..chat_message }));
    }

    fn add_event(&mut self, event: NewEvent) {
        if event.ends_run() {
            self.end_message();
            for (run_id, id) in std::mem::take(&mut self.open).into_keys() {
                let state = Some(CallState::Lost);
                self.add_call(CallReport { id, run_id, state, ..CallReport::default() });
            }
        }
        self.seq += 1;
        let stamp = Stamp { id: String::new(), room_id: String::new(), seq: self.seq, created_at: self.at };
        self.ops.extend(thread::ops(&Record::AgentEvent { event: event.stamp(stamp) }, false));
    }

    fn add_text(&mut self, id: String, kind: MessageKind, text: &str) {
        if self.message.as_ref().is_some_and(|open| open.id != id || open.kind != kind) {
            self.end_message();
        }
        let message = self.message.get_or_insert_with(|| {
            let author = Some(Author::named(&self.agent));
            let chat_message =
                ChatMessage { author, at: Some(self.at), ..ChatMessage::new(kind.voice(), "") };
            OpenMessage { id, kind, place: Place(self.seq, 0), chat_message }
        });
        message.chat_message.text.push_str(text);
    }

    fn end_message(&mut self) {
        if let Some(message) =
            self.message.take().filter(|message| !message.chat_message.text.trim().is_empty())
        {
            self.ops.push(ThreadOp::Say(message.place, message.chat_message));
        }
    }

    fn add_call(&mut self, report: CallReport) {
        self.seq += 1;
        let key = (report.run_id.clone(), report.id.clone());
        let parent =
            report.parent.clone().and_then(|parent| self.calls.get(&(report.run_id.clone(), parent)));
        let first = parent.map_or(Place(self.seq, 0), |(parent, _)| Place(parent.0, self.seq));
        let (place, lifecycle) = self.calls.entry(key.clone()).or_insert((first, Lifecycle::default()));
        if let Some(approval) = &report.approval {
            self.approvals.insert(approval.id.clone(), key.clone());
        }
        if lifecycle.apply(self.seq, self.at, &report).state {
            if lifecycle.state().is_open() {
                self.open.insert(key, lifecycle.state());
            } else {
                self.open.remove(&key);
            }
        }
        let update =
            CallUpdate { order: self.seq, at: self.at, author: Some(Author::named(&self.agent)), report };
        self.ops.push(ThreadOp::Call(*place, Box::new(update)));
    }
}
