//! Where Claude Code keeps its files.

use std::path::PathBuf;

use crate::program::Environment;

pub(super) fn folder(environment: &Environment) -> Option<PathBuf> {
    environment.path_or("CLAUDE_CONFIG_DIR", ".claude")
}
