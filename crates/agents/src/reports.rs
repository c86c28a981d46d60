//! The updates that the decoders of terminal sessions have in common.

use autopilot_protocol::action::{ToolAction, ToolKind};
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::menus::{Setting, SettingKind};
use autopilot_protocol::op::{CallReport, CallState, Diff};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::stable_hash;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::text_of;

pub(crate) const COMPACTED: &str = "The conversation was compacted.";
pub(crate) const STILL_RUNNING: &str =
    "This agent does not end a command when it is stopped, so that may still be running.";

/// Call ids are unique across a session, so all its calls are of one run, which needs no name.
pub(crate) fn call(id: &str, state: CallState, report: CallReport) -> AgentUpdate {
    AgentUpdate::call("", id, state, report)
}

/// The first report of a call, whose `input` has the conventional names.
pub(crate) fn introduce(tool: &str, action: ToolAction, input: Value) -> CallReport {
    CallReport {
        name: Some(tool.to_owned()),
        diffs: proposed_diff(&input).filter(|_| action.kind == ToolKind::Edit).map(|diff| vec![diff]),
        action: Some(action),
        input: Some(input),
        ..CallReport::default()
    }
}

fn proposed_diff(input: &Value) -> Option<Diff> {
    let path = text_of(&input["file_path"])?;
    let new = text_of(&input["new_string"]).or_else(|| text_of(&input["content"]))?;
    // With nothing to replace, an edit writes the whole file.
    let old = text_of(&input["old_string"]).filter(|old| !old.is_empty());
    Some(Diff { path, line: old.is_none().then_some(1), old, new })
}

/// `input` with each argument of `names` under its second name. One that is there under both keeps both, so that
/// nothing is hidden.
pub(crate) fn rename(input: &Value, names: &[(&str, &str)]) -> Value {
    let Some(arguments) = input.as_object() else { return input.clone() };
    let new_name = |name: &str| {
        let new = names.iter().find(|(old, new)| *old == name && !arguments.contains_key(*new));
        new.map_or(name, |(_, new)| new).to_owned()
    };
    arguments.iter().map(|(name, value)| (new_name(name), value.clone())).collect()
}

/// The end of a command that ran. With no status, nothing says that it failed.
pub(crate) fn command_outcome(output: &str, exit_code: Option<i32>) -> (CallState, CallReport) {
    let report = CallReport { exit_code, ..CallReport::default() };
    match exit_code {
        None | Some(0) => (CallState::Completed, CallReport { result: Some(output.into()), ..report }),
        Some(code) => {
            let error = format!("Exit code {code}\n{output}").trim_end().to_owned();
            (CallState::Failed, CallReport { error: Some(error), ..report })
        }
    }
}

pub(crate) fn error(text: &str) -> CallReport {
    CallReport { error: Some(text.to_owned()), ..CallReport::default() }
}

pub(crate) fn result(text: &str) -> CallReport {
    CallReport { result: Some(text.into()), ..CallReport::default() }
}

/// `outcome` together with what `first` says the call is.
pub(crate) fn merge(first: CallReport, outcome: CallReport) -> CallReport {
    let CallReport { name, input, action, diffs, .. } = first;
    CallReport { name, input, action, diffs: outcome.diffs.or(diffs), ..outcome }
}

/// The sentence in the text of an error, which may wrap an API's JSON.
pub(crate) fn cause(text: &str) -> String {
    let json = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    let body: Value = json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    body["error"]["message"].as_str().map_or_else(|| text.to_owned(), cause)
}

/// What still matters of a line from before a resume or a fork. The ledger knows which of it has been counted.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn charges(mut updates: Vec<AgentUpdate>) -> Vec<AgentUpdate> {
    updates.retain(|update| matches!(update, AgentUpdate::Charge(_)));
    updates
}

/// A whole message, unless it is blank.
pub(crate) fn message(kind: MessageKind, text: &str) -> Vec<AgentUpdate> {
    if text.trim().is_empty() {
        return Vec::new();
    }
    vec![AgentUpdate::Text { id: String::new(), kind, text: text.to_owned() }, AgentUpdate::TextEnd]
}

/// A hash of the model that a session was last said to use.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct LastModel(u64);

impl LastModel {
    /// The update for `model`, unless it changes nothing. It has no choices, as it cannot be set from here.
    pub(crate) fn change(&mut self, model: Option<&str>) -> Option<AgentUpdate> {
        let model = model.filter(|model| !model.is_empty() && stable_hash(model) != self.0)?;
        self.0 = stable_hash(model);
        Some(AgentUpdate::Session(Fact::Settings(vec![Setting {
            id: "model".to_owned(),
            name: "Model".to_owned(),
            kind: SettingKind::Model,
            value: model.to_owned(),
            choices: Vec::new(),
        }])))
    }
}

/// Whether a recorded session is in a turn.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turns {
    is_working: bool,
}

impl Turns {
    pub(crate) fn is_working(&self) -> bool {
        self.is_working
    }

    /// The update for `event`, unless it changes nothing.
    pub(crate) fn change(&mut self, event: TurnEvent) -> Option<AgentUpdate> {
        let was_working = std::mem::replace(&mut self.is_working, event == TurnEvent::Began);
        (was_working != self.is_working || event == TurnEvent::Interrupted)
            .then_some(AgentUpdate::Turn(event))
    }
}
