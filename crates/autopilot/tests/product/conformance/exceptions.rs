//! Where a program does not allow the common result.

use super::stage::Way;
use crate::support::agents::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exception {
    /// It does not say how a command ended, so the result of a test is unknown.
    NoExitStatus,
    /// Only its own dialog can allow a call, so requests are answered there, and their cards say so.
    AnsweredInTerminal,
}

const TABLE: [(Program, Way, Exception); 2] = [
    (Program::Gemini, Way::Acp, Exception::NoExitStatus),
    (Program::Gemini, Way::Terminal, Exception::AnsweredInTerminal),
];

impl Exception {
    pub(super) fn holds_for(self, program: Program, way: Way) -> bool {
        TABLE.contains(&(program, way, self))
    }
}
