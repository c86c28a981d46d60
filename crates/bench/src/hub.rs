//! The hub's speed, through its real sockets and a database on disk.

mod hook;
mod load;
mod opening;

use std::time::Duration;

use autopilot_hub::data_dir::DataDir;
use autopilot_hub::explore::{Explorer, GitHub};
use autopilot_hub::{Config, Hub, Listen, WebClient};
use autopilot_net::Client;

use crate::Result;
use crate::measured::{Measured, Times};

/// A hub with its own threads and data folder.
struct Bench {
    hub: Hub,
    home: DataDir,
    client: Client,
    _runtime: tokio::runtime::Runtime,
    _folder: tempfile::TempDir,
}

impl Bench {
    fn start() -> Result<Self> {
        // Not the system's temporary folder, which may be in memory and make a sync free.
        let folder =
            tempfile::tempdir_in(std::env::current_exe()?.parent().ok_or("the program is in no folder")?)?;
        let home = DataDir::open(Some(folder.path().to_owned()))?;
        let config = Config {
            home: home.clone(),
            listen: Listen { port: Some(0), ..Listen::default() },
            public_url: None,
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

pub(crate) fn measure(is_quick: bool) -> Result<[Measured; 6]> {
    let (bench, length) = (Bench::start()?, Duration::from_secs(if is_quick { 2 } else { 15 }));
    let clients = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let rate = clients.block_on(load::throughput(&bench, length))?;
    let delays = Times::of(clients.block_on(load::latency(&bench, length))?);
    let hook = |name, home: &std::path::Path| {
        hook::times(home)
            .map(Times::of)
            .map(|times| Measured::at_most(name, times.median, 10.0, times.to_string()))
    };
    let up = hook("hook: median call with the hub up, ms", bench.home.path())?;
    let down = hook("hook: median call with the hub down, ms", &bench.home.path().join("elsewhere"))?;
    let delivered: u64 = clients
        .block_on(bench.client.rooms())?
        .iter()
        .filter(|room| room.repository.is_some())
        .map(|room| room.last_seq)
        .sum();
    let spooled = std::fs::read_to_string(bench.home.path().join("elsewhere/spool.jsonl"))?.lines().count();
    if delivered < hook::CALLS as u64 || spooled < hook::CALLS {
        return Err("the hook lost payloads".into());
    }
    let growth = clients.block_on(load::body_growth(&bench))?;
    let [small, large] = clients.block_on(opening::times(&bench))?.map(|times| Times::of(times).median);
    Ok([
        up,
        down,
        growth,
        Measured::at_least(
            "hub: committed events a second, one room, 10 listeners",
            rate,
            5_000.0,
            format!("{} posters for {length:?}", load::POSTERS),
        ),
        Measured::at_most(
            "hub: 99th percentile from post to listener at 1,000 a second, ms",
            delays.p99,
            20.0,
            delays.to_string(),
        ),
        Measured::at_most(
            "hub: time to open a room of 1,000,000 events over one of 1,000",
            large / small,
            2.0,
            format!("{large:.2} ms and {small:.2} ms"),
        ),
    ])
}
