//! Rooms, and the agents in them.

use autopilot_domain::post::parse_room_name;
use autopilot_domain::status::{SILENCE_LIMIT, assess};
use autopilot_hub_core::{Caller, inbox, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::bodies::{AgentList, ListedAgent};
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Status, known};
use axum::Json;
use axum::extract::{Path, State};

use crate::error::Reply;
use crate::extract::{Body, Parameters};
use crate::hosts::{Api, RoomHost, Store};

pub(super) async fn list(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<Vec<Room>> {
    let listed = parameters.listed_agents()?;
    let summaries = hub.store().read(move |db| {
        rooms::visible(db, &caller)?
            .into_iter()
            .map(|room| rooms::summary(db, room, listed, Timestamp::now()))
            .collect()
    });
    Ok(Json(summaries.await?))
}

pub(super) async fn rename(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply<Room> {
    caller.require(Role::Agent)?;
    let name = parse_room_name(&body.bytes)?;
    let room = hub
        .store()
        .write(move |tx| rooms::rename(tx, rooms::find(tx.db, &caller, &id)?, &name, Timestamp::now()));
    Ok(Json(room.await?))
}

pub(super) async fn mark_inbox_item(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
    body: Body,
) -> Reply<Room> {
    caller.require(Role::Operator)?;
    let listed = parameters.listed_agents()?;
    let mark = body.parse();
    let room = hub.store().write(move |tx| {
        let room = rooms::find(tx.db, &caller, &id)?;
        inbox::mark(tx, room, mark?, Timestamp::now())?;
        rooms::summary(tx.db, room, listed, Timestamp::now())
    });
    Ok(Json(room.await?))
}

pub(super) async fn agents(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
) -> Reply<AgentList> {
    let state = hub.store().read_room(caller, id, rooms::state).await?;
    let now = Timestamp::now();
    let agents = state.agents.iter().map(|(name, agent)| {
        let status = assess(agent, now).status;
        let last_seen = known(&agent.last_seen);
        let is_recent = last_seen.is_some_and(|seen| now.since(*seen) < SILENCE_LIMIT);
        ListedAgent {
            name: name.clone(),
            status,
            last_seen: last_seen.copied(),
            current_task: state.current_todo(name).map(str::to_owned),
            connected: status != Status::Offline && is_recent,
        }
    });
    Ok(Json(AgentList { agents: agents.collect() }))
}
