//! The lobby's sockets.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::sockets::{clock, notice};
use autopilot_hub_core::{Caller, Error, Result, push};
use autopilot_protocol::access::Role;
use autopilot_protocol::room;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use serde::{Deserialize, Serialize};

use super::gate;
use super::state::LobbyState;
use crate::calls::Notice;
use crate::http::require_upgrade;
use crate::sockets::{Seat, Socket};

#[derive(Serialize, Deserialize)]
pub(super) struct Listener {
    caller: Caller,
    has_tasks: bool,
    /// As it was last told.
    device_count: u64,
}

impl Seat for Listener {
    const TAG: &'static str = "lobby";
}

#[worker::send]
pub(super) async fn open(
    State(lobby): State<Api<LobbyState>>,
    caller: Caller,
    parameters: Parameters,
    headers: HeaderMap,
) -> HttpResult<Response> {
    let has_tasks = parameters.flag("tasks")?;
    require_upgrade(&headers)?;
    // Its key may have been revoked since it was let in.
    gate::look_up(&lobby, caller.secret_hash).await?;
    let (mut socket, response) =
        Socket::accept(&lobby.base.state, Listener { caller, has_tasks, device_count: 0 })?;
    socket.send(&clock());
    send_device_count(&lobby, &mut socket)?;
    Ok(response)
}

pub(super) fn announce(lobby: &LobbyState, notice: &Notice) {
    for socket in Socket::<Listener>::all(&lobby.base.state) {
        if socket.seat.caller.reaches(notice.owner, &notice.room_id) {
            let frames = if socket.seat.has_tasks { &notice.frames_with_tasks } else { &notice.frames };
            frames.iter().for_each(|frame| socket.send(frame));
        }
    }
}

pub(super) fn dismiss(lobby: &LobbyState, key_ids: &[String]) {
    for socket in Socket::<Listener>::all(&lobby.base.state) {
        if key_ids.contains(&socket.seat.caller.key_id) {
            socket.dismiss(&Error::InvalidKey);
        }
    }
}

/// Tells each person's screens how many of their devices are notified, if that may have changed.
pub(super) fn count_devices(lobby: &LobbyState) -> Result<()> {
    if !lobby.have_devices_changed.take() {
        return Ok(());
    }
    Socket::all(&lobby.base.state).iter_mut().try_for_each(|socket| send_device_count(lobby, socket))
}

fn send_device_count(lobby: &LobbyState, socket: &mut Socket<Listener>) -> Result<()> {
    if socket.seat.caller.role != Role::Operator {
        return Ok(());
    }
    let count = push::count_devices(lobby.base.storage.db(), &socket.seat.caller.as_person())?;
    if std::mem::replace(&mut socket.seat.device_count, count) != count {
        socket.send(&notice(&room::Notice::PushDevices { count }));
        socket.save()?;
    }
    Ok(())
}
