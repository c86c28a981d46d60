//! The hub's speed, through its real sockets and a database on disk.

pub(crate) mod bench;
pub(crate) mod checkout;
pub(crate) mod file;
mod hook;
pub(crate) mod load;
pub(crate) mod opening;
mod peer;
mod places;

use std::time::Duration;

use autopilot_net::Client;

use crate::Result;
use crate::measured::{Measured, Times};
use bench::Bench;
use load::Endpoint;
use peer::Peer;

/// How many turns the hub and its peer each get.
const ROUNDS: u32 = 5;

pub(crate) fn measure(is_quick: bool) -> Result<[Measured; 6]> {
    let bench = Bench::start()?;
    let length = Duration::from_secs(if is_quick { 2 } else { 15 });
    let clients = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let endpoint = Endpoint { client: &bench.client, url: &bench.hub.url, key: &bench.hub.keys.agent };
    let peer = Peer::start(bench.home.path())?;
    let throughput = clients.block_on(compare_throughput(&endpoint, &peer, length))?;
    let delays = Times::of(clients.block_on(load::latency(&endpoint, 1_000, length))?);
    let [up, down] = clients.block_on(hook::measure(&bench))?;
    let growth = clients.block_on(load::body_growth(&bench))?;
    let [small, large] = clients.block_on(opening::times(&bench))?.map(|times| Times::of(times).median);
    Ok([
        up,
        down,
        growth,
        throughput,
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

async fn compare_throughput(hub: &Endpoint<'_>, peer: &Peer, length: Duration) -> Result<Measured> {
    let peer = Endpoint { client: &Client::for_hub(&peer.url, Some(hub.key))?, url: &peer.url, key: hub.key };
    let (mut own, mut bare) = (0.0, 0.0);
    for _ in 0..ROUNDS {
        own += load::throughput(hub, length / ROUNDS).await? / f64::from(ROUNDS);
        bare += load::throughput(&peer, length / ROUNDS).await? / f64::from(ROUNDS);
    }
    let detail = format!("{own:.0} and {bare:.0} a second, from {} posters to 10 listeners", load::POSTERS);
    Ok(Measured::at_least("hub: committed events over a bare server's", own / bare, 0.5, detail))
}

pub(crate) fn measure_sandbox() -> Result<Measured> {
    let bench = Bench::start()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(places::measure(&bench))
}
