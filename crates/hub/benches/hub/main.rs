//! The hub's speed, through its real sockets and a database on disk. `scripts/bench` runs this.

mod hook;
mod load;
mod opening;

use std::time::Duration;

use autopilot_hub::explore::{Explorer, GitHub};
use autopilot_hub::home::Home;
use autopilot_hub::{Config, Hub, Listen, WebClient};
use autopilot_net::Client;
use serde::Serialize;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Serialize)]
struct Measured {
    name: &'static str,
    figure: f64,
    target: f64,
    holds: bool,
    detail: String,
}

/// A hub with its own threads and data folder.
struct Bench {
    hub: Hub,
    home: Home,
    client: Client,
    _runtime: tokio::runtime::Runtime,
    _folder: tempfile::TempDir,
}

impl Bench {
    fn start() -> Result<Self> {
        // Not the system's temporary folder, which may be in memory and make a sync free.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let home = Home::open(Some(folder.path().to_owned()))?;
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

fn percentile(samples: &mut [Duration], percent: usize) -> f64 {
    samples.sort_unstable();
    samples[(samples.len() - 1) * percent / 100].as_secs_f64() * 1e3
}

async fn measure(bench: &Bench, length: Duration) -> Result<[Measured; 5]> {
    let rate = load::throughput(bench, length).await?;
    let mut delays = load::latency(bench, length).await?;
    let (median, worst) = (percentile(&mut delays, 50), percentile(&mut delays, 99));
    let [small, large] = opening::times(bench).await?.map(|mut times| percentile(&mut times, 50));
    let hook = |name, home: &std::path::Path| {
        let mut times = hook::times(home)?;
        let (median, worst) = (percentile(&mut times, 50), percentile(&mut times, 99));
        Result::Ok(Measured {
            name,
            figure: (median * 100.0).round() / 100.0,
            target: 10.0,
            holds: median < 10.0,
            detail: format!("99th percentile {worst:.2} ms"),
        })
    };
    Ok([
        hook("hook: median call with the hub up, ms", bench.home.path())?,
        hook("hook: median call with the hub down, ms", &bench.home.path().join("elsewhere"))?,
        Measured {
            name: "hub: committed events a second, one room, 10 listeners",
            figure: rate.round(),
            target: 5_000.0,
            holds: rate >= 5_000.0,
            detail: format!("{} posters for {length:?}", load::POSTERS),
        },
        Measured {
            name: "hub: 99th percentile from post to listener at 1,000 a second, ms",
            figure: (worst * 100.0).round() / 100.0,
            target: 20.0,
            holds: worst < 20.0,
            detail: format!("median {median:.2} ms, {} deliveries", delays.len()),
        },
        Measured {
            name: "hub: time to open a room of 1,000,000 events over one of 1,000",
            figure: (large / small * 100.0).round() / 100.0,
            target: 2.0,
            holds: large <= 2.0 * small,
            detail: format!("{large:.2} ms and {small:.2} ms"),
        },
    ])
}

fn main() -> Result<()> {
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    let bench = Bench::start()?;
    let clients = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let results =
        clients.block_on(measure(&bench, Duration::from_secs(if has_flag("--quick") { 3 } else { 15 })))?;
    if has_flag("--json") {
        println!("{}", serde_json::to_string_pretty(&results)?);
        return Ok(());
    }
    for Measured { name, figure, target, holds, detail } in results {
        println!(
            "{name:<68}{figure:>9}  target {target:<6}{}  ({detail})",
            if holds { "holds " } else { "MISSED" }
        );
    }
    Ok(())
}
