//! The colours and the changed words of a diff's lines.

use std::ops::Range;

use autopilot_protocol::review::{DiffLine, LineKind};

use crate::call::compare;
use crate::code::{Token, syntax};

/// The words of a longer run of changed lines are not compared.
const COMPARED_RUN: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineStyles {
    pub tokens: Vec<(Range<usize>, Token)>,
    /// The bytes that the other side does not have.
    pub changed_words: Vec<Range<usize>>,
}

/// The styles of the lines `wanted` of one hunk.
pub(super) fn of_lines(hunk: &[DiffLine], wanted: Range<usize>, language: &str) -> Vec<LineStyles> {
    let mut styles = vec![LineStyles::default(); wanted.len()];
    let lines = &hunk[wanted.clone()];
    // Each side is a text of its own, in which a string or a comment may span lines.
    if lines.iter().any(|line| line.kind == LineKind::Removed) {
        highlight(lines, LineKind::Added, language, &mut styles);
    }
    highlight(lines, LineKind::Removed, language, &mut styles);

    let mut index = wanted.start;
    while index < wanted.end {
        let run = run_around(hunk, index);
        for (line, words) in run.clone().zip(changed_words(&hunk[run.clone()])) {
            if wanted.contains(&line) {
                styles[line - wanted.start].changed_words = words;
            }
        }
        index = run.end.max(index + 1);
    }
    styles
}

/// Highlights all of `lines` but those of the kind `skipped`.
fn highlight(lines: &[DiffLine], skipped: LineKind, language: &str, styles: &mut [LineStyles]) {
    let side = lines.iter().zip(styles).filter(|(line, _)| line.kind != skipped);
    let (texts, styles): (Vec<_>, Vec<_>) = side.map(|(line, style)| (line.text.as_str(), style)).unzip();
    for (tokens, style) in syntax::tokens_of_lines(&texts, language).into_iter().zip(styles) {
        style.tokens = tokens;
    }
}

/// The changed lines next to the one at `index`. It stops just past [`COMPARED_RUN`] in each direction.
fn run_around(hunk: &[DiffLine], index: usize) -> Range<usize> {
    let is_changed = |line: &&DiffLine| line.kind != LineKind::Context;
    if !is_changed(&&hunk[index]) {
        return index..index;
    }
    let before = hunk[..index].iter().rev().take(COMPARED_RUN).take_while(is_changed).count();
    let after = hunk[index..].iter().take(COMPARED_RUN + 1).take_while(is_changed).count();
    index - before..index + after
}

/// For each line of a run, in which the removed lines come first. It is empty if there is nothing to compare.
fn changed_words(run: &[DiffLine]) -> Vec<Vec<Range<usize>>> {
    let removed = run.iter().take_while(|line| line.kind == LineKind::Removed).count();
    if removed == 0 || removed == run.len() || run.len() > COMPARED_RUN {
        return Vec::new();
    }
    // With their ends, so that no word matches across two lines.
    let texts: Vec<_> = run.iter().map(|line| format!("{}\n", syntax::styled_part(&line.text))).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let mut words = compare::words(&texts[..removed], &texts[removed..]);
    let is_indent = |bytes: &Range<usize>, line: &DiffLine| line.text[..bytes.end].trim_start().is_empty();
    let has_other_words =
        words.iter().zip(run).any(|(changed, line)| changed.iter().any(|bytes| !is_indent(bytes, line)));
    for (changed, line) in words.iter_mut().zip(run) {
        // One line's indent is as like another's as its own, so it is marked only where nothing else changed.
        changed.retain(|bytes| !has_other_words || !is_indent(bytes, line));
        // Where nearly all differs, marks only add noise.
        if 3 * changed.iter().map(Range::len).sum::<usize>() > 2 * line.text.trim_start().len() {
            changed.clear();
        }
    }
    words
}
