//! A room's socket.
//!
//! Each socket keeps the last sequence number that it sent. If it falls behind the live changes it
//! reads on from the database, so a slow client holds nobody up and still misses nothing.

use std::convert::Infallible;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::Store;
use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Change, Error, RoomNumber, history, originals, rooms};
use axum::extract::{Path, State};
use axum::response::Response;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::peer::{CloseReason, Peer, Upgrade};
use crate::state::AppState;

const CATCH_UP_BATCH: u64 = 500;

pub(super) async fn open(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
    upgrade: Upgrade,
) -> HttpResult<Response> {
    let since_seq = parameters.seq("since_seq")?;
    let caller = parameters.reader(caller)?;
    // Subscribe first and read second, so that nothing falls between the two.
    let changes = hub.store.subscribe();
    let (room, last_seq) = hub
        .store
        .read_room(caller.clone(), id.clone(), |db, room| Ok((room, rooms::last_seq(db, room)?)))
        .await?;
    let mut listener = Listener {
        hub,
        caller,
        id,
        room,
        changes,
        sent_seq: since_seq.map_or(last_seq, |seq| seq.min(last_seq)),
    };
    Peer::accept(upgrade, async move |mut peer| {
        let Err(reason) = listener.serve(&mut peer).await;
        peer.close(reason).await;
    })
}

struct Listener {
    hub: AppState,
    caller: Caller,
    id: String,
    room: RoomNumber,
    changes: Receiver<Change>,
    sent_seq: u64,
}

impl Listener {
    async fn serve(&mut self, peer: &mut Peer) -> Result<Infallible, CloseReason> {
        self.catch_up(peer).await?;
        loop {
            tokio::select! {
                answer = peer.next_answer() => peer.send([answer?.to_owned()]).await?,
                change = self.changes.recv() => self.forward(change, peer).await?,
            }
        }
    }

    async fn send(&self, frames: Vec<String>, peer: &mut Peer) -> Result<(), CloseReason> {
        let frames = frames.into_iter().map(|frame| privacy::filter_text(&self.caller, frame));
        peer.send(frames.collect::<Result<Vec<_>, _>>()?).await
    }

    /// Sends this change and all that are already waiting.
    async fn forward(
        &mut self,
        mut change: Result<Change, RecvError>,
        peer: &mut Peer,
    ) -> Result<(), CloseReason> {
        let mut frames = Vec::new();
        let is_behind = loop {
            match change {
                Ok(Change::Record { room, seq, .. }) if room != self.room || seq <= self.sent_seq => {}
                Ok(Change::Record { seq, frame: Some(frame), .. }) if seq == self.sent_seq + 1 => {
                    self.sent_seq = seq;
                    frames.push(frame.to_string());
                }
                Ok(Change::Record { .. }) => break true,
                Ok(Change::RoomDeleted { room, .. }) if room == self.room => break true,
                Ok(Change::KeysRevoked) | Err(RecvError::Lagged(_)) => {
                    self.hub.store.reauthenticate(&self.caller).await?;
                    break true;
                }
                Err(RecvError::Closed) => return Err(Error::Stopped.into()),
                Ok(_) => {}
            }
            if self.changes.is_empty() || frames.len() as u64 == CATCH_UP_BATCH {
                break false;
            }
            change = self.changes.recv().await;
        };
        self.send(frames, peer).await?;
        if is_behind { self.catch_up(peer).await } else { Ok(()) }
    }

    async fn catch_up(&mut self, peer: &mut Peer) -> Result<(), CloseReason> {
        loop {
            let sent_seq = self.sent_seq;
            let reader = self.caller.clone();
            let read = move |db: &dyn Database, room| {
                let mut missed = history::after(db, room, sent_seq, CATCH_UP_BATCH)?;
                originals::restore(db, &reader, room, missed.iter_mut().map(|record| &mut record.frame))?;
                Ok(missed)
            };
            let missed = self.hub.store.read_room(self.caller.clone(), self.id.clone(), read).await?;
            let Some(last) = missed.last() else { return Ok(()) };
            self.sent_seq = last.seq;
            self.send(missed.into_iter().map(|record| record.frame.get().to_owned()).collect(), peer).await?;
            // A long catch-up must not outlast a revocation.
            self.hub.store.reauthenticate(&self.caller).await?;
        }
    }
}
