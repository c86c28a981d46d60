//! The socket of the hub that this room is a copy of.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::tunnels::SILENCE_LIMIT;
use autopilot_hub_core::mirror::{self, UNREADABLE};
use autopilot_hub_core::{Caller, Error, Result, held_asks, publishers};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Answer, Down, Permissions, Up, VERSION};
use autopilot_protocol::room::{PING, PONG};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use serde_json::json;

use super::state::{PublisherEnd, RoomState};
use crate::http::require_upgrade;
use crate::object::log_failure;
use crate::sockets::{NORMAL_CLOSURE, Socket};

pub(super) async fn open(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> HttpResult<Response> {
    publishers::find_own(room.db()?, &caller, &id)?;
    require_upgrade(&headers)?;
    // The last one may be half open.
    close_all(&room);
    let end = PublisherEnd { key_id: caller.key_id, has_greeted: false, heard_at: Timestamp::now() };
    Ok(Socket::accept(&room.base.state, end)?.1)
}

pub(super) fn connected(room: &RoomState) -> Option<Socket<PublisherEnd>> {
    Socket::<PublisherEnd>::all(&room.base.state).into_iter().find(|socket| socket.seat.has_greeted)
}

pub(super) fn close_all(room: &RoomState) {
    Socket::<PublisherEnd>::all(&room.base.state).iter().for_each(|socket| socket.close(NORMAL_CLOSURE, ""));
}

pub(super) fn on_frame(room: &RoomState, mut socket: Socket<PublisherEnd>, frame: String) {
    socket.seat.heard_at = Timestamp::now();
    let Err(error) = take(room, &mut socket, frame).and_then(|()| socket.save()) else { return };
    // After any other failure it comes back, and sends what was not stored.
    if let Error::Conflict(cause) = error {
        send(&socket, &Down::Refused { cause: cause.to_owned() });
    }
    log_failure::<()>("a publisher's frame was not stored", Err(error));
    socket.close(NORMAL_CLOSURE, "");
    log_failure("a publisher that has left still shows as connected", note_absence(room));
}

fn take(room: &RoomState, socket: &mut Socket<PublisherEnd>, text: String) -> Result<()> {
    if text == PING {
        socket.send(PONG);
        return Ok(());
    }
    let frame = serde_json::from_str(&text).or(Err(UNREADABLE))?;
    drop(text);
    match frame {
        Up::Hello { version: VERSION, permissions } => greet(room, socket, permissions),
        Up::Batch(batch) if socket.seat.has_greeted => {
            let number = room.identity()?.number;
            room.transact(|tx| mirror::store(tx, number, &batch, Timestamp::now()))?;
            send(socket, &Down::Stored);
            Ok(())
        }
        Up::Answer(answer) if socket.seat.has_greeted => take_answer(room, answer),
        _ => Err(UNREADABLE),
    }
}

fn greet(room: &RoomState, socket: &mut Socket<PublisherEnd>, permissions: Permissions) -> Result<()> {
    let number = room.identity()?.number;
    let end = room.transact(|tx| publishers::note_arrival(tx, number, permissions, Timestamp::now()))?;
    socket.seat.has_greeted = true;
    send(socket, &Down::Welcome(end));
    held_asks::frames(room.db()?, number)?.iter().for_each(|frame| socket.send(frame));
    Ok(())
}

fn take_answer(room: &RoomState, answer: Answer) -> Result<()> {
    let number = room.identity()?.number;
    if let Some(delivery) = room.askers.delivery(number, &answer) {
        room.transact(|tx| held_asks::release(tx, number, &answer.id, delivery, Timestamp::now()))?;
    }
    room.askers.pass_on(number, answer);
    Ok(())
}

fn send(socket: &Socket<PublisherEnd>, frame: &Down) {
    socket.send(&json!(frame).to_string());
}

/// Closes a socket that has gone silent or whose key is revoked, and has the room say if its publisher is away.
pub(super) fn note_absence(room: &RoomState) -> Result<()> {
    if room.publisher()?.is_none() {
        return Ok(());
    }
    let now = Timestamp::now();
    for socket in Socket::<PublisherEnd>::all(&room.base.state) {
        let heard_at = socket.pinged_at(&room.base.state).unwrap_or_default().max(socket.seat.heard_at);
        if now.since(heard_at) > SILENCE_LIMIT || room.revoked_keys.borrow().contains(&socket.seat.key_id) {
            socket.close(NORMAL_CLOSURE, "");
        }
    }
    if connected(room).is_some() {
        return Ok(());
    }
    let number = room.identity()?.number;
    room.askers.dismiss(number);
    room.transact(|tx| publishers::note_absence(tx, number, now))
}
