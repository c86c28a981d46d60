//! Where Gemini CLI keeps its chats.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::chat::Chat;
use crate::json::text_of;
use crate::program::{Environment, History, HistoryLocation, SessionRef, TranscriptDecoder};

pub(super) fn folder(environment: &Environment) -> Option<PathBuf> {
    Some(environment.path_or("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

pub(super) struct GeminiHistory;

impl History for GeminiHistory {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation> {
        Some(HistoryLocation::Files { folder: folder(environment)?.join("tmp"), depth: 2, archive: None })
    }

    /// The name holds only the start of the session's id, so the whole name serves as one. Early versions write one
    /// JSON document.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        let name = file.file_name()?.to_str()?;
        let name = name.strip_suffix(".jsonl").or(name.strip_suffix(".json"))?;
        (name.starts_with("session-") && file.parent()?.ends_with("chats")).then_some(name)
    }

    /// A subagent's file is in a folder that is named after its parent.
    fn identify(&self, file: &Path, first_line: &dyn Fn() -> Value) -> Option<SessionRef> {
        let folder = file.parent()?;
        let name = file.file_stem()?.to_str()?;
        let is_nested = folder.parent()?.ends_with("chats");
        let parent = if is_nested && file.extension().is_some_and(|kind| kind == "jsonl" || kind == "json") {
            Some(folder.file_name()?.to_str()?.to_owned())
        } else {
            self.session_id(file)?;
            None
        };
        Some(SessionRef {
            id: text_of(&first_line()["sessionId"]).unwrap_or_else(|| name.to_owned()),
            parent,
        })
    }

    fn folder_file(&self, transcript: &Path) -> Option<PathBuf> {
        Some(transcript.ancestors().nth(2)?.join(".project_root"))
    }

    fn recognizes(&self, line: &Value) -> bool {
        line["sessionId"].is_string() && line["projectHash"].is_string()
            || line["type"] == "gemini" && line["id"].is_string()
    }

    /// Early versions keep the messages in the header.
    fn split(&self, document: &mut Value) -> Option<Vec<Value>> {
        self.recognizes(document).then_some(())?;
        let messages = std::mem::take(document.get_mut("messages")?.as_array_mut()?);
        Some([document.take()].into_iter().chain(messages).collect())
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder> {
        Box::<Chat>::default()
    }
}
