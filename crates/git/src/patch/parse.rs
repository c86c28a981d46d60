//! Reads the patches that git prints. One that is cut short gives the lines that it has.

use autopilot_domain::patch::extend_hunks;
use autopilot_protocol::review::Hunk;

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
        extend_hunks(&mut self.hunks, line);
        if self.hunks.is_empty()
            && let Some(path) = named_path(line)
        {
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
