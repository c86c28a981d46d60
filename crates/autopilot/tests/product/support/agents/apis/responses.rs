//! OpenAI's Responses API, with Codex's tools.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Api, Call, Message, Part, Reply, Request, Tool, items, named_event, string, words};

pub(crate) struct Responses;

impl Api for Responses {
    fn route(&self) -> &'static str {
        "/v1/responses"
    }

    fn decode(&self, _path: &str, body: &Value) -> Request {
        let message = |item: &Value| Message {
            is_from_model: item["role"] == "assistant"
                || matches!(item["type"].as_str(), Some("reasoning" | "function_call" | "custom_tool_call")),
            images: items(&item["content"]).iter().filter_map(|part| string(&part["image_url"])).collect(),
            json: item.clone(),
        };
        Request {
            model: string(&body["model"]).unwrap(),
            effort: string(&body["reasoning"]["effort"]),
            messages: items(&body["input"]).iter().map(message).collect(),
            // A title is asked for as JSON of a given schema.
            is_aside: body["text"]["format"].is_object(),
        }
    }

    fn calls(&self, tool: &Tool) -> Vec<Call> {
        let call = match tool {
            Tool::Read(path) => {
                Call::new("exec_command", json!({"cmd": format!("cat '{}'", path.display())}))
            }
            Tool::Edit { path, old, new } => patch(&format!(
                "Update File: {}\n@@\n{}{}",
                path.display(),
                marked('-', old),
                marked('+', new)
            )),
            Tool::Write { path, content } => {
                patch(&format!("Add File: {}\n{}", path.display(), marked('+', content)))
            }
            // Codex asks only about a command that is to leave its sandbox.
            Tool::Run(command) => Call::new(
                "exec_command",
                json!({"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run it"}),
            ),
            Tool::Todos(subjects) => {
                let steps = subjects.iter().map(|subject| json!({"step": subject, "status": "pending"}));
                Call::new("update_plan", json!({"plan": steps.collect::<Value>()}))
            }
            Tool::Named { name, input } => Call::new(name, input.clone()),
        };
        vec![call]
    }

    fn encode(&self, reply: &Reply) -> Vec<Event> {
        let id = format!("resp_{}", reply.number);
        let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
        for (index, part) in reply.parts.iter().enumerate() {
            events.extend(item_events(part, &format!("{}_{index}", reply.number)));
        }
        if reply.ends {
            let usage = json!({
                "input_tokens": reply.tokens_in,
                "output_tokens": reply.tokens_out,
                "total_tokens": reply.tokens_in + reply.tokens_out,
            });
            events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
        }
        events.iter().map(named_event).collect()
    }
}

fn patch(change: &str) -> Call {
    Call::new("apply_patch", json!(format!("*** Begin Patch\n*** {change}*** End Patch")))
}

fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

fn item_events(part: &Part, id: &str) -> Vec<Value> {
    let added = |item| json!({"type": "response.output_item.added", "item": item});
    let done = |item| json!({"type": "response.output_item.done", "item": item});
    match part {
        Part::Text(text) => {
            let message = |content| json!({"type": "message", "id": format!("msg_{id}"), "role": "assistant", "content": content});
            let mut events = vec![added(message(json!([])))];
            events
                .extend(words(text).map(|word| json!({"type": "response.output_text.delta", "delta": word})));
            events.push(done(message(json!([{"type": "output_text", "text": text}]))));
            events
        }
        Part::Thought(text) => {
            let reasoning =
                |summary| json!({"type": "reasoning", "id": format!("rs_{id}"), "summary": summary});
            vec![
                added(reasoning(json!([]))),
                json!({"type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": text}),
                done(reasoning(json!([{"type": "summary_text", "text": text}]))),
            ]
        }
        Part::Call(Call { name, input }) => {
            let id = format!("call_{id}");
            vec![done(if input.is_string() {
                json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input})
            } else {
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
            })]
        }
    }
}
