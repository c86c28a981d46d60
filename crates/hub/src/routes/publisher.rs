//! The socket of the runner that a room is a copy from.

use std::convert::Infallible;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::tunnels::SILENCE_LIMIT;
use autopilot_hub_core::mirror::{self, UNREADABLE};
use autopilot_hub_core::{Caller, Change, Error, RoomNumber, held_asks, publishers};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Answer, Batch, Down, FRAME_LIMIT, Up, VERSION};
use autopilot_protocol::room::{PING, PONG};
use axum::extract::ws::Utf8Bytes;
use axum::extract::{Path, State};
use axum::response::Response;
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, timeout_at};

use super::peer::{CloseReason, Peer, Upgrade};
use crate::state::AppState;

pub(super) async fn open(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    upgrade: Upgrade,
) -> HttpResult<Response> {
    let reader = caller.clone();
    let room = hub.store.read(move |db| publishers::find_own(db, &reader, &id)).await?;
    Peer::accept_up_to(FRAME_LIMIT, upgrade, async move |peer| {
        let asks = hub.copies.attach(room);
        let mut socket = PublisherSocket { hub, caller, room, peer, asks, heard_at: Instant::now() };
        let Err(reason) = socket.serve().await;
        socket.close(reason).await;
    })
}

async fn receive(peer: &mut Peer, heard_at: Instant) -> Result<Utf8Bytes, CloseReason> {
    timeout_at(heard_at + SILENCE_LIMIT, peer.next_text()).await.map_err(|_| CloseReason::ClientLeft)?
}

struct PublisherSocket {
    hub: AppState,
    caller: Caller,
    room: RoomNumber,
    peer: Peer,
    asks: UnboundedReceiver<String>,
    heard_at: Instant,
}

impl PublisherSocket {
    async fn serve(&mut self) -> Result<Infallible, CloseReason> {
        let mut changes = self.hub.store.subscribe();
        self.greet().await?;
        loop {
            tokio::select! {
                frame = receive(&mut self.peer, self.heard_at) => {
                    self.on_frame(&frame?).await?;
                    self.heard_at = Instant::now();
                }
                ask = self.asks.recv() => self.peer.send([ask.ok_or(CloseReason::ClientLeft)?]).await?,
                change = changes.recv() => match change {
                    Ok(Change::KeysRevoked) | Err(RecvError::Lagged(_)) => drop(self.hub.store.reauthenticate(&self.caller).await?),
                    Ok(_) => {}
                    Err(RecvError::Closed) => return Err(Error::Stopped.into()),
                },
            }
        }
    }

    async fn greet(&mut self) -> Result<(), CloseReason> {
        let frame = receive(&mut self.peer, self.heard_at).await?;
        let Ok(Up::Hello { version: VERSION, permissions }) = serde_json::from_str(&frame) else {
            return Err(UNREADABLE.into());
        };
        let room = self.room;
        let arrived = self.hub.store.write(move |tx| {
            Ok((
                publishers::note_arrival(tx, room, permissions, Timestamp::now())?,
                held_asks::frames(tx.db, room)?,
            ))
        });
        let (end, held) = arrived.await?;
        self.send(&Down::Welcome(end)).await?;
        self.peer.send(held).await
    }

    async fn on_frame(&mut self, frame: &str) -> Result<(), CloseReason> {
        if frame == PING {
            return self.peer.send([PONG.to_owned()]).await;
        }
        match serde_json::from_str(frame) {
            Ok(Up::Batch(batch)) => self.store(batch).await,
            Ok(Up::Answer(answer)) => Ok(self.take_answer(answer).await?),
            Ok(Up::Hello { .. }) | Err(_) => Err(UNREADABLE.into()),
        }
    }

    async fn store(&mut self, batch: Batch) -> Result<(), CloseReason> {
        let room = self.room;
        self.hub.store.write(move |tx| mirror::store(tx, room, &batch, Timestamp::now())).await?;
        self.send(&Down::Stored).await
    }

    async fn take_answer(&mut self, answer: Answer) -> Result<(), Error> {
        let (room, id) = (self.room, answer.id.clone());
        if let Some(delivery) = self.hub.copies.askers.delivery(room, &answer) {
            self.hub
                .store
                .write(move |tx| held_asks::release(tx, room, &id, delivery, Timestamp::now()))
                .await?;
        }
        self.hub.copies.askers.pass_on(room, answer);
        Ok(())
    }

    async fn send(&mut self, frame: &Down) -> Result<(), CloseReason> {
        self.peer.send([json!(frame).to_string()]).await
    }

    async fn close(mut self, reason: CloseReason) {
        // After any other failure it comes back, and sends what was not stored.
        if let CloseReason::Refused(Error::Conflict(cause)) = reason {
            // It may be gone already.
            let _ = self.send(&Down::Refused { cause: cause.to_owned() }).await;
        }
        let Self { hub, room, asks, .. } = self;
        let own = hub.clone();
        // On the writer, this cannot cross with the greeting of the next socket.
        let detached = hub.store.write(move |tx| {
            if own.copies.detach(room, &asks) {
                publishers::note_absence(tx, room, Timestamp::now())
            } else {
                Ok(())
            }
        });
        if let Err(error) = detached.await {
            tracing::warn!(%error, "a runner that has left still shows as connected");
        }
    }
}
