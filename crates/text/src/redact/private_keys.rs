//! Private keys in PEM or PGP armour.
//!
//! Each line has its own mask, so the text keeps its lines and what stands before each: a diff's sign, a line's
//! number, a file's name or a quote.

use std::ops::Range;

use super::pattern::{Haystack, Pattern};
use super::{listing, words};

static ARMOUR: Pattern =
    Pattern::new(&["private key"], "----[- ](?:BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?[- ]----");

/// No line of a key is shorter, but for the last.
const SHORTEST_LINE: usize = 24;
/// So many lines may pass without any of the key: headers, blank lines, and the joints between literals in code.
const LONGEST_GAP: usize = 8;

pub(super) fn find(haystack: &Haystack) -> impl Iterator<Item = Range<usize>> {
    let text = haystack.text;
    let mut markers = ARMOUR.matches(haystack).peekable();
    let mut secrets = Vec::new();
    while let Some(marker) = markers.next() {
        if marker.as_str().contains("BEGIN") {
            let end = markers.peek().map_or(text.len(), |next| next.start());
            let is_added = listing::line_before(text, marker.start()).starts_with('+');
            secrets.extend(key_lines(text, marker.end()..end, is_added));
        }
    }
    secrets.into_iter()
}

/// In an added part of a diff, the `+` that starts each line is not the key's.
fn key_lines(text: &str, body: Range<usize>, is_added: bool) -> Vec<Range<usize>> {
    let (mut found, mut gap) = (Vec::new(), 0);
    for mut line in lines(text, body) {
        if is_added && text[line.clone()].starts_with('+') && text[..line.start].ends_with('\n') {
            line.start += 1;
        }
        let runs = base64_runs(text, line);
        let full: Vec<_> = runs.iter().filter(|run| is_full_line(&text[(*run).clone()])).cloned().collect();
        let follows_key = !full.is_empty() || !found.is_empty() && gap <= 1;
        let rest = runs.last().filter(|run| follows_key && is_last_line(text, run));
        gap = if full.is_empty() { gap + 1 } else { 0 };
        found.extend(full.into_iter().chain(rest.cloned()));
        if gap > LONGEST_GAP {
            break;
        }
    }
    found
}

/// Lines end at a line break, or at an escaped one.
fn lines(text: &str, body: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = body.start;
    text[body].split_inclusive('\n').flat_map(|line| line.split_inclusive(r"\n")).map(move |line| {
        let start = next;
        next += line.len();
        start..start + line.trim_end_matches(r"\n").trim_end_matches(r"\r").len()
    })
}

/// Without the parts of a path or a header's name, which run on into `.`, `:` or the like.
fn base64_runs(text: &str, line: Range<usize>) -> Vec<Range<usize>> {
    let is_base64 = |letter: char| letter.is_ascii_alphanumeric() || "+/=".contains(letter);
    let mut runs = Vec::new();
    let mut start = line.start;
    for piece in text[line].split_inclusive(|letter| !is_base64(letter)) {
        let run = piece.trim_end_matches(|letter| !is_base64(letter));
        let after = &text[start + run.len()..];
        let runs_on = after.starts_with(['.', ':', '_', '-', '(', '['])
            && !after.starts_with("---")
            && !after.starts_with("...");
        if run.contains(|letter| letter != '+') && !runs_on {
            runs.push(start..start + run.len());
        }
        start += piece.len();
    }
    runs
}

fn is_full_line(run: &str) -> bool {
    // A header's initialisation vector is hexadecimal, and a path or a command has few capitals.
    let capitals = run.matches(|letter: char| letter.is_ascii_uppercase()).count();
    run.len() >= SHORTEST_LINE
        && !run.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (capitals * 4 >= run.len() || capitals > 4 && words::is_random(run))
}

/// Whether `run` can be the short line that ends a key, rather than a word of what follows.
fn is_last_line(text: &str, run: &Range<usize>) -> bool {
    let (last, after) = (&text[run.clone()], text[run.end..].trim_start_matches(' '));
    let is_checksum = last.len() == 5 && last.starts_with('=');
    (last.ends_with('=') || last.contains(char::is_uppercase) && last != "EOF" && !is_checksum)
        && (after.is_empty() || after.starts_with(['\n', '\r', '\\', '"', '\'', '-']))
}
