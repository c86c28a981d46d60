//! An agent's reports as ops, as a hub would have filed them.

use std::collections::{BTreeMap, HashMap};

use autopilot_domain::call::{Lifecycle, count_open};
use autopilot_domain::thread;
use autopilot_domain::update::{self, sanitize};
use autopilot_domain::usage::Totals;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Decision, Outcome};
use autopilot_protocol::op::{Author, CallReport, CallState, CallUpdate, Place, ThreadOp, Utterance, Voice};
use autopilot_protocol::room::{MessageKind, Record, Stamp};
use autopilot_protocol::room_state::{Agent, Latest, RoomState};
use autopilot_protocol::session::Session;

/// A call's run and id.
type CallKey = (String, String);

/// One agent's conversation.
#[derive(Default)]
pub(super) struct Journal {
    pub agent: String,
    pub session: Session,
    /// What was filed since they were last taken.
    pub ops: Vec<ThreadOp>,
    seq: u64,
    at: Timestamp,
    message: Option<(String, MessageKind, Place, Utterance)>,
    calls: HashMap<CallKey, (Place, Lifecycle)>,
    open: BTreeMap<CallKey, CallState>,
    approvals: HashMap<String, CallKey>,
    totals: Totals,
}

impl Journal {
    pub(super) fn new(agent: &str) -> Self {
        Self { agent: agent.to_owned(), ..Self::default() }
    }

    pub(super) fn file(&mut self, mut report: AgentUpdate, at: Timestamp) {
        sanitize(&mut report);
        (self.seq, self.at) = (self.seq + 1, at);
        if let Some(event) = update::event(&report, &self.agent, self.totals) {
            if event.ends_run() {
                self.end_message();
                for (run_id, id) in std::mem::take(&mut self.open).into_keys() {
                    self.call(CallReport {
                        id,
                        run_id,
                        state: Some(CallState::Cancelled),
                        ..CallReport::default()
                    });
                }
            }
            self.seq += 1;
            let stamp = Stamp { id: String::new(), room_id: String::new(), seq: self.seq, created_at: at };
            self.ops.extend(thread::ops(&Record::AgentEvent { event: event.stamp(stamp) }, false));
        }
        match report {
            AgentUpdate::Prompt(text) => self
                .say(Utterance { author: Some(Author::named("you")), ..Utterance::new(Voice::User, text) }),
            AgentUpdate::Notice(text) => self.say(Utterance::new(Voice::System, text)),
            AgentUpdate::Failed(text) => self.say(Utterance::new(Voice::Error, text)),
            AgentUpdate::Text { id, kind, text } => {
                if self.message.as_ref().is_some_and(|open| open.0 != id || open.1 != kind) {
                    self.end_message();
                }
                let empty = Utterance {
                    author: Some(Author::named(&self.agent)),
                    at: Some(at),
                    ..Utterance::new(kind.voice(), "")
                };
                self.message.get_or_insert((id, kind, Place(self.seq, 0), empty)).3.text.push_str(&text);
            }
            AgentUpdate::TextEnd => self.end_message(),
            AgentUpdate::Call(call) => self.call(*call),
            AgentUpdate::Withdraw { approval, reason } => {
                if let Some((run_id, id)) = self.approvals.remove(&approval) {
                    let decision =
                        Decision { note: Some(reason), ..Decision::new(approval, Outcome::Withdrawn, at) };
                    self.call(CallReport { id, run_id, decision: Some(decision), ..CallReport::default() });
                }
            }
            AgentUpdate::Usage(usage) => self.totals = self.totals.plus(usage),
            AgentUpdate::Session(fact) => self.session.learn(fact),
            AgentUpdate::Turn(_)
            | AgentUpdate::Task { .. }
            | AgentUpdate::Conversation(_)
            | AgentUpdate::Took(_)
            | AgentUpdate::Ended => {}
        }
    }

    /// Files what only the end of a recording settles.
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

    fn say(&mut self, utterance: Utterance) {
        self.ops.push(ThreadOp::Say(Place(self.seq, 0), Utterance { at: Some(self.at), ..utterance }));
    }

    fn end_message(&mut self) {
        let message = self.message.take().filter(|(.., utterance)| !utterance.text.trim().is_empty());
        self.ops.extend(message.map(|(_, _, place, utterance)| ThreadOp::Say(place, utterance)));
    }

    fn call(&mut self, report: CallReport) {
        self.seq += 1;
        let key = (report.run_id.clone(), report.id.clone());
        let parent =
            report.parent.clone().and_then(|parent| self.calls.get(&(report.run_id.clone(), parent)));
        let first = parent.map_or(Place(self.seq, 0), |(parent, _)| Place(parent.0, self.seq));
        let (place, lifecycle) = self.calls.entry(key.clone()).or_insert((first, Lifecycle::default()));
        self.approvals.extend(report.approval.as_ref().map(|approval| (approval.id.clone(), key.clone())));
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
