//! Feeds a decoder, and folds its updates as a hub would.

use std::collections::BTreeMap;

use autopilot_agents::program::{Hooks, SessionDecoder, Starts};
use autopilot_agents::programs;
use autopilot_domain::call::Lifecycle;
use autopilot_domain::usage::Totals;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, CUT_SHORT, TurnEvent};
use autopilot_protocol::op::CallReport;
use autopilot_protocol::session::Fact;
use autopilot_protocol::usage::{Charge, ModelRequest};
use serde_json::{Map, Value, json};

pub(crate) fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[derive(Default)]
pub(crate) struct Story {
    /// Each message, and the id of each call.
    entries: Vec<Result<String, String>>,
    pub calls: Vec<(CallReport, Lifecycle)>,
    pub totals: Totals,
    pub requests: BTreeMap<String, ModelRequest>,
    pub turns: Vec<TurnEvent>,
    pub todos: Vec<String>,
    pub notices: Vec<String>,
    pub models: Vec<String>,
    pub endings: usize,
    order: u64,
}

impl Story {
    pub(crate) fn of_transcript(program: &str, lines: &[Value]) -> Self {
        let mut decoder = programs::find(program).unwrap().history().unwrap().decoder();
        let mut story = Self::default();
        for line in lines {
            story.add(decoder.on_line(line).unwrap().updates);
        }
        story
    }

    /// A line for each message, and one for each call with its subject, its state and any exit status.
    pub(crate) fn outline(&self) -> Vec<String> {
        let describe = |id: &String| {
            let (call, lifecycle) = self.calls.iter().find(|(call, _)| call.id == *id).unwrap();
            let name = call.name.as_deref().unwrap();
            let subject = call.invocation(name).unwrap().preview().replace("/home/dev/project/", "");
            let status = call.exit_code.map(|code| format!(" {code}")).unwrap_or_default();
            format!("{name}({subject}) {}{status}", lifecycle.state().describe())
        };
        self.entries.iter().map(|entry| entry.as_ref().map_or_else(describe, String::clone)).collect()
    }

    /// Each request counts once, as in the ledger.
    fn add_charge(&mut self, charge: Charge) {
        match charge {
            Charge::Total(total) => self.totals.cost_usd = Some(total.cost_usd),
            Charge::Request(request) => {
                self.requests.insert(request.id.clone(), request);
                let requests = || self.requests.values();
                self.totals = Totals {
                    tokens_in: requests().map(|request| request.tokens.read()).sum(),
                    tokens_out: requests().map(|request| request.tokens.output).sum(),
                    cost_usd: requests()
                        .filter_map(|request| request.cost_usd)
                        .reduce(|sum, cost| sum + cost),
                };
            }
        }
    }

    fn add(&mut self, updates: Vec<AgentUpdate>) {
        for update in updates {
            match update {
                AgentUpdate::Prompt(text) => self.entries.push(Ok(format!("> {text}"))),
                AgentUpdate::Text { text, .. } => self.entries.push(Ok(text)),
                AgentUpdate::Failed(text) => self.entries.push(Ok(format!("! {text}"))),
                AgentUpdate::Call(report) => self.add_call(*report),
                AgentUpdate::Charge(charge) => self.add_charge(charge),
                AgentUpdate::Turn(event) => self.turns.push(event),
                AgentUpdate::Todo { subject, status, .. } => {
                    self.todos.push(format!("{} {status}", subject.unwrap_or_default()));
                }
                AgentUpdate::Notice(text) => self.notices.push(text),
                AgentUpdate::CutShort => self.notices.push(CUT_SHORT.to_owned()),
                AgentUpdate::Session(Fact::Settings(settings)) => {
                    self.models.extend(settings.into_iter().map(|setting| setting.value));
                }
                AgentUpdate::Ended => self.endings += 1,
                _ => {}
            }
        }
    }

    fn add_call(&mut self, report: CallReport) {
        if self.calls.iter().all(|(call, _)| call.id != report.id) {
            self.entries.push(Err(report.id.clone()));
            self.calls.push((report.clone(), Lifecycle::default()));
        }
        let (call, lifecycle) = self.calls.iter_mut().find(|(call, _)| call.id == report.id).unwrap();
        self.order += 1;
        if lifecycle.apply(self.order, Timestamp(0), &report).state {
            (call.result, call.error, call.exit_code) = (report.result, report.error, report.exit_code);
        }
        call.diffs = report.diffs.or(call.diffs.take());
        call.approval = report.approval.or(call.approval.take());
    }
}

/// A session whose decoder is stored and made anew for every event.
pub(crate) struct Live {
    hooks: &'static dyn Hooks,
    pub saved: Map<String, Value>,
    pub story: Story,
    /// Earlier lines of the transcript are from before a resume.
    pub began_at: Timestamp,
}

impl Live {
    pub(crate) fn new(program: &str) -> Self {
        let hooks = programs::find(program).unwrap().hooks().unwrap();
        Self { hooks, saved: Map::new(), story: Story::default(), began_at: Timestamp(0) }
    }

    pub(crate) fn step(&mut self, act: impl FnOnce(&mut dyn SessionDecoder) -> Vec<AgentUpdate>) {
        let mut decoder = self.hooks.decoder(&self.saved);
        self.story.add(act(decoder.as_mut()));
        self.saved = serde_json::from_str(&json!(decoder.save()).to_string()).unwrap();
    }

    pub(crate) fn hook(&mut self, payload: &Value) {
        self.step(|decoder| decoder.on_hook(payload, None));
    }

    /// A hook that can answer, as the request with the id `asked`.
    pub(crate) fn ask(&mut self, payload: &Value) {
        self.step(|decoder| decoder.on_hook(payload, Some("asked")));
    }

    pub(crate) fn line(&mut self, line: &Value) {
        let starts = Starts { session: self.began_at, turn: self.began_at };
        self.step(|decoder| decoder.on_transcript(line, starts));
    }
}
