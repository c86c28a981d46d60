//! The hub's speed, through its real sockets and a database on disk.

pub(crate) mod bench;
pub(crate) mod checkout;
pub(crate) mod file;
mod hook;
pub(crate) mod load;
pub(crate) mod opening;
mod places;

use std::time::Duration;

use crate::Result;
use crate::measured::{Measured, Times};
use bench::Bench;
use load::Endpoint;

pub(crate) fn measure(is_quick: bool) -> Result<[Measured; 6]> {
    let bench = Bench::start()?;
    let length = Duration::from_secs(if is_quick { 2 } else { 15 });
    let clients = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let endpoint = Endpoint { client: &bench.client, url: &bench.hub.url, key: &bench.hub.keys.agent };
    let rate = clients.block_on(load::throughput(&endpoint, length))?;
    let delays = Times::of(clients.block_on(load::latency(&endpoint, 1_000, length))?);
    let [up, down] = clients.block_on(hook::measure(&bench))?;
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

pub(crate) fn measure_sandbox() -> Result<Measured> {
    let bench = Bench::start()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(places::measure(&bench))
}
