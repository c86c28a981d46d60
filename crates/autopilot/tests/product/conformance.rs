//! One scenario for every real program, over ACP and in a terminal, with the same results for the user.

mod exceptions;
mod scenario;
mod stage;

use self::stage::Way;
use crate::support::agents::Program;

macro_rules! combinations {
    ($($name:ident: $program:ident, $way:ident;)*) => {
        $(#[test]
        fn $name() {
            scenario::run(Program::$program, Way::$way);
        })*
    };
}

combinations! {
    claude_over_acp: Claude, Acp;
    codex_over_acp: Codex, Acp;
    gemini_over_acp: Gemini, Acp;
    opencode_over_acp: Opencode, Acp;
    claude_in_a_terminal: Claude, Terminal;
    codex_in_a_terminal: Codex, Terminal;
    gemini_in_a_terminal: Gemini, Terminal;
    opencode_in_a_terminal: Opencode, Terminal;
}
