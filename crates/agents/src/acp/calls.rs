//! ACP's tool calls, and the requests that hang on them.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::action::ToolAction;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Decision, Outcome};
use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use serde_json::{Value, json};

use super::form;
use crate::json::text_of;
use crate::program::{Dialect, PlainAcp};
use crate::programs;
use crate::schema::{
    ClientResponse, FormAction, PermissionKind, PermissionOption, PermissionRequest, ToolCall,
    ToolContentKind, ToolStatus,
};

/// The name of a call that stands for a form.
const FORM_TOOL: &str = "Question";
const TITLE_ONLY: &str = "The agent sent only a title for this call, and not its arguments.";

/// An update replaces the fields that it names and keeps the rest, so the rest is kept here.
struct Call {
    run_id: String,
    dialect: &'static dyn Dialect,
    state: Option<CallState>,
    name: Option<String>,
    title: Option<String>,
    input: Option<Value>,
    diffs: Vec<Diff>,
    output: Option<Value>,
    exit_code: Option<i32>,
}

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
    instance: String,
    turn: u64,
    calls: BTreeMap<String, Call>,
    /// By approval id.
    requests: BTreeMap<String, Request>,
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
        self.calls.retain(|_, call| call.state.is_some_and(CallState::is_open));
    }

    /// An agent that confirms a stop need not say so again of each call.
    pub(super) fn cancel_open(&mut self, updates: &mut Vec<AgentUpdate>) {
        let is_open = |call: &Call| call.state.is_some_and(CallState::is_open);
        let run_id = self.run_id();
        for (id, call) in self.calls.iter_mut().filter(|(_, call)| call.run_id == run_id && is_open(call)) {
            call.state = Some(CallState::Cancelled);
            updates.push(AgentUpdate::call(&run_id, id, CallState::Cancelled, CallReport::default()));
        }
    }

    pub(super) fn begin(&mut self, update: ToolCall) -> Option<AgentUpdate> {
        let id = update.tool_call_id.as_ref()?;
        // Some agents use the same ids in every turn.
        if self.calls.get(id).is_some_and(|call| call.run_id != self.run_id()) {
            self.calls.remove(id);
        }
        self.update(update)
    }

    pub(super) fn update(&mut self, update: ToolCall) -> Option<AgentUpdate> {
        let id = update.tool_call_id.clone()?;
        if let Some(approval) = self.contradicted_request(&id, &update) {
            self.requests.remove(&approval);
            let reason = "The agent changed the call after it had asked.".to_owned();
            return Some(AgentUpdate::Withdraw { approval, reason });
        }
        let (_, report) = self.merge(&id, update);
        let unchanged = CallReport { id, run_id: report.run_id.clone(), ..CallReport::default() };
        (report != unchanged).then(|| AgentUpdate::Call(Box::new(report)))
    }

    pub(super) fn ask_permission(&mut self, id: &Value, request: PermissionRequest) -> AgentUpdate {
        let mut choices: Vec<_> = request.options.iter().filter_map(choice).collect();
        if choices.iter().all(|choice| choice.kind != ChoiceKind::Deny) {
            choices.push(Choice { id: String::new(), ..Choice::deny() });
        }
        self.ask(id, request.tool_call, Approval { choices, ..Approval::default() })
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
        self.requests.remove(&approval)?;
        Some(AgentUpdate::Withdraw { approval, reason: "The agent took the request back.".to_owned() })
    }

    /// The waiting request about call `id`, if `update` says that the call will do something else.
    fn contradicted_request(&self, id: &str, update: &ToolCall) -> Option<String> {
        let mut requests = self.requests.iter();
        let (approval, _) = requests.find(|(_, request)| request.call_id == id && !request.has_questions)?;
        let has_ended = matches!(update.status, Some(ToolStatus::Completed | ToolStatus::Failed));
        (!has_ended && self.calls.get(id)?.differs_from(update)).then(|| approval.clone())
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
        let (call, mut report) = self.merge(&call_id, update);
        call.state = Some(CallState::AwaitingApproval);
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

    /// Applies `update`, and gives the call with a report of what changed.
    fn merge(&mut self, id: &str, update: ToolCall) -> (&mut Call, CallReport) {
        let run_id = self.run_id();
        let context = Context {
            is_waiting: self.requests.values().any(|request| request.call_id == id),
            is_cancelling: self.is_cancelling,
        };
        let dialect = self.dialect.unwrap_or(&PlainAcp);
        let call = self.calls.entry(id.to_owned()).or_insert_with(|| Call::new(run_id, dialect));
        let mut report =
            CallReport { id: id.to_owned(), run_id: call.run_id.clone(), ..CallReport::default() };
        // A denial ends as a failure on the wire, which must not replace it.
        if !matches!(call.state, Some(CallState::Completed | CallState::Failed | CallState::Denied)) {
            call.merge(update, context, &mut report);
        }
        (call, report)
    }
}

/// What else is going on when a call is updated.
#[derive(Clone, Copy)]
struct Context {
    /// Whether a request about the call waits for an answer.
    is_waiting: bool,
    is_cancelling: bool,
}

impl Call {
    fn new(run_id: String, dialect: &'static dyn Dialect) -> Self {
        Self {
            run_id,
            dialect,
            state: None,
            name: None,
            title: None,
            input: None,
            diffs: Vec::new(),
            output: None,
            exit_code: None,
        }
    }

    fn action(&self, input: &Value) -> Option<ToolAction> {
        Some(self.dialect.action(self.name.as_ref()?, input))
    }

    /// What is shown until the agent gives the arguments, if it ever does.
    fn placeholder_input(&self) -> Value {
        json!({DESCRIPTION: self.title})
    }

    fn merge(&mut self, mut update: ToolCall, context: Context, report: &mut CallReport) {
        if let Some(dialect) = programs::dialects().find(|dialect| dialect.recognizes(&update)) {
            self.dialect = dialect;
        }
        let extensions = self.dialect.extensions(&update);
        let has_title = update.title.is_some();
        self.title = update.title.take().or(self.title.take());
        if self.name.is_none() {
            let kind = update.kind.take().filter(|kind| kind != "other");
            self.name = update.name.take().or(extensions.tool).or(kind).or(self.title.clone());
            report.name.clone_from(&self.name);
            report.parent = extensions.parent;
        }

        let input = Some(update.raw_input.take()).filter(|input| !input.is_null() && *input != json!({}));
        if input.is_some() && input != self.input && !context.is_waiting {
            self.input.clone_from(&input);
            report.input = input;
        } else if self.input.is_none() && has_title {
            report.input = Some(self.placeholder_input());
        }
        if report.name.is_some() || report.input.is_some() {
            report.action =
                self.action(report.input.as_ref().or(self.input.as_ref()).unwrap_or(&Value::Null));
        }

        let diffs = diffs(&update, self.dialect.sends_partial_diffs());
        if !diffs.is_empty() && diffs != self.diffs {
            self.diffs.clone_from(&diffs);
            report.diffs = Some(diffs);
        }

        self.exit_code = extensions.exit_code.or(self.exit_code);
        let state = match update.status {
            // Some agents call a tool completed whatever its command returned.
            Some(ToolStatus::Completed) if self.exit_code.is_some_and(|code| code != 0) => {
                Some(CallState::Failed)
            }
            Some(ToolStatus::Completed) => Some(CallState::Completed),
            Some(ToolStatus::Failed) if context.is_cancelling => Some(CallState::Cancelled),
            Some(ToolStatus::Failed) if extensions.was_denied => Some(CallState::Denied),
            Some(ToolStatus::Failed) => Some(CallState::Failed),
            _ if context.is_waiting => None,
            Some(ToolStatus::InProgress) => Some(CallState::Running),
            _ if self.input.is_some() && !self.dialect.reports_call_start() => Some(CallState::Running),
            _ if self.state.is_none() => Some(CallState::Pending),
            _ => None,
        };
        self.output = output(update).or(self.output.take());
        if let Some(state) = state.filter(|state| self.state != Some(*state)) {
            self.enter(state, report);
            report.exit_code = self.exit_code.filter(|_| !state.is_open());
        }
    }

    fn enter(&mut self, state: CallState, report: &mut CallReport) {
        self.state = Some(state);
        report.state = Some(state);
        if state == CallState::Completed {
            report.result = self.output.take();
        } else if !state.is_open() {
            report.error = self.output.take().map(|output| match output {
                Value::String(text) => text,
                other => other.to_string(),
            });
        }
    }

    /// Saying less, or spelling out a default, is no difference.
    fn differs_from(&self, update: &ToolCall) -> bool {
        let known = self.input.as_ref().unwrap_or(&Value::Null);
        let has_other_input = match &update.raw_input {
            Value::Null => false,
            Value::Object(fields) => fields.iter().any(|(name, value)| {
                let is_default = known[name].is_null() && *value == false;
                known[name] != *value && !is_default
            }),
            other => other != known,
        };
        let mut diffs = update.content.iter().filter(|item| item.kind == ToolContentKind::Diff);
        let has_other_diff = diffs.any(|item| {
            let is_same = |diff: &Diff| {
                item.path.as_ref() == Some(&diff.path) && item.new_text.as_ref() == Some(&diff.new)
            };
            !self.diffs.iter().any(is_same)
        });
        has_other_input || has_other_diff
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

/// A whole file starts at line 1. Where a fragment starts is known only once the edit is made.
fn diffs(update: &ToolCall, are_partial: bool) -> Vec<Diff> {
    let diffs = update.content.iter().enumerate().filter_map(|(index, item)| {
        let line = if are_partial && item.old_text.is_some() {
            update.locations.get(index).and_then(|location| location.line)
        } else {
            Some(1)
        };
        Some(Diff { path: item.path.clone()?, old: item.old_text.clone(), new: item.new_text.clone()?, line })
    });
    diffs.collect()
}

/// The raw output where that is text, since the content has the same in a Markdown fence.
fn output(update: ToolCall) -> Option<Value> {
    let blocks = update.content.iter().filter(|item| item.kind == ToolContentKind::Content);
    let texts: Vec<_> = blocks.map(|item| item.content.to_text()).collect();
    // Before a call runs, its content may be a description of it.
    let has_started = update.status.is_some_and(|status| status != ToolStatus::Pending);
    match update.raw_output {
        Value::String(text) => Some(text.into()),
        _ if has_started && !texts.is_empty() => Some(texts.join("\n").into()),
        Value::Null => None,
        other => Some(other),
    }
}
