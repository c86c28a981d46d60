//! The agent programs on the hub's machine: whether their hooks are installed, and their past sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// The reply of `GET /api/local/terminals`, which is about every program in use, or about the one that it names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terminals {
    /// Whether every hook is installed.
    pub has_hooks: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<HookedProgram>,
    /// Latest first.
    pub transcripts: Vec<Transcript>,
}

/// A program that can report from a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HookedProgram {
    pub name: String,
    /// The name that its makers use.
    pub title: String,
    pub has_hooks: bool,
    /// What the user must still do for installed hooks to run, as sentences.
    pub advice: Vec<String>,
}

/// A past session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Transcript {
    pub id: String,
    /// The name of the program whose session it is.
    pub program: String,
    /// Its title, or else its first prompt.
    pub title: String,
    pub folder: Option<String>,
    /// When it was last written to.
    pub changed_at: Timestamp,
}
