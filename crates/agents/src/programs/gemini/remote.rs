//! Gemini CLI is reached through its hooks while it works, and otherwise only through tmux.

use autopilot_protocol::op::CallState;
use serde_json::{Value, json};

use super::session::without_context;
use super::tools;
use crate::json::str_field;
use crate::remote::{
    self, Composer, Errand, Refusal, Remote, Route, Routes, STOPPED, Screen, Situation, Turn,
};

/// The second is that of the mode that asks nothing. Shell mode has `!`, and is never typed to.
const MARKERS: [&str; 2] = [" >", " *"];
const PLACEHOLDERS: [&str; 2] = ["Type your message or @path/to/file", "Press 'Esc' for NORMAL mode."];

pub(super) struct GeminiRemote;

impl Remote for GeminiRemote {
    fn routes(&self, Situation { is_in_tmux, turn, .. }: Situation) -> Routes {
        let (prompt, remark) = match turn {
            _ if is_in_tmux => (Some(Route::Tmux), "Your messages are typed in there."),
            Turn::UnderWay => (
                Some(Route::Hook),
                "It takes messages until this turn ends, shows them there as failures, and stops only at a tool call.",
            ),
            _ => (None, "Outside tmux, Gemini CLI takes messages only while it works."),
        };
        let stop = if is_in_tmux { Route::Tmux } else { Route::Hook };
        Routes { prompt, mid_turn: Some(Route::Hook), stop: Some(stop), remark: Some(remark) }
    }

    fn hook_output(&self, payload: &Value, errand: Errand) -> Option<Value> {
        let event = str_field(payload, "hook_event_name");
        match (event, errand) {
            ("AfterTool", Errand::Message(text)) if reaches_model(payload) => {
                let output = json!({"hookEventName": event, "additionalContext": remote::interjection(text)});
                Some(json!({"hookSpecificOutput": output}))
            }
            ("AfterAgent", Errand::Message(text)) => Some(json!({"decision": "block", "reason": text})),
            ("BeforeTool", Errand::Stop) => Some(json!({"continue": false, "stopReason": STOPPED})),
            _ => None,
        }
    }

    fn composer(&self, screen: &Screen) -> Option<Composer> {
        screen.composer(&MARKERS, &PLACEHOLDERS)
    }

    /// `/resume` changes the conversation, and leaves no trace before the next prompt.
    fn refusal<'a>(&self, payload: &'a Value, reason: &str) -> Option<Refusal<'a>> {
        (payload["hook_event_name"] == "BeforeAgent").then(|| Refusal {
            prompt: without_context(str_field(payload, "prompt")),
            output: json!({"decision": "deny", "reason": reason}),
        })
    }
}

/// The model reads no result of a call that was cancelled, and of one with an error it reads only the error.
fn reaches_model(payload: &Value) -> bool {
    payload["tool_response"]["error"].is_null() && tools::end_of(payload).0 != CallState::Cancelled
}
