//! The registry of agent programs.

use autopilot_protocol::action::{ToolAction, ToolKind};
use serde_json::Value;

use crate::program::{Dialect, Program};

/// Declares each module and lists its `PROGRAM`, so that an agent cannot be compiled in and left unlisted.
macro_rules! register {
    ($($module:ident,)*) => {
        $(mod $module;)*

        /// Every program, in the order in which they are offered.
        pub const ALL: &[&dyn Program] = &[$($module::PROGRAM),*];
    };
}

register! {
    claude,
    codex,
    gemini,
    opencode,
    goose,
    copilot,
    cursor,
    qwen,
    kimi,
    auggie,
    vibe,
}

/// The program that is meant wherever none is named. Installed hooks and stored sessions rely on this.
pub const DEFAULT: &dyn Program = claude::PROGRAM;

pub fn is_default(program: &dyn Program) -> bool {
    program.name() == DEFAULT.name()
}

pub fn find(name: &str) -> Option<&'static dyn Program> {
    ALL.iter().copied().find(|program| program.name() == name)
}

/// The program of this name, or the default if there is no name.
pub fn find_or_default(name: Option<&str>) -> Option<&'static dyn Program> {
    name.map_or(Some(DEFAULT), find)
}

pub fn dialects() -> impl Iterator<Item = &'static dyn Dialect> {
    ALL.iter().map(|program| program.dialect())
}

/// The program that introduces itself over ACP as `reported`.
pub fn introduced_as(reported: &str) -> Option<&'static dyn Program> {
    ALL.iter().copied().find(|program| program.dialect().is_spoken_by(reported))
}

/// The action of a call whose program is not known, by the first program that knows its tool.
pub fn action(tool: &str, input: &Value) -> ToolAction {
    let mut actions = dialects().map(|dialect| dialect.action(tool, input));
    actions.find(|action| action.kind != ToolKind::Other).unwrap_or_else(|| ToolAction::infer(tool, input))
}

#[cfg(test)]
mod tests {
    use super::{ALL, DEFAULT, find};

    #[test]
    fn each_program_has_a_command_and_a_name_of_its_own_that_fits_a_route() {
        for program in ALL {
            let name = program.name();
            assert!(name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')), "{name}");
            assert_eq!(ALL.iter().filter(|other| other.name() == name).count(), 1, "{name}");
            assert_eq!(find(name).map(|found| found.title()), Some(program.title()));
            assert!(!program.command().is_empty(), "{name}");
        }
    }

    #[test]
    fn the_default_is_offered_first() {
        assert_eq!(ALL[0].name(), DEFAULT.name());
    }
}
