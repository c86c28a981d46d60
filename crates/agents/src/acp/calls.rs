//! ACP's tool calls, and the requests that hang on them.

use std::collections::{BTreeMap, HashMap};

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Decision, Outcome};
use autopilot_protocol::op::{CallReport, CallState, Diff};
use autopilot_protocol::{Timestamp, items};
use serde_json::{Value, json};

use super::{block_text, form};
use crate::json::text_of;

/// An update replaces the fields that it names and keeps the rest, so the rest is kept here.
#[derive(Default)]
struct Known {
    run_id: String,
    state: Option<CallState>,
    name: Option<String>,
    title: Option<String>,
    input: Option<Value>,
    diffs: Vec<Diff>,
    output: Option<Value>,
    is_claude: bool,
}

struct Asked {
    call: String,
    choices: Vec<Choice>,
    has_questions: bool,
}

#[derive(Default)]
pub(super) struct Calls {
    pub folder: Option<String>,
    pub is_cancelling: bool,
    instance: String,
    turn: u64,
    known: HashMap<String, Known>,
    asked: BTreeMap<String, Asked>,
}

impl Calls {
    pub(super) fn new(instance: &str) -> Self {
        Self { instance: instance.to_owned(), ..Self::default() }
    }

    pub(super) fn approval_id(&self, request: &Value) -> String {
        format!("{}-{}", self.instance, text_of(request).unwrap_or_else(|| request.to_string()))
    }

    pub(super) fn begin_turn(&mut self) {
        (self.turn, self.is_cancelling) = (self.turn + 1, false);
        self.known.retain(|_, call| call.state.is_some_and(CallState::is_open));
    }

    /// Some agents use the same ids in every turn.
    pub(super) fn begin(&mut self, call: &Value) -> Option<AgentUpdate> {
        let (id, run_id) = (call["toolCallId"].as_str()?, self.run_id());
        self.known.retain(|known, call| known != id || call.run_id == run_id);
        self.update(call)
    }

    pub(super) fn update(&mut self, update: &Value) -> Option<AgentUpdate> {
        let id = update["toolCallId"].as_str()?;
        if let Some(approval) = self.contradicted_request(id, update) {
            self.asked.remove(&approval);
            return Some(AgentUpdate::Withdraw {
                approval,
                reason: "The agent changed the call after it had asked.".to_owned(),
            });
        }
        let report = self.merge(id, update);
        let is_news = report
            != CallReport { id: report.id.clone(), run_id: report.run_id.clone(), ..CallReport::default() };
        is_news.then(|| AgentUpdate::Call(Box::new(report)))
    }

    pub(super) fn ask_permission(&mut self, request: &Value, parameters: &Value) -> AgentUpdate {
        let choice = |option: &Value| {
            let kind = match option["kind"].as_str()? {
                "allow_once" => ChoiceKind::AllowOnce,
                "allow_always" => ChoiceKind::AllowAlways,
                "reject_once" => ChoiceKind::Deny,
                _ => return None,
            };
            Some(Choice { id: text_of(&option["optionId"])?, kind, label: text_of(&option["name"])? })
        };
        let mut choices: Vec<_> = items(&parameters["options"]).filter_map(choice).collect();
        if choices.iter().all(|choice| choice.kind != ChoiceKind::Deny) {
            choices.push(Choice { id: String::new(), ..Choice::deny() });
        }
        self.ask(request, &parameters["toolCall"], Approval { choices, ..Approval::default() })
    }

    pub(super) fn ask_questions(&mut self, request: &Value, parameters: &Value) -> Option<AgentUpdate> {
        let approval = Approval {
            choices: vec![Choice::allow(), Choice::deny()],
            questions: form::questions(parameters)?,
            ..Approval::default()
        };
        Some(self.ask(
            request,
            &json!({"toolCallId": parameters["toolCallId"], "name": "Question"}),
            approval,
        ))
    }

    pub(super) fn answered(&mut self, request: &Value, result: &Value, at: Timestamp) -> Option<AgentUpdate> {
        let id = self.approval_id(request);
        let Asked { call, choices, has_questions } = self.asked.remove(&id)?;
        let chosen = choices
            .iter()
            .find(|choice| result["outcome"]["optionId"] == *choice.id)
            .map(|choice| choice.kind);
        let kind = match result["action"].as_str() {
            Some("accept") => Some(ChoiceKind::AllowOnce),
            Some("decline") => Some(ChoiceKind::Deny),
            _ => chosen,
        };
        let outcome = kind.map_or(Outcome::Withdrawn, |kind| Outcome::of(kind, has_questions));
        let (known, state) = (self.known.get_mut(&call)?, outcome.state().unwrap_or(CallState::Cancelled));
        known.state = Some(state);
        let report = CallReport { decision: Some(Decision::new(id, outcome, at)), ..CallReport::default() };
        Some(AgentUpdate::call(&known.run_id, &call, state, report))
    }

    pub(super) fn withdrawn(&mut self, request: &Value) -> Option<AgentUpdate> {
        let approval = self.approval_id(request);
        self.asked.remove(&approval).map(|_| AgentUpdate::Withdraw {
            approval,
            reason: "The agent took the request back.".to_owned(),
        })
    }

    /// The waiting request of which `update` says something else. Saying less, or spelling out a default, is no change.
    fn contradicted_request(&self, id: &str, update: &Value) -> Option<String> {
        let (approval, _) = self.asked.iter().find(|(_, asked)| asked.call == id && !asked.has_questions)?;
        let known = self.known.get(id)?;
        let (asked, said) = (known.input.as_ref().unwrap_or(&Value::Null), &update["rawInput"]);
        let is_news = |(name, value): (&String, &Value)| {
            asked[name] != *value && !(asked[name].is_null() && *value == false)
        };
        let has_other_input =
            said.as_object().map_or(!said.is_null() && said != asked, |fields| fields.iter().any(is_news));
        let is_known = |item: &Value| {
            known.diffs.iter().any(|diff| item["path"] == *diff.path && item["newText"] == *diff.new)
        };
        let has_other_diff = items(&update["content"]).any(|item| item["type"] == "diff" && !is_known(item));
        let has_ended = matches!(update["status"].as_str(), Some("completed" | "failed"));
        (!has_ended && (has_other_input || has_other_diff)).then(|| approval.clone())
    }

    fn run_id(&self) -> String {
        format!("{}-{}", self.instance, self.turn)
    }

    fn ask(&mut self, request: &Value, call: &Value, approval: Approval) -> AgentUpdate {
        let id = self.approval_id(request);
        let call_id = text_of(&call["toolCallId"]).unwrap_or_else(|| id.clone());
        let report = self.merge(&call_id, call);
        let known = self.known.entry(call_id.clone()).or_default();
        known.state = Some(CallState::AwaitingApproval);
        let input = known.input.clone().unwrap_or_else(|| json!({"description": known.title}));
        let asked = Asked {
            call: call_id.clone(),
            choices: approval.choices.clone(),
            has_questions: !approval.questions.is_empty(),
        };
        self.asked.insert(id.clone(), asked);
        let approval =
            Approval { id, input, diffs: known.diffs.clone(), folder: self.folder.clone(), ..approval };
        AgentUpdate::call(
            &known.run_id,
            &call_id,
            CallState::AwaitingApproval,
            CallReport { approval: Some(Box::new(approval)), ..report },
        )
    }

    /// Takes `update` in, and gives what it changed.
    fn merge(&mut self, id: &str, update: &Value) -> CallReport {
        let (run_id, is_asked) = (self.run_id(), self.asked.values().any(|asked| asked.call == id));
        let known = self.known.entry(id.to_owned()).or_insert_with(|| Known { run_id, ..Known::default() });
        let mut report =
            CallReport { id: id.to_owned(), run_id: known.run_id.clone(), ..CallReport::default() };
        // A denial ends as a failure on the wire, which is no news.
        if known.state.is_some_and(|state| {
            matches!(state, CallState::Completed | CallState::Failed | CallState::Denied)
        }) {
            return report;
        }
        let claude = &update["_meta"]["claudeCode"];
        known.is_claude |= claude.is_object();
        known.title = text_of(&update["title"]).or(known.title.take());
        if known.name.is_none() {
            let kind = text_of(&update["kind"]).filter(|kind| kind != "other");
            known.name = text_of(&update["name"])
                .or_else(|| text_of(&claude["toolName"]))
                .or(kind)
                .or(known.title.clone());
            (report.name, report.parent) = (known.name.clone(), text_of(&claude["parentToolUseId"]));
        }
        let input =
            update.get("rawInput").filter(|input| !input.is_null() && **input != json!({}) && !is_asked);
        if input.is_some() && input != known.input.as_ref() {
            (known.input, report.input) = (input.cloned(), input.cloned());
        } else if known.input.is_none() && update["title"].is_string() {
            report.input = Some(json!({"description": known.title}));
        }
        let diffs: Vec<_> = items(&update["content"])
            .enumerate()
            .filter_map(|(index, item)| diff(item, &update["locations"][index], known.is_claude))
            .collect();
        if !diffs.is_empty() && diffs != known.diffs {
            (known.diffs, report.diffs) = (diffs.clone(), Some(diffs));
        }
        known.output = output(update).or(known.output.take());
        let state = match update["status"].as_str() {
            Some("completed") => Some(CallState::Completed),
            Some("failed") if self.is_cancelling => Some(CallState::Cancelled),
            Some("failed") if claude["nonExecutionKind"] == "permission-rule" => Some(CallState::Denied),
            Some("failed") => Some(CallState::Failed),
            _ if is_asked => None,
            Some("in_progress") => Some(CallState::Running),
            // Claude's calls never say that they run, so one whose arguments are known counts as running.
            _ if known.input.is_some() && known.is_claude => Some(CallState::Running),
            _ => known.state.is_none().then_some(CallState::Pending),
        };
        report.state = state.filter(|state| known.state.replace(*state) != Some(*state));
        match report.state {
            Some(CallState::Completed) => report.result = known.output.take(),
            Some(state) if !state.is_open() => {
                report.error =
                    known.output.take().map(|output| text_of(&output).unwrap_or_else(|| output.to_string()))
            }
            _ => {}
        }
        report
    }
}

/// Claude's diffs are fragments, whose place is known only afterwards. Other agents send whole files.
fn diff(item: &Value, location: &Value, is_fragment: bool) -> Option<Diff> {
    let old = text_of(&item["oldText"]);
    let line = if is_fragment && old.is_some() {
        location["line"].as_u64().map(|line| line as usize)
    } else {
        Some(1)
    };
    Some(Diff { path: text_of(&item["path"])?, old, new: text_of(&item["newText"])?, line })
}

/// The bare output where that is text, since the content has it in a fence.
fn output(update: &Value) -> Option<Value> {
    let (raw, blocks) =
        (&update["rawOutput"], items(&update["content"]).filter(|item| item["type"] == "content"));
    let text = blocks.map(|item| block_text(&item["content"])).reduce(|all, text| format!("{all}\n{text}"));
    // Before it runs, Claude's content is the call's description.
    let text = text.filter(|_| update["status"].is_string() && update["status"] != "pending");
    text_of(raw).or(text).map(Value::from).or_else(|| (!raw.is_null()).then(|| raw.clone()))
}
