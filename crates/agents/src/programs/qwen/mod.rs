//! Qwen Code, which is run as a plain ACP agent.

use crate::program::{AcpOnly, Program};

pub(super) const PROGRAM: &dyn Program =
    &AcpOnly { name: "qwen", title: "Qwen Code", command: &["qwen", "--acp"] };
