//! The overlay's commands, for a folder and for GitHub alike.

mod checks;
mod manifests;
mod source;

use autopilot_protocol::inquiry::{
    Inquiry, InquiryEvent, LISTED_MANIFESTS, LISTED_MATCHES, Match, QUERY_LIMIT,
};
use futures::channel::mpsc::Sender;
use futures::{SinkExt, StreamExt, stream};

pub(super) use source::{Location, Source};

const CONTEXT_LINES: usize = 1;
/// A minified file's one line is shown only around the match.
const LINE_CHARACTERS: usize = 160;
const MATCHES_PER_FILE: usize = 5;
const FILES_AT_ONCE: usize = 4;

/// Where clues go.
struct Teller(Sender<InquiryEvent>);

impl Teller {
    async fn tell(&mut self, clue: InquiryEvent) {
        // This fails only if nobody listens any more.
        let _ = self.0.send(clue).await;
    }
}

pub(super) async fn answer(
    source: Result<Source<'_>, String>,
    inquiry: &Inquiry,
    clues: Sender<InquiryEvent>,
) {
    let mut teller = Teller(clues);
    let outcome = match (source, inquiry) {
        (Err(cause), _) => Err(cause),
        (Ok(source), Inquiry::Search { text }) => search(&source, text, &mut teller).await,
        (Ok(source), Inquiry::Deps) => dependencies(&source, &mut teller).await,
        (Ok(source), Inquiry::Ci) => checks::tell(&source, &mut teller).await,
    };
    teller.tell(outcome.map_or_else(InquiryEvent::Failed, |()| InquiryEvent::Done)).await;
}

async fn search(source: &Source<'_>, text: &str, teller: &mut Teller) -> Result<(), String> {
    if text.trim().is_empty() || text.contains(['\n', '\0']) || text.chars().count() > QUERY_LIMIT {
        return Err(format!(
            "Give one line of at most {QUERY_LIMIT} characters to look for, as in /search TODO."
        ));
    }
    let (paths, total) = source.files_with(text).await?;
    teller.tell(InquiryEvent::Step(format!("Files with the text: {total}"))).await;
    let (mut listed, mut is_partial) = (0, total > paths.len());
    let mut files = stream::iter(paths).map(|path| source.read(path)).buffered(FILES_AT_ONCE);
    while let Some((path, content)) = files.next().await {
        let room = MATCHES_PER_FILE.min(LISTED_MATCHES - listed);
        let mut matches = match content {
            _ if room == 0 => {
                is_partial = true;
                break;
            }
            Ok(content) => matches(&path, &content, text, room + 1),
            Err(cause) => {
                teller.tell(InquiryEvent::Remark(format!("{path} was left out. {cause}"))).await;
                continue;
            }
        };
        is_partial |= matches.len() > room;
        matches.truncate(room);
        listed += matches.len();
        teller.tell(InquiryEvent::Step(format!("Read {path}"))).await;
        for found in matches {
            teller.tell(InquiryEvent::Match(found)).await;
        }
    }
    if is_partial {
        teller
            .tell(InquiryEvent::Remark(format!(
                "There are more matches than these. Files with the text: {total}. A longer text narrows them."
            )))
            .await;
    }
    Ok(())
}

fn matches(path: &str, content: &str, text: &str, limit: usize) -> Vec<Match> {
    let (lines, text): (Vec<_>, _) = (content.lines().collect(), text.to_lowercase());
    let column = |line: &str| {
        let line = line.to_lowercase();
        line.find(&text).map(|byte| line[..byte].chars().count())
    };
    let excerpt = |index: usize| {
        let is_long = lines[index].chars().nth(LINE_CHARACTERS).is_some();
        let start = column(lines[index])
            .filter(|_| is_long)
            .map_or(0, |column| column.saturating_sub(LINE_CHARACTERS / 4));
        let mut rest = lines[index].chars().skip(start);
        let shown: String = rest.by_ref().take(LINE_CHARACTERS).collect();
        (index + 1, format!("{}{shown}{}", if start > 0 { "…" } else { "" }, rest.next().map_or("", |_| "…")))
    };
    let found = |index: usize| Match {
        path: path.to_owned(),
        line: index + 1,
        context: (index.saturating_sub(CONTEXT_LINES)..lines.len().min(index + CONTEXT_LINES + 1))
            .map(excerpt)
            .collect(),
    };
    (0..lines.len()).filter(|index| column(lines[*index]).is_some()).take(limit).map(found).collect()
}

async fn dependencies(source: &Source<'_>, teller: &mut Teller) -> Result<(), String> {
    let (mut paths, is_whole) = source.files().await?;
    paths.retain(|path| manifests::is_manifest(path));
    paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
    let total = paths.len();
    teller.tell(InquiryEvent::Step(format!("Manifests found: {total}"))).await;
    let mut files =
        stream::iter(paths).take(LISTED_MANIFESTS).map(|path| source.read(path)).buffered(FILES_AT_ONCE);
    while let Some((path, content)) = files.next().await {
        teller.tell(InquiryEvent::Step(format!("Read {path}"))).await;
        teller.tell(InquiryEvent::Manifest(manifests::read(path, content))).await;
    }
    if total > LISTED_MANIFESTS {
        teller
            .tell(InquiryEvent::Remark(format!(
                "These are the {LISTED_MANIFESTS} manifests nearest the top, of {total}."
            )))
            .await;
    }
    if !is_whole {
        teller
            .tell(InquiryEvent::Remark(
                "GitHub lists only part of a repository this large, so there may be more.".to_owned(),
            ))
            .await;
    }
    Ok(())
}
