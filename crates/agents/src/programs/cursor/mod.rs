//! Cursor CLI, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "cursor", title: "Cursor CLI", command: &["cursor-agent", "acp"] };
