//! `/search`: the lines that have some text, in either case.

use autopilot_hub_core::{Error, Result};
use autopilot_protocol::inquiry::{InquiryEvent, LISTED_MATCHES, Match, QUERY_LIMIT};
use autopilot_text::cut;
use futures::StreamExt;

use super::reporter::Reporter;
use crate::content::FilesFound;
use crate::source::{Location, Source, explain};

const CONTEXT_LINES: usize = 1;
/// A minified file's one line is shown only around the match.
const LINE_CHARACTERS: usize = 160;
const MATCHES_PER_FILE: usize = 5;

pub(super) async fn run(source: &Source, text: &str, reporter: &mut Reporter) -> Result<()> {
    if text.trim().is_empty() || text.contains(['\n', '\0']) || text.chars().count() > QUERY_LIMIT {
        return Err(Error::Unusable(format!(
            "Give one line of at most {QUERY_LIMIT} characters to look for, as in /search TODO."
        )));
    }
    let FilesFound { paths, file_count: total, line_count, is_cut_short } = match &source.location {
        Location::GitHub(name) => {
            source.github.files_with(name, text).await.map_err(|error| explain(name, error))?
        }
        Location::Folder(folder) => folder.files_with(text).await?,
    };
    reporter.step(format!("Files with the text: {total}")).await;
    let mut listed = 0;
    let mut listed_files = 0;
    let mut is_partial = total > paths.len();
    let mut files = source.read_all(paths);
    while let Some((path, content)) = files.next().await {
        let limit = MATCHES_PER_FILE.min(LISTED_MATCHES - listed);
        if limit == 0 {
            is_partial = true;
            break;
        }
        let mut matches = match content {
            Ok(content) => find_matches(&path, &content, text, limit + 1),
            Err(cause) => {
                reporter.remark(format!("{path} was left out. {cause}")).await;
                continue;
            }
        };
        is_partial |= matches.len() > limit;
        matches.truncate(limit);
        listed += matches.len();
        listed_files += 1;
        reporter.step(format!("Read {path}")).await;
        for found in matches {
            reporter.send(InquiryEvent::Match(found)).await;
        }
    }
    let is_all_counted = !is_partial && !is_cut_short && listed_files == total;
    reporter.send(InquiryEvent::Total(line_count.or(is_all_counted.then_some(listed as u64)))).await;
    if is_cut_short {
        reporter
            .remark("GitHub stopped searching before it had finished. Try again in a moment.".to_owned())
            .await;
    }
    if is_partial {
        let remark = format!(
            "There are more matches than these. Files with the text: {total}. A longer text narrows them."
        );
        reporter.remark(remark).await;
    }
    Ok(())
}

fn find_matches(path: &str, content: &str, text: &str, limit: usize) -> Vec<Match> {
    let lines: Vec<_> = content.lines().collect();
    let needle = text.to_lowercase();
    let match_at = |index: usize| {
        let around = index.saturating_sub(CONTEXT_LINES)..lines.len().min(index + CONTEXT_LINES + 1);
        let context = around.map(|index| (index + 1, excerpt(lines[index], &needle))).collect();
        Match { path: path.to_owned(), line: index + 1, context }
    };
    (0..lines.len())
        .filter(|&index| column(lines[index], &needle).is_some())
        .take(limit)
        .map(match_at)
        .collect()
}

/// In characters. `needle` is in lower case.
fn column(line: &str, needle: &str) -> Option<usize> {
    let line = line.to_lowercase();
    line.find(needle).map(|byte| line[..byte].chars().count())
}

fn excerpt(line: &str, needle: &str) -> String {
    if line.chars().nth(LINE_CHARACTERS).is_none() {
        return line.to_owned();
    }
    let start = column(line, needle).unwrap_or(0).saturating_sub(LINE_CHARACTERS / 4);
    let byte = |index| line.char_indices().nth(index).map_or(line.len(), |(byte, _)| cut::floor(line, byte));
    let (start, end) = (byte(start), byte(start + LINE_CHARACTERS));
    let shown = &line[start..end];
    let before = if start > 0 { "…" } else { "" };
    let after = if end < line.len() { "…" } else { "" };
    format!("{before}{shown}{after}")
}
