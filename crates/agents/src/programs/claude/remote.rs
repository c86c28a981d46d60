//! Claude Code takes messages at its inbox socket. Escape or a hook stops it.

use serde_json::{Value, json};

use crate::json::str_field;
use crate::remote::{Composer, Errand, Inbox, Remote, Route, Routes, STOPPED, Screen, Situation};

const MARKERS: [&str; 1] = ["❯"];

pub(super) struct ClaudeRemote;

impl Remote for ClaudeRemote {
    fn routes(&self, Situation { has_inbox, is_in_tmux, .. }: Situation) -> Routes {
        let inbox = has_inbox.then_some(Route::Inbox);
        let remark = match (has_inbox, is_in_tmux) {
            (false, _) => "This Claude Code has no inbox, so no message can reach it there.",
            (true, true) => "Claude is told that your messages come from another session.",
            (true, false) => {
                "Claude is told that your messages come from another session, and stops only at a tool call."
            }
        };
        let stop = if is_in_tmux { Route::Tmux } else { Route::Hook };
        Routes { prompt: inbox, mid_turn: inbox, stop: Some(stop), remark: Some(remark) }
    }

    fn inbox(&self) -> Option<&'static dyn Inbox> {
        Some(&ClaudeRemote)
    }

    fn hook_output(&self, payload: &Value, errand: Errand) -> Option<Value> {
        // A subagent's hook would stop only that subagent.
        if errand != Errand::Stop || !payload["agent_id"].is_null() {
            return None;
        }
        let event = str_field(payload, "hook_event_name");
        match event {
            "PostToolBatch" => Some(json!({"continue": false, "stopReason": STOPPED})),
            // Without the denial, the tool would still run.
            "PreToolUse" => Some(json!({
                "continue": false,
                "stopReason": STOPPED,
                "hookSpecificOutput":
                    {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": STOPPED},
            })),
            "PermissionRequest" => {
                let decision = json!({"behavior": "deny", "message": STOPPED, "interrupt": true});
                Some(json!({"hookSpecificOutput": {"hookEventName": event, "decision": decision}}))
            }
            _ => None,
        }
    }

    fn composer(&self, screen: &Screen) -> Option<Composer> {
        // A question's choices have the same marker.
        screen.composer_row(&MARKERS).filter(|row| screen.has_border_above(*row))?;
        screen.composer(&MARKERS, &[""])
    }
}

impl Inbox for ClaudeRemote {
    fn variable(&self) -> &'static str {
        "CLAUDE_CODE_MESSAGING_SOCKET"
    }

    /// It has no `priority`, since `now` would dismiss an open dialog.
    fn line(&self, session: &str, errand: Errand) -> Option<Value> {
        let Errand::Message(text) = errand else { return None };
        Some(json!({"type": "user", "session_id": session, "message": {"role": "user", "content": text}}))
    }

    fn answers(&self) -> bool {
        false
    }
}
