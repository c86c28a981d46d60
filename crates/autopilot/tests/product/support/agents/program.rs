//! The agent programs that the tests run.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Program {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Program {
    /// Its command, which is also what Autopilot calls it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// The model that it starts with and another that it offers, as its requests name them.
    pub(crate) fn models(self) -> [&'static str; 2] {
        match self {
            Self::Claude => ["claude-sonnet-4-6", "claude-haiku-4-5"],
            Self::Codex => ["gpt-5.5", "gpt-6-sol"],
            Self::Gemini => ["gemini-2.5-pro", "gemini-3.8-flash"],
            Self::Opencode => ["big", "small"],
        }
    }
}

/// Makes a module of each scenario, with a test for each program: all four, or those listed before the scenarios.
macro_rules! for_each_program {
    ($($scenario:ident),*) => {
        for_each_program!([claude Claude, codex Codex, gemini Gemini, opencode Opencode]: $($scenario),*);
    };
    ($programs:tt: $($scenario:ident),*) => {$(
        for_each_program!(@module $scenario $programs);
    )*};
    (@module $scenario:ident [$($name:ident $program:ident),*]) => {
        mod $scenario {$(
            #[test]
            fn $name() {
                super::$scenario($crate::support::agents::Program::$program);
            }
        )*}
    };
}
pub(crate) use for_each_program;
