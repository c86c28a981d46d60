//! What a call's reports and its requests have in common.

pub(crate) mod state_fields;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a tool call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallState {
    /// Announced, but not started.
    Pending,
    /// Waiting for a person.
    AwaitingApproval,
    Running,
    Completed,
    Failed,
    /// A person or a rule refused it.
    Denied,
    /// It was stopped. A late outcome still replaces this.
    Cancelled,
    /// It is over, and nothing says how: it may have succeeded. Any later word on its end replaces this.
    ///
    /// Released readers know no such state, so it is written as `cancelled` with `outcome_lost` beside it.
    #[serde(rename = "cancelled", skip_deserializing)]
    Lost,
}

impl CallState {
    pub const ALL: [Self; 8] = [
        Self::Pending,
        Self::AwaitingApproval,
        Self::Running,
        Self::Completed,
        Self::Failed,
        Self::Denied,
        Self::Cancelled,
        Self::Lost,
    ];

    /// Whether the call has yet to end.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::AwaitingApproval | Self::Running)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::AwaitingApproval => "awaiting approval",
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Denied => "denied",
            Self::Cancelled => "cancelled",
            Self::Lost => "outcome lost",
        }
    }
}

/// A change to a file. Both texts may be fragments of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    pub path: String,
    /// What was there, unless the file is written whole.
    pub old: Option<String>,
    /// What takes its place.
    pub new: String,
    /// The number of their first line in the file, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}
