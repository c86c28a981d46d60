//! The commands that agents and scripts use to talk in a room.

use std::io::{IsTerminal, stdin};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use autopilot_model::catch_up;
use autopilot_model::words::count;
use autopilot_net::{Client, Error, Event, Feed, Kind};
use autopilot_protocol::digest::Since;
use autopilot_protocol::room::{ExportHeader, NewEvent, NewMessage, SenderType};
use serde_json::{Map, Value, json};
use tokio::time::{Instant, MissedTickBehavior};

use crate::cli::{Remote, RoomCommand};
use crate::output;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(30);

pub(crate) async fn run(remote: &Remote, command: RoomCommand) -> Result<()> {
    let client = match command {
        // Only an operator deletes, and only an operator's report has git's diffs.
        RoomCommand::Report { .. } | RoomCommand::DeleteRoom { .. } => {
            remote.client_with(|keys| &keys.operator).await?
        }
        _ => remote.agent_client().await?,
    };
    let kind = client.kind().await?;
    ensure!(
        matches!(kind, Kind::Hub | Kind::RoomsWorker),
        "the {} at {} has no rooms. Leave out --url to use the built-in hub",
        kind.describe(),
        client.host()
    );
    perform(&client, command).await.map_err(|error| with_remedy(error, &client))
}

fn with_remedy(error: anyhow::Error, client: &Client) -> anyhow::Error {
    let Some(Error::Refused { status: 404, message }) = error.downcast_ref() else {
        return error;
    };
    if message == "room not found" {
        anyhow!(
            "room not found. \
             Give its name, or the id that `autopilot create-room` printed, with a key of the same owner"
        )
    } else if message.starts_with("404") {
        anyhow!("{} does not offer this. Leave out --url to use the built-in hub", client.host())
    } else {
        error
    }
}

async fn perform(client: &Client, mut command: RoomCommand) -> Result<()> {
    if let Some(room) = command.room_mut() {
        *room = room_id(client, std::mem::take(room)).await?;
    }
    match command {
        RoomCommand::CreateRoom { name } => output::text(client.create_room(&name).await?.id),
        RoomCommand::RenameRoom { room, name } => rename(client, &room, &name).await,
        RoomCommand::DeleteRoom { room, yes } => {
            if !yes {
                confirm_deletion(client, &room).await?;
            }
            Ok(client.delete_room(&room).await?)
        }
        RoomCommand::SendMessage { room, sender, text, color, human } => {
            let sender_type = if human { SenderType::Human } else { SenderType::Agent };
            let message = NewMessage { sender, sender_type, content: text, color, ..NewMessage::default() };
            match client.send_message(&room, &message).await {
                // It will arrive, so a script must not take this for a failure and send it again.
                Err(Error::Held(remark)) => output::json(json!({"held": remark})),
                stored => output::json(stored?),
            }
        }
        RoomCommand::Poll { room } => output::json(Value::Array(client.messages(&room, 0).await?)),
        RoomCommand::Listen { room, heartbeat, agent } => {
            listen(client, &room, agent.filter(|_| heartbeat)).await
        }
        RoomCommand::PushEvent { room, agent, event_type, data, color } => {
            output::json(client.push_event(&room, &NewEvent { agent, event_type, data, color }).await?)
        }
        RoomCommand::Report { room, since, json } => {
            let digest = client.digest(&room, since.map_or(Since::Seq(0), Since::Time)).await?;
            if json { output::json(json!(digest)) } else { output::text(catch_up::markdown(&digest)) }
        }
        RoomCommand::Export { room } => export(client, room).await,
    }
}

/// A room that the hub made for a repository has an id that nobody was told.
pub(super) async fn room_id(client: &Client, id_or_name: String) -> Result<String> {
    // A script that posts by id pays for no list, and can post while the hub restarts.
    if is_uuid(&id_or_name) {
        return Ok(id_or_name);
    }
    // With no list it can only be an id, and the request itself says what is wrong.
    let Ok(rooms) = client.rooms().await else { return Ok(id_or_name) };
    if rooms.iter().any(|room| room.id == id_or_name) {
        return Ok(id_or_name);
    }
    let named: Vec<_> = rooms.iter().filter(|room| room.name == id_or_name).map(|room| &*room.id).collect();
    ensure!(
        named.len() < 2,
        "several rooms are named {id_or_name:?}. Give one of their ids: {}",
        named.join(", ")
    );
    Ok(named.first().map_or(id_or_name, |id| (*id).to_owned()))
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

async fn rename(client: &Client, id: &str, name: &str) -> Result<()> {
    let name = client.rename_room(id, name).await?.name;
    if client.rooms().await?.iter().any(|other| other.name == name && other.id != id) {
        output::note(format_args!(
            "Another room is named {name:?} too, so commands now need the id of either."
        ));
    }
    Ok(())
}

async fn confirm_deletion(client: &Client, id: &str) -> Result<()> {
    let room = client.rooms().await?.into_iter().find(|room| room.id == id);
    let room = room.ok_or(Error::Refused { status: 404, message: "room not found".to_owned() })?;
    let stakes =
        format!("the room {:?}, with its {} and its tasks", room.name, count(room.message_count, "message"));
    ensure!(stdin().is_terminal(), "this would delete {stakes}. Add --yes to do that");
    output::note(format_args!("Delete {stakes}, for good? Type yes to do that."));
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was deleted");
    Ok(())
}

async fn listen(client: &Client, room: &str, heartbeat_agent: Option<String>) -> Result<()> {
    // Knowing where it began, the feed misses nothing even if its first socket is lost before any frame.
    let since_seq = Some(client.last_seq(room).await?);
    if let Some(agent) = heartbeat_agent {
        tokio::spawn(send_heartbeats(client.clone(), room.to_owned(), agent));
    }
    let mut feed = Feed::room(client.clone(), room, since_seq).masked();
    let mut is_lost = false;
    loop {
        match feed.next().await? {
            Event::Frame(text, _) => {
                if let Ok(frame) = serde_json::from_str::<Value>(&text) {
                    output::json(frame)?;
                }
            }
            Event::Lost(error) if !is_lost => {
                is_lost = true;
                output::note(format_args!("autopilot: {error} Reconnecting."));
            }
            Event::Opened if is_lost => {
                is_lost = false;
                output::note("autopilot: connected again.");
            }
            Event::Lost(_) | Event::Opened => {}
        }
    }
}

/// A heartbeat names no status, so it never overrides what the agent itself has said.
async fn send_heartbeats(client: Client, room: String, agent: String) {
    let started = Instant::now();
    let mut ticks = tokio::time::interval(HEARTBEAT_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let data = Map::from_iter([("uptime_s".to_owned(), json!(started.elapsed().as_secs()))]);
        let event = NewEvent { agent: agent.clone(), event_type: "heartbeat".to_owned(), data, color: None };
        match client.push_event(&room, &event).await {
            Err(error) if !error.is_transient() => {
                return output::note(format_args!("autopilot: heartbeats are refused: {error}"));
            }
            // The feed reports a lost connection, and the next heartbeat is another try.
            Ok(_) | Err(_) => {}
        }
    }
}

async fn export(client: &Client, id: String) -> Result<()> {
    // A Rooms worker has no log of everything, so its messages are what is exported.
    let is_hub = client.kind().await? == Kind::Hub;
    let mut records =
        if is_hub { client.masked_records(&id, 0).await? } else { client.messages(&id, 0).await? };
    if !is_hub {
        records.iter_mut().for_each(autopilot_backends::worker::mask_message);
    }
    let room =
        client.rooms().await?.into_iter().find(|room| room.id == id).context("the room was deleted")?;
    output::json(json!(ExportHeader { version: ExportHeader::VERSION, id: room.id, name: room.name }))?;
    // It ends where the room stood at the start, however busy that is.
    while let Some(last) = records.last() {
        let seq = [last, &last["event"], &last["call"]]
            .iter()
            .find_map(|part| part["seq"].as_u64())
            .context("a record has no number")?;
        records.iter().try_for_each(output::json)?;
        records = if seq < room.last_seq { client.masked_records(&id, seq).await? } else { Vec::new() };
    }
    Ok(())
}
