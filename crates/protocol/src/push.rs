//! Web Push: the devices that a hub notifies, and what it sends them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// Where and how to reach one browser. It is that browser's own `PushSubscription`, as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Subscription {
    pub endpoint: String,
    pub keys: SubscriptionKeys,
}

/// Both are in URL-safe Base64.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SubscriptionKeys {
    /// The browser's public key.
    pub p256dh: String,
    /// A secret of 16 bytes.
    pub auth: String,
}

/// The reply of `GET /api/push`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PushSetup {
    /// The hub's, in URL-safe Base64. A browser subscribes with it.
    pub public_key: String,
    pub devices: Vec<Device>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Device {
    pub id: u64,
    /// Its browser and system, where its link was claimed with those.
    pub name: Option<String>,
    /// Whether it subscribed with the key that asks.
    pub is_current: bool,
    /// When its push service last took a message. Nothing says whether the device then showed it.
    pub accepted_at: Timestamp,
    /// Why the latest message was not taken.
    pub trouble: Option<String>,
    /// Whether its browser has ended the subscription, so that nothing more is sent.
    pub has_ended: bool,
}

/// What the service worker gets. The `tag` names one item of the inbox.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PushMessage {
    Show {
        tag: String,
        title: String,
        body: String,
        /// What follows the `#` of the page that it opens.
        address: String,
    },
    Withdraw {
        tag: String,
    },
}

impl PushMessage {
    pub fn tag(&self) -> &str {
        match self {
            Self::Show { tag, .. } | Self::Withdraw { tag } => tag,
        }
    }
}
