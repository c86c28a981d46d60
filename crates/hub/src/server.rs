//! Starting a hub.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use url::Url;

use crate::WebClient;
use crate::connections::Connections;
use crate::data_dir::{DataDir, DataDirError, Keys, Lock};
use crate::explore::Explorer;
use crate::fonts::FallbackFonts;
use crate::listener::LimitedListener;
use crate::rate::RateLimit;
use crate::routes::{Shared, Tickets, router};
use crate::store::{OpenError, Store, keys};

/// Events a minute for each key, unless told otherwise.
pub const DEFAULT_EVENT_RATE: u32 = 6_000;
/// A browser keeps its key and drafts by origin, so the port should not change between runs.
const USUAL_PORT: u16 = 7717;
const TIDY_EVERY: Duration = Duration::from_secs(60);

/// Where to listen.
#[derive(Clone, Copy, Debug)]
pub struct Listen {
    /// The interface.
    pub address: std::net::IpAddr,
    /// The port. `None` is the usual one if that is free, and zero is any.
    pub port: Option<u16>,
}

impl Default for Listen {
    fn default() -> Self {
        Self { address: Ipv4Addr::LOCALHOST.into(), port: None }
    }
}

/// How to run a hub.
#[derive(Clone)]
pub struct Config {
    /// Its data folder.
    pub home: DataDir,
    /// Where it listens.
    pub listen: Listen,
    /// The address under which others reach it, through a proxy or a VPN.
    pub public_url: Option<Url>,
    /// Events a minute for each key. Zero means no limit.
    pub event_rate: u32,
    /// What it explores with.
    pub explorer: Explorer,
    /// The browser client.
    pub web: WebClient,
}

/// Why a hub did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The data folder is unusable.
    #[error(transparent)]
    Home(#[from] DataDirError),
    /// The database is unusable.
    #[error("cannot open {0:?}: {1}")]
    Database(PathBuf, String),
    /// The address is taken or not this machine's.
    #[error("cannot listen on {0} ({1}). Choose another port with --port, or any free one with --port 0")]
    Listen(SocketAddr, io::Error),
}

/// A running hub. Dropping it stops it.
pub struct Hub {
    /// Its address on this machine.
    pub url: String,
    /// Its user's keys.
    pub keys: Keys,
    shared: Arc<Shared>,
    _tasks: JoinSet<()>,
    _agents: tokio_util::sync::DropGuard,
    _lock: Lock,
}

impl Hub {
    /// Opens the database, listens, and then announces the address in the data folder.
    pub async fn start(config: Config, lock: Lock) -> Result<Self, StartError> {
        let Config { home, listen, public_url, event_rate, explorer, web } = config;
        let retention_days = home.settings()?.event_retention_days;
        let path = home.database()?;
        let unusable = |error: OpenError| StartError::Database(path.clone(), error.to_string());
        let store = Store::open(home.clone(), &path).map_err(unusable)?;
        let keys = match home.keys()? {
            Some(keys) => keys,
            None => {
                let keys = Keys { operator: keys::new_secret(), agent: keys::new_secret() };
                home.store_keys(&keys)?;
                keys
            }
        };
        let unwritable = |error: crate::error::Error| StartError::Database(path.clone(), error.to_string());
        store.adopt_home_keys(keys.clone()).await.map_err(unwritable)?;
        store
            .write(|write| {
                write.reopen_tunnels(Timestamp::now()).and_then(|()| write.reopen_terminals(Timestamp::now()))
            })
            .await
            .map_err(unwritable)?;
        let (screens, screen_count) = tokio::sync::watch::channel(0);
        let closing = tokio_util::sync::CancellationToken::new();

        let (listener, mut address) = bind(listen).await?;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                std::net::Ipv6Addr::LOCALHOST.into()
            });
        }
        let url = format!("http://{address}");
        let shared = Arc::new(Shared {
            home: home.clone(),
            closing: closing.clone(),
            screens,
            store: store.clone(),
            address,
            public_url,
            event_rate: RateLimit::new(event_rate),
            connections: Connections::load(home.clone(), explorer.remote.clone())?,
            explorer,
            web,
            fonts: FallbackFonts::default(),
            tickets: Tickets::default(),
        });
        let app = router(Arc::clone(&shared));
        let mut tasks = JoinSet::new();
        tasks.spawn(async move {
            if let Err(error) = axum::serve(LimitedListener::new(listener), app).await {
                tracing::error!(%error, "the hub stopped listening");
            }
        });
        tasks.spawn(crate::hooks::run(home.clone(), store.clone(), screen_count));
        tasks.spawn(keep_tidy(store, retention_days));
        home.announce(&url)?;
        Ok(Self { url, keys, shared, _tasks: tasks, _agents: closing.drop_guard(), _lock: lock })
    }

    /// Plays a sample team that works in `folder`, and gives its room's id once they are all at work.
    pub async fn play_sample(&self, folder: &std::path::Path) -> Result<String, StartError> {
        let playing = crate::sample::play(&self.shared, &self.keys.operator, folder);
        playing
            .await
            .map_err(|error| StartError::Database(self.shared.home.path().to_owned(), error.to_string()))
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        if let Err(error) = self.shared.store.checkpoint() {
            tracing::warn!(%error, "the latest changes stay in hub.db-wal");
        }
    }
}

/// Reads what a hub in `home` would, without starting one. None may be running in this process.
pub fn check_files(home: &DataDir) -> Result<(), StartError> {
    let (_, _, _, path) = (home.settings()?, home.keys()?, home.rules()?, home.database()?);
    crate::store::inspect(&path).map(drop).map_err(|error| StartError::Database(path, error.to_string()))
}

async fn bind(listen: Listen) -> Result<(TcpListener, SocketAddr), StartError> {
    let wanted = SocketAddr::new(listen.address, listen.port.unwrap_or(USUAL_PORT));
    let listener = match TcpListener::bind(wanted).await {
        Err(_) if listen.port.is_none() => TcpListener::bind((listen.address, 0)).await,
        bound => bound,
    };
    let with_address = |listener: TcpListener| listener.local_addr().map(|address| (listener, address));
    listener.and_then(with_address).map_err(|error| StartError::Listen(wanted, error))
}

async fn keep_tidy(store: Store, retention_days: u32) {
    let retention = (retention_days > 0).then(|| Duration::from_secs(u64::from(retention_days) * 24 * 3600));
    loop {
        if let Err(error) = store.tidy(retention, Timestamp::now()).await {
            tracing::warn!(%error, "old events were not removed");
        }
        tokio::time::sleep(TIDY_EVERY).await;
    }
}
