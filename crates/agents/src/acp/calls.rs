//! ACP's tool calls, and the requests that hang on them.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Decision, Outcome};
use autopilot_protocol::op::{CallReport, CallState, Diff};
use serde_json::Value;

use super::call::{Call, Context, Update};
use super::form;
use crate::json::text_of;
use crate::plan::Plan;
use crate::program::{Dialect, PlainAcp};
use crate::programs;
use crate::reports::STILL_RUNNING;
use crate::schema::{
    ClientResponse, FormAction, PermissionKind, PermissionOption, PermissionRequest, ToolCall,
};

/// The name of a call that stands for a form.
const FORM_TOOL: &str = "Question";
const TITLE_ONLY: &str = "The agent sent only a title for this call, and not its arguments.";

/// A request that waits for an answer.
struct Request {
    call_id: String,
    choices: Vec<Choice>,
    has_questions: bool,
}

#[derive(Default)]
pub(super) struct Calls {
    pub folder: Option<String>,
    pub is_cancelling: bool,
    /// That of the program which the agent said that it is.
    pub dialect: Option<&'static dyn Dialect>,
    pub plan: Plan,
    instance: String,
    turn: u64,
    calls: BTreeMap<String, Call>,
    /// By approval id.
    requests: BTreeMap<String, Request>,
    /// Requests that are not shown until the rest of their arguments has come, each with its JSON-RPC id.
    incomplete: Vec<(Value, PermissionRequest)>,
}

impl Calls {
    pub(super) fn new(instance: &str) -> Self {
        Self { instance: instance.to_owned(), ..Self::default() }
    }

    pub(super) fn approval_id(&self, request: &Value) -> String {
        format!("{}-{}", self.instance, text_of(request).unwrap_or_else(|| request.to_string()))
    }

    pub(super) fn begin_turn(&mut self) {
        self.turn += 1;
        self.is_cancelling = false;
        self.calls.retain(|_, call| call.is_open());
        self.incomplete.clear();
    }

    /// An agent that confirms a stop need not say so again of each call.
    pub(super) fn cancel_open(&mut self, updates: &mut Vec<AgentUpdate>) {
        let run_id = self.run_id();
        for (id, call) in self.calls.iter_mut().filter(|(_, call)| call.run_id == run_id && call.is_open()) {
            if call.may_outlive_turn() {
                updates.push(AgentUpdate::Notice(STILL_RUNNING.to_owned()));
            }
            let mut report = CallReport::default();
            call.enter(CallState::Cancelled, &mut report);
            updates.push(AgentUpdate::call(&run_id, id, CallState::Cancelled, report));
        }
    }

    pub(super) fn begin(&mut self, update: ToolCall, updates: &mut Vec<AgentUpdate>) {
        // Some agents use the same ids in every turn.
        if let Some(id) = &update.tool_call_id
            && self.calls.get(id).is_some_and(|call| call.run_id != self.run_id())
        {
            self.calls.remove(id);
        }
        self.update(update, updates);
    }

    pub(super) fn update(&mut self, update: ToolCall, updates: &mut Vec<AgentUpdate>) {
        let Some(id) = update.tool_call_id.clone() else { return };
        let update = self.interpret(&id, update);
        if let Some(approval) = self.contradicted_request(&id, &update) {
            self.requests.remove(&approval);
            let reason = "The agent changed the call after it had asked.".to_owned();
            return updates.push(AgentUpdate::Withdraw { approval, reason });
        }
        let (call, report) = self.merge(&id, update);
        let plan = call.plan().filter(|_| report.state == Some(CallState::Completed));
        let has_started = call.state != Some(CallState::Pending);
        if report != (CallReport { id: id.clone(), run_id: report.run_id.clone(), ..CallReport::default() }) {
            updates.push(AgentUpdate::Call(Box::new(report)));
        }
        if let Some(entries) = plan {
            self.plan.replace(&entries, updates);
        }
        if has_started {
            self.show_incomplete(Some(&id), updates);
        }
    }

    pub(super) fn ask_permission(&mut self, id: &Value, request: PermissionRequest) -> Option<AgentUpdate> {
        let call = request.tool_call.tool_call_id.as_ref().and_then(|id| self.calls.get(id));
        if call.is_some_and(|call| call.dialect.asks_in_part() && call.state == Some(CallState::Pending)) {
            self.incomplete.push((id.clone(), request));
            return None;
        }
        Some(self.show(id, request))
    }

    pub(super) fn is_incomplete(&self, request: &Value) -> bool {
        self.incomplete.iter().any(|(id, _)| id == request)
    }

    /// Shows the requests about one call, or else about all, with whatever arguments have come.
    pub(super) fn show_incomplete(&mut self, call_id: Option<&str>, updates: &mut Vec<AgentUpdate>) {
        let is_meant = |(_, request): &mut (Value, PermissionRequest)| {
            call_id.is_none() || request.tool_call.tool_call_id.as_deref() == call_id
        };
        for (id, request) in self.incomplete.extract_if(.., is_meant).collect::<Vec<_>>() {
            updates.push(self.show(&id, request));
        }
    }

    fn show(&mut self, id: &Value, request: PermissionRequest) -> AgentUpdate {
        let mut choices: Vec<_> = request.options.iter().filter_map(choice).collect();
        if choices.iter().all(|choice| choice.kind != ChoiceKind::Deny) {
            choices.push(Choice { id: String::new(), ..Choice::deny() });
        }
        self.ask(id, request.tool_call, Approval { choices, ..Approval::default() })
    }

    /// The changes of a call that the agent may have made, whatever it says.
    pub(super) fn doubtful_diffs(&self, id: &str) -> &[Diff] {
        self.calls.get(id).filter(|call| call.dialect.misreports_edits()).map_or(&[], |call| &call.diffs)
    }

    pub(super) fn ask_questions(&mut self, id: &Value, params: &Value) -> Option<AgentUpdate> {
        let approval = Approval {
            choices: vec![Choice::allow(), Choice::deny()],
            questions: form::questions(params)?,
            ..Approval::default()
        };
        let call = ToolCall {
            tool_call_id: text_of(&params["toolCallId"]),
            name: Some(FORM_TOOL.to_owned()),
            ..ToolCall::default()
        };
        Some(self.ask(id, call, approval))
    }

    pub(super) fn on_answer(
        &mut self,
        id: &Value,
        response: &ClientResponse,
        at: Timestamp,
    ) -> Option<AgentUpdate> {
        let approval = self.approval_id(id);
        let request = self.requests.remove(&approval)?;
        let chosen = response.outcome.option_id.as_ref();
        let kind = match response.action {
            Some(FormAction::Accept) => Some(ChoiceKind::AllowOnce),
            Some(FormAction::Decline) => Some(ChoiceKind::Deny),
            _ => request.choices.iter().find(|choice| Some(&choice.id) == chosen).map(|choice| choice.kind),
        };
        let outcome = kind.map_or(Outcome::Withdrawn, |kind| Outcome::of(kind, request.has_questions));
        let state = outcome.state().unwrap_or(CallState::Cancelled);
        let call = self.calls.get_mut(&request.call_id)?;
        call.state = Some(state);
        let decision = Some(Decision::new(approval, outcome, at));
        let report = CallReport { decision, ..CallReport::default() };
        Some(AgentUpdate::call(&call.run_id, &request.call_id, state, report))
    }

    pub(super) fn withdraw(&mut self, id: &Value) -> Option<AgentUpdate> {
        let approval = self.approval_id(id);
        let was_incomplete = self.incomplete.extract_if(.., |(other, _)| other == id).count() > 0;
        if self.requests.remove(&approval).is_none() && !was_incomplete {
            return None;
        }
        Some(AgentUpdate::Withdraw { approval, reason: "The agent took the request back.".to_owned() })
    }

    /// The waiting request about call `id`, if `update` says that the call will do something else.
    fn contradicted_request(&self, id: &str, update: &Update) -> Option<String> {
        let mut requests = self.requests.iter();
        let (approval, _) = requests.find(|(_, request)| request.call_id == id && !request.has_questions)?;
        let is_changed = self.calls.get(id)?.is_changed_by(update, self.folder.as_deref());
        (is_changed && !update.call.has_ended()).then(|| approval.clone())
    }

    fn run_id(&self) -> String {
        format!("{}-{}", self.instance, self.turn)
    }

    fn ask(&mut self, request: &Value, update: ToolCall, approval: Approval) -> AgentUpdate {
        let id = self.approval_id(request);
        let call_id = update.tool_call_id.clone().unwrap_or_else(|| id.clone());
        let request = Request {
            call_id: call_id.clone(),
            choices: approval.choices.clone(),
            has_questions: !approval.questions.is_empty(),
        };
        let folder = self.folder.clone();
        let mut update = self.interpret(&call_id, update);
        let call = self.call(&call_id);
        if call.dialect.asks_in_part() {
            call.complete(&mut update);
        }
        let (call, mut report) = self.merge(&call_id, update);
        call.state = Some(CallState::AwaitingApproval);
        call.report_last_diffs(&mut report);
        let input = call.input.clone().unwrap_or_else(|| call.placeholder_input());
        let has_title_only = call.input.is_none() && call.diffs.is_empty() && !request.has_questions;
        report.state = call.state;
        // The name may be a title that holds a secret, which the earlier report has had masked.
        report.name.clone_from(&call.name);
        report.approval = Some(Box::new(Approval {
            id: id.clone(),
            action: call.action(&input),
            input,
            diffs: call.diffs.clone(),
            omissions: Vec::from_iter(has_title_only.then(|| TITLE_ONLY.to_owned())),
            folder,
            ..approval
        }));
        self.requests.insert(id, request);
        AgentUpdate::Call(Box::new(report))
    }

    fn call(&mut self, id: &str) -> &mut Call {
        let run_id = self.run_id();
        let dialect = self.dialect.unwrap_or(&PlainAcp);
        self.calls.entry(id.to_owned()).or_insert_with(|| Call::new(run_id, dialect))
    }

    fn interpret(&mut self, id: &str, update: ToolCall) -> Update {
        let recognized = || programs::dialects().find(|dialect| dialect.recognizes(&update));
        let dialect = self.dialect.or_else(recognized);
        let call = self.call(id);
        call.dialect = dialect.unwrap_or(call.dialect);
        call.interpret(update)
    }

    /// Applies `update`, and gives the call with a report of what changed.
    fn merge(&mut self, id: &str, update: Update) -> (&mut Call, CallReport) {
        let context = Context {
            is_waiting: self.requests.values().any(|request| request.call_id == id),
            is_cancelling: self.is_cancelling,
        };
        let call = self.call(id);
        let mut report =
            CallReport { id: id.to_owned(), run_id: call.run_id.clone(), ..CallReport::default() };
        // A denial ends as a failure on the wire, which must not replace it.
        if !matches!(call.state, Some(CallState::Completed | CallState::Failed | CallState::Denied)) {
            call.merge(update, context, &mut report);
        }
        (call, report)
    }
}

fn choice(option: &PermissionOption) -> Option<Choice> {
    let kind = match option.kind {
        PermissionKind::AllowOnce => ChoiceKind::AllowOnce,
        PermissionKind::AllowAlways => ChoiceKind::AllowAlways,
        PermissionKind::RejectOnce => ChoiceKind::Deny,
        PermissionKind::RejectAlways | PermissionKind::Unknown => return None,
    };
    Some(Choice { id: option.option_id.clone()?, kind, label: option.name.clone()? })
}
