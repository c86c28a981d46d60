//! This process's environment.

use std::env;
use std::path::{Path, PathBuf};

use autopilot_agents::program::Environment;

/// In the form in which an agent's module reads it.
pub(crate) fn current() -> Environment {
    Environment { home: env::home_dir(), variable: |name| env::var_os(name) }
}

/// With no home folder, `path` stays as it is.
pub(crate) fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
