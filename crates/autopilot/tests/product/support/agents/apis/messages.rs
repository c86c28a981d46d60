//! Anthropic's Messages API, with Claude Code's tools.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Api, Call, Message, Part, Reply, Request, Tool, data_url, items, named_event, string, words};

pub(crate) struct Messages;

impl Api for Messages {
    fn route(&self) -> &'static str {
        "/v1/messages"
    }

    fn decode(&self, _path: &str, body: &Value) -> Request {
        let message = |message: &Value| Message {
            is_from_model: message["role"] == "assistant",
            images: items(&message["content"])
                .iter()
                .filter_map(|block| data_url(&block["source"]["media_type"], &block["source"]["data"]))
                .collect(),
            json: message.clone(),
        };
        Request {
            model: string(&body["model"]).unwrap(),
            effort: string(&body["output_config"]["effort"]),
            messages: items(&body["messages"]).iter().map(message).collect(),
            is_aside: items(&body["tools"]).is_empty()
                || body["messages"].to_string().contains("[SUGGESTION MODE"),
        }
    }

    fn calls(&self, tool: &Tool) -> Vec<Call> {
        let call = match tool {
            Tool::Read(path) => Call::new("Read", json!({"file_path": path})),
            Tool::Edit { path, old, new } => {
                Call::new("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
            }
            Tool::Write { path, content } => {
                Call::new("Write", json!({"file_path": path, "content": content}))
            }
            Tool::Run(command) => Call::new("Bash", json!({"command": command, "description": "Run it"})),
            Tool::Todos(subjects) => {
                let task =
                    |subject| Call::new("TaskCreate", json!({"subject": subject, "description": subject}));
                return subjects.iter().map(task).collect();
            }
            Tool::Named { name, input } => Call::new(name, input.clone()),
        };
        vec![call]
    }

    fn encode(&self, reply: &Reply) -> Vec<Event> {
        let usage = json!({
            "input_tokens": reply.tokens_in,
            "output_tokens": reply.tokens_out,
            "cache_read_input_tokens": 0,
            "cache_creation_input_tokens": 0,
        });
        let message = json!({
            "id": format!("msg_{}", reply.number),
            "type": "message",
            "role": "assistant",
            "model": reply.model,
            "content": [],
            "usage": usage,
        });
        let mut events = vec![json!({"type": "message_start", "message": message})];
        for (index, part) in reply.parts.iter().enumerate() {
            let (start, deltas) = block(part, &format!("toolu_{}_{index}", reply.number));
            events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
            for delta in deltas {
                events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
            }
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        if reply.ends {
            let reason = if reply.has_calls() { "tool_use" } else { "end_turn" };
            events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
            events.push(json!({"type": "message_stop"}));
        }
        events.iter().map(named_event).collect()
    }
}

/// A content block's start, and its deltas.
fn block(part: &Part, id: &str) -> (Value, Vec<Value>) {
    match part {
        Part::Text(text) => (
            json!({"type": "text", "text": ""}),
            words(text).map(|word| json!({"type": "text_delta", "text": word})).collect(),
        ),
        Part::Thought(text) => (
            json!({"type": "thinking", "thinking": ""}),
            vec![
                json!({"type": "thinking_delta", "thinking": text}),
                json!({"type": "signature_delta", "signature": "c2ln"}),
            ],
        ),
        Part::Call(call) => (
            json!({"type": "tool_use", "id": id, "name": call.name, "input": {}}),
            vec![json!({"type": "input_json_delta", "partial_json": call.input.to_string()})],
        ),
    }
}
