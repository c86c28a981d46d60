//! The hub under test.

use autopilot_hub::data_dir::DataDir;
use autopilot_hub::explore::{Explorer, GitHub};
use autopilot_hub::{Config, Hub, Listen, WebClient};
use autopilot_net::Client;

use crate::Result;
use crate::artifacts::folder_on_disk;

/// A hub with its own threads and data folder.
pub(crate) struct Bench {
    pub hub: Hub,
    pub home: DataDir,
    pub client: Client,
    _runtime: tokio::runtime::Runtime,
    _folder: tempfile::TempDir,
}

impl Bench {
    pub(crate) fn start() -> Result<Self> {
        let folder = folder_on_disk()?;
        let home = DataDir::open(Some(folder.path().to_owned()))?;
        let config = Config {
            data_dir: home.clone(),
            listen: Listen { port: Some(0), ..Listen::default() },
            public_url: None,
            runner: None,
            event_rate: 0,
            explorer: Explorer::new(GitHub::from_environment(), None),
            web: WebClient::Missing(String::new()),
        };
        let runtime = tokio::runtime::Runtime::new()?;
        let hub =
            runtime.block_on(Hub::start(config, home.try_lock()?.ok_or("the new folder is locked")?))?;
        let client = Client::for_hub(&hub.url, Some(&hub.keys.agent))?;
        Ok(Self { hub, home, client, _runtime: runtime, _folder: folder })
    }
}
