//! What is read from a repository, whichever kind it is.

use autopilot_protocol::browse::Node;
use autopilot_protocol::queue::ImageType;
use autopilot_text::plain::first_characters;
use autopilot_text::unicode;

/// What is at a path.
pub enum Content {
    File { bytes: Vec<u8>, is_start: bool },
    Other(Node),
}

impl Content {
    pub fn whole(bytes: Vec<u8>) -> Self {
        Self::File { bytes, is_start: false }
    }

    pub fn into_node(self) -> Node {
        match self {
            Self::File { bytes, .. } if ImageType::of_content(&bytes).is_some() => Node::Image,
            Self::File { bytes, is_start } => Node::of_text(unicode::decode(&bytes), is_start),
            Self::Other(node) => node,
        }
    }
}

pub fn link_line(target: &str) -> Node {
    Node::special(format!(
        "This is a link to {target:?}. Only a link to something in the repository is followed."
    ))
}

pub fn submodule_line(commit: &str) -> Node {
    let commit = first_characters(commit, 7);
    Node::special(format!("This is a submodule, at commit {commit}. Its files are in another repository."))
}

/// The files that have some text.
pub struct FilesFound {
    /// Some or all of them.
    pub paths: Vec<String>,
    pub file_count: usize,
    /// `None` if only the files were counted.
    pub line_count: Option<u64>,
    /// Whether the search ended before it had looked everywhere.
    pub is_cut_short: bool,
}
