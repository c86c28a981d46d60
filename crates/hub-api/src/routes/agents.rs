//! Steering and answering agents. Only an operator does either.

use autopilot_hub_core::{AgentRef, Caller, approvals, queue, rooms, sessions, tunnels};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::approval::Decision;
use autopilot_protocol::bodies::TunnelStatus;
use autopilot_protocol::menus::Menus;
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::session::{Started, Steering};
use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};

use crate::error::{Created, Reply, created};
use crate::extract::Body;
use crate::hosts::{Api, RoomHost, Store};
use crate::steering::Named;

pub(super) async fn status(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
) -> Reply<TunnelStatus> {
    let tunnel = hub.store().read(move |db| tunnels::find(db, &caller, &id)).await?;
    Ok(Json(TunnelStatus {
        session_id: tunnel.id,
        repo: tunnel.repository,
        created_at: tunnel.created_at,
        tunnel_connected: tunnel.is_attached,
    }))
}

pub(super) async fn steer(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path((room_id, agent)): Path<(String, String)>,
    body: Body,
) -> Reply<Started> {
    caller.require(Role::Operator)?;
    let steering = body.parse()?;
    let agent = Named { caller, room_id, agent };
    if steering == Steering::ContinueHere {
        agent.require_reachable(hub.agents()).await?;
    }
    Ok(Json(agent.steer(hub.agents(), steering).await?))
}

pub(super) async fn menus(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path((room_id, agent)): Path<(String, String)>,
) -> Reply<Menus> {
    caller.require(Role::Operator)?;
    let menus = hub
        .store()
        .read(move |db| sessions::menus(db, &AgentRef::new(rooms::find(db, &caller, &room_id)?, agent)));
    Ok(Json(menus.await?))
}

pub(super) async fn withdraw(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path((room_id, agent, seq)): Path<(String, String, u64)>,
) -> Reply<Prompt> {
    caller.require(Role::Operator)?;
    let prompt = hub.store().write(move |tx| {
        let agent = AgentRef::new(rooms::find(tx.db, &caller, &room_id)?, agent);
        queue::withdraw(tx, &agent, seq, Timestamp::now())
    });
    Ok(Json(prompt.await?))
}

pub(super) async fn send_now(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path((room_id, agent, seq)): Path<(String, String, u64)>,
) -> Reply<Value> {
    caller.require(Role::Operator)?;
    Named { caller, room_id, agent }.send_now(hub.agents(), seq).await?;
    Ok(Json(json!({})))
}

pub(super) async fn decide(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path((room_id, approval)): Path<(String, String)>,
    body: Body,
) -> Created<Decision> {
    caller.require(Role::Operator)?;
    let verdict = body.parse()?;
    let decision = hub.store().write(move |tx| {
        let room = rooms::find(tx.db, &caller, &room_id)?;
        approvals::decide(tx, &caller, room, &approval, verdict, Timestamp::now())
    });
    created(decision.await?)
}
