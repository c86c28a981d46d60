//! Google's Gemini API, with Gemini CLI's tools.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Api, Call, Message, Part, Reply, Request, Tool, data_url, items, string, unnamed_event};

pub(crate) struct Gemini;

impl Api for Gemini {
    fn route(&self) -> &'static str {
        "/v1beta/models/{model_and_method}"
    }

    fn decode(&self, path: &str, body: &Value) -> Request {
        let message = |content: &Value| Message {
            is_from_model: content["role"] == "model",
            images: items(&content["parts"])
                .iter()
                .filter_map(|part| data_url(&part["inlineData"]["mimeType"], &part["inlineData"]["data"]))
                .collect(),
            json: content.clone(),
        };
        let (model, _method) = path.trim_start_matches("/v1beta/models/").split_once(':').unwrap();
        Request {
            model: model.to_owned(),
            effort: string(&body["generationConfig"]["thinkingConfig"]["thinkingLevel"]),
            messages: items(&body["contents"]).iter().map(message).collect(),
            is_aside: items(&body["tools"]).is_empty(),
        }
    }

    fn calls(&self, tool: &Tool) -> Vec<Call> {
        let call = match tool {
            Tool::Read(path) => Call::new("read_file", json!({"file_path": path})),
            Tool::Edit { path, old, new } => Call::new(
                "replace",
                json!({"file_path": path, "instruction": "Change it", "old_string": old, "new_string": new}),
            ),
            Tool::Write { path, content } => {
                Call::new("write_file", json!({"file_path": path, "content": content}))
            }
            Tool::Run(command) => {
                Call::new("run_shell_command", json!({"command": command, "description": "Run it"}))
            }
            Tool::Todos(subjects) => {
                let todos =
                    subjects.iter().map(|subject| json!({"description": subject, "status": "pending"}));
                Call::new("write_todos", json!({"todos": todos.collect::<Value>()}))
            }
            Tool::Named { name, input } => Call::new(name, input.clone()),
        };
        vec![call]
    }

    fn encode(&self, reply: &Reply) -> Vec<Event> {
        let part = |part: &Part| match part {
            Part::Text(text) => json!({"text": text}),
            Part::Thought(text) => json!({"text": text, "thought": true}),
            Part::Call(call) => json!({"functionCall": {"name": call.name, "args": call.input}}),
        };
        let parts: Value = reply.parts.iter().map(part).collect();
        let mut event = json!({"candidates": [{"content": {"role": "model", "parts": parts}}]});
        if reply.ends {
            event["candidates"][0]["finishReason"] = json!("STOP");
            event["usageMetadata"] = json!({
                "promptTokenCount": reply.tokens_in,
                "candidatesTokenCount": reply.tokens_out,
                "totalTokenCount": reply.tokens_in + reply.tokens_out,
            });
        }
        vec![unnamed_event(&event)]
    }
}
