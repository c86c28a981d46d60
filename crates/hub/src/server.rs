//! Starts a hub.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use autopilot_hub_api::challenges::Challenges;
use autopilot_hub_api::hosts::AgentHost;
use autopilot_hub_api::rate::RateLimit;
use autopilot_hub_api::tickets::Tickets;
use autopilot_hub_core::resumption::{self, Unfinished};
use autopilot_hub_core::{Error, keys, publishers, review, terminals, tunnels};
use autopilot_protocol::Timestamp;
use tokio::net::TcpListener;
use tokio::sync::{Notify, Semaphore, watch};
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use crate::address::Address;
use crate::connections::Connections;
use crate::copies::Copies;
use crate::data_dir::{DataDir, DataDirError, Keys, Lock};
use crate::eraser::{self, Eraser};
use crate::explore::Explorer;
use crate::fonts::FallbackFonts;
use crate::host::NativeHost;
use crate::import::Importer;
use crate::launcher::{Connectors, Launcher};
use crate::lifetime::Lifetime;
use crate::listener::LimitedListener;
use crate::offers::Offers;
use crate::publications::Publications;
use crate::push_sender::PushSender;
use crate::review::{Reviews, lifecycle, pull_requests};
use crate::runner::{self, RunnerConfig};
use crate::state::{AppState, Services};
use crate::store::{self, Store};
use crate::tasks::Tasks;
use crate::web::WebClient;
use crate::{backup, hooks, indexer, maintenance, places, publisher, push, routes, sample};

/// Events a minute for each key, unless told otherwise.
pub const DEFAULT_EVENT_RATE: u32 = 6_000;
/// A browser keeps its key and drafts by origin, so the port should not change between runs.
const DEFAULT_PORT: u16 = 7717;
/// How many are read at once.
const LARGE_BODIES: usize = 4;
/// Every member of the sample team is at work by then.
const SAMPLE_WARM_UP: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, Debug)]
pub struct Listen {
    pub address: IpAddr,
    /// `None` is the default port if that is free, and zero is any.
    pub port: Option<u16>,
}

impl Default for Listen {
    fn default() -> Self {
        Self { address: Ipv4Addr::LOCALHOST.into(), port: None }
    }
}

#[derive(Clone)]
pub struct Config {
    pub data_dir: DataDir,
    pub listen: Listen,
    /// The address under which others reach the hub, through a proxy or a VPN.
    pub public_url: Option<Url>,
    /// Events a minute for each key. Zero means no limit.
    pub event_rate: u32,
    pub explorer: Explorer,
    pub web: WebClient,
    /// Present if it works for another hub.
    pub runner: Option<RunnerConfig>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error("cannot open {0:?}: {1}")]
    Database(PathBuf, String),
    #[error("cannot listen on {0} ({1}). Choose another port with --port, or any free one with --port 0")]
    Listen(SocketAddr, io::Error),
}

impl StartError {
    fn database(path: &Path, cause: &dyn std::error::Error) -> Self {
        Self::Database(path.to_owned(), cause.to_string())
    }
}

/// A running hub. Dropping it stops it.
pub struct Hub {
    /// Its address on this machine.
    pub url: String,
    pub keys: Keys,
    state: AppState,
    _tasks: JoinSet<()>,
    _agents: DropGuard,
    _lock: Lock,
}

impl Hub {
    /// Opens the database, listens, and then writes the address into the data folder.
    pub async fn start(config: Config, lock: Lock) -> Result<Self, StartError> {
        let Config { data_dir, listen, public_url, event_rate, explorer, web, runner } = config;
        eraser::give_up_reserve(&data_dir);
        let path = data_dir.database()?;
        backup::remove_unfinished(&data_dir).map_err(|error| StartError::database(&path, &error))?;
        backup::unpack(&data_dir, &path).map_err(|error| StartError::database(&path, &*error))?;
        let retention_days = data_dir.settings()?.event_retention_days;
        if let Err(error @ DataDirError::UnknownField(..)) = data_dir.check_spelling() {
            tracing::warn!("{error}");
        }
        let host = NativeHost::new(data_dir.clone());
        let store = Store::open(&path, host.clone()).map_err(|error| StartError::database(&path, &error))?;
        let keys = load_or_create_keys(&data_dir, &host)?;
        places::confine_known(&store, &data_dir)
            .await
            .map_err(|error| StartError::database(&path, &error))?;
        // The turns that the last hub cut off end as this one recovers, and their cost has yet to be read.
        let recovered_changes = store.subscribe();
        let failed = |error: Error| StartError::database(&path, &error);
        let unfinished = recover(&store, keys.clone(), runner.is_some()).await.map_err(failed)?;
        let copies = store.read(publishers::copies).await.map_err(failed)?;
        let offers = match &runner {
            Some(runner) => Offers::open(&store, runner.repositories.clone()).await.map_err(failed)?,
            None => Offers::default(),
        };

        let (listener, local) = bind(listen).await?;
        let address = Address { local, public: public_url };
        let url = address.local_origin();
        let shutdown = CancellationToken::new();
        let (screens, screen_count) = watch::channel(0);
        let launcher = Launcher {
            address: address.clone(),
            data_dir: data_dir.clone(),
            store: store.clone(),
            shutdown: shutdown.clone(),
            connectors: Connectors::default(),
            offer: offers.all().first().map(|room| room.offer.clone()),
            set_up_acceptances: watch::Sender::default(),
        };
        let (reviews, disturbed) = Reviews::new(launcher.clone(), explorer.clone());
        let importer = Importer::new(store.clone(), shutdown.clone());
        let state = AppState::new(Services {
            challenges: Challenges::default(),
            copies: Copies::new(copies.into_iter().map(|(_, id)| id).collect()),
            offers,
            eraser: Eraser::new(store.clone(), &data_dir),
            live_costs: importer.live_costs(),
            importer: importer.clone(),
            publications: Publications::load(data_dir.clone())?,
            push: PushSender::new(data_dir.clone(), address.origin()),
            retention_changed: Notify::new(),
            connections: Connections::load(data_dir.clone(), explorer.remote.clone())?,
            tasks: Tasks::new(launcher.clone(), reviews.clone()),
            launcher,
            address,
            data_dir: data_dir.clone(),
            event_rate: RateLimit::new(NonZeroU32::new(event_rate)),
            explorer,
            fonts: FallbackFonts::default(),
            host,
            large_bodies: Arc::new(Semaphore::new(LARGE_BODIES)),
            lifetime: Lifetime::default(),
            reviews: reviews.clone(),
            screens,
            store: store.clone(),
            tickets: Tickets::default(),
            web,
        });
        let router = routes::router(state.clone());
        let operator = store.authenticate(&keys.operator).await.map_err(failed)?;
        let mut tasks = JoinSet::new();
        if let Some(config) = runner {
            tasks.spawn(runner::resume(state.clone(), operator.clone(), unfinished));
            tasks.spawn(runner::run(state.clone(), router.clone(), operator, config));
        } else {
            tasks.spawn(publisher::run(state.clone(), router.clone(), operator));
            tasks.spawn(hooks::run(data_dir.clone(), store.clone(), screen_count.clone()));
        }
        tasks.spawn(lifecycle::run(reviews.clone(), store.subscribe(), disturbed));
        tasks.spawn(pull_requests::poll(reviews, screen_count));
        tasks.spawn(async move {
            if let Err(error) = axum::serve(LimitedListener::new(listener), router).await {
                tracing::error!(%error, "the hub stopped listening");
            }
        });
        tasks.spawn(importer.follow());
        tasks.spawn(state.live_costs.clone().run(recovered_changes));
        tasks.spawn(push::run(state.clone(), store.subscribe()));
        tasks.spawn(indexer::run(store));
        tasks.spawn(maintenance::run(state.clone(), keys.operator.clone(), retention_days));
        data_dir.store_url(&url)?;
        Ok(Self { url, keys, state, _tasks: tasks, _agents: shutdown.drop_guard(), _lock: lock })
    }

    pub fn lifetime(&self) -> &Lifetime {
        &self.state.lifetime
    }

    /// Plays a sample team that works in `folder`, and returns once they are all at work.
    pub async fn play_sample(&self, folder: &Path) -> Result<(), StartError> {
        let Services { store, host, launcher, data_dir, .. } = &*self.state;
        let stored = sample::store_past(store, host, &self.keys.operator, folder).await;
        let team = stored.map_err(|error| StartError::database(data_dir.path(), &error))?;
        for grant in &team.tunnels {
            launcher.launch(grant);
        }
        tokio::time::sleep(SAMPLE_WARM_UP).await;
        Ok(())
    }

    /// For a process that is about to end. Its agents end with it and are not marked as ended, so a runner's next
    /// start takes up their work.
    pub fn cut_off(self) {
        std::mem::forget(self);
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        if let Err(error) = self.state.store.checkpoint() {
            tracing::warn!(%error, "the latest changes stay in hub.db-wal");
        }
    }
}

/// Reads what a hub in `data_dir` would, without starting one. None may be running in this process.
pub fn check_files(data_dir: &DataDir) -> Result<(), StartError> {
    data_dir.settings()?;
    data_dir.prices()?;
    data_dir.publications()?;
    data_dir.keys()?;
    let path = data_dir.database()?;
    store::inspect(&path).map_err(|error| StartError::database(&path, &error))?;
    data_dir.check_rules()?;
    Ok(())
}

fn load_or_create_keys(data_dir: &DataDir, host: &NativeHost) -> Result<Keys, DataDirError> {
    if let Some(keys) = data_dir.keys()? {
        return Ok(keys);
    }
    let keys = Keys { operator: keys::new_secret(host), agent: keys::new_secret(host) };
    data_dir.store_keys(&keys)?;
    Ok(keys)
}

/// Makes the data folder's keys the valid ones, and ends what the last hub left open. It gives the work that was cut off.
async fn recover(store: &Store, keys: Keys, is_runner: bool) -> Result<Vec<Unfinished>, Error> {
    let recovered = store.write(move |tx| {
        let now = Timestamp::now();
        keys::set_host_keys(tx, &keys.operator, &keys.agent, now)?;
        let unfinished = resumption::unfinished(tx.db, now)?;
        publishers::recover(tx, now)?;
        review::recover(tx, now)?;
        if is_runner {
            tunnels::recover_runner(tx, now)?
        } else {
            tunnels::recover(tx, now)?
        }
        terminals::recover(tx, now)?;
        Ok(unfinished)
    });
    recovered.await
}

/// Returns the listener, and an address under which this machine reaches it.
async fn bind(listen: Listen) -> Result<(TcpListener, SocketAddr), StartError> {
    let wanted = SocketAddr::new(listen.address, listen.port.unwrap_or(DEFAULT_PORT));
    let failed = |error| StartError::Listen(wanted, error);
    let listener = match TcpListener::bind(wanted).await {
        Err(_) if listen.port.is_none() => TcpListener::bind((listen.address, 0)).await,
        bound => bound,
    };
    let listener = listener.map_err(failed)?;
    let mut address = listener.local_addr().map_err(failed)?;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    Ok((listener, address))
}
