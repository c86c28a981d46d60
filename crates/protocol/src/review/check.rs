//! Commands that Autopilot itself runs in a checkout.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ObjectId;
use crate::Timestamp;

/// What a task's latest check says of its latest files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    /// It ran on other files than these.
    Stale,
    /// None has run to its end.
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct CheckRun {
    /// Counts from 1 in each task.
    pub number: u64,
    /// With its secrets masked.
    pub command: String,
    /// The files that it ran on.
    pub tree: ObjectId,
    pub started_at: Timestamp,
    /// `None` while it runs.
    pub outcome: Option<CheckOutcome>,
    pub ended_at: Option<Timestamp>,
    /// Whether the latest files are others.
    pub is_stale: bool,
}

impl CheckRun {
    pub fn status(&self) -> CheckStatus {
        match self.outcome {
            None | Some(CheckOutcome::Stopped | CheckOutcome::Lost) => CheckStatus::None,
            Some(_) if self.is_stale => CheckStatus::Stale,
            Some(CheckOutcome::Passed) => CheckStatus::Passed,
            Some(CheckOutcome::Failed { .. }) => CheckStatus::Failed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum CheckOutcome {
    Passed,
    Failed {
        /// `None` if a signal ended it.
        exit_code: Option<i32>,
    },
    Stopped,
    /// The hub or the connector ended first.
    Lost,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CheckOrder {
    /// For `sh`. By default it is the repository's check.
    pub command: Option<String>,
    /// The [`CheckOffer::file_text`] that the user has just seen and accepted.
    pub accepted_text: Option<String>,
}

/// The repository's check, as `GET /api/tasks/{id}/check` gives it. That is `null` if it names none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct CheckOffer {
    pub command: String,
    /// The whole of `.autopilot.toml`.
    pub file_text: String,
    /// Whether the user has accepted exactly this text.
    pub is_accepted: bool,
}

/// The reply of `GET /api/tasks/{id}/check/output`, which waits a while for more if there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CheckOutput {
    /// Exactly as it was printed, with its terminal escapes.
    pub text: String,
    /// The offset from which to read on.
    pub next: u64,
    /// Present once the check has ended and no output follows.
    pub outcome: Option<CheckOutcome>,
}
