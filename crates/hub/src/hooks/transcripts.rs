//! The transcripts of the user's past sessions.

mod database;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use autopilot_agents::program::{History, HistoryLocation, Program};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::arguments::shorten_lines;
use autopilot_protocol::session::Fact;
use autopilot_protocol::terminal::Transcript;
use autopilot_text::redact::redact;
use serde_json::Value;

use super::environment;

const LISTED: usize = 6;
/// Sessions that never had a prompt are passed over, up to this many files.
const TRIED: usize = 40;
/// The first prompt is near a file's start, after any instructions, and the title is repeated near its end.
const SAMPLE_BYTES: u64 = 256 * 1024;

/// The lines of one session.
pub(crate) enum Content {
    File(PathBuf),
    Text(String),
}

/// The id is only compared, so it cannot name any other file.
pub(crate) fn find(history: &dyn History, id: &str) -> Option<Content> {
    match history.location(&environment::current())? {
        HistoryLocation::Files { folder, depth } => {
            let is_it = |path: &PathBuf| history.session_id(path) == Some(id) && path.is_file();
            files(history, folder, depth).into_iter().find(is_it).map(Content::File)
        }
        HistoryLocation::Database { file, lines, .. } => {
            database::lines(&file, lines, id).ok().filter(|text| !text.is_empty()).map(Content::Text)
        }
    }
}

/// The latest of all these programs, latest first.
pub(crate) fn recent(programs: &[&dyn Program]) -> Vec<Transcript> {
    let mut transcripts = Vec::new();
    for program in programs {
        let listed = program.history().and_then(latest).unwrap_or_default();
        transcripts.extend(listed.into_iter().map(|transcript| Transcript {
            program: program.name().to_owned(),
            title: shorten_lines(&redact(&transcript.title)),
            ..transcript
        }));
    }
    transcripts.sort_by_key(|transcript| Reverse(transcript.changed_at));
    transcripts.truncate(LISTED);
    transcripts
}

fn latest(history: &dyn History) -> Option<Vec<Transcript>> {
    match history.location(&environment::current())? {
        HistoryLocation::Files { folder, depth } => {
            let paths = files(history, folder, depth).into_iter();
            let mut dated: Vec<_> = paths.filter_map(|path| Some((changed_at(&path)?, path))).collect();
            dated.sort_by(|one, other| other.cmp(one));
            let tried = dated.iter().take(TRIED);
            Some(
                tried
                    .filter_map(|(changed_at, path)| describe(history, path, *changed_at))
                    .take(LISTED)
                    .collect(),
            )
        }
        HistoryLocation::Database { file, sessions, .. } => database::sessions(&file, sessions, LISTED).ok(),
    }
}

fn files(history: &dyn History, folder: PathBuf, depth: usize) -> Vec<PathBuf> {
    let mut paths = vec![folder];
    for _ in 0..=depth {
        let entries = paths.iter().flat_map(fs::read_dir).flatten().flatten();
        paths = entries.map(|entry| entry.path()).collect();
    }
    paths.retain(|path| history.session_id(path).is_some());
    paths
}

fn changed_at(path: &Path) -> Option<Timestamp> {
    let modified = path.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
    Some(Timestamp::default() + modified.duration_since(web_time::UNIX_EPOCH).ok()?)
}

fn describe(history: &dyn History, path: &Path, changed_at: Timestamp) -> Option<Transcript> {
    let mut decoder = history.decoder();
    let mut folder = None;
    let mut title = None;
    let mut first_prompt = None;
    for line in sample(path).ok()?.split(|byte| *byte == b'\n') {
        let Ok(line) = serde_json::from_slice::<Value>(line) else { continue };
        let Some(decoded) = decoder.on_line(&line) else { continue };
        folder = folder.or_else(|| decoded.folder.map(str::to_owned));
        for update in decoded.updates {
            match update {
                AgentUpdate::Session(Fact::Title(text)) => title = Some(text),
                AgentUpdate::Prompt(text) if first_prompt.is_none() && !text.starts_with('/') => {
                    first_prompt = Some(text);
                }
                _ => {}
            }
        }
    }
    let id = history.session_id(path)?.to_owned();
    Some(Transcript { id, title: title.or(first_prompt)?, folder, changed_at, ..Transcript::default() })
}

/// The start and the end of a file.
fn sample(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    let tail_start = file.metadata()?.len().saturating_sub(SAMPLE_BYTES).max(SAMPLE_BYTES);
    file.seek(SeekFrom::Start(tail_start))?;
    file.take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
