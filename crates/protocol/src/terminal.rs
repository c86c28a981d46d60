//! An agent program on the hub's machine: whether its hooks are installed, and its past sessions.

use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// The reply of `GET /api/local/terminals/{program}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Terminals {
    /// Whether every hook is in its settings.
    pub has_hooks: bool,
    /// Latest first.
    pub transcripts: Vec<Transcript>,
}

/// A past session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Transcript {
    pub id: String,
    /// Its title, or else its first prompt.
    pub title: String,
    pub folder: Option<String>,
    /// When it was last written to.
    pub changed_at: Timestamp,
}
