//! Reads on in a session's transcript, and in its subagents'.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use autopilot_agents::program::Hooks;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_text::json_lines;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use super::envelope::PAYLOAD_LIMIT;

/// Little enough that no hook is kept waiting.
const BYTES_AT_ONCE: u64 = 512 * 1024;

/// How far each file has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tails {
    pub transcript: Option<PathBuf>,
    /// By file name, after any folders that lie between the subagents' folder and the file.
    offsets: BTreeMap<String, u64>,
    #[serde(skip)]
    pub is_behind: bool,
    /// The lines that were not whole JSON, since the thread was last told.
    #[serde(skip)]
    torn_lines: usize,
}

impl Tails {
    /// The whole lines that are new, up to the first that was written after `until`.
    pub(super) fn read(&mut self, hooks: &dyn Hooks, until: Option<Timestamp>) -> Vec<Value> {
        let is_later = |line: &Value| until.is_some() && hooks.written_at(line) > until;
        let Some(transcript) = self.transcript.clone() else { return Vec::new() };
        let mut lines = Vec::new();
        let own_name = PathBuf::from(transcript.file_name().unwrap_or_default());
        let subagents =
            hooks.subagent_folder(&transcript).map(|folder| files_in(&folder)).unwrap_or_default();
        for (path, name) in [(transcript, own_name)].into_iter().chain(subagents) {
            if !self.is_behind && path.extension().is_some_and(|extension| extension == "jsonl") {
                // A transcript is made only with the first prompt, so it may not be there yet.
                let _ = self.read_file(&path, &name, is_later, &mut lines);
            }
        }
        lines
    }

    /// What the thread has yet to be told of lines that could not be read.
    pub(super) fn take_notice(&mut self) -> Option<AgentUpdate> {
        Some(AgentUpdate::Notice(match std::mem::take(&mut self.torn_lines) {
            0 => return None,
            1 => "A line of its transcript is not whole JSON and was left out.".to_owned(),
            count => format!("{count} lines of its transcript are not whole JSON and were left out."),
        }))
    }

    fn read_file(
        &mut self,
        path: &Path,
        name: &Path,
        is_later: impl Fn(&Value) -> bool,
        lines: &mut Vec<Value>,
    ) -> io::Result<()> {
        let name = name.to_string_lossy().into_owned();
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
            match json_lines::parse(&String::from_utf8_lossy(&line)) {
                Ok(line) if is_later(&line) => break,
                Ok(line) => lines.push(line),
                Err(_) => {
                    self.torn_lines += usize::from(line.ends_with(b"\n") && !line.trim_ascii().is_empty())
                }
            }
            *offset += line.len() as u64;
            self.is_behind = *offset - start > BYTES_AT_ONCE;
            line.clear();
        }
        Ok(())
    }
}

/// Each path under `folder`, whole and from there on.
fn files_in(folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    let paths = WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter_map(|path| Some((path.clone(), path.strip_prefix(folder).ok()?.to_owned()))).collect()
}
