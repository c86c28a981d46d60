//! Hands messages to push services, under the key in the data folder.

use autopilot_hub_api::push::{self, Identity, PushRequest, Sender};
use autopilot_hub_core::push::Outcome;
use autopilot_hub_core::{Error, Result};
use autopilot_net::{http_client, root_cause};
use autopilot_protocol::push::{PushMessage, Subscription};
use reqwest::header::RETRY_AFTER;
use reqwest::redirect::Policy;
use tokio::sync::OnceCell;

use crate::data_dir::{DataDir, PushKey};

const NO_KEY: &str = "finds no key in push.json. Remove that file, and turn notifications on again";

pub(crate) struct PushSender {
    data_dir: DataDir,
    origin: String,
    /// Made on first need, so that a hub that notifies nobody keeps no such key.
    identity: OnceCell<Identity>,
}

impl PushSender {
    pub(crate) fn new(data_dir: DataDir, origin: String) -> Self {
        Self { data_dir, origin, identity: OnceCell::new() }
    }

    pub(crate) async fn identity(&self) -> Result<&Identity> {
        self.identity.get_or_try_init(async || self.load_or_create_identity()).await
    }

    fn load_or_create_identity(&self) -> Result<Identity> {
        if let Some(PushKey { private_key }) = self.data_dir.push_key()? {
            return Identity::from_private_key(&private_key).ok_or_else(|| Error::DataDir(NO_KEY.to_owned()));
        }
        let identity = Identity::generate();
        self.data_dir.store_push_key(&PushKey { private_key: identity.private_key() })?;
        Ok(identity)
    }

    pub(crate) async fn send(&self, subscription: &Subscription, message: &PushMessage) -> Result<Outcome> {
        let named_services = &self.data_dir.settings()?.push_services;
        let sender = Sender { identity: self.identity().await?, origin: &self.origin, named_services };
        Ok(match post(sender.request(subscription, message)?).await {
            Ok(response) => {
                let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
                push::outcome(response.status().as_u16(), retry_after)
            }
            Err(error) => Outcome::unreachable(&root_cause(&error.without_url())),
        })
    }
}

async fn post(PushRequest { endpoint, headers, body }: PushRequest) -> reqwest::Result<reqwest::Response> {
    let client = http_client(&endpoint).redirect(Policy::none()).timeout(push::TIMEOUT).build()?;
    let request =
        headers.into_iter().fold(client.post(endpoint), |request, (name, value)| request.header(name, value));
    request.body(body).send().await
}
