//! Starting agents, and tunnels for those that run elsewhere.

use autopilot_hub_api::error::{Created, Reply, created};
use autopilot_hub_api::extract::{Body, Parameters};
use autopilot_hub_api::hosts::AgentHost;
use autopilot_hub_api::tunnels::{asked_for, registered};
use autopilot_hub_core::Caller;
use autopilot_protocol::access::Role;
use autopilot_protocol::bodies::{Registered, Registration, StartRequest};
use autopilot_protocol::menus::PastSession;
use autopilot_protocol::session::{Program, Started};
use axum::Json;
use axum::extract::{Path, State};

use crate::programs;
use crate::state::AppState;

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

pub(super) async fn start(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Started> {
    caller.require_host()?;
    let StartRequest { path, program, session } = body.parse()?;
    created(hub.launcher.start_local(caller, path, program.as_deref(), session).await?)
}

pub(super) async fn register(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Registered> {
    caller.require(Role::Operator)?;
    let registration: Registration = body.parse()?;
    if registration.relay.is_some() {
        caller.require_host()?;
    }
    let grant = hub.launcher.create_tunnel(caller, asked_for(registration)).await?;
    created(registered(&hub.address.origin(), &grant, hub.launcher.launch(&grant)))
}
