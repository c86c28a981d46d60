//! The values of `--loosest-mode`.

use autopilot_protocol::permission_ceiling::PermissionCeiling;
use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LoosestMode {
    /// Each change needs its own approval
    Ask,
    /// Also "always allow", and editing files unasked
    Edits,
    /// Any mode that the agent has
    Any,
}

impl From<LoosestMode> for PermissionCeiling {
    fn from(mode: LoosestMode) -> Self {
        match mode {
            LoosestMode::Ask => Self::Ask,
            LoosestMode::Edits => Self::Edits,
            LoosestMode::Any => Self::Any,
        }
    }
}
