//! What the side that runs an agent decides. Nothing from the far end changes it.

use std::path::PathBuf;

use autopilot_protocol::permission_ceiling::PermissionCeiling;

use crate::process::{CommandLine, Surroundings};

#[derive(Clone, Debug)]
pub struct AgentConfig {
    pub command: CommandLine,
    /// The working directory, as an absolute path.
    pub folder: PathBuf,
    pub ceiling: PermissionCeiling,
    /// Whether it starts in its loosest mode, and not in one that asks.
    pub asks_less: bool,
    /// Autopilot's own on this machine, whose files no request shows.
    pub data_folder: Option<PathBuf>,
    /// Whether the conversation to resume is new to the hub, which is then told all of it.
    pub reports_history: bool,
    /// Whether the hub did not start it, and so neither knows its command nor reads its session files.
    pub is_remote: bool,
    /// By default, the agent chooses.
    pub model: Option<WantedModel>,
    pub surroundings: Surroundings,
}

#[derive(Clone, Debug)]
pub struct WantedModel {
    /// The agent's id or name for it.
    pub name: String,
    /// Whether the agent is ended if it cannot use this model. If not, the user is told and it goes on.
    pub is_required: bool,
}
