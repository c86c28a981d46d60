//! Changes to files, as lines with their changed words marked.

use std::ops::Range;

use autopilot_protocol::op::Diff;
use similar::{DiffOp, DiffTag, group_diff_ops};

use super::compare;
use super::exact::{self, Exact};
use super::line_ends::{self, Lines};
use super::row::{BodyRow, FileLabel};
pub use super::row::{Change, DiffLine as Line};
use crate::code::split_lines;

const CONTEXT_LINES: usize = 3;
/// A longer line may be split into several rows, and has no marks.
const MARKED_LINE_BYTES: usize = 400;

pub(crate) fn rows(diffs: &[Diff]) -> Vec<BodyRow> {
    rows_within(diffs, None)
}

/// With paths as seen from `folder`.
pub(super) fn rows_within(diffs: &[Diff], folder: Option<&str>) -> Vec<BodyRow> {
    let mut rows = Vec::new();
    let mut last_path = None;
    for diff in diffs {
        let is_same_file = last_path.replace(&diff.path) == Some(&diff.path);
        let mut changes = Vec::new();
        push_changes(&mut changes, diff);
        let first_changed = changes.iter().find_map(|row| match row {
            BodyRow::Diff(line) if line.change != Change::Kept => line.number,
            _ => None,
        });
        let label = |remark| BodyRow::File(FileLabel::new(&diff.path, folder, first_changed, remark));
        rows.push(match (diff.old.as_deref(), diff.line) {
            (None, _) => label(" (written whole)"),
            _ if is_same_file => gap(),
            (Some(""), Some(1)) => label(" (new or empty file)"),
            _ => label(""),
        });
        rows.append(&mut changes);
    }
    rows
}

fn gap() -> BodyRow {
    BodyRow::Remark("⋯".to_owned())
}

fn push_changes(rows: &mut Vec<BodyRow>, diff: &Diff) {
    let (before, after) = (Lines::new(diff.old.as_deref().unwrap_or_default()), Lines::new(&diff.new));
    let (old, new) = (before.split(), after.split());
    let ops = compare::lines(&old, &new);
    rows.extend(line_ends::remark(&before, &after, &ops).map(BodyRow::Remark));
    for (index, hunk) in group_diff_ops(ops, CONTEXT_LINES).iter().enumerate() {
        if index > 0 {
            rows.push(gap());
        }
        for op in hunk {
            push_op(rows, op, &old, &new, diff.line);
        }
    }
}

fn push_op(rows: &mut Vec<BodyRow>, op: &DiffOp, old: &[&str], new: &[&str], first_line: Option<usize>) {
    let (tag, old_range, new_range) = op.as_tag_tuple();
    let mut marks = match tag {
        DiffTag::Replace => compare::words(&old[old_range.clone()], &new[new_range.clone()]).into_iter(),
        DiffTag::Equal | DiffTag::Delete | DiffTag::Insert => Vec::new().into_iter(),
    };
    let mut push = |change, lines: &[&str], range: Range<usize>| {
        for index in range {
            let number = first_line.map(|first| first.saturating_add(index));
            push_line(rows, change, number, lines[index], &marks.next().unwrap_or_default());
        }
    };
    if tag == DiffTag::Equal {
        push(Change::Kept, new, new_range);
    } else {
        push(Change::Removed, old, old_range);
        push(Change::Added, new, new_range);
    }
}

fn push_line(
    rows: &mut Vec<BodyRow>,
    change: Change,
    number: Option<usize>,
    line: &str,
    marks: &[Range<usize>],
) {
    let line = line.strip_suffix('\n').unwrap_or(line);
    if !marks.is_empty() && line.len() <= MARKED_LINE_BYTES {
        let (text, changed_words) = mark(line, marks);
        rows.push(BodyRow::Diff(Line { change, number, starts_line: true, text, changed_words }));
        return;
    }
    for (index, piece) in split_lines(line).enumerate() {
        rows.push(BodyRow::Diff(Line {
            change,
            number: number.filter(|_| index == 0),
            starts_line: index == 0,
            text: exact::show(piece),
            changed_words: Vec::new(),
        }));
    }
}

/// `line` as it is shown, and where in that its `marks` are. No mark covers a line's end.
fn mark(line: &str, marks: &[Range<usize>]) -> (Exact, Vec<Range<usize>>) {
    let mut text = Exact::default();
    let mut changed = Vec::new();
    let mut end = 0;
    for mark in marks {
        text.push(&line[end..mark.start]);
        changed.push(text.push(&line[mark.clone()]));
        end = mark.end;
    }
    text.push(&line[end..]);
    // Where nearly all differs, marks only add noise.
    if 3 * changed.iter().map(Range::len).sum::<usize>() > 2 * text.text.len() {
        changed.clear();
    }
    (text, changed)
}

#[cfg(test)]
mod tests {
    use autopilot_protocol::op::Diff;

    use super::{BodyRow, Change, Line, exact, rows};

    fn diff(old: &str, new: &str) -> Diff {
        Diff { path: "a".to_owned(), old: Some(old.to_owned()), new: new.to_owned(), line: None }
    }

    fn remarks(old: &str, new: &str) -> Vec<String> {
        let remark = |row| if let BodyRow::Remark(text) = row { Some(text) } else { None };
        rows(&[diff(old, new)]).into_iter().filter_map(remark).collect()
    }

    fn lines(old: &str, new: &str) -> Vec<Line> {
        let lines = rows(&[diff(old, new)]).into_iter().filter_map(|row| match row {
            BodyRow::Diff(line) => Some(line),
            _ => None,
        });
        lines.collect()
    }

    fn marked(line: &Line) -> Vec<&str> {
        line.changed_words.iter().map(|range| &line.text.text[range.clone()]).collect()
    }

    #[test]
    fn only_the_words_that_differ_are_marked() {
        let lines = lines("let total = sum(prices);\n", "// New.\nlet total = sum(costs);\n");
        assert_eq!(lines.iter().map(marked).collect::<Vec<_>>(), [vec!["prices"], vec![], vec!["costs"]]);
    }

    #[test]
    fn changed_line_ends_are_one_remark_and_mark_no_line() {
        let old: String = (0..30).map(|tray| format!("tray_{tray} = {tray}\r\n")).collect();
        let new = old.replace("\r\n", "\n").replace("= 20", "= 99");
        let changed = lines(&old, &new).into_iter().filter(|line| line.change != Change::Kept);
        assert_eq!(changed.map(|line| line.text.text).collect::<Vec<_>>(), ["tray_20 = 20", "tray_20 = 99"]);
        assert_eq!(remarks(&old, &new), ["Line ends change from CRLF to LF on 30 lines."]);
    }

    #[test]
    fn no_change_of_line_ends_goes_unsaid() {
        assert_eq!(remarks("a\nb\n", "a\r\nb\n"), ["Line ends change from LF to CRLF on 1 line."]);
        assert_eq!(remarks("a\n", "a\nb\r\n"), ["It adds 1 line ending in CRLF."]);
        assert_eq!(remarks("a\n", "a"), ["The last line end is removed."]);
        assert_eq!(remarks("a", "a\r\n"), ["A last line end is added."]);
        assert_eq!(remarks("a\r\n", "b\r\nc\r\n"), [""; 0]);
    }

    #[test]
    fn marking_loses_no_text_whatever_the_line_ends() {
        const PIECES: [&str; 8] = ["a", "bc", " ", "é\u{301}", "\u{202e}", "\r", "\n", "\r\n"];
        // Every text of up to four pieces, against one that shares no line with it.
        let other = "a bc z\r\n";
        for number in 0..PIECES.len().pow(4) {
            let text: String = (0..4).map(|place| PIECES[number / 8usize.pow(place) % 8]).collect();
            let added = lines(other, &text).into_iter().filter(|line| line.change == Change::Added);
            let shown: Vec<_> = added.map(|line| line.text.text).collect();
            let expected: Vec<_> = text.lines().map(|line| exact::show(line).text).collect();
            assert_eq!(shown, expected, "{text:?}");
        }
    }
}
