//! The sockets of clients that follow the room.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::history::{self, RawRecord};
use autopilot_hub_core::{Caller, Change, Error, Result, originals, rooms};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;

use super::state::{Listener, RoomState};
use crate::http::require_upgrade;
use crate::sockets::Socket;

const CATCH_UP_BATCH: u64 = 500;
/// The platform does not say what a client has taken, and keeps the rest in memory. So a longer catch-up ends its
/// socket, and the client opens another from where it has got to.
const CATCH_UP_BYTES: usize = 8 * 1024 * 1024;
const TRY_AGAIN: u16 = 1013;

pub(super) async fn open(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
    headers: HeaderMap,
) -> HttpResult<Response> {
    let since_seq = parameters.seq("since_seq")?;
    let reader = parameters.reader(caller)?;
    let db = room.db()?;
    let last_seq = rooms::last_seq(db, rooms::find(db, &reader, &id)?)?;
    require_upgrade(&headers)?;
    let (socket, response) = Socket::accept(&room.base.state, Listener { reader, opened_at_seq: last_seq })?;
    if let Err(error) = catch_up(&room, &socket, since_seq.unwrap_or(last_seq)) {
        socket.dismiss(&error);
    }
    Ok(response)
}

fn catch_up(room: &RoomState, socket: &Socket<Listener>, mut sent_seq: u64) -> Result<()> {
    let mut bytes = 0;
    loop {
        let missed = read(room, &socket.seat.reader, sent_seq, CATCH_UP_BATCH)?;
        let Some(last) = missed.last() else { return Ok(()) };
        if bytes > CATCH_UP_BYTES {
            socket.close(TRY_AGAIN, "open it again with since_seq");
            return Ok(());
        }
        sent_seq = last.seq;
        for record in missed {
            bytes += record.frame.get().len();
            send(socket, Box::<str>::from(record.frame).into())?;
        }
    }
}

fn read(room: &RoomState, reader: &Caller, after_seq: u64, limit: u64) -> Result<Vec<RawRecord>> {
    let number = room.identity()?.number;
    let mut records = history::after(room.db()?, number, after_seq, limit)?;
    originals::restore(room.db()?, reader, number, records.iter_mut().map(|record| &mut record.frame))?;
    Ok(records)
}

fn send(socket: &Socket<Listener>, frame: String) -> Result<()> {
    socket.send(&privacy::filter_text(&socket.seat.reader, frame)?);
    Ok(())
}

/// Sends the records among `changes`. A socket that cannot get one is closed, so that it has no gap.
pub(super) fn announce(room: &RoomState, changes: &[Change]) {
    for socket in Socket::<Listener>::all(&room.base.state) {
        if let Err(error) = changes.iter().try_for_each(|change| forward(room, &socket, change)) {
            socket.dismiss(&error);
        }
    }
}

fn forward(room: &RoomState, socket: &Socket<Listener>, change: &Change) -> Result<()> {
    match change {
        Change::Record { seq, .. } if *seq <= socket.seat.opened_at_seq => Ok(()),
        Change::Record { frame: Some(frame), .. } => send(socket, frame.to_string()),
        // It may have been replaced already.
        Change::Record { seq, .. } => match read(room, &socket.seat.reader, seq - 1, 1)?.pop() {
            Some(record) if record.seq == *seq => send(socket, Box::<str>::from(record.frame).into()),
            _ => Ok(()),
        },
        Change::KeysRevoked => room.require_unrevoked(&socket.seat.reader),
        _ => Ok(()),
    }
}

pub(super) fn dismiss_all(room: &RoomState, cause: &Error) {
    Socket::<Listener>::all(&room.base.state).iter().for_each(|socket| socket.dismiss(cause));
}
