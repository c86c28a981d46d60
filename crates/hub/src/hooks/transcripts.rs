//! The transcripts of the user's past sessions.

pub(crate) mod database;
mod skim;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use autopilot_agents::program::{History, HistoryLocation, Program};
use autopilot_protocol::Timestamp;
use autopilot_protocol::arguments::shorten_lines;
use autopilot_protocol::terminal::Transcript;
use autopilot_text::redact::redact;

use crate::environment;

const LISTED: usize = 6;

/// The lines of one session.
pub(crate) enum Content {
    File(PathBuf),
    Text(String),
}

/// The id is only compared, so it cannot name any other file.
pub(crate) fn find(history: &dyn History, id: &str) -> Option<Content> {
    match history.location(&environment::current())? {
        HistoryLocation::Files { folder, depth, .. } => {
            let paths = files(history, folder, depth).into_iter();
            let own = paths.filter(|path| history.session_id(path) == Some(id) && path.is_file());
            own.max_by_key(|path| changed_at(path)).map(Content::File)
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
        HistoryLocation::Files { folder, depth, .. } => {
            let paths = files(history, folder, depth).into_iter();
            let mut dated: Vec<_> = paths.filter_map(|path| Some((changed_at(&path)?, path))).collect();
            dated.sort_by(|one, other| other.cmp(one));
            // A session that a later version went on with may have a file in each format.
            let mut ids = HashSet::new();
            let sessions = dated.iter().filter(|(_, path)| ids.insert(history.session_id(path)));
            let described =
                sessions.filter_map(|(changed_at, path)| skim::describe(history, path, *changed_at));
            Some(described.take(LISTED).collect())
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
    path.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok().map(Timestamp::from)
}
