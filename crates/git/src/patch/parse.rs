//! Reads the patches that git prints. One that is cut short gives the lines that it has.

use autopilot_protocol::review::{DiffLine, Hunk, LineEnd, LineKind, Lines};

use crate::path::GitPath;

pub(super) struct FilePatch {
    /// Its new path, or its old one if it was deleted.
    pub path: GitPath,
    pub hunks: Vec<Hunk>,
}

pub(super) fn files(patch: &[u8]) -> Vec<FilePatch> {
    let mut files: Vec<FilePatch> = Vec::new();
    for line in patch.split_inclusive(|byte| *byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        // Each line of a file starts with a sign, so none can pass for a header.
        if line.starts_with(b"diff --git ") {
            files.push(FilePatch { path: GitPath::default(), hunks: Vec::new() });
        } else if let Some(file) = files.last_mut() {
            file.push(line);
        }
    }
    files
}

impl FilePatch {
    fn push(&mut self, line: &[u8]) {
        if let Some(hunk) = hunk_header(line) {
            self.hunks.push(hunk);
        } else if let Some(hunk) = self.hunks.last_mut() {
            push_line(&mut hunk.lines, line);
        } else if let Some(path) = named_path(line) {
            self.path = path;
        }
    }
}

/// The path in a line such as `+++ b/src/cart.js`. Git adds a tab to one that has a space.
fn named_path(line: &[u8]) -> Option<GitPath> {
    let name = line.strip_prefix(b"--- ").or_else(|| line.strip_prefix(b"+++ "))?;
    match GitPath::from_quoted(name.strip_suffix(b"\t").unwrap_or(name)).as_bytes() {
        [b'a' | b'b', b'/', path @ ..] => Some(GitPath::new(path)),
        _ => None,
    }
}

fn hunk_header(line: &[u8]) -> Option<Hunk> {
    let header = String::from_utf8_lossy(line.strip_prefix(b"@@ -")?);
    let (places, heading) = header.split_once(" @@")?;
    let (old, new) = places.split_once(" +")?;
    Some(Hunk { old: lines(old)?, new: lines(new)?, heading: heading.trim().to_owned(), lines: Vec::new() })
}

fn lines(place: &str) -> Option<Lines> {
    let (start, count) = place.split_once(',').unwrap_or((place, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    // Where there are none, git names the line before.
    Some(Lines { start: start + u32::from(count == 0), count })
}

fn push_line(lines: &mut Vec<DiffLine>, line: &[u8]) {
    let (kind, text) = match line {
        [b' ', text @ ..] => (LineKind::Context, text),
        [b'+', text @ ..] => (LineKind::Added, text),
        [b'-', text @ ..] => (LineKind::Removed, text),
        [b'\\', ..] => {
            if let Some(last) = lines.last_mut() {
                if last.end == LineEnd::CrLf {
                    last.text.push('\r');
                }
                last.end = LineEnd::None;
            }
            return;
        }
        _ => return,
    };
    let (text, end) = text.strip_suffix(b"\r").map_or((text, LineEnd::Lf), |text| (text, LineEnd::CrLf));
    lines.push(DiffLine { kind, text: String::from_utf8_lossy(text).into_owned(), end });
}
