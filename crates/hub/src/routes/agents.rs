//! Starting, steering and answering agents. Only an operator does any of it.

use autopilot_hub_core::tunnels::{self, Launch, NewTunnel};
use autopilot_hub_core::{AgentRef, Caller, approvals, queue, rooms, sessions};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::approval::Decision;
use autopilot_protocol::menus::{Menus, PastSession};
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::repo::Target;
use autopilot_protocol::session::{Program, Started};
use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Created, Reply, created};
use super::extract::{Body, Parameters};
use crate::address::{room_socket_url, tunnel_url};
use crate::programs;
use crate::state::AppState;
use crate::task_messages::require_agent_reachable;
use autopilot_protocol::session::Steering;

pub(super) async fn programs(State(hub): State<AppState>, caller: Caller) -> Reply<Vec<Program>> {
    caller.require_host()?;
    let mut found = Vec::new();
    for (name, command) in programs::all(&hub.data_dir)? {
        found.push(Program {
            name,
            is_installed: command.find().await.is_ok(),
            command: command.to_string(),
        });
    }
    Ok(Json(found))
}

pub(super) async fn past_sessions(
    State(hub): State<AppState>,
    caller: Caller,
    Path(program): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<PastSession>> {
    caller.require_host()?;
    Ok(Json(hub.launcher.past_sessions(&program, parameters.text("path").unwrap_or_default()).await?))
}

#[derive(Deserialize)]
struct StartRequest {
    path: String,
    program: Option<String>,
    session: Option<String>,
}

pub(super) async fn start(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Started> {
    caller.require_host()?;
    let StartRequest { path, program, session } = body.parse()?;
    created(hub.launcher.start_local(caller, path, program.as_deref(), session).await?)
}

#[derive(Deserialize)]
struct RegisterRequest {
    repo: Target,
    /// A worker's `browser_url`.
    relay: Option<String>,
}

pub(super) async fn register(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Value> {
    caller.require(Role::Operator)?;
    let RegisterRequest { repo, relay } = body.parse()?;
    if relay.is_some() {
        caller.require_host()?;
    }
    let new = NewTunnel {
        repository: repo,
        agent_name: autopilot_agents::programs::DEFAULT.name().to_owned(),
        launch: relay.map_or(Launch::User, |url| Launch::Relay { url }),
        checkout: None,
        conversation: None,
    };
    let grant = hub.launcher.create_tunnel(caller, new).await?;
    let Started { room_id, agent, command } = hub.launcher.launch(&grant);
    let origin = hub.address.origin();
    // The token of a connector that the hub runs stays with the hub.
    let token = command.is_some().then_some(&grant.token);
    created(json!({
        "session_id": grant.tunnel.id,
        "tunnel_token": token,
        "tunnel_url": token.map(|token| tunnel_url(&origin, &grant.tunnel.id, token)),
        "browser_url": room_socket_url(&origin, &room_id),
        "room_id": room_id,
        "agent": agent,
        "command": command,
    }))
}

pub(super) async fn status(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
) -> Reply<Value> {
    let tunnel = hub.store.read(move |db| tunnels::find(db, &caller, &id)).await?;
    Ok(Json(json!({
        "session_id": tunnel.id,
        "repo": tunnel.repository,
        "created_at": tunnel.created_at,
        "tunnel_connected": tunnel.is_attached,
    })))
}

pub(super) async fn steer(
    State(hub): State<AppState>,
    caller: Caller,
    Path((room_id, agent)): Path<(String, String)>,
    body: Body,
) -> Reply<Started> {
    caller.require(Role::Operator)?;
    let steering = body.parse()?;
    if steering == Steering::ContinueHere {
        require_agent_reachable(&hub.store, &caller, &room_id, &agent).await?;
    }
    Ok(Json(hub.launcher.steer(caller, room_id, agent, steering).await?))
}

pub(super) async fn menus(
    State(hub): State<AppState>,
    caller: Caller,
    Path((room_id, agent)): Path<(String, String)>,
) -> Reply<Menus> {
    caller.require(Role::Operator)?;
    let menus = hub
        .store
        .read(move |db| sessions::menus(db, &AgentRef::new(rooms::find(db, &caller, &room_id)?, agent)));
    Ok(Json(menus.await?))
}

pub(super) async fn withdraw(
    State(hub): State<AppState>,
    caller: Caller,
    Path((room_id, agent, seq)): Path<(String, String, u64)>,
) -> Reply<Prompt> {
    caller.require(Role::Operator)?;
    let prompt = hub.store.write(move |tx| {
        let agent = AgentRef::new(rooms::find(tx.db, &caller, &room_id)?, agent);
        queue::withdraw(tx, &agent, seq, Timestamp::now())
    });
    Ok(Json(prompt.await?))
}

pub(super) async fn send_now(
    State(hub): State<AppState>,
    caller: Caller,
    Path((room_id, agent, seq)): Path<(String, String, u64)>,
) -> Reply<Value> {
    caller.require(Role::Operator)?;
    hub.launcher.send_now(caller, room_id, agent, seq).await?;
    Ok(Json(json!({})))
}

pub(super) async fn decide(
    State(hub): State<AppState>,
    caller: Caller,
    Path((room_id, approval)): Path<(String, String)>,
    body: Body,
) -> Created<Decision> {
    caller.require(Role::Operator)?;
    let verdict = body.parse()?;
    let decision = hub.store.write(move |tx| {
        let room = rooms::find(tx.db, &caller, &room_id)?;
        approvals::decide(tx, &caller, room, &approval, verdict, Timestamp::now())
    });
    created(decision.await?)
}
