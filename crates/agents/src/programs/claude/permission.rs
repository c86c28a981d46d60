//! A permission request as a card, and a verdict as what its hook prints.

use autopilot_domain::update::can_show_whole;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Question, QuestionOption, Verdict};
use autopilot_protocol::items;
use serde_json::{Map, Value, json};

use super::tools;
use crate::json::{str_field, text_of};

/// The request, unless it is too large to show whole. Then only the terminal asks.
pub(super) fn request(id: &str, payload: &Value) -> Option<Approval> {
    let tool = payload["tool_name"].as_str()?;
    let input = &payload["tool_input"];
    let grants = grants(payload).map(|(choice, _)| choice);
    can_show_whole(input).then(|| Approval {
        id: id.to_owned(),
        input: input.clone(),
        action: Some(tools::action(tool, input)),
        diffs: tools::proposed_diffs(tool, input).unwrap_or_default(),
        folder: text_of(&payload["cwd"]),
        choices: [Choice::allow(), Choice::deny()].into_iter().chain(grants).collect(),
        questions: questions(payload),
        ..Approval::default()
    })
}

/// What the hook prints for `verdict`, unless that is none of the request's choices.
pub(super) fn answer(payload: &Value, verdict: &Verdict) -> Option<Value> {
    let decision = if verdict.choice == Choice::deny().id {
        let reason = Some(verdict.reason.as_str()).filter(|reason| !reason.trim().is_empty());
        json!({"behavior": "deny", "message": reason.unwrap_or("The user denied this.")})
    } else {
        allow(payload, verdict)?
    };
    Some(json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
}

fn allow(payload: &Value, verdict: &Verdict) -> Option<Value> {
    let mut decision = json!({"behavior": "allow"});
    if verdict.choice != Choice::allow().id {
        let (_, suggestion) = grants(payload).find(|(choice, _)| choice.id == verdict.choice)?;
        decision["updatedPermissions"] = json!([suggestion]);
    }
    // These two ignore an allow that has no input.
    if matches!(str_field(payload, "tool_name"), "AskUserQuestion" | "ExitPlanMode") {
        let mut input = payload["tool_input"].as_object()?.clone();
        if input.contains_key("questions") {
            let answers: Map<_, _> = questions(payload)
                .into_iter()
                .filter_map(|question| {
                    Some((question.text, verdict.answers.get(&question.id)?.words().into()))
                })
                .collect();
            input.insert("answers".to_owned(), answers.into());
        }
        decision["updatedInput"] = input.into();
    }
    Some(decision)
}

fn questions(payload: &Value) -> Vec<Question> {
    if payload["tool_name"] != "AskUserQuestion" {
        return Vec::new();
    }
    let option = |option: &Value| {
        let label = text_of(&option["label"])?;
        Some(QuestionOption { value: label.clone(), label, description: text_of(&option["description"]) })
    };
    let questions =
        items(&payload["tool_input"]["questions"]).enumerate().map(|(index, question)| Question {
            id: index.to_string(),
            text: str_field(question, "question").to_owned(),
            options: items(&question["options"]).filter_map(option).collect(),
            allows_several: question["multiSelect"] == true,
            allows_text: true,
            is_optional: false,
        });
    questions.collect()
}

/// Each suggestion that can be put into words, as a choice of its own.
fn grants(payload: &Value) -> impl Iterator<Item = (Choice, &Value)> {
    items(&payload["permission_suggestions"]).enumerate().filter_map(|(index, suggestion)| {
        let label = describe(suggestion)?;
        Some((Choice { id: format!("always-{index}"), kind: ChoiceKind::AllowAlways, label }, suggestion))
    })
}

fn describe(suggestion: &Value) -> Option<String> {
    let list = |field: &str, describe: fn(&Value) -> Option<String>| {
        Some(items(&suggestion[field]).map(describe).collect::<Option<Vec<_>>>()?.join(", "))
    };
    let rule = |rule: &Value| {
        Some(format!("{}({})", rule["toolName"].as_str()?, rule["ruleContent"].as_str().unwrap_or("*")))
    };
    let grant = match suggestion["type"].as_str()? {
        "addRules" if suggestion["behavior"] == "allow" => list("rules", rule)?,
        "addDirectories" => format!("Access to {}", list("directories", text_of)?),
        "setMode" if suggestion["mode"] == "acceptEdits" => "All file edits".to_owned(),
        "setMode" => format!("Whatever the mode {} allows", suggestion["mode"].as_str()?),
        _ => return None,
    };
    let scope = match suggestion["destination"].as_str()? {
        "session" => "for this session",
        "localSettings" => "for you in this project",
        "projectSettings" => "for everyone in this project",
        "userSettings" => "in all your projects",
        _ => return None,
    };
    Some(format!("{grant}, {scope}"))
}
