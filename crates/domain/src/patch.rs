//! What git's patches and GitHub's have in common.

use autopilot_protocol::review::{DiffLine, Hunk, LineEnd, LineKind, Lines};

const LOCK_FILES: [&str; 6] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "go.sum",
    "Package.resolved",
];
const GENERATED_ENDINGS: [&str; 9] =
    [".lock", ".lockb", ".lockfile", ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py"];

/// Whether its name says that a program writes the file.
pub fn has_generated_name(path: &[u8]) -> bool {
    let name = path.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    LOCK_FILES.iter().any(|lock| name == lock.as_bytes())
        || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
}

/// The hunks of one file's patch.
pub fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    patch.split('\n').for_each(|line| extend_hunks(&mut hunks, line.as_bytes()));
    hunks
}

/// Takes in the next line of one file's patch, without its line feed. Lines before the first hunk change nothing.
pub fn extend_hunks(hunks: &mut Vec<Hunk>, line: &[u8]) {
    if let Some(hunk) = hunk_header(line) {
        hunks.push(hunk);
    } else if let Some(hunk) = hunks.last_mut() {
        push_line(&mut hunk.lines, line);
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
    Some(Lines { start: start.checked_add(u32::from(count == 0))?, count })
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
