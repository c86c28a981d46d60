//! Line ends, which cannot be seen. A diff compares lines without them, and says once how they change.

use similar::DiffOp;

use crate::words;

/// The lines of a text.
pub(super) struct Lines {
    /// With one LF after each line, whatever it ended in.
    text: String,
    ends: Vec<LineEnd>,
}

#[derive(Clone, Copy, PartialEq)]
enum LineEnd {
    Lf,
    CrLf,
    /// Only the last line can lack one.
    Missing,
}

impl Lines {
    pub(super) fn new(source: &str) -> Self {
        let mut lines = Self { text: String::with_capacity(source.len() + 1), ends: Vec::new() };
        for line in source.split_inclusive('\n') {
            let (content, end) = match (line.strip_suffix("\r\n"), line.strip_suffix('\n')) {
                (Some(content), _) => (content, LineEnd::CrLf),
                (None, Some(content)) => (content, LineEnd::Lf),
                (None, None) => (line, LineEnd::Missing),
            };
            lines.text.extend([content, "\n"]);
            lines.ends.push(end);
        }
        lines
    }

    /// Each ends in LF.
    pub(super) fn split(&self) -> Vec<&str> {
        self.text.split_inclusive('\n').collect()
    }
}

/// How the line ends change, if they do. `ops` turn the lines of `old` into those of `new`.
pub(super) fn remark(old: &Lines, new: &Lines, ops: &[DiffOp]) -> Option<String> {
    let (mut to_lf, mut to_crlf, mut added_crlf) = (0, 0, 0);
    for op in ops {
        let (before, after) = (&old.ends[op.old_range()], &new.ends[op.new_range()]);
        for (index, end) in after.iter().enumerate() {
            match (before.get(index), end) {
                (Some(LineEnd::CrLf), LineEnd::Lf) => to_lf += 1,
                (Some(LineEnd::Lf), LineEnd::CrLf) => to_crlf += 1,
                (None, LineEnd::CrLf) => added_crlf += 1,
                _ => {}
            }
        }
    }
    let mut sentences = Vec::new();
    for (count, change) in [(to_lf, "CRLF to LF"), (to_crlf, "LF to CRLF")] {
        if count > 0 {
            sentences.push(format!("Line ends change from {change} on {}.", words::count(count, "line")));
        }
    }
    if added_crlf > 0 && !old.ends.contains(&LineEnd::CrLf) {
        sentences.push(format!("It adds {} ending in CRLF.", words::count(added_crlf, "line")));
    }
    let lacks_end = |lines: &Lines| lines.ends.last().map(|end| *end == LineEnd::Missing);
    match (lacks_end(old), lacks_end(new)) {
        (Some(false), Some(true)) => sentences.push("The last line end is removed.".to_owned()),
        (Some(true), Some(false)) => sentences.push("A last line end is added.".to_owned()),
        _ => {}
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
