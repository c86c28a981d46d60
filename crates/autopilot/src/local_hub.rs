//! Finding the data folder's hub, or starting it.

use std::time::Duration;

use anyhow::{Result, bail};
use autopilot_hub::data_dir::{DataDir, Keys};
use autopilot_hub::{Config, Hub};
use autopilot_net::Client;

/// A hub that holds the lock has this long to start listening.
const START_POLLS: u32 = 500;
const POLL: Duration = Duration::from_millis(20);

/// A hub that answers.
pub(crate) struct LocalHub {
    pub url: String,
    pub keys: Keys,
    /// Present if this process runs it.
    pub own: Option<Hub>,
}

impl LocalHub {
    pub(crate) fn operator(&self) -> Result<Client> {
        Ok(Client::for_hub(&self.url, Some(&self.keys.operator))?)
    }
}

pub(crate) async fn running_hub(data_dir: &DataDir) -> Result<Option<LocalHub>> {
    for _ in 0..START_POLLS {
        if let Some((url, keys)) = data_dir.hub_url()?.zip(data_dir.keys()?) {
            return Ok(Some(LocalHub { url, keys, own: None }));
        }
        if !data_dir.is_locked()? {
            return Ok(None);
        }
        tokio::time::sleep(POLL).await;
    }
    let path = data_dir.path();
    bail!(
        "another Autopilot holds {path:?} but does not answer. \
         End it, or set AUTOPILOT_HOME to another folder"
    )
}

/// The data folder's hub, started in this process unless one runs.
pub(crate) async fn ensure_hub(config: Config) -> Result<LocalHub> {
    loop {
        if let Some(lock) = config.data_dir.try_lock()? {
            let hub = Hub::start(config, lock).await?;
            return Ok(LocalHub { url: hub.url.clone(), keys: hub.keys.clone(), own: Some(hub) });
        }
        let Some(hub) = running_hub(&config.data_dir).await? else { continue };
        if hub.operator()?.user(true).await.is_ok() {
            return Ok(hub);
        }
        // A child that a killed hub had only just forked holds the lock and the port until it runs
        // its program. A lock that outlasts this pause belongs to a hub that lives.
        tokio::time::sleep(POLL).await;
        if config.data_dir.is_locked()? {
            return Ok(hub);
        }
    }
}
