//! opencode, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "opencode", title: "opencode", command: &["opencode", "acp"] };
