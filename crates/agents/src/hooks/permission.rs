//! A permission request as a card, and a verdict as what its hook prints.

use autopilot_domain::update::can_show_whole;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Question, QuestionOption, Verdict};
use autopilot_protocol::items;
use serde_json::{Map, Value, json};

use crate::claude;
use crate::json::text_of;

/// The request, unless it is too large to show whole. Then only the terminal asks.
pub(super) fn request(id: &str, payload: &Value) -> Option<Approval> {
    let (tool, input) = (payload["tool_name"].as_str()?, &payload["tool_input"]);
    let grants = grants(payload).map(|(choice, _)| choice);
    can_show_whole(input).then(|| Approval {
        id: id.to_owned(),
        input: input.clone(),
        diffs: claude::proposed_diffs(tool, input).unwrap_or_default(),
        folder: text_of(&payload["cwd"]),
        choices: [Choice::allow(), Choice::deny()].into_iter().chain(grants).collect(),
        questions: questions(payload),
        ..Approval::default()
    })
}

/// What the hook prints for `verdict`, unless that is none of the request's choices.
pub fn answer(payload: &Value, verdict: &Verdict) -> Option<Value> {
    let mut decision = json!({"behavior": "allow"});
    if verdict.choice == Choice::deny().id {
        let reason = Some(verdict.reason.trim()).filter(|reason| !reason.is_empty());
        decision = json!({"behavior": "deny", "message": reason.unwrap_or("The user denied this.")});
    } else if verdict.choice != Choice::allow().id {
        decision["updatedPermissions"] =
            json!([grants(payload).find(|(choice, _)| choice.id == verdict.choice)?.1]);
    }
    // These two ignore an allow that has no input.
    if decision["behavior"] == "allow"
        && matches!(payload["tool_name"].as_str(), Some("AskUserQuestion" | "ExitPlanMode"))
    {
        let mut input = payload["tool_input"].as_object()?.clone();
        let answer =
            |question: Question| Some((question.text, json!(verdict.answers.get(&question.id)?.words())));
        let answers: Map<_, _> = questions(payload).into_iter().filter_map(answer).collect();
        input.extend(input.contains_key("questions").then(|| ("answers".to_owned(), answers.into())));
        decision["updatedInput"] = input.into();
    }
    Some(json!({"hookSpecificOutput": {"hookEventName": super::PERMISSION_REQUEST, "decision": decision}}))
}

fn questions(payload: &Value) -> Vec<Question> {
    let option = |option: &Value| {
        let label = text_of(&option["label"])?;
        Some(QuestionOption { value: label.clone(), label, description: text_of(&option["description"]) })
    };
    let asked =
        items(&payload["tool_input"]["questions"]).filter(|_| payload["tool_name"] == "AskUserQuestion");
    let question = |(index, question): (usize, &Value)| Question {
        id: index.to_string(),
        text: text_of(&question["question"]).unwrap_or_default(),
        options: items(&question["options"]).filter_map(option).collect(),
        allows_several: question["multiSelect"] == true,
        allows_text: true,
    };
    asked.enumerate().map(question).collect()
}

/// Each suggestion that can be put into words, as a choice of its own.
fn grants(payload: &Value) -> impl Iterator<Item = (Choice, &Value)> {
    items(&payload["permission_suggestions"]).enumerate().filter_map(|(index, suggestion)| {
        let list = |field: &str, words: fn(&Value) -> Option<String>| {
            items(&suggestion[field]).map(words).collect::<Option<Vec<_>>>().map(|all| all.join(", "))
        };
        let rule = |rule: &Value| {
            Some(format!("{}({})", rule["toolName"].as_str()?, rule["ruleContent"].as_str().unwrap_or("*")))
        };
        let what = match suggestion["type"].as_str()? {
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
        Some((
            Choice {
                id: format!("always-{index}"),
                kind: ChoiceKind::AllowAlways,
                label: format!("{what}, {scope}"),
            },
            suggestion,
        ))
    })
}
