//! Finding the hub, starting it, or reaching a backend elsewhere.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use autopilot_hub::data_dir::{DataDir, Keys};
use autopilot_hub::explore::{Explorer, GitHub};
use autopilot_hub::{Config, DEFAULT_EVENT_RATE, Hub, Listen, WebClient};
use autopilot_net::Client;

use crate::cli::Remote;

/// The packed files, or why there are none.
type Embedded = Result<&'static [autopilot_hub::WebFile], &'static str>;
const EMBEDDED: Embedded = include!(concat!(env!("OUT_DIR"), "/web_client.rs"));

/// A hub that holds the lock has this long to start listening.
const START_POLLS: u32 = 500;
const POLL: Duration = Duration::from_millis(20);

pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(crate) fn home() -> Result<DataDir> {
    Ok(DataDir::open(path_variable("AUTOPILOT_HOME"))?)
}

pub(crate) fn web_client() -> WebClient {
    match (path_variable("AUTOPILOT_WEB_DIR"), EMBEDDED) {
        (Some(folder), _) if folder.join("index.html").is_file() => WebClient::Folder(folder),
        (Some(folder), _) => WebClient::Missing(format!(
            "AUTOPILOT_WEB_DIR is {folder:?}, which holds no browser client.\nRun scripts/build-web, or unset it."
        )),
        (None, Ok(files)) => WebClient::Embedded(files),
        (None, Err(reason)) => WebClient::Missing(format!("This build has no browser client: {reason}")),
    }
}

impl Remote {
    pub(crate) fn url(&self) -> Option<&str> {
        self.url.as_deref().filter(|url| !url.is_empty())
    }

    /// The backend that `--url` names.
    pub(crate) fn client(&self) -> Result<Option<Client>> {
        Ok(self.url().map(|url| Client::new(url, self.key.as_deref())).transpose()?)
    }

    pub(crate) fn explorer(&self) -> Result<Explorer> {
        Ok(Explorer::new(GitHub::from_environment(), self.client()?))
    }

    /// A hub's usual configuration.
    pub(crate) fn hub_config(&self) -> Result<Config> {
        self.hub_config_in(home()?)
    }

    pub(crate) fn hub_config_in(&self, home: DataDir) -> Result<Config> {
        Ok(Config {
            home,
            listen: Listen::default(),
            public_url: None,
            event_rate: DEFAULT_EVENT_RATE,
            explorer: self.explorer()?,
            web: web_client(),
        })
    }

    /// The backend for a room command. The local hub is given the agent's key, as agents run these commands.
    pub(crate) async fn rooms_client(&self) -> Result<Client> {
        if let Some(client) = self.client()? {
            return Ok(client);
        }
        let hub = running_hub(&home()?).await?.context(
            "no hub is running. Start one with `autopilot` or `autopilot serve`, or give --url and --key",
        )?;
        Ok(Client::for_hub(
            &hub.url,
            self.key.as_deref().filter(|key| !key.is_empty()).or(Some(&hub.keys.agent)),
        )?)
    }
}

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

pub(crate) async fn running_hub(home: &DataDir) -> Result<Option<LocalHub>> {
    for _ in 0..START_POLLS {
        if let Some((url, keys)) = home.hub_url()?.zip(home.keys()?) {
            return Ok(Some(LocalHub { url, keys, own: None }));
        }
        if !home.is_locked()? {
            return Ok(None);
        }
        tokio::time::sleep(POLL).await;
    }
    bail!(
        "another Autopilot holds {:?} but does not answer. End it, or set AUTOPILOT_HOME to another folder",
        home.path()
    )
}

/// The data folder's hub, started in this process unless one runs.
pub(crate) async fn ensure_hub(config: Config) -> Result<LocalHub> {
    loop {
        if let Some(lock) = config.home.try_lock()? {
            let hub = Hub::start(config, lock).await?;
            return Ok(LocalHub { url: hub.url.clone(), keys: hub.keys.clone(), own: Some(hub) });
        }
        if let Some(hub) = running_hub(&config.home).await? {
            return Ok(hub);
        }
    }
}

/// Takes over, on the same port, when the process that runs the hub at `url` ends.
pub(crate) async fn stand_by(config: Config, url: String) -> Result<()> {
    let home = config.home.clone();
    let lock = tokio::task::spawn_blocking(move || home.wait_for_lock()).await??;
    let listen = Listen { port: url::Url::parse(&url)?.port(), ..config.listen };
    let _hub = Hub::start(Config { listen, ..config }, lock).await?;
    std::future::pending().await
}
