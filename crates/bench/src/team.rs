//! The team hub in workerd: its speed, and what the platform would bill for an event.

mod billing;
mod workerd;

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep};

use crate::Result;
use crate::hub::bench::Bench;
use crate::hub::load::{self, Endpoint, event};
use crate::measured::{Measured, Times};
use workerd::{SETTLING, Workerd};

const WARM_UP: Duration = Duration::from_secs(5);

pub(crate) fn measure(is_quick: bool) -> Result<Vec<Measured>> {
    let clients = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let length = Duration::from_secs(if is_quick { 3 } else { 15 });
    let mut results = vec![clients.block_on(latency(&Workerd::start()?, length))?];
    results.extend(clients.block_on(billing::measure(&Workerd::start()?, &Bench::start()?))?);
    results.push(clients.block_on(growth_with_rooms(if is_quick { 200 } else { 1_000 }))?);
    Ok(results)
}

async fn latency(team: &Workerd, length: Duration) -> Result<Measured> {
    let endpoint = Endpoint { client: &team.client, url: &team.url, key: &team.key };
    // V8 compiles the module again, and better, once it is in use.
    load::latency(&endpoint, 100, WARM_UP).await?;
    let delays = Times::of(load::latency(&endpoint, 200, length).await?);
    let name = "team: 99th percentile from post to listener at 200 a second, ms";
    Ok(Measured::at_most(name, delays.p99, 50.0, delays.to_string()))
}

/// A team hub with this many rooms, each of which has had an event, and the id of one.
async fn with_rooms(count: usize) -> Result<(Workerd, String)> {
    let team = Workerd::start()?;
    let make = async |number: usize| -> Result<String> {
        let room = team.client.create_room(&format!("room {number}")).await?.id;
        team.client.push_event(&room, &event(0)).await?;
        Ok(room)
    };
    let mut rooms: Vec<_> = stream::iter(0..count).map(make).buffered(4).try_collect().await?;
    Ok((team, rooms.swap_remove(count / 2)))
}

/// The two hubs take each post in turn.
async fn growth_with_rooms(posts: i64) -> Result<Measured> {
    let hubs = [with_rooms(1_000).await?, with_rooms(10).await?];
    sleep(SETTLING).await;
    let mut times = [Vec::new(), Vec::new()];
    for number in -posts..posts {
        for ((team, room), times) in hubs.iter().zip(&mut times) {
            let started = Instant::now();
            team.client.push_event(room, &event(number)).await?;
            times.extend((number >= 0).then(|| started.elapsed()));
        }
    }
    let [many, few] = times.map(|times| Times::of(times).median);
    let detail = format!("medians of {many:.2} ms and {few:.2} ms");
    Ok(Measured::at_most("team: an event in one of 1,000 rooms over one of 10", many / few, 1.2, detail))
}
