//! How Gemini CLI's hooks are told apart and answered.

use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::chat;
use super::history::GeminiHistory;
use super::remote::GeminiRemote;
use super::session::Session;
use super::setup::GeminiSetup;
use crate::hooked;
use crate::install::Installer;
use crate::json::str_field;
use crate::program::{
    Caller, CallerProcess, Environment, History, HookEvent, HookEventKind, Hooks, SessionDecoder,
};
use crate::remote::Remote;

pub(super) struct GeminiHooks;

impl Hooks for GeminiHooks {
    fn installer(&self) -> &'static dyn Installer {
        &GeminiSetup
    }

    fn remote(&self) -> &'static dyn Remote {
        &GeminiRemote
    }

    fn caller(&self, _environment: &Environment) -> Caller {
        Caller { process: CallerProcess::Parent, is_interactive: true }
    }

    fn event<'a>(&self, payload: &'a Value) -> Option<HookEvent<'a>> {
        let kind = match payload["hook_event_name"].as_str()? {
            "SessionStart" => HookEventKind::SessionStart,
            "BeforeAgent" => HookEventKind::Prompt,
            "BeforeTool" => HookEventKind::Screening,
            "AfterAgent" => HookEventKind::TurnEnd,
            "SessionEnd" => HookEventKind::SessionEnd,
            _ => HookEventKind::Other,
        };
        let event = HookEvent::from_common_fields(payload, kind)?;
        Some(HookEvent { transcript: event.transcript.filter(|path| !path.is_empty()), ..event })
    }

    fn recognizes(&self, payload: &Value) -> bool {
        GeminiHistory.session_id(Path::new(str_field(payload, "transcript_path"))).is_some()
    }

    fn decoder(&self, saved: &Map<String, Value>) -> Box<dyn SessionDecoder> {
        Box::new(Session::deserialize(saved).unwrap_or_default())
    }

    /// An `allow` would not skip the dialog.
    fn answer(&self, _payload: &Value, verdict: &Verdict) -> Option<Value> {
        Some(json!({"decision": "deny", "reason": hooked::denial(verdict)?}))
    }

    fn transcript_leads(&self) -> bool {
        true
    }

    fn written_at(&self, line: &Value) -> Option<Timestamp> {
        chat::written_at(line)
    }
}
