//! Where Claude Code keeps its files.

use std::path::PathBuf;

use crate::program::Environment;

pub(super) fn folder(environment: &Environment) -> Option<PathBuf> {
    match (environment.variable)("CLAUDE_CONFIG_DIR") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(environment.home.as_ref()?.join(".claude")),
    }
}
