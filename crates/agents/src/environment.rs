//! Where a program keeps its files.

use std::ffi::OsString;
use std::path::PathBuf;

/// The parts of a process's environment that say where a program keeps its files.
pub struct Environment {
    pub home: Option<PathBuf>,
    pub variable: fn(&str) -> Option<OsString>,
}

impl Environment {
    /// The path in the variable `name`, unless that is unset or empty.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        (self.variable)(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// The path in the variable `name`, or else `default` in the home folder.
    pub fn path_or(&self, name: &str, default: &str) -> Option<PathBuf> {
        self.path(name).or_else(|| Some(self.home.as_ref()?.join(default)))
    }
}
