//! What a runner keeps in `runner.json`.

use autopilot_hub_core::signing::PrivateKey;
use autopilot_protocol::permission_ceiling::PermissionCeiling;
use autopilot_protocol::publish::Permissions;
use autopilot_protocol::runner::Pairing;
use autopilot_protocol::task::Place;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedRunner {
    pub credentials: Credentials,
    pub terms: RunnerTerms,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    /// The hub's address.
    pub url: String,
    pub(crate) private_key: PrivateKey,
    pub pairing: Pairing,
}

/// All that the hub may ask of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunnerTerms {
    /// The whole path of a folder of each.
    pub repositories: Vec<String>,
    /// With none, it offers those that are installed.
    pub agents: Vec<String>,
    pub place: Place,
    pub ceiling: PermissionCeiling,
    pub permissions: Permissions,
}
