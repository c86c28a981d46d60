//! A tool call, folded from its reports.

mod body;
pub(crate) mod compare;
pub mod diff;
pub mod exact;
mod form;
mod line_ends;
mod output;
mod row;
mod wording;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use autopilot_domain::call::Lifecycle;
use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_protocol::action::{Invocation, ToolAction, ToolOutput};
use autopilot_protocol::approval::{Approval, Decision, Verdict};
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::op::{Author, CallState, CallUpdate, Diff, LogLine};
use serde_json::Value;

pub use form::{Form, FormMessage};
pub use row::{BodyRow, Disclosure, FileLabel};

#[derive(Clone, Debug)]
pub struct Call {
    /// Unique within its run.
    pub id: String,
    pub run_id: String,
    pub author: Option<Author>,
    pub first_reported_at: Timestamp,
    pub result: Option<Value>,
    /// The images in its result.
    pub images: Vec<ImageRef>,
    /// Why it did not complete.
    pub error: Option<String>,
    /// The id of the call whose subagent made this one.
    pub parent: Option<String>,
    /// The user's answer to its request, so far.
    pub form: Box<Form>,
    /// Whether the user has opened the run of reads and searches that it is in.
    pub(crate) is_unfolded: bool,
    /// Where its agent works.
    folder: Option<Arc<str>>,
    error_details: Option<Value>,
    exit_code: Option<i32>,
    name: Option<String>,
    input: Option<Value>,
    /// Boxed, as a thread holds many calls and those of other backends have none.
    action: Option<Box<ToolAction>>,
    lifecycle: Lifecycle,
    logs: BTreeMap<u64, LogLine>,
    disclosure: Disclosure,
    diffs: Vec<Diff>,
    approval: Option<Box<Approval>>,
    decision: Option<Decision>,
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
            images: Vec::new(),
            error: None,
            is_unfolded: false,
            folder: None,
            error_details: None,
            exit_code: None,
            name: None,
            input: None,
            action: None,
            lifecycle: Lifecycle::default(),
            logs: BTreeMap::new(),
            disclosure: Disclosure::Collapsed,
            diffs: Vec::new(),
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
        let accepted = self.lifecycle.apply(order, at, &report);
        self.body.take();
        if accepted.is_first {
            self.first_reported_at = at;
            self.author = author;
        }
        if accepted.name {
            self.name = report.name;
        }
        // An action belongs to the arguments that it came with. Until there are any, it still gives the kind.
        if accepted.input || accepted.name && self.input.is_none() {
            self.action = report.action.map(Box::new);
        }
        if accepted.input {
            self.input = report.input;
        }
        if accepted.diffs {
            self.diffs = report.diffs.unwrap_or_default();
        }
        if accepted.decision {
            self.decision = report.decision;
        }
        if let Some(approval) = report.approval.filter(|_| accepted.approval) {
            if self.approval.as_ref().is_some_and(|known| known.id != approval.id) {
                *self.form = Form::default();
            }
            self.approval = Some(approval);
        }
        if accepted.state {
            self.result = report.result;
            self.images = report.images;
            self.error = report.error;
            self.error_details = report.error_details;
            self.exit_code = report.exit_code;
        }
        // Each report has all that the one before had.
        if report.collisions.len() > self.collisions.len() {
            self.collisions = report.collisions;
        }
        self.parent = report.parent.or(self.parent.take());
        if let Some(line) = report.log {
            self.logs.insert(order, line);
        }
        self.mask_settled_request();
    }

    /// A request shows its secrets only while it waits. Afterwards the card reads as it does on other screens.
    fn mask_settled_request(&mut self) {
        let Some(approval) = self.approval.as_mut().filter(|approval| approval.is_unmasked) else { return };
        let is_decided = self.decision.as_ref().is_some_and(|decision| decision.approval == approval.id);
        if is_decided || !self.lifecycle.state().is_open() {
            approval.mask();
            self.name.mask();
            *self.form = Form::default();
        }
    }

    /// Shows the call as lost, until an outcome says otherwise.
    pub(crate) fn end_with_run(&mut self) {
        if self.lifecycle.end_with_run() {
            self.body.take();
        }
    }

    pub(crate) fn disclose(&mut self, disclosure: Disclosure) -> Disclosure {
        if disclosure != self.disclosure {
            self.body.take();
        }
        std::mem::replace(&mut self.disclosure, disclosure)
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("tool")
    }

    pub fn input(&self) -> Option<&Value> {
        self.approval.as_ref().map(|approval| &approval.input).or(self.input.as_ref())
    }

    /// What it does. A request's arguments stand, whatever the agent said before or afterwards.
    pub fn invocation(&self) -> Invocation<'_> {
        match &self.approval {
            Some(approval) => approval.invocation(self.name()),
            None => {
                Invocation::new(self.name(), self.action.as_deref(), self.input().unwrap_or(&Value::Null))
            }
        }
    }

    pub fn output(&self) -> ToolOutput<'_> {
        ToolOutput {
            result: self.result.as_ref(),
            error: self.error.as_deref(),
            error_details: self.error_details.as_ref(),
            exit_code: self.exit_code,
        }
    }

    pub fn state(&self) -> CallState {
        self.lifecycle.state()
    }

    pub fn disclosure(&self) -> Disclosure {
        self.disclosure
    }

    /// Its log, in order.
    pub fn logs(&self) -> impl ExactSizeIterator<Item = &LogLine> {
        self.logs.values()
    }

    /// When it began, while it runs.
    pub fn running_since(&self) -> Option<Timestamp> {
        self.lifecycle.running_since()
    }

    /// How long it took, once it has ended.
    pub fn duration(&self) -> Option<Duration> {
        self.lifecycle.duration()
    }

    pub(crate) fn set_folder(&mut self, folder: Option<Arc<str>>) {
        self.folder = folder;
        self.body.take();
    }

    fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// Whether its card is one line with a tick, and has nothing else to tell.
    pub(crate) fn is_routine(&self) -> bool {
        self.state() == CallState::Completed && self.decision.is_none() && self.collisions.is_empty()
    }

    /// The changes that it makes to files.
    pub fn diffs(&self) -> &[Diff] {
        &self.diffs
    }

    /// What it asks, while nobody has answered.
    pub fn pending_approval(&self) -> Option<&Approval> {
        let approval = self.approval.as_deref().filter(|_| self.state() == CallState::AwaitingApproval)?;
        self.decision().is_none_or(|decision| decision.approval != approval.id).then_some(approval)
    }

    /// The order of the report that asked, while nobody has answered.
    pub(crate) fn asked_in(&self) -> Option<u64> {
        self.pending_approval().and(self.lifecycle.approval_order())
    }

    /// What came of its last request.
    pub fn decision(&self) -> Option<&Decision> {
        self.decision.as_ref()
    }

    /// Gives the verdict if it is to be sent now.
    pub(crate) fn fill_in(&mut self, message: FormMessage) -> Option<Verdict> {
        self.pending_approval()?;
        self.form.update(self.approval.as_ref()?, message)
    }

    /// The rows below the header.
    pub fn body(&self) -> &[BodyRow] {
        self.body.get_or_init(|| self.rows(self.disclosure))
    }
}
