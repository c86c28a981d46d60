//! Reads on in a session's transcript, and in its subagents'.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use autopilot_agents::program::Hooks;
use autopilot_protocol::Timestamp;
use autopilot_text::json_lines::mend_alone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::envelope::PAYLOAD_LIMIT;

/// Little enough that no hook is kept waiting.
const BYTES_AT_ONCE: u64 = 512 * 1024;

/// How far each file has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tails {
    pub transcript: Option<PathBuf>,
    /// By file name.
    offsets: BTreeMap<String, u64>,
    #[serde(skip)]
    pub is_behind: bool,
}

impl Tails {
    /// The whole lines that are new, up to the first that was written after `until`.
    pub(super) fn read(&mut self, hooks: &dyn Hooks, until: Option<Timestamp>) -> Vec<Value> {
        let is_later = |line: &Value| until.is_some() && hooks.written_at(line) > until;
        let Some(transcript) = self.transcript.clone() else { return Vec::new() };
        let subagents = hooks.subagent_folder(&transcript).into_iter().flat_map(fs::read_dir).flatten();
        let mut lines = Vec::new();
        for path in [transcript].into_iter().chain(subagents.flatten().map(|entry| entry.path())) {
            if !self.is_behind && path.extension().is_some_and(|extension| extension == "jsonl") {
                // A transcript is made only with the first prompt, so it may not be there yet.
                let _ = self.read_file(&path, is_later, &mut lines);
            }
        }
        lines
    }

    fn read_file(
        &mut self,
        path: &Path,
        is_later: impl Fn(&Value) -> bool,
        lines: &mut Vec<Value>,
    ) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let metadata = path.metadata()?;
        let start = self.offsets.get(&name).copied().unwrap_or(0);
        if !metadata.is_file() || metadata.len() <= start {
            return Ok(());
        }
        let mut file = BufReader::new(File::open(path)?);
        let mut line = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        let offset = self.offsets.entry(name).or_default();
        while !self.is_behind && (&mut file).take(PAYLOAD_LIMIT).read_until(b'\n', &mut line)? > 0 {
            // A line past the limit is skipped piece by piece, since no piece parses.
            if !line.ends_with(b"\n") && (line.len() as u64) < PAYLOAD_LIMIT {
                break;
            }
            match serde_json::from_str(&mend_alone(&String::from_utf8_lossy(&line))) {
                Ok(line) if is_later(&line) => break,
                parsed => lines.extend(parsed.ok()),
            }
            *offset += line.len() as u64;
            self.is_behind = *offset - start > BYTES_AT_ONCE;
            line.clear();
        }
        Ok(())
    }
}
