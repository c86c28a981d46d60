//! goose, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "goose", title: "goose", command: &["goose", "acp"] };
