//! Auggie, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "auggie", title: "Auggie", command: &["auggie", "--acp"] };
