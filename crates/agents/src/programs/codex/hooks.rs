//! How Codex's hooks are told apart and answered.

use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Choice, Verdict};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::history::CodexHistory;
use super::remote::CodexRemote;
use super::session::{Session, is_of_subagent};
use super::setup::CodexSetup;
use crate::hooked;
use crate::install::Installer;
use crate::json::str_field;
use crate::program::{
    Caller, CallerProcess, Environment, History, HookEvent, HookEventKind, Hooks, SessionDecoder,
};
use crate::remote::Remote;

pub(super) struct CodexHooks;

impl Hooks for CodexHooks {
    fn installer(&self) -> &'static dyn Installer {
        &CodexSetup
    }

    fn remote(&self) -> &'static dyn Remote {
        &CodexRemote
    }

    fn caller(&self, _environment: &Environment) -> Caller {
        Caller { process: CallerProcess::Parent, is_interactive: true }
    }

    fn event<'a>(&self, payload: &'a Value) -> Option<HookEvent<'a>> {
        let kind = match payload["hook_event_name"].as_str()? {
            "SessionStart" => HookEventKind::SessionStart,
            "UserPromptSubmit" => HookEventKind::Prompt,
            "PreToolUse" => HookEventKind::Screening,
            "PermissionRequest" => HookEventKind::Request { blocks_dialog: true },
            "Stop" | "Interrupt" => HookEventKind::TurnEnd,
            "SessionEnd" => HookEventKind::SessionEnd,
            _ => HookEventKind::Other,
        };
        let event = HookEvent::from_common_fields(payload, kind)?;
        Some(HookEvent {
            // A subagent has a rollout of its own.
            transcript: event.transcript.filter(|_| !is_of_subagent(payload)),
            ..event
        })
    }

    fn recognizes(&self, payload: &Value) -> bool {
        CodexHistory.session_id(Path::new(str_field(payload, "transcript_path"))).is_some()
    }

    fn decoder(&self, saved: &Map<String, Value>) -> Box<dyn SessionDecoder> {
        Box::new(Session::deserialize(saved).unwrap_or_default())
    }

    fn answer(&self, payload: &Value, verdict: &Verdict) -> Option<Value> {
        let event = str_field(payload, "hook_event_name");
        let output = match (event, hooked::denial(verdict)) {
            ("PreToolUse", Some(reason)) => {
                json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason})
            }
            ("PermissionRequest", Some(reason)) => {
                json!({"hookEventName": event, "decision": {"behavior": "deny", "message": reason}})
            }
            ("PermissionRequest", None) if verdict.choice == Choice::allow().id => {
                json!({"hookEventName": event, "decision": {"behavior": "allow"}})
            }
            _ => return None,
        };
        Some(json!({"hookSpecificOutput": output}))
    }

    fn transcript_leads(&self) -> bool {
        true
    }

    fn written_at(&self, line: &Value) -> Option<Timestamp> {
        Timestamp::deserialize(&line["timestamp"]).ok()
    }
}
