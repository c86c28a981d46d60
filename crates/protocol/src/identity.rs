//! Who a runner is. Only a hub says so, once it has checked a signature.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An Ed25519 public key, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct PublicKey(pub String);

/// An Ed25519 signature, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Signature(pub String);

impl PublicKey {
    /// Its first 16 digits in groups of four, for a person to compare.
    pub fn fingerprint(&self) -> String {
        let groups = (0..4).filter_map(|group| self.0.get(group * 4..group * 4 + 4));
        groups.collect::<Vec<_>>().join(" ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RunnerIdentity {
    pub id: String,
    /// No other runner of the hub has it, unless this one has been revoked.
    pub name: String,
    pub public_key: PublicKey,
}
