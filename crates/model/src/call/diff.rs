//! Changes to files, as lines with their changed words marked.

use std::ops::Range;

use autopilot_protocol::op::Diff;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::BodyRow;
use super::exact::{self, Exact};
use crate::markdown::split_lines;

const CONTEXT_LINES: usize = 3;
/// Comparing takes time with the square of what differs, so more than this shows as replaced whole.
const COMPARED_LINES: usize = 2_000;
const COMPARED_LINE_BYTES: usize = 400;

/// What happened to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Change {
    Kept,
    Removed,
    Added,
}

/// One line, or one piece of a very long one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    /// What happened to it.
    pub change: Change,
    /// Its number in the old file if it was removed, else in the new, where that is known.
    pub number: Option<usize>,
    /// Whether it is a line's first piece.
    pub starts_line: bool,
    /// Its text.
    pub text: Exact,
    /// The words that differ from its counterpart's.
    pub changed_words: Vec<Range<usize>>,
}

pub(crate) fn rows(diffs: &[Diff]) -> Vec<BodyRow> {
    let mut rows = Vec::new();
    for diff in diffs {
        let how = if diff.old.is_some() { "" } else { " (written whole)" };
        rows.push(BodyRow::Label(format!("{}{how}", exact::show(&diff.path).text.replace('\n', "\\n"))));
        let [old, new] = [diff.old.as_deref().unwrap_or_default(), &diff.new]
            .map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        for (index, group) in group_diff_ops(compare(&old, &new), CONTEXT_LINES).iter().enumerate() {
            rows.extend((index > 0).then(|| BodyRow::Remark("⋯".to_owned())));
            for (tag, olds, news) in group.iter().map(DiffOp::as_tag_tuple) {
                let sides = [
                    (Change::Removed, &old, olds.clone(), &new, news.clone()),
                    (Change::Added, &new, news, &old, olds),
                ];
                for (change, own, range, others, other_range) in
                    sides.into_iter().skip(usize::from(tag == DiffTag::Equal))
                {
                    let change = if tag == DiffTag::Equal { Change::Kept } else { change };
                    for (offset, index) in range.enumerate() {
                        let counterpart = most_alike(own[index], &others[other_range.clone()], offset)
                            .filter(|_| tag == DiffTag::Replace);
                        push_line(
                            &mut rows,
                            change,
                            diff.line.map(|first| first.saturating_add(index)),
                            own[index],
                            counterpart,
                        );
                    }
                }
            }
        }
    }
    rows
}

fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_len, new_len) = (old.len() - head - tail, new.len() - head - tail);
    if old_len + new_len <= COMPARED_LINES {
        return capture_diff_slices(Algorithm::Myers, old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: head },
        DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
        DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
    ]
}

/// Of the lines near `position`, the one that starts and ends most like `line`.
fn most_alike<'a>(line: &str, others: &[&'a str], position: usize) -> Option<&'a str> {
    let shared = |(own, other): &(u8, u8)| own == other;
    let likeness = |other: &&&str| {
        line.bytes().zip(other.bytes()).take_while(shared).count()
            + line.bytes().rev().zip(other.bytes().rev()).take_while(shared).count()
    };
    others
        .iter()
        .skip(position.saturating_sub(CONTEXT_LINES))
        .take(2 * CONTEXT_LINES + 1)
        .max_by_key(likeness)
        .copied()
}

fn push_line(
    rows: &mut Vec<BodyRow>,
    change: Change,
    mut number: Option<usize>,
    line: &str,
    counterpart: Option<&str>,
) {
    let bare =
        |line: &'_ str| line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line).to_owned();
    let (line, counterpart) = (bare(line), counterpart.map(bare));
    let Some(counterpart) = counterpart.filter(|other| other.len().max(line.len()) <= COMPARED_LINE_BYTES)
    else {
        let piece = |(index, text)| {
            BodyRow::Diff(Line {
                change,
                number: number.take(),
                starts_line: index == 0,
                text: exact::show(text),
                changed_words: Vec::new(),
            })
        };
        return rows.extend(split_lines(&line).enumerate().map(piece));
    };
    let (own, mut text, mut changed_words) = (words(&line), Exact::default(), Vec::new());
    for op in capture_diff_slices(Algorithm::Myers, &words(&counterpart), &own) {
        let range = text.push(&own[op.new_range()].concat());
        changed_words.extend((op.tag() != DiffTag::Equal && !range.is_empty()).then_some(range));
    }
    // Where nearly all differs, marks only add noise.
    if 3 * changed_words.iter().map(Range::len).sum::<usize>() > 2 * text.text.len() {
        changed_words.clear();
    }
    rows.push(BodyRow::Diff(Line { change, number, starts_line: true, text, changed_words }));
}

/// Runs of letters and digits, and every other character alone.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut start) = (Vec::new(), 0);
    for (at, mark) in line.match_indices(|letter: char| !letter.is_alphanumeric()) {
        words.extend([&line[start..at], mark].into_iter().filter(|word| !word.is_empty()));
        start = at + mark.len();
    }
    words.extend((start < line.len()).then(|| &line[start..]));
    words
}
