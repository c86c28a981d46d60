//! Where Claude Code keeps its transcripts.

use std::path::Path;

use serde_json::Value;

use super::config;
use super::transcript::Transcript;
use crate::program::{Environment, History, HistoryLocation, TranscriptDecoder};

pub(super) struct ClaudeHistory;

impl History for ClaudeHistory {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation> {
        Some(HistoryLocation::Files { folder: config::folder(environment)?.join("projects"), depth: 1 })
    }

    /// Version 2.0 keeps its subagents' files beside those of the sessions.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        file.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|name| !name.starts_with("agent-"))
    }

    fn recognizes(&self, line: &Value) -> bool {
        line["type"].is_string()
            && (line["sessionId"].is_string() || line["leafUuid"].is_string() || line["snapshot"].is_object())
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder> {
        Box::<Transcript>::default()
    }
}
