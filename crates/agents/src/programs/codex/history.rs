//! Where Codex keeps its rollouts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::rollout::Rollout;
use crate::json::{str_field, text_of};
use crate::program::{Environment, History, HistoryLocation, SessionRef, TranscriptDecoder};

const UUID_LENGTH: usize = 36;

pub(super) fn home(environment: &Environment) -> Option<PathBuf> {
    environment.path_or("CODEX_HOME", ".codex")
}

pub(super) struct CodexHistory;

impl History for CodexHistory {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation> {
        let home = home(environment)?;
        let archive = Some(home.join("archived_sessions"));
        Some(HistoryLocation::Files { folder: home.join("sessions"), depth: 3, archive })
    }

    /// The name is `rollout-TIME-ID.jsonl`.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        let name = file.file_name()?.to_str()?.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
        name.get(name.len().checked_sub(UUID_LENGTH)?..)
    }

    /// A subagent has a rollout like any other, whose header names its parent.
    fn identify(&self, file: &Path, first_line: &dyn Fn() -> Value) -> Option<SessionRef> {
        let id = self.session_id(file)?.to_owned();
        let header = &first_line()["payload"];
        let spawn = &header["source"]["subagent"]["thread_spawn"];
        let parent = [&spawn["parent_thread_id"], &header["parent_thread_id"]].into_iter().find_map(text_of);
        Some(SessionRef { id, parent })
    }

    fn recognizes(&self, line: &Value) -> bool {
        matches!(str_field(line, "type"), "session_meta" | "response_item" | "event_msg")
            && line["payload"].is_object()
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder> {
        Box::<Rollout>::default()
    }
}
