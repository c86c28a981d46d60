//! How Claude Code's hooks are told apart and answered.

use std::path::{Path, PathBuf};

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::permission;
use super::session::Session;
use crate::program::{Caller, CallerProcess, Environment, HookEvent, HookEventKind, Hooks, SessionDecoder};

pub(super) struct ClaudeHooks;

impl Hooks for ClaudeHooks {
    #[cfg(not(target_arch = "wasm32"))]
    fn installer(&self) -> &'static dyn crate::install::Installer {
        &super::setup::ClaudeSetup
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn remote(&self) -> &'static dyn crate::remote::Remote {
        &super::remote::ClaudeRemote
    }

    fn caller(&self, environment: &Environment) -> Caller {
        let variable = environment.variable;
        let id = variable("CLAUDE_PID").and_then(|id| id.to_str()?.parse().ok());
        Caller {
            process: id.map_or(CallerProcess::Unknown, CallerProcess::Id),
            is_interactive: variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry == "cli"),
        }
    }

    fn event<'a>(&self, payload: &'a Value) -> Option<HookEvent<'a>> {
        let kind = match payload["hook_event_name"].as_str()? {
            "SessionStart" => HookEventKind::SessionStart,
            "UserPromptSubmit" => HookEventKind::Prompt,
            // A subagent's dialog appears only once the hook has returned.
            "PermissionRequest" => HookEventKind::Request { blocks_dialog: !payload["agent_id"].is_null() },
            "Stop" => HookEventKind::TurnEnd,
            "SessionEnd" => HookEventKind::SessionEnd,
            _ => HookEventKind::Other,
        };
        HookEvent::from_common_fields(payload, kind)
    }

    fn decoder(&self, saved: &Map<String, Value>) -> Box<dyn SessionDecoder> {
        // With a state that cannot be read, the session is picked up as if its hooks had just been installed.
        Box::new(Session::deserialize(saved).unwrap_or_default())
    }

    fn answer(&self, payload: &Value, verdict: &Verdict) -> Option<Value> {
        permission::answer(payload, verdict)
    }

    fn subagent_folder(&self, transcript: &Path) -> Option<PathBuf> {
        Some(transcript.with_extension("").join("subagents"))
    }

    fn status_file(&self, transcript: &Path, process_id: i32) -> Option<PathBuf> {
        // A transcript is `CONFIG/projects/PROJECT/ID.jsonl`.
        Some(transcript.ancestors().nth(3)?.join(format!("sessions/{process_id}.json")))
    }

    fn idle_since(&self, status: &Value) -> Option<Timestamp> {
        status["statusUpdatedAt"].as_i64().filter(|_| status["status"] == "idle").map(Timestamp)
    }
}
