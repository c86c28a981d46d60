//! Kimi CLI, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "kimi", title: "Kimi CLI", command: &["kimi", "acp"] };
