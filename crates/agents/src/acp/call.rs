//! One of ACP's tool calls. An update replaces the fields that it names and keeps the rest, so the rest is kept
//! here.

use autopilot_protocol::action::{ToolAction, ToolKind};
use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use serde_json::{Value, json};

use super::diff_pacing::DiffPacing;
use crate::program::{CallExtensions, Dialect};
use crate::schema::{PlanEntry, ToolCall, ToolCallKind, ToolContentKind, ToolStatus};

/// The most bytes of streamed output that are kept. A command may print for ever.
const OUTPUT_LIMIT: usize = 8 * 1024 * 1024;
const OUTPUT_CUT: &str = "[earlier output left out]\n";
const WORKING_FOLDER: &str = "cwd";

/// An update in the usual terms, with what the program's own fields said.
pub(super) struct Update {
    pub call: ToolCall,
    extensions: CallExtensions,
}

/// What else is going on when a call is updated.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// Whether a request about the call waits for an answer.
    pub is_waiting: bool,
    pub is_cancelling: bool,
}

pub(super) struct Call {
    pub run_id: String,
    pub dialect: &'static dyn Dialect,
    pub state: Option<CallState>,
    pub name: Option<String>,
    pub input: Option<Value>,
    pub diffs: Vec<Diff>,
    diff_pacing: DiffPacing,
    kind: Option<ToolCallKind>,
    title: Option<String>,
    output: Option<Value>,
    images: Vec<ImageRef>,
    streamed_output: String,
    exit_code: Option<i32>,
}

impl Call {
    pub(super) fn new(run_id: String, dialect: &'static dyn Dialect) -> Self {
        Self {
            run_id,
            dialect,
            state: None,
            name: None,
            input: None,
            diffs: Vec::new(),
            diff_pacing: DiffPacing::default(),
            kind: None,
            title: None,
            output: None,
            images: Vec::new(),
            streamed_output: String::new(),
            exit_code: None,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.state.is_some_and(CallState::is_open)
    }

    pub(super) fn action(&self, input: &Value) -> Option<ToolAction> {
        let mut action = self.dialect.action(self.name.as_ref()?, input);
        if action.kind == ToolKind::Other && self.dialect.plan(input).is_some() {
            action.kind = ToolKind::Plan;
        }
        Some(action)
    }

    pub(super) fn plan(&self) -> Option<Vec<PlanEntry>> {
        self.dialect.plan(self.input.as_ref()?)
    }

    /// What is shown until the agent gives the arguments, if it ever does.
    pub(super) fn placeholder_input(&self) -> Value {
        json!({DESCRIPTION: self.title})
    }

    pub(super) fn interpret(&self, mut call: ToolCall) -> Update {
        call.kind = call.kind.or(self.kind);
        let extensions = self.dialect.extensions(&call);
        self.dialect.normalize(&mut call);
        Update { call, extensions }
    }

    /// Adds the arguments that are known to those of a request that has only some.
    pub(super) fn complete(&self, request: &mut Update) {
        if let (Some(Value::Object(known)), Value::Object(asked)) = (&self.input, &mut request.call.raw_input)
        {
            for (name, value) in known {
                asked.entry(name).or_insert_with(|| value.clone());
            }
        }
    }

    pub(super) fn merge(
        &mut self,
        Update { mut call, extensions }: Update,
        context: Context,
        report: &mut CallReport,
    ) {
        let has_title = call.title.is_some();
        self.title = call.title.take().or(self.title.take());
        self.merge_name(&mut call, &extensions, report);

        if let Some(known) = self.input.as_ref().map(|input| &input["command"])
            && is_quoted_form(&call.raw_input["command"], known)
        {
            call.raw_input["command"] = known.clone();
        }
        let input = Some(call.raw_input.take()).filter(|input| !input.is_null() && *input != json!({}));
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

        let diffs = diffs(&call, self.dialect.has_partial_diffs(&call));
        if !diffs.is_empty() && diffs != self.diffs && !says_less(&diffs, &self.diffs) {
            self.diffs.clone_from(&diffs);
            report.diffs = self.diff_pacing.admits(&diffs).then_some(diffs);
        }

        self.exit_code = extensions.exit_code.or(self.exit_code);
        let state = self.state_after(call.status, extensions.was_denied, context);
        self.add_output(extensions.more_output.as_deref().unwrap_or_default());
        let images =
            ImageRef::all_that_fit(call.content.iter().filter_map(|item| item.content.data.as_deref()));
        if !images.is_empty() {
            self.images = images;
        }
        self.output = output(call).or(self.output.take());
        if let Some(state) = state.filter(|state| self.state != Some(*state)) {
            self.enter(state, report);
        }
    }

    pub(super) fn report_last_diffs(&mut self, report: &mut CallReport) {
        if self.diff_pacing.catch_up() {
            report.diffs = Some(self.diffs.clone());
        }
    }

    /// A call keeps its first name, unless that was only its kind and the kind has changed.
    fn merge_name(&mut self, call: &mut ToolCall, extensions: &CallExtensions, report: &mut CallReport) {
        let kind_name = |kind: Option<ToolCallKind>| kind?.name().map(str::to_owned);
        if self.name.is_none() {
            self.name =
                call.name.take().or(extensions.tool.clone()).or(kind_name(call.kind)).or(self.title.clone());
            report.name.clone_from(&self.name);
            report.parent.clone_from(&extensions.parent);
        } else if self.name == kind_name(self.kind) && call.kind != self.kind {
            report.name = kind_name(call.kind);
            self.name = report.name.clone().or(self.name.take());
        }
        self.kind = call.kind;
    }

    fn state_after(
        &self,
        status: Option<ToolStatus>,
        was_denied: bool,
        context: Context,
    ) -> Option<CallState> {
        match status {
            // Some agents call a tool completed whatever its command returned.
            Some(ToolStatus::Completed) if self.exit_code.is_some_and(|code| code != 0) => {
                Some(CallState::Failed)
            }
            // Others do so when they have killed it, and then it has no exit status.
            Some(ToolStatus::Completed)
                if context.is_cancelling
                    && self.kind == Some(ToolCallKind::Execute)
                    && self.exit_code.is_none() =>
            {
                Some(CallState::Cancelled)
            }
            Some(ToolStatus::Completed) => Some(CallState::Completed),
            Some(ToolStatus::Failed) if context.is_cancelling => Some(CallState::Cancelled),
            Some(ToolStatus::Failed) if was_denied => Some(CallState::Denied),
            Some(ToolStatus::Failed) => Some(CallState::Failed),
            _ if context.is_waiting => None,
            Some(ToolStatus::InProgress) => Some(CallState::Running),
            _ if self.input.is_some() && !self.dialect.reports_call_start() => Some(CallState::Running),
            _ if self.state.is_none() => Some(CallState::Pending),
            _ => None,
        }
    }

    pub(super) fn may_outlive_turn(&self) -> bool {
        let is_running_command =
            self.kind == Some(ToolCallKind::Execute) && self.state == Some(CallState::Running);
        is_running_command && self.dialect.leaves_commands_running()
    }

    fn add_output(&mut self, more: &str) {
        self.streamed_output.push_str(more);
        if self.streamed_output.len() > OUTPUT_LIMIT {
            // Half goes at once, so that a flood is not copied for each piece. The cut parts no line.
            let cut = self.streamed_output.ceil_char_boundary(self.streamed_output.len() - OUTPUT_LIMIT / 2);
            let end = self.streamed_output[cut..].find('\n').map_or(cut, |newline| cut + newline + 1);
            self.streamed_output.replace_range(..end, OUTPUT_CUT);
        }
    }

    pub(super) fn enter(&mut self, state: CallState, report: &mut CallReport) {
        self.report_last_diffs(report);
        self.state = Some(state);
        report.state = Some(state);
        if state.is_open() {
            return;
        }
        report.exit_code = self.exit_code;
        report.images = std::mem::take(&mut self.images);
        let streamed = Some(std::mem::take(&mut self.streamed_output)).filter(|text| !text.is_empty());
        let output = self.output.take().or(streamed.map(Value::String));
        if state == CallState::Completed {
            report.result = output;
        } else {
            report.error = output.map(|output| match output {
                Value::String(text) => text,
                other => other.to_string(),
            });
        }
    }

    /// Whether `update` changes what will run in `folder`. Saying less does not, nor does a description, nor
    /// spelling out a default.
    pub(super) fn is_changed_by(&self, update: &Update, folder: Option<&str>) -> bool {
        let known = self.input.as_ref().unwrap_or(&Value::Null);
        let is_change = |(name, value): (&String, &Value)| {
            let is_default = *value == false || (name == WORKING_FOLDER && value.as_str() == folder);
            known[name] != *value && name != DESCRIPTION && !(known[name].is_null() && is_default)
        };
        let has_other_input = match &update.call.raw_input {
            Value::Null => false,
            Value::Object(fields) => fields.iter().any(is_change),
            other => other != known,
        };
        let mut diffs = update.call.content.iter().filter(|item| item.kind == ToolContentKind::Diff);
        let has_other_diff = diffs.any(|item| {
            let is_same = |diff: &Diff| {
                item.path.as_ref() == Some(&diff.path) && item.new_text.as_ref() == Some(&diff.new)
            };
            !self.diffs.iter().any(is_same)
        });
        has_other_input || has_other_diff
    }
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

/// Whether `new` only repeats changes that are `known` together with their place and what they replace.
fn says_less(new: &[Diff], known: &[Diff]) -> bool {
    let is_whole = |diff: &Diff| diff.line.is_some() && diff.old.is_some();
    let is_repeat = |diff: &Diff| {
        known.iter().any(|known| is_whole(known) && known.path == diff.path && known.new.contains(&diff.new))
    };
    new.iter().all(|diff| !is_whole(diff) && is_repeat(diff))
}

/// The raw output where that is text, since the content has the same in a Markdown fence.
fn output(update: ToolCall) -> Option<Value> {
    // Before a call runs, its content may be a description of it.
    let has_started = update.status.is_some_and(|status| status != ToolStatus::Pending);
    let text = update.text().filter(|_| has_started);
    match (update.raw_output, text) {
        (Value::String(text), _) | (_, Some(text)) => Some(text.into()),
        (Value::Null, None) => None,
        (other, None) => Some(other),
    }
}

/// Codex's adapter asks about a command that mixes quotes as the one word that its shell is given. No rule would
/// know the command in that form.
fn is_quoted_form(asked: &Value, known: &Value) -> bool {
    let (Some(asked), Some(known)) = (asked.as_str(), known.as_str()) else { return false };
    shell_words::split(asked).is_ok_and(|words| words == [known])
}
