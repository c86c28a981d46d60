//! A tool call, folded from its reports.

mod body;
pub mod diff;
pub mod exact;
mod form;
mod output;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, Decision, Verdict};
use autopilot_protocol::arguments::preview;
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::op::{Author, CallReport, CallState, CallUpdate, Diff, LogLine};
use serde_json::Value;

pub use body::BodyRow;
pub use form::{Form, FormMessage};

/// How much of a card shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Disclosure {
    /// One line.
    #[default]
    Collapsed,
    /// Previews of the input and the result, and the log.
    Expanded,
    /// The same with nothing left out.
    Whole,
    /// Everything, as JSON.
    Raw,
}

/// A tool call.
#[derive(Clone, Debug)]
pub struct Call {
    /// Its id on the wire.
    pub id: String,
    /// Its run.
    pub run_id: String,
    /// Whose it is.
    pub author: Option<Author>,
    /// When it was first reported.
    pub first_reported_at: Timestamp,
    /// What it returned.
    pub result: Option<Value>,
    /// Why it did not complete.
    pub error: Option<String>,
    /// The id of the call whose subagent made this one.
    pub parent: Option<String>,
    /// The user's answer to its request, so far.
    pub form: Box<Form>,
    error_details: Option<Value>,
    /// Each with the order of the report that set it, as the latest stands.
    name: Option<(u64, String)>,
    input: Option<(u64, Value)>,
    first_order: u64,
    state: CallState,
    weight: Option<(u8, u64)>,
    /// Whether an answer started it, and when.
    started: Option<(bool, Reverse<Timestamp>)>,
    ended_at: Option<Timestamp>,
    reported_duration: Option<Duration>,
    logs: BTreeMap<u64, LogLine>,
    disclosure: Disclosure,
    diffs: Option<(u64, Vec<Diff>)>,
    approval: Option<(u64, Box<Approval>)>,
    decision: Option<(u64, Decision)>,
    collisions: Vec<Collision>,
    /// Made on first need, so a collapsed card costs nothing however large its result.
    body: OnceCell<Vec<BodyRow>>,
}

impl Call {
    pub(crate) fn new(first: &CallUpdate) -> Self {
        Self {
            id: first.report.id.clone(),
            run_id: first.report.run_id.clone(),
            author: first.author.clone(),
            first_reported_at: first.at,
            result: None,
            error: None,
            error_details: None,
            name: None,
            input: None,
            first_order: first.order,
            state: CallState::Running,
            weight: None,
            started: None,
            ended_at: None,
            reported_duration: None,
            logs: BTreeMap::new(),
            disclosure: Disclosure::Collapsed,
            diffs: None,
            approval: None,
            decision: None,
            collisions: Vec::new(),
            parent: None,
            form: Box::default(),
            body: OnceCell::new(),
        }
    }

    pub(crate) fn apply(&mut self, update: CallUpdate) {
        let CallUpdate { order, at, author, report } = update;
        let CallReport {
            name,
            state,
            input,
            result,
            error,
            error_details,
            duration_ms,
            log,
            parent,
            diffs,
            approval,
            decision,
            collisions,
            ..
        } = report;
        self.body.take();
        if order < self.first_order {
            (self.first_order, self.first_reported_at, self.author) = (order, at, author);
        }
        // A request's own name for the tool outweighs any later one.
        keep_latest(&mut self.name, if approval.is_some() { u64::MAX } else { order }, name);
        keep_latest(&mut self.input, order, input);
        keep_latest(&mut self.diffs, order, diffs);
        keep_latest(&mut self.decision, order, decision);
        if approval.as_ref().zip(self.approval.as_ref()).is_some_and(|(new, (_, known))| new.id != known.id) {
            *self.form = Form::default();
        }
        keep_latest(&mut self.approval, order, approval);
        // Each report has all that the one before had.
        if collisions.len() > self.collisions.len() {
            self.collisions = collisions;
        }
        self.parent = parent.or(self.parent.take());
        self.logs.extend(log.map(|line| (order, line)));
        let Some(state) = state else { return };
        if state == CallState::Running {
            // Time spent waiting for a person is not the tool's.
            let is_after_answer = self.decision.as_ref().is_some_and(|(decided, _)| *decided == order);
            let start = (is_after_answer, Reverse(at));
            self.started = self.started.max(Some(start));
        }
        if Some(state.weight(order)) > self.weight {
            (self.state, self.weight) = (state, Some(state.weight(order)));
            (self.result, self.error, self.error_details) = (result, error, error_details);
            self.reported_duration = duration_ms.map(Duration::from_millis);
            self.ended_at = matches!(state, CallState::Completed | CallState::Failed).then_some(at);
        }
    }

    /// Shows the call as cancelled, until an outcome says otherwise.
    pub(crate) fn end_with_run(&mut self) {
        if self.state.is_open() {
            (self.state, self.weight) = (CallState::Cancelled, Some(CallState::Cancelled.weight(u64::MAX)));
            self.body.take();
        }
    }

    pub(crate) fn disclose(&mut self, disclosure: Disclosure) -> Disclosure {
        if disclosure != self.disclosure {
            self.body.take();
        }
        std::mem::replace(&mut self.disclosure, disclosure)
    }

    /// The tool.
    pub fn name(&self) -> &str {
        self.name.as_ref().map_or("tool", |(_, name)| name)
    }

    /// The arguments.
    pub fn input(&self) -> Option<&Value> {
        // What was asked is what was answered for, whatever the agent said afterwards.
        self.approval
            .as_ref()
            .map(|(_, approval)| &approval.input)
            .or(self.input.as_ref().map(|(_, input)| input))
    }

    /// Where it stands.
    pub fn state(&self) -> CallState {
        self.state
    }

    /// How much of its card shows.
    pub fn disclosure(&self) -> Disclosure {
        self.disclosure
    }

    /// Its log, in order.
    pub fn logs(&self) -> impl ExactSizeIterator<Item = &LogLine> {
        self.logs.values()
    }

    /// When it began, while it runs.
    pub fn running_since(&self) -> Option<Timestamp> {
        self.started_at().filter(|_| self.state == CallState::Running)
    }

    fn started_at(&self) -> Option<Timestamp> {
        self.started.map(|(_, Reverse(at))| at)
    }

    /// How long it took, once it has ended.
    pub fn duration(&self) -> Option<Duration> {
        let measured =
            || Some(self.ended_at.filter(|at| *at != Timestamp::default())?.since(self.started_at()?));
        self.reported_duration.or_else(measured).filter(|_| !self.state.is_open())
    }

    /// The arguments in a few words.
    pub fn preview(&self) -> String {
        self.input().map(preview).unwrap_or_default()
    }

    /// The changes that it makes to files.
    pub fn diffs(&self) -> &[Diff] {
        self.diffs.as_ref().map_or(&[], |(_, diffs)| diffs)
    }

    /// What it asks, while nobody has answered.
    pub fn pending_approval(&self) -> Option<&Approval> {
        let (_, approval) = self.approval.as_ref().filter(|_| self.state == CallState::AwaitingApproval)?;
        self.decision().is_none_or(|decision| decision.approval != approval.id).then_some(approval)
    }

    /// The order of the report that asked, while nobody has answered.
    pub(crate) fn asked_in(&self) -> Option<u64> {
        self.pending_approval().and(self.approval.as_ref()).map(|(order, _)| *order)
    }

    /// What came of its last request.
    pub fn decision(&self) -> Option<&Decision> {
        self.decision.as_ref().map(|(_, decision)| decision)
    }

    /// Gives the verdict if it is to be sent now.
    pub(crate) fn fill_in(&mut self, message: FormMessage) -> Option<Verdict> {
        self.pending_approval()?;
        self.form.update(&self.approval.as_ref()?.1, message)
    }

    /// The rows below the header.
    pub fn body(&self) -> &[BodyRow] {
        self.body.get_or_init(|| self.rows(self.disclosure))
    }
}

fn keep_latest<T>(slot: &mut Option<(u64, T)>, order: u64, value: Option<T>) {
    if let Some(value) = value.filter(|_| slot.as_ref().is_none_or(|(set_at, _)| order > *set_at)) {
        *slot = Some((order, value));
    }
}
