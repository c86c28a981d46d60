//! The turn and the open calls of a session that reports through hooks.
//!
//! The state is stored between events, so it holds no arguments and nothing unredacted.

use autopilot_domain::mask::Mask;
use autopilot_domain::update::can_show_whole;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::{Approval, Choice, Verdict};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::session::Fact;
use autopilot_protocol::stable_hash;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::reports::{self, LastModel};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OpenCall {
    pub id: String,
    /// What its other events have in common, where they have no id to go by.
    pub fingerprint: u64,
    /// Whether it has asked, and no answer is known.
    pub is_asking: bool,
    /// The id of its request.
    pub approval: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hooked {
    pub is_working: bool,
    folder_hash: u64,
    model: LastModel,
    has_ended: bool,
    /// Oldest first.
    pub calls: Vec<OpenCall>,
    #[serde(skip)]
    pub updates: Vec<AgentUpdate>,
}

impl Hooked {
    /// What has happened since this was last called.
    pub(crate) fn take(&mut self) -> Vec<AgentUpdate> {
        std::mem::take(&mut self.updates)
    }

    pub(crate) fn learn_folder(&mut self, folder: Option<&str>) {
        if let Some(folder) = folder.filter(|folder| stable_hash(folder) != self.folder_hash) {
            self.folder_hash = stable_hash(folder);
            self.updates.push(AgentUpdate::Session(Fact::Folder(folder.to_owned())));
        }
    }

    pub(crate) fn learn_model(&mut self, model: Option<&str>) {
        self.updates.extend(self.model.change(model));
    }

    pub(crate) fn start(&mut self) {
        self.has_ended = false;
        self.end_turn(TurnEvent::Ready);
    }

    pub(crate) fn prompt(&mut self, text: &str) {
        self.updates.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(text.to_owned())]);
    }

    pub(crate) fn ensure_turn(&mut self) {
        self.has_ended = false;
        if !self.is_working {
            self.is_working = true;
            self.updates.push(AgentUpdate::Turn(TurnEvent::Began));
        }
    }

    pub(crate) fn end_turn(&mut self, event: TurnEvent) {
        self.is_working = false;
        self.calls.clear();
        self.updates.push(AgentUpdate::Turn(event));
    }

    pub(crate) fn interrupt(&mut self) {
        if self.is_working {
            self.end_calls(CallState::Cancelled, &CallReport::default());
            self.end_turn(TurnEvent::Interrupted);
            self.updates.push(AgentUpdate::CutShort);
        }
    }

    pub(crate) fn fail(&mut self, cause: &str) {
        self.end_turn(TurnEvent::Interrupted);
        let cause = cause.trim().trim_end_matches('.');
        self.updates.push(AgentUpdate::Failed(format!("The turn failed: {cause}. Go on in its terminal.")));
    }

    /// Saying so twice ends it once.
    pub(crate) fn end_session(&mut self) {
        if self.is_working {
            self.end_turn(TurnEvent::Interrupted);
        }
        if !std::mem::replace(&mut self.has_ended, true) {
            self.updates.push(AgentUpdate::Ended);
        }
    }

    pub(crate) fn notice(&mut self, text: &str) {
        self.updates.push(AgentUpdate::Notice(text.to_owned()));
    }

    pub(crate) fn report(&mut self, id: &str, state: CallState, report: CallReport) {
        self.updates.push(reports::call(id, state, report));
    }

    pub(crate) fn find(&mut self, id: &str) -> Option<&mut OpenCall> {
        self.calls.iter_mut().find(|call| call.id == id)
    }

    /// A call is about to run. With an `approval_id`, it is first put to the rules as a request that can only be
    /// denied, which the hub turns into a plain start unless a rule does so.
    pub(crate) fn begin(&mut self, call: OpenCall, mut report: CallReport, screening: Option<Asking>) {
        self.ensure_turn();
        report.approval = screening.and_then(|asking| asking.request(&report, vec![Choice::deny()]));
        let state = if report.approval.is_some() { CallState::AwaitingApproval } else { CallState::Running };
        self.report(&call.id, state, report);
        self.calls.retain(|open| open.id != call.id);
        self.calls.push(call);
    }

    /// The call with this id waits for a person. It is opened if its start was missed.
    pub(crate) fn ask(&mut self, id: &str, report: CallReport) {
        self.ensure_turn();
        if self.find(id).is_none() {
            self.calls.push(OpenCall { id: id.to_owned(), ..OpenCall::default() });
        }
        if let Some(call) = self.find(id) {
            call.is_asking = true;
            call.approval = report.approval.as_ref().map(|approval| approval.id.clone());
        }
        self.report(id, CallState::AwaitingApproval, report);
    }

    pub(crate) fn on_answer(&mut self, approval_id: &str) {
        for call in self.calls.iter_mut().filter(|call| call.approval.as_deref() == Some(approval_id)) {
            call.is_asking = false;
        }
    }

    pub(crate) fn end_call(&mut self, id: &str, state: CallState, report: CallReport) {
        self.calls.retain(|call| call.id != id);
        self.report(id, state, report);
    }

    pub(crate) fn end_calls(&mut self, state: CallState, report: &CallReport) {
        for call in std::mem::take(&mut self.calls) {
            self.report(&call.id, state, report.clone());
        }
    }

    pub(crate) fn on_gap(&mut self) -> Vec<AgentUpdate> {
        self.end_calls(CallState::Lost, &reports::error("Events of its session were lost."));
        self.take()
    }

    pub(crate) fn on_exit(&mut self) -> Vec<AgentUpdate> {
        self.end_session();
        self.take()
    }
}

/// What it takes to make a request that its hook can answer.
#[derive(Clone, Copy)]
pub(crate) struct Asking<'a> {
    approval_id: &'a str,
    folder: Option<&'a str>,
}

impl<'a> Asking<'a> {
    pub(crate) fn new(approval_id: Option<&'a str>, folder: Option<&'a str>) -> Option<Self> {
        Some(Self { approval_id: approval_id?, folder })
    }

    /// The request for the call in `report`, unless it is too large to show whole. Then only the terminal asks.
    pub(crate) fn request(self, report: &CallReport, choices: Vec<Choice>) -> Option<Box<Approval>> {
        let input = report.input.clone()?;
        let diffs = report.diffs.clone().unwrap_or_default();
        // A rule can deny what is too large to show.
        let only_denies = choices == [Choice::deny()];
        (only_denies || can_show_whole(&json!([&input, &diffs]))).then(|| {
            Box::new(Approval {
                id: self.approval_id.to_owned(),
                input,
                action: report.action.clone(),
                diffs,
                folder: self.folder.map(str::to_owned),
                choices,
                ..Approval::default()
            })
        })
    }
}

/// What the model is told, if `verdict` denies.
pub(crate) fn denial(verdict: &Verdict) -> Option<&str> {
    let reason = Some(verdict.reason.as_str()).filter(|reason| !reason.trim().is_empty());
    (verdict.choice == Choice::deny().id).then(|| reason.unwrap_or("The user denied this."))
}

/// A hash that is the same whether or not `value` has been through the spool, which redacts.
pub(crate) fn fingerprint(value: &Value) -> u64 {
    let mut value = value.clone();
    value.mask();
    value.sort_all_objects();
    stable_hash(&value.to_string())
}

/// The fields of a decoder's state.
pub(crate) fn save(state: &impl Serialize) -> Map<String, Value> {
    match json!(state) {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}
