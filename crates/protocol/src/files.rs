//! A checkout's files, for completing a mention of one.

mod index;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::RoomId;
pub use index::FileIndex;

/// Whose files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileSource {
    /// Those in the folder of the agent with this name.
    Agent(RoomId, String),
    /// Those in a folder of the hub's machine.
    Folder(String),
}

/// The reply of the routes that list files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileListing {
    /// The same for as long as the paths are.
    pub revision: String,
    /// Relative to the folder, the shallowest first. `None` if the caller has this revision already.
    pub paths: Option<Vec<String>>,
    /// Whether there are more than these.
    pub is_cut: bool,
}
