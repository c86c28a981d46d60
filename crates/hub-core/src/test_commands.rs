//! Tells whether a shell command runs tests, and what its exit status proves about them.
//!
//! Whatever is not understood here proves nothing.

mod runners;
mod script;
#[cfg(test)]
mod tests;

use autopilot_protocol::action::Invocation;
use serde::{Deserialize, Serialize};

use script::{Joint, Step};

/// Arguments with which a tool returns while its command still runs.
const BACKGROUND_ARGUMENTS: [&str; 3] = ["run_in_background", "is_background", "background"];
/// With one of these, a step may be skipped or its status replaced.
const CONTROL_WORDS: [&str; 14] = [
    "!", "{", "if", "while", "until", "for", "case", "function", "exit", "return", "exec", "trap", "alias",
    "eval",
];
/// Steps that prepare for the next. A failure after them is taken to be that step's.
const SETUP_WORDS: [&str; 6] = ["cd", "pushd", "export", "set", "source", "."];

/// A command that starts a test runner. By default its exit status proves nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TestCommand {
    /// Whether it exits with 0 only if its tests ran and passed.
    pub proves_pass: bool,
    /// Whether it fails only if a runner of its tests does.
    pub proves_failure: bool,
}

impl TestCommand {
    const RUNNER: Self = Self { proves_pass: true, proves_failure: true };

    pub(crate) fn of_call(call: &Invocation) -> Option<Self> {
        let test = Self::of_script(call.command()?)?;
        let is_in_background = BACKGROUND_ARGUMENTS.iter().any(|name| call.input()[name] == true);
        Some(if is_in_background { Self::default() } else { test })
    }

    pub(crate) fn of_script(source: &str) -> Option<Self> {
        let steps = script::split(source);
        let tests: Vec<_> = steps.iter().map(Self::of_step).collect();
        let first = tests.iter().position(Option::is_some)?;
        if steps.iter().any(|step| step.then == Joint::Nesting || step.starts_with(&CONTROL_WORDS)) {
            return Some(Self::default());
        }
        // A script's status is that of its last list.
        let ends_list = |step: &Step| matches!(step.then, Joint::Sequence | Joint::Background);
        let start = steps[..steps.len() - 1].iter().rposition(ends_list).map_or(0, |end| end + 1);
        let list = &steps[start..];
        if list.iter().any(|step| matches!(step.then, Joint::Or | Joint::Background)) {
            return Some(Self::default());
        }
        let has_pipefail = has_pipefail(&steps);
        let mut last_list = list.iter().zip(&tests[start..]);
        let proves_pass = first >= start
            && last_list.clone().all(|(step, test)| {
                test.is_none_or(|test| test.proves_pass && (step.then != Joint::Pipe || has_pipefail))
            });
        let proves_failure = tests.last().is_some_and(Option::is_some)
            && last_list.all(|(step, test)| match test {
                Some(test) => test.proves_failure,
                None => step.starts_with(&SETUP_WORDS),
            });
        Some(Self { proves_pass, proves_failure })
    }

    fn of_step(step: &Step) -> Option<Self> {
        if let Some(inner) = runners::inner_script(&step.words) {
            return Self::of_script(inner);
        }
        let is_runner = runners::is_runner(&step.words);
        is_runner.then(|| if runners::may_run_nothing(&step.words) { Self::default() } else { Self::RUNNER })
    }
}

/// Whether the script begins by turning `pipefail` on, and leaves it so. A later step might be skipped.
fn has_pipefail(steps: &[Step]) -> bool {
    let sets = |step: &Step, sign: char| {
        step.starts_with(&["set"])
            && step.words.windows(2).any(|pair| pair[0].starts_with(sign) && pair[1] == "pipefail")
    };
    // A pipe or the background would give the step a shell of its own.
    let is_in_this_shell =
        steps[0].then != Joint::Pipe && steps.iter().all(|step| step.then != Joint::Background);
    sets(&steps[0], '-') && is_in_this_shell && !steps.iter().any(|step| sets(step, '+'))
}
