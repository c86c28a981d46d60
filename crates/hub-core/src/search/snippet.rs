//! The line that shows why a passage was found. The index holds no text, so this looks for the words again.

use std::ops::Range;

use autopilot_protocol::arguments::one_line;
use autopilot_text::cut;
use unicode_normalization::char::is_combining_mark;

use super::query::{Query, Term};
use super::words;

/// Little enough that the match shows on a phone.
const BYTES_BEFORE: usize = 32;
const BYTES_AFTER: usize = 160;
const ELLIPSIS: &str = "…";

pub(super) struct Snippet {
    pub text: String,
    pub marks: Vec<Range<usize>>,
    /// How many of the query's terms the whole passage has.
    pub terms_found: usize,
}

/// The text around the first match of the longest term.
pub(super) fn around(text: &str, query: &Query) -> Snippet {
    let firsts: Vec<_> = query.terms.iter().filter_map(|term| best_match(text, term)).collect();
    let center = firsts.iter().max_by_key(|found| found.len()).cloned().unwrap_or_default();
    let start = word_start(text, cut::floor(text, center.start.saturating_sub(BYTES_BEFORE)), center.start);
    let end = word_end(text, center.end, cut::ceil(text, center.end + BYTES_AFTER));
    let mark = |is_cut: bool| if is_cut { ELLIPSIS } else { "" };
    let (before, after) = (mark(!text[..start].trim().is_empty()), mark(!text[end..].trim().is_empty()));
    let text = format!("{before}{}{after}", one_line(&text[start..end]));

    let mut marks: Vec<_> = query.terms.iter().flat_map(|term| matches(&text, term, term.is_open)).collect();
    marks.sort_by_key(|mark| mark.start);
    marks.dedup_by(|next, earlier| {
        let overlaps = next.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(next.end);
        }
        overlaps
    });
    Snippet { text, marks, terms_found: firsts.len() }
}

pub(super) fn has_all_terms(text: &str, query: &Query) -> bool {
    !query.terms.is_empty()
        && query.terms.iter().all(|term| matches(text, term, term.is_open).next().is_some())
}

/// The first place from `earliest` to `latest` that follows a space, or else `earliest`.
fn word_start(text: &str, earliest: usize, latest: usize) -> usize {
    let space = text[earliest..latest].find(|letter: char| letter.is_ascii_whitespace());
    space.filter(|_| earliest > 0).map_or(earliest, |space| earliest + space + 1)
}

/// The last space from `earliest` to `latest`, or else `latest`.
fn word_end(text: &str, earliest: usize, latest: usize) -> usize {
    let space = text[earliest..latest].rfind(|letter: char| letter.is_ascii_whitespace());
    space.filter(|_| latest < text.len()).map_or(latest, |space| earliest + space)
}

/// A whole word, if there is one.
fn best_match(text: &str, term: &Term) -> Option<Range<usize>> {
    matches(text, term, false).next().or_else(|| matches(text, term, true).next().filter(|_| term.is_open))
}

fn matches<'a>(text: &'a str, term: &'a Term, is_open: bool) -> impl Iterator<Item = Range<usize>> + 'a {
    let first = term.parts[0][0];
    let starts = text
        .char_indices()
        .filter(move |(at, letter)| words::fold(*letter) == first && is_boundary(text, *at));
    starts.filter_map(move |(start, _)| {
        let end = end_of_match(text, start, term)?;
        (is_open || is_boundary(text, end)).then_some(start..end)
    })
}

fn end_of_match(text: &str, start: usize, term: &Term) -> Option<usize> {
    let mut rest = &text[start..];
    for part in &term.parts {
        rest = rest.trim_start_matches(|letter| !words::is_in_word(letter));
        for wanted in part {
            rest = rest
                .strip_prefix(|letter| words::fold(letter) == *wanted)?
                .trim_start_matches(is_combining_mark);
        }
    }
    Some(text.len() - rest.len())
}

/// Whether a word, or a part of a name, may start or end at the byte `at`.
fn is_boundary(text: &str, at: usize) -> bool {
    let joins = |letter: Option<char>| {
        letter.is_some_and(|letter| words::is_in_word(letter) && !words::stands_alone(letter))
    };
    !(joins(text[..at].chars().next_back()) && joins(text[at..].chars().next()))
        || words::starts_part(text.as_bytes(), at)
}
