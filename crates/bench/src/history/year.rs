//! A hub with many ended tasks beside one with few. Half were seen through their hooks, and half were imported.

use std::fs;
use std::path::Path;
use std::time::Duration;

use autopilot_net::TextSocket;
use autopilot_protocol::Timestamp;
use autopilot_protocol::digest::Since;
use autopilot_protocol::room::NewEvent;
use autopilot_protocol::search::SearchQuery;
use autopilot_rig::eventually;
use autopilot_rig::history::{self, Shape};
use serde_json::{Map, Value, json};

use super::ours::{self, Ours};
use super::process::in_turns;
use crate::Result;
use crate::artifacts::folder_on_disk;
use crate::hub::opening;
use crate::measured::Measured;

const FOLDER: &str = "/home/dev/project-0";
const HOUR: i64 = 3_600_000;
/// A hub that takes in a year at once watches those sessions for a while, and then has their old events to expire.
/// Neither is part of a later start.
const SETTLING: Duration = Duration::from_secs(11);
const LIVE_AGENT: &str = "live";

pub(super) fn measure(is_quick: bool, rounds: usize) -> Result<Vec<Measured>> {
    let sizes = if is_quick { [100, 400] } else { [100, 10_000] };
    let homes = [folder_on_disk()?, folder_on_disk()?];
    let [few_home, many_home] = [homes[0].path(), homes[1].path()];
    let rooms = [fill(few_home, sizes[0])?, fill(many_home, sizes[1])?];
    if !is_quick {
        let _hubs = (Ours::start(few_home)?, Ours::start(many_home)?);
        std::thread::sleep(SETTLING);
    }
    let start = in_turns(rounds, [&|| start(few_home), &|| start(many_home)])?;

    let (few, many) = (Ours::start(few_home)?, Ours::start(many_home)?);
    let bytes = [live_event(&few, &rooms[0])?, live_event(&many, &rooms[1])?];
    let open = |hub: &Ours, room| hub.runtime.block_on(opening::open(&hub.client, room)).map(drop);
    let opened = in_turns(rounds * 2, [&|| open(&few, &rooms[0]), &|| open(&many, &rooms[1])])?;
    let reported = in_turns(rounds * 2, [&|| report(&few, &rooms[0]), &|| report(&many, &rooms[1])])?;

    let figure = |name: &str, [few, many]: [f64; 2], unit: &str| {
        let detail = format!("{many:.2} {unit} with {} and {few:.2} with {}", sizes[1], sizes[0]);
        Measured::at_most(format!("history: {name}, many ended tasks over few"), many / few, 1.5, detail)
    };
    Ok(vec![
        figure("starting", start, "ms"),
        figure("opening a room", opened, "ms"),
        figure("a live event's bytes", bytes, "bytes"),
        figure("an hour's report", reported, "ms"),
    ])
}

/// Gives the id of the room that most of the tasks are in.
fn fill(home: &Path, tasks: usize) -> Result<String> {
    history::write(home, tasks / 2, &Shape::BRIEF);
    let data = ours::data_folder(home);
    fs::create_dir(&data)?;
    let spool = data.join("spool.jsonl");
    fs::write(&spool, (0..tasks / 2).rev().map(spooled_session).collect::<String>())?;
    let hub = Ours::start(home)?;
    hub.import()?;
    // Each round has the whole of its patience, since taking in the spool can need more than one.
    let mut stored = 0;
    while stored < tasks as u64 {
        let count = || hub.runtime.block_on(hub.client.storage()).ok().map(|storage| storage.tasks);
        stored = eventually("the spool is taken in", || count().filter(|count| *count > stored));
    }
    let query = SearchQuery::default();
    eventually("all is indexed", || {
        hub.runtime.block_on(hub.client.search(&query)).ok().filter(|found| !found.is_indexing)
    });
    let rooms = hub.runtime.block_on(hub.client.rooms_beside_tasks())?;
    Ok(rooms
        .into_iter()
        .find(|room| room.repository.as_deref() == Some(FOLDER))
        .ok_or("the room is missing")?
        .id)
}

/// The hooks of a session that ended at least two days ago.
fn spooled_session(age: usize) -> String {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test"}, "tool_use_id": "call"});
    let events = [
        ("UserPromptSubmit", json!({"prompt": "Run the tests"})),
        ("PreToolUse", call.clone()),
        ("PostToolUse", call),
        ("Stop", json!({"last_assistant_message": "They pass."})),
        ("SessionEnd", json!({})),
    ];
    let at = Timestamp::now().shifted(-(48 + age as i64) * HOUR);
    let envelope = |(event, mut payload): (&str, Value)| {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = format!("session-{age}").into();
        payload["cwd"] = FOLDER.into();
        let id = format!("{age}-{event}");
        format!("{}\n", json!({"version": 1, "id": id, "at": at, "is_interactive": true, "payload": payload}))
    };
    events.into_iter().map(envelope).collect()
}

/// From starting the hub until a client has its rooms and its tasks.
fn start(home: &Path) -> Result<()> {
    let hub = Ours::start(home)?;
    hub.runtime.block_on(hub.first_tasks())
}

/// The bytes that one event of a live agent makes the hub send to a client's two sockets.
fn live_event(hub: &Ours, room: &str) -> Result<f64> {
    hub.runtime.block_on(async {
        let socket = async |route: &str, query: &str| -> Result<TextSocket> {
            let (url, key) = (&hub.address.url, &hub.address.key);
            Ok(TextSocket::open(&format!("{url}/api/{route}/ws?token={key}{query}").parse()?).await?)
        };
        let mut lobby = socket("lobby", "&tasks=true").await?;
        let mut in_room = socket(&format!("rooms/{room}"), "").await?;
        let _clock = lobby.receive().await;
        let data = Map::from_iter([("tool".to_owned(), json!("Bash"))]);
        let event =
            NewEvent { agent: LIVE_AGENT.to_owned(), event_type: "tool_use".to_owned(), data, color: None };
        hub.client.push_event(room, &event).await?;
        let mut bytes = 0;
        // The record, the task and the room's summary.
        for frame in [in_room.receive().await, lobby.receive().await, lobby.receive().await] {
            bytes += frame?.len();
        }
        Ok(bytes as f64)
    })
}

fn report(hub: &Ours, room: &str) -> Result<()> {
    let digest =
        hub.runtime.block_on(hub.client.digest(room, Since::Time(Timestamp::now().shifted(-HOUR))))?;
    match &digest.agents[..] {
        [only] if only.agent == LIVE_AGENT => Ok(()),
        others => Err(format!("the report tells of {} agents", others.len()).into()),
    }
}
