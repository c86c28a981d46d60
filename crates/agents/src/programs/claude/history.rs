//! Where Claude Code keeps its transcripts.

use std::path::Path;

use serde_json::Value;

use super::config;
use super::transcript::Transcript;
use crate::json::text_of;
use crate::program::{Environment, History, HistoryLocation, SessionRef, TranscriptDecoder};

pub(super) struct ClaudeHistory;

impl History for ClaudeHistory {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation> {
        Some(HistoryLocation::Files {
            folder: config::folder(environment)?.join("projects"),
            depth: 1,
            archive: None,
        })
    }

    /// Version 2.0 keeps its subagents' files beside those of the sessions.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        file.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|name| !name.starts_with("agent-"))
    }

    fn identify(&self, file: &Path, first_line: &dyn Fn() -> Value) -> Option<SessionRef> {
        let names: Vec<_> = file.iter().map(|name| name.to_str()).collect::<Option<_>>()?;
        let id = names.last()?.strip_suffix(".jsonl")?;
        match names[..] {
            [_, _] if id.starts_with("agent-") => {
                Some(SessionRef { id: id.to_owned(), parent: Some(text_of(&first_line()["sessionId"])?) })
            }
            [_, _] => Some(SessionRef { id: id.to_owned(), parent: None }),
            // A workflow keeps its own log among its subagents' files.
            [_, session, "subagents", ..] if id != "journal" => {
                Some(SessionRef { id: names[1..].join("/"), parent: Some(session.to_owned()) })
            }
            _ => None,
        }
    }

    fn recognizes(&self, line: &Value) -> bool {
        line["type"].is_string()
            && (line["sessionId"].is_string() || line["leafUuid"].is_string() || line["snapshot"].is_object())
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder> {
        Box::<Transcript>::default()
    }
}
