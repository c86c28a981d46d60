//! Reads just enough of a session's file to list it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use autopilot_agents::program::{History, TranscriptDecoder};
use autopilot_agents::title::Title;
use autopilot_protocol::Timestamp;
use autopilot_protocol::terminal::Transcript;
use autopilot_text::json_lines;

/// A title is written soon after the first prompt, or repeated near the file's end.
const SAMPLE_BYTES: u64 = 256 * 1024;
/// As much of a line or a document as a replay takes.
const LINE_LIMIT: u64 = 64 * 1024 * 1024;

struct Skim<'a> {
    history: &'a dyn History,
    decoder: Box<dyn TranscriptDecoder>,
    title: Title,
    folder: Option<String>,
}

/// It gives nothing for a session in which the agent was never asked for anything.
pub(super) fn describe(history: &dyn History, path: &Path, changed_at: Timestamp) -> Option<Transcript> {
    let mut skim = Skim { history, decoder: history.decoder(), title: Title::default(), folder: None };
    if let Err(error) = skim.read(path) {
        tracing::warn!(%error, ?path, "cannot read a past session");
    }
    let Skim { title, folder, .. } = skim;
    let id = history.session_id(path)?.to_owned();
    let opening = title.has_begun().then(|| title.opening().unwrap_or(&id));
    let title = title.given().or(opening)?.to_owned();
    Some(Transcript { id, title, folder, changed_at, ..Transcript::default() })
}

impl Skim<'_> {
    fn read(&mut self, path: &Path) -> io::Result<()> {
        let file = File::open(path)?;
        let tail_start = file.metadata()?.len().saturating_sub(SAMPLE_BYTES);
        let mut file = BufReader::new(file);
        let mut line = Vec::new();
        if path.extension().is_some_and(|extension| extension == "json") {
            file.take(LINE_LIMIT).read_to_end(&mut line)?;
            self.add(&line);
            return Ok(());
        }
        while file.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line)? > 0 {
            self.add(&line);
            line.clear();
            // Images and instructions of any size may come before the first prompt ends.
            if self.title.has_begun() && (SAMPLE_BYTES..tail_start).contains(&file.stream_position()?) {
                file.seek(SeekFrom::Start(tail_start))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, line: &[u8]) {
        let Ok(mut value) = json_lines::parse(&String::from_utf8_lossy(line)) else { return };
        for line in self.history.split(&mut value).unwrap_or_else(|| vec![value]) {
            let Some(decoded) = self.decoder.on_line(&line) else { continue };
            self.folder = self.folder.take().or_else(|| decoded.folder.map(str::to_owned));
            decoded.updates.iter().for_each(|update| self.title.learn(update));
        }
    }
}
