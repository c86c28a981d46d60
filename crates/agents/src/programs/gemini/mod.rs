//! Gemini CLI, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "gemini", title: "Gemini CLI", command: &["gemini", "--acp"] };
