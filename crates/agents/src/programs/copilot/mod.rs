//! GitHub Copilot CLI, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "copilot", title: "GitHub Copilot CLI", command: &["copilot", "--acp"] };
