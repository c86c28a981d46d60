//! Encrypts one message for one browser, and hands it to that browser's push service.

mod identity;

use std::time::Duration;

use autopilot_hub_core::push::{Outcome, checked_endpoint};
use autopilot_hub_core::{Error, Result};
use autopilot_net::{http_client, root_cause};
use autopilot_protocol::push::{PushMessage, Subscription, SubscriptionKeys};
use autopilot_protocol::room::Invalid;
use autopilot_protocol::{Timestamp, stable_hash};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use p256::PublicKey;
use reqwest::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use serde_json::json;
use tokio::sync::OnceCell;
use url::Url;

use crate::data_dir::DataDir;
use identity::Identity;

const TIMEOUT: Duration = Duration::from_secs(10);
/// How long a service keeps a message for a device that is off.
const KEPT_SECONDS: u32 = 24 * 3600;
/// The services require a contact, and a hub with no public address has none to give.
const NO_CONTACT: &str = "mailto:nobody@example.com";

pub(crate) struct PushSender {
    data_dir: DataDir,
    contact: String,
    /// Made on first need, so that a hub that notifies nobody keeps no such key.
    identity: OnceCell<Identity>,
}

impl PushSender {
    pub(crate) fn new(data_dir: DataDir, public_url: Option<&Url>) -> Self {
        let public = public_url.filter(|url| url.scheme() == "https");
        let contact = public.map_or_else(|| NO_CONTACT.to_owned(), |url| url.origin().ascii_serialization());
        Self { data_dir, contact, identity: OnceCell::new() }
    }

    async fn identity(&self) -> Result<&Identity> {
        self.identity.get_or_try_init(async || Identity::load_or_create(&self.data_dir)).await
    }

    pub(crate) async fn public_key(&self) -> Result<String> {
        Ok(self.identity().await?.public_key())
    }

    /// Fails if nothing could be sent, such as to a server that is no push service.
    pub(crate) async fn send(&self, subscription: &Subscription, message: &PushMessage) -> Result<Outcome> {
        let endpoint = checked_endpoint(&subscription.endpoint, &self.data_dir.settings()?.push_services)?;
        let body = encrypt(message, &subscription.keys)?;
        let authorization = self.identity().await?.authorization(&endpoint, &self.contact, Timestamp::now());
        let urgency = if matches!(message, PushMessage::Show { .. }) { "high" } else { "normal" };
        let posted = async {
            // A redirect could lead anywhere.
            let client = http_client(&endpoint).redirect(Policy::none()).timeout(TIMEOUT).build()?;
            let request = client
                .post(endpoint)
                .header(AUTHORIZATION, authorization)
                .header(CONTENT_ENCODING, "aes128gcm")
                .header(CONTENT_TYPE, "application/octet-stream")
                .header("ttl", KEPT_SECONDS)
                .header("urgency", urgency)
                // A withdrawal takes the place of its notification, if the service still holds that.
                .header("topic", format!("{:016x}", stable_hash(message.tag())));
            request.body(body).send().await
        };
        Ok(match posted.await {
            Ok(response) => {
                let seconds =
                    response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
                Outcome::of_reply(response.status().as_u16(), seconds.map(Duration::from_secs))
            }
            Err(error) => Outcome::unreachable(&root_cause(&error.without_url())),
        })
    }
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
