//! What room logic needs from the machine that it runs on, besides SQL.

use std::sync::Arc;

use autopilot_protocol::approval::Approval;
use autopilot_protocol::rule::{Effect, Rule};

use crate::error::Result;
use crate::prices::PriceTable;

/// Randomness, prices, and the user's approval rules, which are files and are matched against real paths.
pub trait Host {
    /// A hyphenated UUID from a cryptographic source, since keys and tokens are made of it.
    fn random_uuid(&self) -> String;

    /// Fails with [`Error::DataDir`](crate::Error::DataDir) if the rules cannot be read.
    fn match_rules(&self, request: &PermissionRequest) -> Result<RuleMatch>;

    /// The shipped prices with the user's own, as they were last read.
    fn prices(&self) -> Arc<PriceTable>;

    /// Saves all of `rules`, or none if one is invalid.
    fn add_rules(&self, rules: &[Rule]) -> Result<()>;
}

/// A request for permission, and where it was made.
#[derive(Clone, Copy, Debug)]
pub struct PermissionRequest<'a> {
    pub tool: &'a str,
    pub approval: &'a Approval,
    /// The repository of the agent's room.
    pub repository: &'a str,
    /// Whether the agent runs on the host's machine.
    pub is_local: bool,
}

#[derive(Clone, Debug)]
pub enum RuleMatch {
    Matched {
        effect: Effect,
        rules: Vec<Rule>,
    },
    Unmatched {
        /// The narrowest rules that would allow the request.
        proposed: Vec<Rule>,
    },
    /// No rule could allow the request.
    AlwaysAsks {
        /// What follows "because". It quotes nothing of the request.
        cause: String,
    },
}
