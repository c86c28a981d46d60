//! What is at a path.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In bytes. A larger file is not opened.
pub const FILE_LIMIT: u64 = 10 * 1024 * 1024;
/// How much of a file fills any first screen.
pub const START_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct PathQuery {
    /// From the top of the repository, which is the empty path. In a folder, it may also be a whole path.
    pub path: String,
    /// A branch, a tag or a commit. By default, a folder's files as they are now, or GitHub's default branch.
    pub at: Option<String>,
    /// Whether the start of a long file will do.
    pub start: bool,
}

/// The reply of `GET /api/repository/path`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Opened {
    /// From the top of the repository.
    pub path: String,
    #[serde(flatten)]
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Node {
    Folder {
        /// Folders first, and then by name.
        entries: Vec<Entry>,
        /// What the list leaves out.
        remark: Option<String>,
    },
    Text {
        text: String,
        /// Whether more lines follow.
        is_start: bool,
    },
    /// `GET /api/repository/image` has its bytes.
    Image,
    /// Something that is there and cannot be shown, such as a binary file.
    Unshown {
        reason: String,
        /// Whether it is a file, which another program might open.
        is_file: bool,
    },
}

impl Node {
    /// A link, a submodule or anything else that is neither a file nor a folder.
    pub fn special(reason: String) -> Self {
        Self::Unshown { reason, is_file: false }
    }

    pub fn folder(mut entries: Vec<Entry>, remark: Option<String>) -> Self {
        entries.sort_by_cached_key(|entry| (entry.kind == NodeKind::File, natural_key(&entry.name)));
        Self::Folder { entries, remark }
    }

    /// The line for a file of `bytes` that is past [`FILE_LIMIT`].
    pub fn too_large(bytes: u64) -> Self {
        let reason = format!(
            "This file has {:.1} MiB, and the most that opens here is {} MiB.",
            bytes as f64 / f64::from(1 << 20),
            FILE_LIMIT >> 20
        );
        Self::Unshown { reason, is_file: true }
    }

    /// Text is what git takes for it: no null among the first 8,000 characters.
    pub fn of_text(mut text: String, is_start: bool) -> Self {
        if text.bytes().take(8_000).any(|byte| byte == 0) {
            let reason = "This is a binary file, which has no lines to show.".to_owned();
            return Self::Unshown { reason, is_file: true };
        }
        if is_start {
            text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
        }
        Self::Text { text, is_start }
    }
}

/// Puts `9.sql` before `10.sql`, by giving every number the same width.
fn natural_key(name: &str) -> Vec<u8> {
    const WIDTH: usize = 20;
    let mut key = Vec::new();
    for run in name.to_lowercase().as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + WIDTH.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub name: String,
    pub kind: NodeKind,
}

/// A submodule counts as a folder, and a link as a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Folder,
    File,
}
