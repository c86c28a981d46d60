//! Finds the lines and the words in which two texts differ.

use std::ops::Range;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag, DiffableStr};

/// Comparing takes time with the square of what differs, so more lines than this show as replaced whole.
const COMPARED_LINES: usize = 2_000;
/// For the same reason, words are compared only within a replacement of at most this size.
const COMPARED_BYTES: usize = 8 * 1024;

pub(super) fn lines(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let old_len = old.len() - head - tail;
    let new_len = new.len() - head - tail;
    if old_len + new_len <= COMPARED_LINES {
        return compare(old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: head },
        DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
        DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
    ]
}

/// The changed bytes of each line of `old`, and then of each line of `new`. It is empty if they are too long.
pub(crate) fn words(old: &[&str], new: &[&str]) -> Vec<Vec<Range<usize>>> {
    if old.iter().chain(new).map(|line| line.len()).sum::<usize>() > COMPARED_BYTES {
        return Vec::new();
    }
    let lines: Vec<_> = old.iter().chain(new).map(|line| line.tokenize_unicode_words()).collect();
    let (old_lines, new_lines) = lines.split_at(old.len());
    let ops = compare(&old_lines.concat(), &new_lines.concat());
    let old_words = ops.iter().flat_map(|op| op.old_range().map(|_| op.tag()));
    let new_words = ops.iter().flat_map(|op| op.new_range().map(|_| op.tag()));
    let mut tags = old_words.chain(new_words);
    lines.iter().map(|words| changed_bytes(words, &mut tags)).collect()
}

/// Takes one of `tags` for each word.
fn changed_bytes(words: &[&str], tags: impl Iterator<Item = DiffTag>) -> Vec<Range<usize>> {
    let mut changed: Vec<Range<usize>> = Vec::new();
    let mut end = 0;
    for (word, tag) in words.iter().zip(tags) {
        let start = end;
        end += word.len();
        if tag == DiffTag::Equal || word.ends_with('\n') {
            continue;
        }
        match changed.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => changed.push(start..end),
        }
    }
    changed
}

/// The library's shorter calls choose an algorithm as they run, which puts all six into the browser's module.
fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut capture = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut capture, old, 0..old.len(), new, 0..new.len());
    capture.into_inner().into_inner().into_ops()
}
