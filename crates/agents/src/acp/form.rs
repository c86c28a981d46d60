//! An agent's questions, which ACP sends as a form's JSON schema.

use std::collections::BTreeMap;

use autopilot_protocol::approval::{Answer, Question, QuestionOption};
use autopilot_protocol::items;
use serde_json::{Map, Value, json};

use crate::json::text_of;

/// Claude gives each question a second field, under this suffix, for the user's own words.
const OWN_WORDS: &str = "_custom";

fn fields(request: &Value) -> Option<&Map<String, Value>> {
    request["requestedSchema"]["properties"].as_object()
}

/// The questions of an `elicitation/create`, unless it is no form.
pub(super) fn questions(request: &Value) -> Option<Vec<Question>> {
    let fields = fields(request)?;
    let own: Vec<_> = fields
        .iter()
        .filter(|(id, _)| !id.strip_suffix(OWN_WORDS).is_some_and(|id| fields.contains_key(id)))
        .collect();
    let message = request["message"].as_str().unwrap_or_default();
    let question = |(id, field): &(&String, &Value)| {
        let options = options(field);
        let about = text_of(&field["description"]);
        let text = match (own.len(), about) {
            (1, None) => message.to_owned(),
            (1, Some(about)) => format!("{message}\n{about}"),
            (_, about) => about.or_else(|| text_of(&field["title"])).unwrap_or_else(|| (*id).clone()),
        };
        let allows_text = options.is_empty() || fields.contains_key(&format!("{id}{OWN_WORDS}"));
        Question { id: (*id).clone(), text, options, allows_several: field["type"] == "array", allows_text }
    };
    let confirmation = own.is_empty().then(|| Question { text: message.to_owned(), ..Question::default() });
    Some(own.iter().map(question).chain(confirmation).collect())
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
        Some(QuestionOption {
            description: text_of(&entry["description"]),
            ..option(value, entry["title"].as_str().unwrap_or(value))
        })
    });
    titled.chain(items(&field["enum"]).filter_map(Value::as_str).map(|value| option(value, value))).collect()
}

/// The content that answers `request`.
pub fn content(request: &Value, answers: &BTreeMap<String, Answer>) -> Value {
    let mut content = Map::new();
    let Some(fields) = fields(request) else { return content.into() };
    for (id, field, answer) in answers.iter().filter_map(|(id, answer)| Some((id, fields.get(id)?, answer))) {
        let own_words = format!("{id}{OWN_WORDS}");
        let text = Some(answer.text.trim()).filter(|text| !text.is_empty());
        let (for_own_field, inline) =
            if fields.contains_key(&own_words) { (text, None) } else { (None, text) };
        content.extend(for_own_field.map(|text| (own_words, json!(text))));
        let first = answer.picked.first().map(String::as_str).or(inline);
        let value = match field["type"].as_str() {
            Some("array") => Some(json!(answer.picked)),
            Some("boolean" | "number" | "integer") => first.and_then(|text| serde_json::from_str(text).ok()),
            _ => first.map(Value::from),
        };
        content.extend(value.map(|value| (id.clone(), value)));
    }
    content.into()
}
