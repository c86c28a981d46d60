//! Encrypts and signs one message for one browser. Its hub posts that to the browser's push service.

mod identity;

use std::time::Duration;

use autopilot_hub_core::push::{Outcome, checked_endpoint};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::push::{PushMessage, Subscription, SubscriptionKeys};
use autopilot_protocol::room::Invalid;
use autopilot_protocol::{Timestamp, stable_hash};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use p256::PublicKey;
use serde_json::json;
use url::Url;

pub use identity::Identity;

/// How long a push service has to answer.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// How long a service keeps a message for a device that is off.
const KEPT_SECONDS: u32 = 24 * 3600;
/// The services require a contact, and a hub with no public address has none to give.
const NO_CONTACT: &str = "mailto:nobody@example.com";

/// Who sends, and where they may.
pub struct Sender<'a> {
    pub identity: &'a Identity,
    /// The hub's.
    pub origin: &'a str,
    /// The origins of push services besides those of the common browsers.
    pub named_services: &'a [String],
}

/// A `POST`, whose redirect must not be followed, since that could lead anywhere.
pub struct PushRequest {
    pub endpoint: Url,
    pub headers: [(&'static str, String); 6],
    pub body: Vec<u8>,
}

impl Sender<'_> {
    /// Fails if the subscription is damaged, or is at a server that is no push service.
    pub fn request(&self, subscription: &Subscription, message: &PushMessage) -> Result<PushRequest> {
        let endpoint = checked_endpoint(&subscription.endpoint, self.named_services)?;
        let contact = if self.origin.starts_with("https:") { self.origin } else { NO_CONTACT };
        let urgency = if matches!(message, PushMessage::Show { .. }) { "high" } else { "normal" };
        let headers = [
            ("authorization", self.identity.authorization(&endpoint, contact, Timestamp::now())),
            ("content-encoding", "aes128gcm".to_owned()),
            ("content-type", "application/octet-stream".to_owned()),
            ("ttl", KEPT_SECONDS.to_string()),
            ("urgency", urgency.to_owned()),
            // A withdrawal takes the place of its notification, if the service still holds that.
            ("topic", format!("{:016x}", stable_hash(message.tag()))),
        ];
        Ok(PushRequest { endpoint, headers, body: encrypt(message, &subscription.keys)? })
    }
}

/// What a push service's reply means, given its `Retry-After` header.
pub fn outcome(status: u16, retry_after: Option<&str>) -> Outcome {
    Outcome::of_reply(status, retry_after.and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs))
}

fn encrypt(message: &PushMessage, keys: &SubscriptionKeys) -> Result<Vec<u8>> {
    let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
    let public_key = decode(&keys.p256dh).and_then(|bytes| PublicKey::from_sec1_bytes(&bytes).ok());
    let public_key =
        public_key.ok_or_else(|| Invalid::new("keys.p256dh", "must be a P-256 key in URL-safe Base64"))?;
    let secret = decode(&keys.auth).and_then(|bytes| <[u8; 16]>::try_from(bytes).ok());
    let secret = secret.ok_or_else(|| Invalid::new("keys.auth", "must be 16 bytes in URL-safe Base64"))?;
    web_push_native::encrypt(json!(message).to_string().into_bytes(), &public_key, &secret.into())
        .map_err(|error| Error::Unusable(format!("The message cannot be encrypted ({error}).")))
}
