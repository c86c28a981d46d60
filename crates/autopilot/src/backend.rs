//! What the environment, `--url` and `--key` say about which backend to use.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use autopilot_hub::data_dir::{DataDir, Keys};
use autopilot_hub::explore::{Explorer, GitHub};
use autopilot_hub::{Config, DEFAULT_EVENT_RATE, Listen, WebClient};
use autopilot_net::Client;

use crate::cli::Remote;
use crate::local_hub::running_hub;

/// The packed files, or why there are none.
type Embedded = Result<&'static [autopilot_hub::WebFile], &'static str>;
const EMBEDDED: Embedded = include!(concat!(env!("OUT_DIR"), "/web_client.rs"));

pub(crate) fn data_dir() -> Result<DataDir> {
    Ok(DataDir::open(DataDir::chosen())?)
}

pub(crate) fn web_client() -> WebClient {
    let folder = env::var_os("AUTOPILOT_WEB_DIR").filter(|folder| !folder.is_empty());
    match (folder.map(PathBuf::from), EMBEDDED) {
        (Some(folder), _) if folder.join("index.html").is_file() => WebClient::Folder(folder),
        (Some(folder), _) => WebClient::Missing(format!(
            "AUTOPILOT_WEB_DIR is {folder:?}, which holds no browser client.\n\
             Run scripts/build-web, or unset it."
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

    pub(crate) fn hub_config(&self) -> Result<Config> {
        self.hub_config_in(data_dir()?)
    }

    pub(crate) fn hub_config_in(&self, data_dir: DataDir) -> Result<Config> {
        Ok(Config {
            data_dir,
            listen: Listen::default(),
            public_url: None,
            event_rate: DEFAULT_EVENT_RATE,
            explorer: self.explorer()?,
            web: web_client(),
            runner: None,
        })
    }

    /// The backend for a command that needs no operator. The local hub is given the agent's key, as agents run these commands.
    pub(crate) async fn agent_client(&self) -> Result<Client> {
        self.client_with(|keys| &keys.agent).await
    }

    /// The backend that `--url` names, or else the local hub under `--key` or one of its data folder's keys.
    pub(crate) async fn client_with(&self, own_key: fn(&Keys) -> &String) -> Result<Client> {
        if let Some(client) = self.client()? {
            return Ok(client);
        }
        let hub = running_hub(&data_dir()?).await?.context(
            "no hub is running. Start one with `autopilot` or `autopilot serve`, or give --url and --key",
        )?;
        let key = self.key.as_deref().filter(|key| !key.is_empty()).unwrap_or(own_key(&hub.keys));
        Ok(Client::for_hub(&hub.url, Some(key))?)
    }
}
