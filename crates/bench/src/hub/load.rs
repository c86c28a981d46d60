//! Posts events into one room that ten sockets listen to.

use std::time::Duration;

use autopilot_net::Client;
use autopilot_net::TextSocket;
use autopilot_protocol::room::{NewEvent, NewMessage};
use autopilot_rig::PATIENCE;
use futures::TryStreamExt;
use futures::future::try_join_all;
use futures::stream::FuturesUnordered;
use serde_json::{Map, json};
use tokio::time::Instant;

use super::Bench;
use crate::Result;
use crate::measured::{Measured, Times};
use crate::workloads::Prose;

pub(super) const POSTERS: usize = 64;
const LISTENERS: usize = 10;
/// What follows this in a frame is the event's number in the run. Listeners parse nothing more,
/// since they share the cores with the hub.
const MARKER: &str = r#""n":"#;
const LAST: i64 = -1;

pub(crate) fn event(number: i64) -> NewEvent {
    let agent = format!("agent-{}", number.rem_euclid(8));
    let data = [
        ("tool", json!("Edit")),
        ("file", json!(format!("src/components/{agent}.rs"))),
        ("n", json!(number)),
    ];
    let data = Map::from_iter(data.map(|(name, value)| (name.to_owned(), value)));
    NewEvent { agent, event_type: "tool_use".to_owned(), data, color: None }
}

/// A hub of either kind, under a key that may post.
pub(crate) struct Endpoint<'a> {
    pub client: &'a Client,
    pub url: &'a str,
    pub key: &'a str,
}

async fn open_room(hub: &Endpoint<'_>) -> Result<(String, Vec<TextSocket>)> {
    let room = hub.client.create_room("load").await?.id;
    let address = format!("{}/api/rooms/{room}/ws?token={}", hub.url, hub.key).parse()?;
    Ok((room, try_join_all((0..LISTENERS).map(|_| TextSocket::open(&address))).await?))
}

/// Each event's number and when it arrived, up to the last.
async fn listen(mut socket: TextSocket) -> Result<Vec<(usize, Instant)>> {
    let mut arrivals = Vec::new();
    loop {
        let frame = socket.receive().await?;
        let (_, rest) = frame.split_once(MARKER).ok_or_else(|| format!("an unknown frame: {frame}"))?;
        match rest.split('}').next().unwrap_or_default().parse::<i64>()? {
            LAST => return Ok(arrivals),
            number => arrivals.push((usize::try_from(number)?, Instant::now())),
        }
    }
}

/// Runs `posting`, which gives its count, and checks that every listener received every event.
async fn deliveries(
    hub: &Endpoint<'_>,
    room: &str,
    sockets: Vec<TextSocket>,
    posting: impl Future<Output = Result<usize>>,
) -> Result<Vec<Vec<(usize, Instant)>>> {
    let listeners: Vec<_> = sockets.into_iter().map(|socket| tokio::spawn(listen(socket))).collect();
    let posted = posting.await?;
    hub.client.push_event(room, &event(LAST)).await?;
    let finished = tokio::time::timeout(PATIENCE, try_join_all(listeners)).await;
    let arrivals = finished.map_err(|_| "a listener never got the last event")??;
    let arrivals = arrivals.into_iter().collect::<Result<Vec<_>>>()?;
    if arrivals.iter().any(|arrivals| arrivals.len() != posted) {
        return Err("a listener missed an event".into());
    }
    Ok(arrivals)
}

/// Events a second, each in a request of its own, until all are acknowledged and delivered.
pub(super) async fn throughput(hub: &Endpoint<'_>, length: Duration) -> Result<f64> {
    let (room, sockets) = open_room(hub).await?;
    let start = Instant::now();
    let poster = async |_| -> Result<usize> {
        let mut count = 0;
        while start.elapsed() < length {
            hub.client.push_event(&room, &event(count)).await?;
            count += 1;
        }
        Ok(usize::try_from(count)?)
    };
    let posting = (0..POSTERS)
        .map(poster)
        .collect::<FuturesUnordered<_>>()
        .try_fold(0, async |sum, count| Ok(sum + count));
    let arrivals = deliveries(hub, &room, sockets, posting).await?;
    Ok(arrivals[0].len() as f64 / start.elapsed().as_secs_f64())
}

/// The delay of every delivery, from when its post was due: a post that starts late counts against the hub.
pub(crate) async fn latency(hub: &Endpoint<'_>, per_second: u32, length: Duration) -> Result<Vec<Duration>> {
    let (room, sockets) = open_room(hub).await?;
    let start = Instant::now();
    let due = |number: usize| start + Duration::from_secs(number as u64) / per_second;
    let posting = async {
        let mut posts = Vec::new();
        for number in 0..(length * per_second).as_secs() as usize {
            tokio::time::sleep_until(due(number)).await;
            let client = hub.client.clone();
            let room = room.clone();
            posts.push(tokio::spawn(async move {
                client.push_event(&room, &event(number as i64)).await.map(drop)
            }));
        }
        Ok(try_join_all(posts).await?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?.len())
    };
    let arrivals = deliveries(hub, &room, sockets, posting).await?;
    Ok(arrivals.into_iter().flatten().map(|(number, arrived)| arrived - due(number)).collect())
}

/// The time to store a message of 10 MB, over one of 1 MB.
pub(super) async fn body_growth(bench: &Bench) -> Result<Measured> {
    let room = bench.client.create_room("bodies").await?.id;
    let mut medians = Vec::new();
    for bytes in [1_000_000, 10_000_000] {
        let message = NewMessage {
            sender: "bench".to_owned(),
            content: Prose::new(1).paragraph(bytes),
            ..NewMessage::default()
        };
        let mut times = Vec::new();
        for _ in 0..5 {
            let started = web_time::Instant::now();
            bench.client.send_message(&room, &message).await?;
            times.push(started.elapsed());
        }
        medians.push(Times::of(times).median);
    }
    let detail = format!("{:.0} ms for 10 MB, and {:.0} ms", medians[1], medians[0]);
    Ok(Measured::at_most("hub: time to store ten times the message", medians[1] / medians[0], 15.0, detail))
}
