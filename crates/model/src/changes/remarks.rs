//! What there is to say of a file besides its lines.

use autopilot_protocol::review::{Entry, EntryKind, FileChange, LineCount, LineEnd, LineKind};

use super::lines::FileLines;
use crate::call::exact;
use crate::words;

/// The formats that both platforms decode.
const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

pub(super) fn is_image(change: &FileChange) -> bool {
    let extension = change.path.rsplit_once('.').map_or("", |(_, extension)| extension);
    change.lines.is_none() && IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether each side that it has is of this kind.
pub(super) fn is_all(change: &FileChange, kind: EntryKind) -> bool {
    change.old.iter().chain(&change.new).all(|entry| entry.kind == kind)
}

pub(super) fn of_change(change: &FileChange) -> Option<String> {
    let renaming = change.old_path.as_ref().map(|path| format!("Renamed from {}.", exact::one_line(path)));
    let mut remarks = Vec::from_iter(renaming);
    remarks.extend(of_kinds(change.old.as_ref(), change.new.as_ref()));
    let has_same_content =
        change.old.as_ref().map(|old| &old.object) == change.new.as_ref().map(|new| &new.object);
    let content = match change.lines {
        _ if is_all(change, EntryKind::Submodule) => None,
        _ if has_same_content => Some("Its content is the same."),
        None if is_image(change) => None,
        None => Some("A binary file, which has no lines to show."),
        Some(LineCount { added: 0, removed: 0 }) => Some("An empty file."),
        Some(_) => None,
    };
    remarks.extend(content.map(str::to_owned));
    (!remarks.is_empty()).then(|| remarks.join(" "))
}

fn of_kinds(old: Option<&Entry>, new: Option<&Entry>) -> Option<String> {
    use EntryKind::{Executable, File, Link, Submodule};
    let commit =
        |entry: Option<&Entry>| entry.map(|entry| entry.object.short().to_owned()).unwrap_or_default();
    Some(match (old.map(|old| old.kind), new.map(|new| new.kind)) {
        (None, None) => "This file is not among these changes.".to_owned(),
        (Some(Submodule), Some(Submodule)) => {
            format!("A submodule, moved from commit {} to {}.", commit(old), commit(new))
        }
        (None, Some(Submodule)) => format!("A submodule, added at commit {}.", commit(new)),
        (Some(Submodule), None) => format!("A submodule, removed at commit {}.", commit(old)),
        (None | Some(Link), Some(Link)) | (Some(Link), None) => {
            "A symbolic link. Its line is where it points.".to_owned()
        }
        (None, Some(Executable)) => "It is executable.".to_owned(),
        (Some(File), Some(Executable)) => "It is now executable.".to_owned(),
        (Some(Executable), Some(File)) => "It is no longer executable.".to_owned(),
        (Some(old), Some(new)) if old != new => format!("It was {}, and is now {}.", noun(old), noun(new)),
        _ => return None,
    })
}

fn noun(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::File => "a file",
        EntryKind::Executable => "an executable file",
        EntryKind::Link => "a symbolic link",
        EntryKind::Submodule => "a submodule",
    }
}

pub(super) fn of_line_ends(lines: &FileLines) -> Option<String> {
    if !lines.has_only_line_ends {
        return None;
    }
    let has = |kind, end| lines.iter().any(|line| line.kind() == kind && line.end() == end);
    let direction = match (has(LineKind::Removed, LineEnd::CrLf), has(LineKind::Added, LineEnd::CrLf)) {
        (true, false) => ", from CRLF to LF",
        (false, true) => ", from LF to CRLF",
        _ => "",
    };
    Some(format!("Only line ends change{direction}."))
}

pub(super) fn of_cut(lines: &FileLines) -> Option<String> {
    lines.is_cut.then(|| {
        let shown = words::count(lines.count() as u64, "line");
        format!("This diff is too large, and is cut after {shown}. Read the rest with git diff.")
    })
}
