//! The transcripts of the user's past sessions.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use autopilot_agents::transcript;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::arguments::preview;
use autopilot_protocol::session::Fact;
use autopilot_protocol::terminal::Transcript;
use autopilot_text::redact::redact;
use serde_json::Value;

const LISTED: usize = 6;
/// Sessions that never had a prompt are passed over, up to this many files.
const TRIED: usize = 40;
/// The first prompt is near a file's start, and the title is repeated near its end.
const SAMPLE: u64 = 128 * 1024;

fn files() -> impl Iterator<Item = PathBuf> {
    let children =
        |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let projects = super::settings::claude_folder().map(|folder| folder.join("projects"));
    projects
        .into_iter()
        .flat_map(children)
        .flat_map(children)
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
}

/// The file of a session. The id is only compared, so it cannot name any other file.
pub(crate) fn find(id: &str) -> Option<PathBuf> {
    files().find(|path| path.file_stem().is_some_and(|stem| stem == id) && path.is_file())
}

pub(crate) fn recent() -> Vec<Transcript> {
    let dated = |path: PathBuf| {
        let age = path
            .metadata()
            .ok()
            .filter(fs::Metadata::is_file)?
            .modified()
            .ok()?
            .duration_since(web_time::UNIX_EPOCH)
            .ok()?;
        Some((Timestamp::default() + age, path))
    };
    let mut files: Vec<_> = files().filter_map(dated).collect();
    files.sort_by(|one, other| other.cmp(one));
    files
        .iter()
        .take(TRIED)
        .filter_map(|(changed_at, path)| describe(path, *changed_at))
        .take(LISTED)
        .collect()
}

fn describe(path: &Path, changed_at: Timestamp) -> Option<Transcript> {
    let (mut file, mut sample) = (File::open(path).ok()?, Vec::new());
    file.by_ref().take(SAMPLE).read_to_end(&mut sample).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(SAMPLE).max(SAMPLE))).ok()?;
    file.take(SAMPLE).read_to_end(&mut sample).ok()?;
    let lines: Vec<Value> =
        sample.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let mut decoder = transcript::Decoder::default();
    let titles = lines.iter().flat_map(|line| decoder.line(line)).filter_map(|report| {
        if let AgentUpdate::Session(Fact::Title(title)) = report { Some(title) } else { None }
    });
    let title = titles
        .last()
        .or_else(|| lines.iter().filter_map(transcript::prompt).find(|prompt| !prompt.starts_with('/')))?;
    let folder = lines.iter().find_map(|line| line["cwd"].as_str()).map(str::to_owned);
    Some(Transcript {
        id: path.file_stem()?.to_str()?.to_owned(),
        title: preview(&redact(&title).into()),
        folder,
        changed_at,
    })
}
