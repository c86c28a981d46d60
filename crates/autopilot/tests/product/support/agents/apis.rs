//! The model APIs that the programs speak, and what they have in common.

pub(super) mod chat;
pub(super) mod gemini;
pub(super) mod messages;
pub(super) mod responses;

use axum::response::sse::Event;
use serde_json::Value;

use super::script::Tool;

/// One vendor's API, with the tools of the program that speaks it.
pub(super) trait Api: Sync {
    fn route(&self) -> &'static str;

    fn decode(&self, path: &str, body: &Value) -> Request;

    fn calls(&self, tool: &Tool) -> Vec<Call>;

    fn encode(&self, reply: &Reply) -> Vec<Event>;
}

/// What a program sent to the model.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub model: String,
    /// How hard it is to think, in the API's own word.
    pub effort: Option<String>,
    /// The conversation, as the API has it.
    pub messages: Vec<Message>,
    /// Whether it is for something beside the conversation, such as a title.
    pub is_aside: bool,
}

impl Request {
    /// The whole conversation as JSON, with the results of tools.
    pub(crate) fn text(&self) -> String {
        self.messages.iter().map(|message| message.json.clone()).collect::<Value>().to_string()
    }

    /// The images in the conversation, as `data:` URLs.
    pub(crate) fn images(&self) -> Vec<String> {
        self.messages.iter().flat_map(|message| message.images.clone()).collect()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub is_from_model: bool,
    pub images: Vec<String>,
    pub json: Value,
}

pub(super) struct Reply {
    /// Unique among a server's replies.
    pub number: usize,
    pub model: String,
    pub parts: Vec<Part>,
    /// Whether it comes to an end after those.
    pub ends: bool,
    pub tokens_in: u64,
    pub tokens_out: u64,
}

impl Reply {
    fn has_calls(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Call(_)))
    }
}

pub(super) enum Part {
    Text(String),
    Thought(String),
    Call(Call),
}

pub(super) struct Call {
    name: String,
    input: Value,
}

impl Call {
    fn new(name: &str, input: Value) -> Self {
        Self { name: name.to_owned(), input }
    }
}

/// The items of an array. Anything else has none.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn data_url(media_type: &Value, data: &Value) -> Option<String> {
    Some(format!("data:{};base64,{}", media_type.as_str()?, data.as_str()?))
}

/// The pieces in which a text is streamed.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}

fn unnamed_event(data: &Value) -> Event {
    Event::default().data(data.to_string())
}

/// An event that is named after its `type`.
fn named_event(data: &Value) -> Event {
    Event::default().event(data["type"].as_str().unwrap()).data(data.to_string())
}
