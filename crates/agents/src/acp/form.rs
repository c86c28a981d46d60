//! An agent's questions, which ACP sends as the JSON Schema of a form.

use std::collections::BTreeMap;

use autopilot_protocol::approval::{Answer, Question, QuestionOption};
use autopilot_protocol::items;
use serde_json::{Map, Value, json};

use crate::json::{str_field, text_of};

/// A question may have a second field, under this suffix, for the user's own words.
const FREE_TEXT_SUFFIX: &str = "_custom";

fn fields(request: &Value) -> Option<&Map<String, Value>> {
    request["requestedSchema"]["properties"].as_object()
}

/// The questions of an `elicitation/create`, unless it is not a form.
pub(super) fn questions(request: &Value) -> Option<Vec<Question>> {
    let fields = fields(request)?;
    let message = str_field(request, "message");
    let is_free_text = |id: &str| id.strip_suffix(FREE_TEXT_SUFFIX).is_some_and(|id| fields.contains_key(id));
    let asked: Vec<_> = fields.iter().filter(|(id, _)| !is_free_text(id)).collect();
    if asked.is_empty() {
        return Some(vec![Question { text: message.to_owned(), ..Question::default() }]);
    }
    // Agents that name no field as required still want their questions answered, or else skipped.
    let required: Vec<_> = items(&request["requestedSchema"]["required"]).filter_map(Value::as_str).collect();
    let questions = asked.iter().map(|&(id, field)| {
        let options = options(field);
        let text = match (asked.len(), text_of(&field["description"])) {
            (1, None) => message.to_owned(),
            (1, Some(description)) => format!("{message}\n{description}"),
            (_, Some(description)) => description,
            (_, None) => text_of(&field["title"]).unwrap_or_else(|| id.clone()),
        };
        let allows_text = options.is_empty() || fields.contains_key(&format!("{id}{FREE_TEXT_SUFFIX}"));
        let is_optional = !required.is_empty() && !required.contains(&id.as_str());
        let allows_several = field["type"] == "array";
        Question { id: id.clone(), text, options, allows_several, allows_text, is_optional }
    });
    Some(questions.collect())
}

fn options(field: &Value) -> Vec<QuestionOption> {
    let option = |value: &str, label: &str| QuestionOption {
        value: value.to_owned(),
        label: label.to_owned(),
        description: None,
    };
    if field["type"] == "boolean" {
        return vec![option("true", "Yes"), option("false", "No")];
    }
    let field = field.get("items").unwrap_or(field);
    let titled = items(&field["oneOf"]).chain(items(&field["anyOf"])).filter_map(|entry| {
        let value = entry["const"].as_str()?;
        let label = entry["title"].as_str().unwrap_or(value);
        Some(QuestionOption { description: text_of(&entry["description"]), ..option(value, label) })
    });
    let untitled = items(&field["enum"]).filter_map(Value::as_str).map(|value| option(value, value));
    titled.chain(untitled).collect()
}

/// The content that answers `request`.
pub fn content(request: &Value, answers: &BTreeMap<String, Answer>) -> Value {
    let mut content = Map::new();
    let Some(fields) = fields(request) else { return content.into() };
    for (id, answer) in answers {
        let Some(field) = fields.get(id) else { continue };
        let mut text = Some(answer.text.as_str()).filter(|text| !text.trim().is_empty());
        let free_text_id = format!("{id}{FREE_TEXT_SUFFIX}");
        if let Some(text) = text.take_if(|_| fields.contains_key(&free_text_id)) {
            content.insert(free_text_id, text.into());
        }
        let first = answer.picked.first().map(String::as_str).or(text);
        let value = match field["type"].as_str() {
            Some("array") => Some(json!(answer.picked)),
            Some("boolean" | "number" | "integer") => first.and_then(|text| serde_json::from_str(text).ok()),
            _ => first.map(Value::from),
        };
        if let Some(value) = value {
            content.insert(id.clone(), value);
        }
    }
    content.into()
}
