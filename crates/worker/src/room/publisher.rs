//! The socket of the hub that this room is a copy of.

use std::time::Duration;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_core::mirror::{self, UNREADABLE};
use autopilot_hub_core::sql::params;
use autopilot_hub_core::{Caller, Error, Result, publishing, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::publish::{Answer, Down, Permissions, Publisher, Up, VERSION};
use autopilot_protocol::room::{PING, PONG};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::state::{PublisherEnd, RoomState};
use crate::http::require_upgrade;
use crate::object::log_failure;
use crate::sockets::{NORMAL_CLOSURE, Socket};

/// A publisher pings every ten seconds.
const SILENCE_LIMIT: Duration = Duration::from_secs(35);
const CAUSE_CHARACTERS: usize = 400;
pub(super) const NOT_YOURS: Error =
    Error::Conflict("Someone else publishes this room, or it is the team hub's own.");

pub(super) async fn open(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> HttpResult<Response> {
    caller.require(Role::Operator)?;
    rooms::find(room.db()?, &caller, &id)?;
    room.publisher()?.filter(|publisher| publisher.is(caller.member.as_ref())).ok_or(NOT_YOURS)?;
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
    let publisher = Publisher { permissions, is_connected: true, ..room.publisher()?.ok_or(NOT_YOURS)? };
    room.transact(|tx| mirror::set_publisher(tx, number, &publisher, Timestamp::now()))?;
    socket.seat.has_greeted = true;
    let db = room.db()?;
    send(socket, &Down::Welcome(publishing::end_of(db, number)?));
    for ask in db.all::<u64>("SELECT number FROM held_asks ORDER BY number", &[])? {
        socket.send(&db.one::<String>("SELECT frame FROM held_asks WHERE number = ?1", params![ask])?);
    }
    Ok(())
}

fn take_answer(room: &RoomState, answer: Answer) -> Result<()> {
    let mut waiting = room.asking.borrow_mut().remove(&answer.id).unwrap_or_default();
    // A hub that is shutting down or has a full disk gets it again on its next socket.
    if answer.status < 500 {
        let delete = "DELETE FROM held_asks WHERE id = ?1 RETURNING is_message";
        if room.db()?.optional(delete, params![answer.id])? == Some(true) {
            note_delivery(room, &answer, waiting.iter().any(|asker| !asker.is_canceled()))?;
        }
    }
    let last = waiting.pop();
    // Whoever asked may have left.
    waiting.into_iter().for_each(|other| drop(other.send(answer.clone())));
    drop(last.map(|last| last.send(answer)));
    Ok(())
}

/// Whoever sent a message that was kept may be long gone, so the room itself says if that was refused.
fn note_delivery(room: &RoomState, answer: &Answer, is_awaited: bool) -> Result<()> {
    let undelivered = match answer.status {
        ..400 => None,
        _ if is_awaited => return Ok(()),
        _ => {
            let body = BASE64_STANDARD.decode(&answer.body).unwrap_or_default();
            let said: Value = serde_json::from_slice(&body).unwrap_or_default();
            Some(said["error"].as_str().unwrap_or_default().chars().take(CAUSE_CHARACTERS).collect())
        }
    };
    let (number, publisher) = (room.identity()?.number, room.publisher()?.ok_or(NOT_YOURS)?);
    room.transact(|tx| {
        mirror::set_publisher(tx, number, &Publisher { undelivered, ..publisher }, Timestamp::now())
    })
}

fn send(socket: &Socket<PublisherEnd>, frame: &Down) {
    socket.send(&json!(frame).to_string());
}

/// Closes a socket that has gone silent or whose key is revoked, and has the room say if its publisher is away.
pub(super) fn note_absence(room: &RoomState) -> Result<()> {
    let Some(publisher) = room.publisher()? else { return Ok(()) };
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
    room.asking.borrow_mut().clear();
    let number = room.identity()?.number;
    room.transact(|tx| {
        mirror::set_publisher(tx, number, &Publisher { is_connected: false, ..publisher }, now)
    })
}
