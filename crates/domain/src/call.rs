//! The reducer for a tool call.
//!
//! History, the live stream and reconnects overlap, so a call's reports arrive in any order and any number of
//! times. [`Lifecycle`] decides which report stands for each part of the call. It holds no payloads, so that
//! a card can keep them whole, and the hub's index only a few words of them.

use std::cmp::Reverse;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{CallReport, CallState};

/// Of two claims about a call's state, the greater stands: the first outcome, else the first cancellation,
/// else the first word that the outcome is lost, else the latest open state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Open(u64),
    /// Nobody reported this loss: it follows from the end of the call's run.
    RunEnded,
    Lost(Reverse<u64>),
    Cancelled(Reverse<u64>),
    Outcome(Reverse<u64>),
}

impl Precedence {
    fn of(state: CallState, order: u64) -> Self {
        match state {
            CallState::Pending | CallState::AwaitingApproval | CallState::Running => Self::Open(order),
            CallState::Lost => Self::Lost(Reverse(order)),
            CallState::Cancelled => Self::Cancelled(Reverse(order)),
            CallState::Completed | CallState::Failed | CallState::Denied => Self::Outcome(Reverse(order)),
        }
    }
}

/// Where a call's name or arguments come from. What was asked is what was answered for, so a request
/// outranks whatever the agent says before or afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Report(u64),
    Request(u64),
}

/// When a call began to run. Time spent waiting for a person is not the tool's, so an answer outranks the
/// rest. Among equals, the earliest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Reported(Reverse<Timestamp>),
    Answered(Reverse<Timestamp>),
}

/// The parts of a report that now stand. The caller keeps those, and drops the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accepted {
    /// No earlier report is known, so this one gives the call its author and its time.
    pub is_first: bool,
    pub name: bool,
    /// The request's arguments if the report has a request, and else its own.
    pub input: bool,
    pub diffs: bool,
    pub approval: bool,
    pub decision: bool,
    /// The state, and with it the result and the error, even where the report has none.
    pub state: bool,
}

/// How far a call has got, and which reports say so. A report's `order` is its place in its stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lifecycle {
    state: Option<(Precedence, CallState)>,
    first: Option<Reverse<u64>>,
    name: Option<Source>,
    input: Option<Source>,
    diffs: Option<u64>,
    approval: Option<u64>,
    decision: Option<u64>,
    start: Option<Start>,
    ended_at: Option<Timestamp>,
    reported_duration: Option<Duration>,
}

impl Lifecycle {
    /// Goes on from a stored row. That is enough for a caller that sees reports in order, as the hub does.
    pub fn resume(state: CallState, state_order: u64, approval_order: Option<u64>) -> Self {
        let request = approval_order.map(Source::Request);
        Self {
            state: Some((Precedence::of(state, state_order), state)),
            first: Some(Reverse(0)),
            name: request,
            input: request,
            approval: approval_order,
            ..Self::default()
        }
    }

    pub fn apply(&mut self, order: u64, at: Timestamp, report: &CallReport) -> Accepted {
        let is_request = report.approval.is_some();
        let source = if is_request { Source::Request(order) } else { Source::Report(order) };
        Accepted {
            is_first: raise(&mut self.first, Reverse(order)),
            name: report.name.is_some() && raise(&mut self.name, source),
            input: (is_request || report.input.is_some()) && raise(&mut self.input, source),
            diffs: report.diffs.is_some() && raise(&mut self.diffs, order),
            approval: is_request && raise(&mut self.approval, order),
            decision: report.decision.is_some() && raise(&mut self.decision, order),
            state: self.apply_state(order, at, report),
        }
    }

    fn apply_state(&mut self, order: u64, at: Timestamp, report: &CallReport) -> bool {
        let Some(state) = report.state else { return false };
        if state == CallState::Running {
            let start = match report.decision {
                Some(_) => Start::Answered(Reverse(at)),
                None => Start::Reported(Reverse(at)),
            };
            raise(&mut self.start, start);
        }
        if !self.claim(Precedence::of(state, order), state) {
            return false;
        }
        self.reported_duration = report.duration_ms.map(Duration::from_millis);
        // A recording with no clock gives the default time, from which nothing can be measured.
        let has_run = matches!(state, CallState::Completed | CallState::Failed);
        self.ended_at = (has_run && at != Timestamp::default()).then_some(at);
        true
    }

    /// Takes an open call for lost, until a report says how it ended. It returns whether the call was open.
    pub fn end_with_run(&mut self) -> bool {
        let was_open = self.claim(Precedence::RunEnded, CallState::Lost);
        if was_open {
            self.reported_duration = None;
        }
        was_open
    }

    fn claim(&mut self, precedence: Precedence, state: CallState) -> bool {
        let stands = self.state.is_none_or(|(known, _)| precedence > known);
        if stands {
            self.state = Some((precedence, state));
        }
        stands
    }

    /// A call of which only a log line is known is taken to run.
    pub fn state(&self) -> CallState {
        self.state.map_or(CallState::Running, |(_, state)| state)
    }

    /// The order of the report whose request stands.
    pub fn approval_order(&self) -> Option<u64> {
        self.approval
    }

    pub fn running_since(&self) -> Option<Timestamp> {
        self.started_at().filter(|_| self.state() == CallState::Running)
    }

    /// How long the call took, once it has ended: by its runner's measure, or else by its reports' times.
    pub fn duration(&self) -> Option<Duration> {
        if self.state().is_open() {
            return None;
        }
        self.reported_duration.or_else(|| Some(self.ended_at?.since(self.started_at()?)))
    }

    fn started_at(&self) -> Option<Timestamp> {
        self.start.map(|(Start::Reported(Reverse(at)) | Start::Answered(Reverse(at)))| at)
    }
}

/// Keeps the greater of the two, and returns whether that is `candidate`.
fn raise<T: Ord>(slot: &mut Option<T>, candidate: T) -> bool {
    let is_greater = slot.as_ref().is_none_or(|known| candidate > *known);
    if is_greater {
        *slot = Some(candidate);
    }
    is_greater
}
