//! Codex, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program = &AcpOnly { name: "codex", title: "Codex", command: &["codex-acp"] };
