//! Counts the requests and the rows of an event, at the pace of one busy agent.

use std::time::Duration;

use autopilot_net::Client;
use autopilot_protocol::access::{NewLink, Role};
use autopilot_protocol::backend::NewBackend;
use autopilot_protocol::publish::{NewPublication, Permissions};
use serde::Deserialize;
use tokio::time::sleep;

use super::workerd::{SETTLING, Workerd};
use crate::Result;
use crate::hub::bench::Bench;
use crate::hub::load::event;
use crate::measured::Measured;
use crate::sandbox::sandboxed;

const EVENTS: u32 = 60;
const GAP: Duration = Duration::from_millis(500);
/// So many messages on a socket are billed as one request.
const MESSAGES_PER_REQUEST: f64 = 20.0;
/// The rows and the requests of the free plan's day, in each of its allowances.
const FREE_ALLOWANCE: f64 = 100_000.0;
/// What one person's agents are taken to report in a day.
const EVENTS_PER_PERSON: f64 = 2_000.0;

#[derive(Deserialize)]
struct Counts {
    worker_requests: f64,
    object_requests: f64,
    socket_messages: f64,
    object_rows_written: f64,
    d1_rows_written: f64,
}

async fn read_meter(team: &Workerd) -> Result<Counts> {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let reply = client.get(format!("{}/api/meter", team.url)).bearer_auth(&team.key).send().await?;
    Ok(reply.error_for_status()?.json().await?)
}

pub(super) async fn measure(team: &Workerd, laptop: &Bench) -> Result<[Measured; 2]> {
    let own_room = team.client.create_room("scripts").await?.id;
    let posted = count("posted", team, &team.client, &own_room).await?;

    let folder = tempfile::tempdir()?;
    sandboxed("git", folder.path())?.args(["init", "--quiet"]).status()?;
    let operator = Client::for_hub(&laptop.hub.url, Some(&laptop.hub.keys.operator))?;
    let link = team.client.share(&NewLink { role: Some(Role::Operator), ..NewLink::default() }).await?;
    let publication = NewPublication {
        repository: folder.path().display().to_string(),
        connection: operator.add_connection(&NewBackend { url: link.url, ..NewBackend::default() }).await?.id,
        permissions: Permissions::default(),
    };
    let published_room = operator.publish(&publication).await?.room_id;
    Ok([posted, count("published", team, &laptop.client, &published_room).await?])
}

async fn count(way: &str, team: &Workerd, poster: &Client, room: &str) -> Result<Measured> {
    // An agent's first event makes its task.
    poster.push_event(room, &event(0)).await?;
    sleep(SETTLING).await;
    let before = read_meter(team).await?;
    for number in 0..EVENTS {
        poster.push_event(room, &event(8 * i64::from(number))).await?;
        sleep(GAP).await;
    }
    sleep(SETTLING).await;
    let after = read_meter(team).await?;

    let each = |count: fn(&Counts) -> f64| (count(&after) - count(&before)) / f64::from(EVENTS);
    let rows = each(|counts| counts.object_rows_written);
    let d1_rows = each(|counts| counts.d1_rows_written);
    let worker_requests = each(|counts| counts.worker_requests);
    let object_requests =
        each(|counts| counts.object_requests + counts.socket_messages / MESSAGES_PER_REQUEST);
    let tightest = [rows, d1_rows, worker_requests, object_requests].into_iter().fold(0.0, f64::max);
    let detail = format!(
        "each writes {rows:.1} rows and {d1_rows:.2} of D1, and makes {worker_requests:.2} Worker and \
         {object_requests:.2} object requests"
    );
    let name = format!("team: {way} events in a day of the free plan");
    Ok(Measured::at_least(name, FREE_ALLOWANCE / tightest, EVENTS_PER_PERSON, detail))
}
