//! Starting, steering and answering agents. Only an operator does any of it.

use std::sync::Arc;

use autopilot_connector::{PermissionCeiling, TunnelError, acp, relay};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::Decision;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::session::{Link, Program, Started, Steering};
use autopilot_protocol::tunnel::AgentCommand;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::extract::Body;
use super::{Hub, Shared};
use crate::error::Error;
use crate::programs;
use crate::store::agents::{self, AgentRef};
use crate::store::keys::Caller;
use crate::store::rooms;
use crate::store::tunnels::{self, Launch, Tunnel};

pub(super) async fn programs(State(hub): Hub, caller: Caller) -> Result<Json<Vec<Program>>, Error> {
    caller.require_host()?;
    let programs = programs::all(&hub.home)?.into_iter();
    Ok(Json(
        programs
            .map(|(name, command)| Program {
                name,
                is_installed: command.is_installed(),
                command: command.to_string(),
            })
            .collect(),
    ))
}

#[derive(Deserialize)]
struct NewLocal {
    path: String,
    program: Option<String>,
}

pub(super) async fn start(
    State(hub): Hub,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<Started>), Error> {
    caller.require_host()?;
    let NewLocal { path, program } = body.parse()?;
    let folder = std::path::Path::new(&path);
    if !folder.is_absolute() || !folder.is_dir() {
        return Err(Invalid::new("path", "must be the whole path of a folder on the hub's machine").into());
    }
    let (name, command) = programs::find(&hub.home, program.as_deref())?;
    command.check().map_err(Error::Unavailable)?;
    let launch = Launch::Hub { program: name.clone(), folder: path.clone() };
    let created = hub.store.write(move |write| {
        write.create_tunnel(&caller, &Target::Folder(path), &name, &launch, Timestamp::now())
    });
    let (tunnel, token) = created.await?;
    Ok((StatusCode::CREATED, Json(hub.launch(tunnel, &token))))
}

#[derive(Deserialize)]
struct NewTunnel {
    repo: Target,
    /// A worker's `browser_url`.
    relay: Option<String>,
}

pub(super) async fn register(
    State(hub): Hub,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<Value>), Error> {
    caller.require(Role::Operator)?;
    let NewTunnel { repo, relay } = body.parse()?;
    if relay.is_some() {
        caller.require_host()?;
    }
    let launch = relay.map_or(Launch::User, |url| Launch::Relay { url });
    let (tunnel, token) = hub
        .store
        .write(move |write| {
            write.create_tunnel(
                &caller,
                &repo,
                autopilot_agents::programs::DEFAULT.name(),
                &launch,
                Timestamp::now(),
            )
        })
        .await?;
    let (id, origin) = (tunnel.id.clone(), hub.origin());
    let Started { room_id, agent, command } = hub.launch(tunnel, &token);
    let browser_url = format!("{}/api/rooms/{room_id}/ws", origin.replacen("http", "ws", 1));
    let token = command.is_some().then_some(token);
    let tunnel_url = token.as_ref().map(|token| tunnel_url(&origin, &id, token));
    let reply = json!({
        "session_id": id, "tunnel_token": token, "tunnel_url": tunnel_url, "browser_url": browser_url,
        "room_id": room_id, "agent": agent, "command": command,
    });
    Ok((StatusCode::CREATED, Json(reply)))
}

pub(super) async fn status(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, Error> {
    let tunnel = hub.store.read(move |db| tunnels::of_caller(db, &caller, &id)).await?;
    Ok(Json(
        json!({"session_id": tunnel.id, "repo": tunnel.repository, "created_at": tunnel.created_at, "tunnel_connected": tunnel.is_attached}),
    ))
}

pub(super) async fn steer(
    State(hub): Hub,
    caller: Caller,
    Path((id, agent)): Path<(String, String)>,
    body: Body,
) -> Result<Json<Started>, Error> {
    caller.require(Role::Operator)?;
    let steering: Steering = body.parse()?;
    let steered = hub.store.write(move |write| {
        let (seat, now) = (AgentRef { room: rooms::find(write.db, &caller, &id)?, agent }, Timestamp::now());
        let tunnel = tunnels::of_seat(write.db, &seat)?;
        let link = agents::session(write.db, &seat)?.link;
        let order = match steering {
            Steering::Resume => {
                let is_running =
                    link != Link::Ended && (tunnel.is_attached || !matches!(tunnel.launch, Launch::User));
                let token = (!is_running).then(|| write.renew_token(&tunnel, &caller, now)).transpose()?;
                return Ok((tunnel, token));
            }
            _ if link == Link::Ended => return Ok((tunnel, None)),
            Steering::End if !tunnel.is_attached => {
                return write
                    .abandon(&tunnel, AgentUpdate::Notice("The tunnel was closed.".to_owned()), now)
                    .map(|()| (tunnel, None));
            }
            Steering::End => AgentCommand::End,
            Steering::Stop => AgentCommand::Stop,
            Steering::SetMode { mode } => AgentCommand::SetMode(mode),
        };
        write.steer(&seat, &order, now)?;
        Ok((tunnel, None))
    });
    Ok(Json(match steered.await? {
        (tunnel, Some(token)) => hub.launch(tunnel, &token),
        (tunnel, None) => Started { room_id: tunnel.room_id, agent: tunnel.seat.agent, command: None },
    }))
}

pub(super) async fn decide(
    State(hub): Hub,
    caller: Caller,
    Path((id, approval)): Path<(String, String)>,
    body: Body,
) -> Result<(StatusCode, Json<Decision>), Error> {
    caller.require(Role::Operator)?;
    let verdict = body.parse()?;
    let decided = hub.store.write(move |write| {
        write.decide(rooms::find(write.db, &caller, &id)?, &approval, verdict, &caller, Timestamp::now())
    });
    Ok((StatusCode::CREATED, Json(decided.await?)))
}

fn tunnel_url(origin: &str, id: &str, token: &str) -> String {
    format!("{}/api/tunnel/{id}/ws?token={token}", origin.replacen("http", "ws", 1))
}

impl Shared {
    /// Starts one of the hub's own agents again, since a message waits for it.
    pub(super) async fn wake(
        self: &Arc<Self>,
        caller: Caller,
        room_id: String,
        agent: String,
    ) -> Result<(), Error> {
        let woken = self.store.write(move |write| {
            let tunnel = tunnels::of_seat(
                write.db,
                &AgentRef { room: rooms::find(write.db, &caller, &room_id)?, agent },
            )?;
            let is_due = !matches!(tunnel.launch, Launch::User)
                && agents::session(write.db, &tunnel.seat)?.link == Link::Ended;
            is_due.then(|| Ok((write.renew_token(&tunnel, &caller, Timestamp::now())?, tunnel))).transpose()
        });
        woken.await?.map(|(token, tunnel)| self.launch(tunnel, &token));
        Ok(())
    }

    /// Runs the tunnel's connector, or else gives the command with which the user does.
    pub(crate) fn launch(self: &Arc<Self>, tunnel: Tunnel, token: &str) -> Started {
        let mut started =
            Started { room_id: tunnel.room_id.clone(), agent: tunnel.seat.agent.clone(), command: None };
        if matches!(tunnel.launch, Launch::User) {
            started.command = Some(format!(
                "autopilot connect --tunnel-url {}",
                shell_words::quote(&tunnel_url(&self.origin(), &tunnel.id, token))
            ));
            return started;
        }
        let (hub, address) =
            (Arc::clone(self), tunnel_url(&format!("http://{}", self.address), &tunnel.id, token));
        let (home, launch) = (hub.home.clone(), tunnel.launch.clone());
        let driver = async move |line| match launch {
            Launch::Hub { program, folder } => {
                let (_, command) =
                    programs::find(&home, Some(&program)).map_err(|error| error.to_string())?;
                acp::drive(
                    acp::AgentConfig { command, folder: folder.into(), ceiling: PermissionCeiling::Any },
                    line,
                )
                .await
            }
            Launch::Relay { url } => relay::drive(url, line).await,
            Launch::Sample { member, folder } => crate::sample::act(member, &folder, line).await,
            Launch::User => Ok(()),
        };
        tokio::spawn(async move {
            let run = async {
                autopilot_connector::Tunnel::new(&address)?
                    .within_hub()
                    .run(driver, hub.closing.cancelled(), drop)
                    .await
            };
            // An agent's own failure has gone through the tunnel.
            if let Err(error @ TunnelError::Unreachable(..)) = run.await {
                let _hub_has_stopped = hub
                    .store
                    .write(move |write| {
                        write.abandon(&tunnel, AgentUpdate::Failed(error.to_string()), Timestamp::now())
                    })
                    .await;
            }
        });
        started
    }
}
