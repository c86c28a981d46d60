//! The room's end of each tunnel.

use autopilot_domain::bulk;
use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::{AgentHost, Api, Gate};
use autopilot_hub_api::sockets::TOO_LARGE;
use autopilot_hub_api::tunnels::{SILENCE_LIMIT, UNREADABLE, asked_for, refusal, registered};
use autopilot_hub_core::tunnels::{self, Connector};
use autopilot_hub_core::{Caller, Error, Result, keys};
use autopilot_protocol::Timestamp;
use autopilot_protocol::bodies::{Registered, Registration};
use autopilot_protocol::repo::Target;
use autopilot_protocol::tunnel::{Down, FRAME_LIMIT, Up};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use serde_json::json;

use super::state::{RoomState, TunnelEnd};
use crate::directory::Directory;
use crate::host::TeamHost;
use crate::http::require_upgrade;
use crate::object::log_failure;
use crate::sockets::{self, NORMAL_CLOSURE, Socket};

pub(super) async fn register(room: &RoomState, caller: &Caller, repo: Target) -> Result<Registered> {
    room.require_unrevoked(caller)?;
    let now = Timestamp::now();
    let grant = room.transact(|tx| {
        keys::adopt(tx, caller, None, now)?;
        tunnels::create(tx, caller, &asked_for(Registration { repo, relay: None }), now)
    })?;
    let reply = registered(&room.origin(), &grant, room.launch(&grant));
    Directory::open(&room.base.env)?.add_tunnel(&grant.tunnel.id, &grant.tunnel.room_id).await?;
    Ok(reply)
}

pub(super) async fn open(
    State(room): State<Api<RoomState>>,
    Path(tunnel_id): Path<String>,
    parameters: Parameters,
    headers: HeaderMap,
) -> HttpResult<Response> {
    let token = parameters.text("token").ok_or(Error::MissingKey)?.to_owned();
    tunnels::authenticate(room.db().or(Err(Error::InvalidKey))?, &tunnel_id, &token)?;
    require_upgrade(&headers)?;
    let id = keys::new_token(&TeamHost);
    let end =
        TunnelEnd { tunnel_id, token, id, has_greeted: false, last_command: 0, heard_at: Timestamp::now() };
    let (_, response) = Socket::accept(&room.base.state, end)?;
    // A connector's ping has the same bytes as a client's, and wants another answer.
    sockets::set_automatic_pongs(&room.base.state, false);
    Ok(response)
}

pub(super) fn on_frame(room: &RoomState, mut socket: Socket<TunnelEnd>, frame: String) {
    socket.seat.heard_at = Timestamp::now();
    if frame.len() > FRAME_LIMIT {
        socket.close(TOO_LARGE.0, TOO_LARGE.1);
    } else if let Err(error) = take(room, &mut socket, frame).and_then(|()| send_commands(room, &mut socket))
    {
        refuse(&socket, &error);
    } else {
        return;
    }
    log_failure("a closed tunnel still shows as connected", detach_closed(room));
}

fn take(room: &RoomState, socket: &mut Socket<TunnelEnd>, text: String) -> Result<()> {
    let frame = bulk::read_tunnel_frame(&text).or(Err(UNREADABLE))?;
    drop(text);
    let TunnelEnd { tunnel_id, token, id, has_greeted, .. } = &socket.seat;
    let tunnel = tunnels::authenticate(room.db()?, tunnel_id, token)?;
    let now = Timestamp::now();
    let (first, updates) = match frame {
        Up::Hello { instance, paced, .. } if !has_greeted => {
            // The process before this one may have gone without a word.
            detach_closed(room)?;
            let connector = Connector { instance, is_paced: paced };
            let conversation = room.transact(|tx| tunnels::attach(tx, &tunnel.id, &connector, id, now))?;
            socket.seat.has_greeted = true;
            send(socket, &Down::Welcome { conversation });
            return Ok(());
        }
        _ if !has_greeted => return Err(UNREADABLE),
        Up::Reports { first, reports } => (first, reports),
        Up::Hello { .. } | Up::Ping => (0, Vec::new()),
        Up::Answer { .. } | Up::CheckoutChanged => return Ok(()),
    };
    let up_to = room.transact(|tx| tunnels::ingest(tx, &tunnel, id, first, updates, now))?;
    send(socket, &Down::Stored { up_to });
    Ok(())
}

fn send(socket: &Socket<TunnelEnd>, frame: &Down) {
    socket.send(&json!(frame).to_string());
}

/// It also keeps what has changed in the socket's seat.
fn send_commands(room: &RoomState, socket: &mut Socket<TunnelEnd>) -> Result<()> {
    let tunnel = tunnels::authenticate(room.db()?, &socket.seat.tunnel_id, &socket.seat.token)?;
    if socket.seat.has_greeted {
        for (number, order) in tunnels::commands_after(room.db()?, &tunnel.id, socket.seat.last_command)? {
            socket.seat.last_command = number;
            send(socket, &Down::Order { number, order });
        }
    }
    socket.save()
}

fn refuse(socket: &Socket<TunnelEnd>, cause: &Error) {
    refusal(cause).inspect(|frame| send(socket, frame));
    socket.close(NORMAL_CLOSURE, "");
}

/// Sends each connector its new commands, and refuses those whose token has ended.
pub(super) fn announce(room: &RoomState) -> Result<()> {
    let mut has_closed = false;
    for mut socket in Socket::<TunnelEnd>::all(&room.base.state) {
        if let Err(error) = send_commands(room, &mut socket) {
            refuse(&socket, &error);
            has_closed = true;
        }
    }
    if has_closed { detach_closed(room) } else { Ok(()) }
}

pub(super) fn dismiss_all(room: &RoomState) {
    Socket::<TunnelEnd>::all(&room.base.state).iter().for_each(|socket| refuse(socket, &Error::InvalidKey));
}

/// Closes the sockets that have gone silent, and has the room say which tunnels are down.
pub(super) fn detach_closed(room: &RoomState) -> Result<()> {
    let now = Timestamp::now();
    let mut open = Vec::new();
    for socket in Socket::<TunnelEnd>::all(&room.base.state) {
        if now.since(socket.seat.heard_at) > SILENCE_LIMIT {
            socket.close(NORMAL_CLOSURE, "");
        } else {
            open.push(socket.seat.id);
        }
    }
    sockets::set_automatic_pongs(&room.base.state, open.is_empty());
    room.transact(|tx| tunnels::detach_all_but(tx, &open, now))
}
