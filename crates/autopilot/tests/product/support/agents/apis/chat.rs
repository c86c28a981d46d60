//! The chat completions API, with opencode's tools.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Api, Call, Message, Part, Reply, Request, Tool, items, string, unnamed_event, words};

pub(crate) struct Chat;

impl Api for Chat {
    fn route(&self) -> &'static str {
        "/v1/chat/completions"
    }

    fn decode(&self, _path: &str, body: &Value) -> Request {
        let message = |message: &Value| Message {
            is_from_model: message["role"] == "assistant",
            images: items(&message["content"])
                .iter()
                .filter_map(|part| string(&part["image_url"]["url"]))
                .collect(),
            json: message.clone(),
        };
        Request {
            model: string(&body["model"]).unwrap(),
            effort: string(&body["reasoning_effort"]),
            messages: items(&body["messages"]).iter().map(message).collect(),
            is_aside: items(&body["tools"]).is_empty(),
        }
    }

    fn calls(&self, tool: &Tool) -> Vec<Call> {
        let call = match tool {
            Tool::Read(path) => Call::new("read", json!({"filePath": path})),
            Tool::Edit { path, old, new } => {
                Call::new("edit", json!({"filePath": path, "oldString": old, "newString": new}))
            }
            Tool::Write { path, content } => {
                Call::new("write", json!({"filePath": path, "content": content}))
            }
            Tool::Run(command) => Call::new("bash", json!({"command": command, "description": "Run it"})),
            Tool::Todos(subjects) => {
                let todo = |subject| json!({"content": subject, "status": "pending", "priority": "medium"});
                Call::new("todowrite", json!({"todos": subjects.iter().map(todo).collect::<Value>()}))
            }
            Tool::Named { name, input } => Call::new(name, input.clone()),
        };
        vec![call]
    }

    fn encode(&self, reply: &Reply) -> Vec<Event> {
        let chunk = |delta| json!({"id": format!("chat_{}", reply.number), "choices": [{"delta": delta}]});
        let mut chunks = vec![chunk(json!({"role": "assistant"}))];
        let mut index = 0;
        for part in &reply.parts {
            match part {
                Part::Text(text) => chunks.extend(words(text).map(|word| chunk(json!({"content": word})))),
                Part::Thought(text) => chunks.push(chunk(json!({"reasoning_content": text}))),
                Part::Call(call) => {
                    let id = format!("call_{}_{index}", reply.number);
                    let function = json!({"name": call.name, "arguments": call.input.to_string()});
                    let call = json!({"index": index, "id": id, "type": "function", "function": function});
                    chunks.push(chunk(json!({"tool_calls": [call]})));
                    index += 1;
                }
            }
        }
        if !reply.ends {
            return chunks.iter().map(unnamed_event).collect();
        }
        let mut last = chunk(json!({}));
        last["choices"][0]["finish_reason"] = json!(if reply.has_calls() { "tool_calls" } else { "stop" });
        last["usage"] = json!({
            "prompt_tokens": reply.tokens_in,
            "completion_tokens": reply.tokens_out,
            "total_tokens": reply.tokens_in + reply.tokens_out,
        });
        chunks.iter().chain([&last]).map(unnamed_event).chain([Event::default().data("[DONE]")]).collect()
    }
}
