//! This process's environment, in the form in which an agent's module reads it.

use std::env;

use autopilot_agents::program::Environment;

pub(crate) fn current() -> Environment {
    Environment { home: env::home_dir(), variable: |name| env::var_os(name) }
}
