//! A request or a question of opencode's as a card, and a verdict as what its plugin is told.

use autopilot_protocol::approval::{Answer, Choice, ChoiceKind, Question, QuestionOption, Verdict};
use autopilot_protocol::items;
use autopilot_protocol::op::CallReport;
use serde_json::{Value, json};

use super::tools;
use crate::hooked::{self, Asking};
use crate::json::{str_field, text_of};

const ALWAYS: &str = "always";
/// Permissions that are about more than what the call's own arguments say.
const WIDER: [&str; 2] = ["external_directory", "doom_loop"];

/// The report of a `permission.asked` event.
pub(super) fn request(event: &Value, asking: Option<Asking>) -> CallReport {
    let asked = &event["properties"];
    let (permission, details) = (str_field(asked, "permission"), &asked["metadata"]);
    let (tool, mut arguments) = match (event["call"]["tool"].as_str(), permission) {
        (Some(tool), _) => (tool, event["call"]["args"].clone()),
        (None, "bash") if details["command"].is_string() => {
            (permission, json!({"command": details["command"]}))
        }
        // The plugin did not see the call, so what would change is only known as text.
        (None, "edit") => (permission, json!({"filePath": details["filepath"], "patch": details["diff"]})),
        (None, _) => (permission, json!({"patterns": asked["patterns"]})),
    };
    if let Some(arguments) = arguments.as_object_mut().filter(|_| WIDER.contains(&permission)) {
        arguments.insert(permission.to_owned(), asked["patterns"].clone());
    }
    let mut report = tools::introduce(tool, &arguments);
    let choices = [Choice::allow(), Choice::deny()].into_iter().chain(grant(asked)).collect();
    report.approval = asking.and_then(|asking| asking.request(&report, choices));
    report
}

fn grant(asked: &Value) -> Option<Choice> {
    let patterns: Vec<_> = items(&asked["always"]).filter_map(Value::as_str).collect();
    let label = format!("{}({}), until opencode exits", str_field(asked, "permission"), patterns.join(", "));
    (!patterns.is_empty()).then(|| Choice { id: ALWAYS.to_owned(), kind: ChoiceKind::AllowAlways, label })
}

/// The report of a `question.asked` event.
pub(super) fn question(event: &Value, asking: Option<Asking>) -> CallReport {
    let questions = &event["properties"]["questions"];
    let mut report = tools::introduce("question", &json!({"questions": questions}));
    report.approval =
        asking.and_then(|asking| asking.request(&report, vec![Choice::allow(), Choice::deny()]));
    let option = |option: &Value| {
        let label = text_of(&option["label"])?;
        Some(QuestionOption { value: label.clone(), label, description: text_of(&option["description"]) })
    };
    let card = |(index, question): (usize, &Value)| Question {
        id: index.to_string(),
        text: str_field(question, "question").to_owned(),
        options: items(&question["options"]).filter_map(option).collect(),
        allows_several: question["multiple"] == true,
        allows_text: question["custom"] != false,
        is_optional: false,
    };
    if let Some(approval) = &mut report.approval {
        approval.questions = items(questions).enumerate().map(card).collect();
    }
    report
}

/// What the hook prints for `verdict`, unless that is none of the request's choices.
pub(super) fn answer(event: &Value, verdict: &Verdict) -> Option<Value> {
    if let Some(reason) = hooked::denial(verdict) {
        return Some(json!({"reply": "reject", "message": reason}));
    }
    let is_allowed = verdict.choice == Choice::allow().id;
    match str_field(event, "type") {
        "permission.asked" if is_allowed => Some(json!({"reply": "once"})),
        "permission.asked" if verdict.choice == ALWAYS => Some(json!({"reply": ALWAYS})),
        "question.asked" if is_allowed => {
            let count = items(&event["properties"]["questions"]).count();
            let answer =
                |index: usize| verdict.answers.get(&index.to_string()).map(labels).unwrap_or_default();
            Some(json!({"answers": (0..count).map(answer).collect::<Vec<_>>()}))
        }
        _ => None,
    }
}

fn labels(answer: &Answer) -> Vec<&String> {
    answer.picked.iter().chain(Some(&answer.text).filter(|text| !text.trim().is_empty())).collect()
}
