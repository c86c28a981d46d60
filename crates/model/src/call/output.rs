//! A call's input or output as rows: both ends of it, or all.

use autopilot_protocol::op::LogLevel;
use autopilot_text::cut;
use serde::de::IgnoredAny;

use super::row::BodyRow;
use crate::code::Code;
use crate::words;

// The most that a preview shows of the start, and of the end, which is where failures are reported.
const HEAD_LINES: usize = 6;
const HEAD_BYTES: usize = 600;
const TAIL_LINES: usize = 4;
const TAIL_BYTES: usize = 400;

/// What `text` is written in, by its look, else by the `path` of the file that it came from.
pub(super) fn language<'a>(text: &str, path: Option<&'a str>) -> &'a str {
    let text = text.trim();
    if text.starts_with("diff --git") || (text.starts_with("--- ") && text.contains("\n+++ ")) {
        "diff"
    } else if text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok() {
        "json"
    } else if text.contains('\n') {
        path.and_then(|path| path.rsplit_once('.')).map_or("", |(_, extension)| extension)
    } else {
        ""
    }
}

/// What a reading tool printed, without the number before each line, and the first of those numbers.
pub(super) fn without_line_numbers(text: &str) -> Option<(usize, String)> {
    fn split(line: &str) -> Option<(usize, &str)> {
        let line = line.trim_start_matches(' ');
        let (number, rest) = line.split_at(line.find(|letter: char| !letter.is_ascii_digit())?);
        let rest = ["→", "\t", ": ", "| "].iter().find_map(|separator| rest.strip_prefix(separator))?;
        Some((number.parse().ok()?, rest))
    }
    let (first, _) = text.lines().find_map(split)?;
    let mut next = first;
    let lines = text.lines().map(|line| match split(line) {
        Some((number, rest)) if number == next => {
            next = next.saturating_add(1);
            rest
        }
        _ => line,
    });
    Some((first, lines.collect::<Vec<_>>().join("\n")))
}

pub(super) fn ends(code: &Code, level: LogLevel) -> Vec<BodyRow> {
    let Some((head, tail)) = middle(code.text()) else { return whole(code, level) };
    let text = code.text();
    let start = code.part(0..head);
    let summary = format!("{} left out", amount(text[head..tail].trim_matches('\n')));
    vec![
        BodyRow::Lines(start.clone(), level),
        BodyRow::Long { summary, start },
        BodyRow::Lines(code.part(tail..text.len()), level),
    ]
}

pub(super) fn whole(code: &Code, level: LogLevel) -> Vec<BodyRow> {
    let long = middle(code.text())
        .map(|(head, _)| BodyRow::Long { summary: amount(code.text()), start: code.part(0..head) });
    long.into_iter().chain(code.rows().map(|lines| BodyRow::Lines(lines, level))).collect()
}

/// Where a preview's start ends and where its end starts, if there is enough between them to leave out.
fn middle(text: &str) -> Option<(usize, usize)> {
    let start = &text[..cut::floor(text, HEAD_BYTES)];
    let head = start.match_indices('\n').nth(HEAD_LINES - 1).map_or(start.len(), |(newline, _)| newline);
    let from = cut::ceil(text, text.len().saturating_sub(TAIL_BYTES));
    let tail =
        from + text[from..].rmatch_indices('\n').nth(TAIL_LINES - 1).map_or(0, |(newline, _)| newline + 1);
    let between = text.get(head..tail)?;
    (between.len() > TAIL_BYTES || between.matches('\n').count() > 3).then_some((head, tail))
}

fn amount(text: &str) -> String {
    match text.lines().count() {
        ..=2 => words::count(text.chars().count() as u64, "character"),
        lines => words::count(lines as u64, "line"),
    }
}
