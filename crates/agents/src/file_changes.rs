//! Sets the changes that a request proposes against the files as they are.
//!
//! An agent gives only the text that it writes or replaces. What an overwrite destroys, and where an edit lands,
//! is in the file, which the caller reads where the agent runs.

use std::collections::HashMap;
use std::ops::Range;

use autopilot_domain::update::can_show_whole;
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::Diff;
use serde_json::{Value, json};

/// The most bytes of a file that is compared, before and after the change.
pub const FILE_LIMIT: usize = 512 * 1024;
/// The most changes of one request that are looked up, since each costs a pass over its file.
const CHANGE_LIMIT: usize = 100;
const CONTEXT_LINES: usize = 3;
/// The usual name of the argument which says that an edit applies to every occurrence.
const REPLACE_ALL: &str = "replace_all";

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileState {
    Absent,
    Text(String),
    Unknown(Obstacle),
}

/// Why a change cannot be shown in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    TooLarge,
    NotText,
    NotAFile,
    /// It is among the hub's own files, which hold keys.
    Private,
    /// Nothing shows that the agent sees the same files as this machine.
    Elsewhere,
    Unreadable(std::io::ErrorKind),
    /// The text to replace is not in the file.
    NoMatch,
    /// The text to replace is there this many times.
    Ambiguous(usize),
    /// An earlier change to the file could not be followed.
    EarlierChange,
}

impl Obstacle {
    /// To follow the word "because".
    fn describe(&self) -> String {
        match self {
            Self::TooLarge => format!("it is or would be over {} KiB", FILE_LIMIT / 1024),
            Self::NotText => "it is not UTF-8 text".to_owned(),
            Self::NotAFile => "it is not a regular file".to_owned(),
            Self::Private => "it is in Autopilot's data folder".to_owned(),
            Self::Elsewhere => "its folder was not found on this machine".to_owned(),
            Self::Unreadable(cause) => format!("it cannot be read ({cause})"),
            Self::NoMatch => "the text to replace was not found in it".to_owned(),
            Self::Ambiguous(count) => format!("the text to replace is in it {count} times"),
            Self::EarlierChange => "an earlier change to it could not be followed".to_owned(),
        }
    }
}

/// Gives each diff of `approval` what it replaces, its line number and the lines around it. A diff for which
/// that cannot be done stays as the agent gave it, and an omission says why. No path is added or dropped.
pub fn complete(approval: &mut Approval, mut read: impl FnMut(&str) -> FileState) {
    const TOO_MANY: &str = "It changes too much to compare with the files, so what it replaces is not shown.";
    if approval.diffs.len() > CHANGE_LIMIT {
        return approval.omissions.push(TOO_MANY.to_owned());
    }
    let mut files = HashMap::new();
    let mut diffs = Vec::new();
    let mut omissions = Vec::new();
    let mut has_file_text = false;
    for (index, diff) in approval.diffs.iter().enumerate() {
        let file = files.entry(&diff.path).or_insert_with(|| {
            let file = read(&diff.path);
            has_file_text |= matches!(&file, FileState::Text(text) if !text.is_empty());
            file
        });
        match apply(diff, replaces_all(&approval.input, index), file) {
            Ok((placed, text)) => {
                diffs.extend(placed);
                *file = FileState::Text(text);
            }
            Err(obstacle) => {
                diffs.push(diff.clone());
                if obstacle != Obstacle::EarlierChange {
                    omissions.push(omission(diff, &obstacle));
                }
                *file = FileState::Unknown(Obstacle::EarlierChange);
            }
        }
    }
    if can_show_whole(&json!(diffs)) {
        let own = std::mem::replace(&mut approval.diffs, diffs);
        approval.agent_diffs = (has_file_text && own != approval.diffs).then_some(own);
        approval.omissions.extend(omissions);
    } else {
        approval.omissions.push(TOO_MANY.to_owned());
    }
}

fn replaces_all(input: &Value, index: usize) -> bool {
    input[REPLACE_ALL] == true || input["edits"][index][REPLACE_ALL] == true
}

fn omission(diff: &Diff, obstacle: &Obstacle) -> String {
    let (path, cause) = (&diff.path, obstacle.describe());
    match diff.old {
        None => format!("What this overwrites in {path} is not shown, because {cause}."),
        Some(_) => format!("This edit is shown as the agent gave it, and not in {path}, because {cause}."),
    }
}

/// The diffs that stand for `diff`, and the text that it leaves.
fn apply(diff: &Diff, replaces_all: bool, file: &FileState) -> Result<(Vec<Diff>, String), Obstacle> {
    let text = match file {
        FileState::Absent => "",
        FileState::Text(text) => text,
        FileState::Unknown(obstacle) => return Err(obstacle.clone()),
    };
    let whole = |new: String| {
        (
            vec![Diff {
                path: diff.path.clone(),
                old: Some(text.to_owned()),
                new: new.clone(),
                line: Some(1),
            }],
            new,
        )
    };
    let Some(old) = diff.old.as_deref().filter(|old| *old != text) else {
        return Ok(whole(diff.new.clone()));
    };
    // Agents write an edit with LF, and give it the file's own line ends as they make it.
    let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    let needs_crlf = is_crlf && !old.contains('\r') && !diff.new.contains('\r');
    let [old, new] =
        [old, &diff.new].map(|part| if needs_crlf { part.replace('\n', "\r\n") } else { part.to_owned() });

    let count = if old.is_empty() { 0 } else { text.matches(&old).count() };
    match count {
        0 => Err(Obstacle::NoMatch),
        2.. if !replaces_all => Err(Obstacle::Ambiguous(count)),
        _ if (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()))
            > FILE_LIMIT =>
        {
            Err(Obstacle::TooLarge)
        }
        // The lines of a key are masked only where they come with its armour, so such a file is not cut up.
        _ if text.contains("PRIVATE KEY") => Ok(whole(text.replace(&old, &new))),
        _ => Ok((hunks(&diff.path, text, &old, &new), text.replace(&old, &new))),
    }
}

/// Every replacement of `old` in `text`, with the lines around it. Each line number counts the hunks before it
/// as made.
fn hunks(path: &str, text: &str, old: &str, new: &str) -> Vec<Diff> {
    let line_starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let line_of = |byte: usize| line_starts.partition_point(|start| *start <= byte) - 1;
    let start_of = |line: usize| line_starts.get(line).copied().unwrap_or(text.len());

    let mut windows: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(old) {
        let first = line_of(at).saturating_sub(CONTEXT_LINES);
        let end = line_of(at + old.len()) + CONTEXT_LINES + 1;
        match windows.last_mut() {
            Some(last) if first <= last.end => last.end = end,
            _ => windows.push(first..end),
        }
    }
    let (mut lines_added, mut lines_removed) = (0, 0);
    let hunk = |lines: Range<usize>| {
        let before = &text[start_of(lines.start)..start_of(lines.end)];
        let after = before.replace(old, new);
        let line = Some(lines.start + lines_added - lines_removed + 1);
        lines_added += after.matches('\n').count();
        lines_removed += before.matches('\n').count();
        Diff { path: path.to_owned(), old: Some(before.to_owned()), new: after, line }
    };
    windows.into_iter().map(hunk).collect()
}

#[cfg(test)]
mod tests;
