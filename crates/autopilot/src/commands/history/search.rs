use anyhow::Result;
use autopilot_net::Client;
use autopilot_protocol::search::{Hit, SearchQuery};
use jiff::tz::TimeZone;
use serde_json::json;

use crate::cli::Search;
use crate::commands::rooms::room_id;
use crate::output;

/// As much of a task's id as `task list` prints.
const ID_LENGTH: usize = 8;

pub(super) async fn run(
    client: &Client,
    Search { text, room, agent, period, limit, json }: Search,
) -> Result<()> {
    let room_id = match room {
        Some(room) => Some(room_id(client, room).await?),
        None => None,
    };
    let query =
        SearchQuery { text, room_id, agent, since: period.since, until: period.until, limit: Some(limit) };
    let results = client.search(&query).await?;
    if results.is_indexing {
        output::note("autopilot: the hub is still indexing, so some hits may be missing.");
    }
    if json {
        return output::json(json!(results.hits));
    }
    results.hits.iter().try_for_each(|hit| output::text(describe(hit)))?;
    if results.hits.is_empty() {
        output::note("autopilot: nothing was found.");
    } else if results.has_more {
        output::note("autopilot: there are more. Add words, or raise --limit.");
    }
    Ok(())
}

fn describe(hit: &Hit) -> String {
    let at = jiff::Timestamp::from_millisecond(hit.at.0).unwrap_or_default();
    let at = TimeZone::system().to_datetime(at).strftime("%Y-%m-%d %H:%M");
    let id: String = hit.task.as_ref().map_or("room", |task| task.as_str()).chars().take(ID_LENGTH).collect();
    format!("{id:ID_LENGTH$}  {at}  {}  {}\n  {}: {}", hit.room, hit.title, hit.kind.name(), hit.snippet)
}
