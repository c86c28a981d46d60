//! A room's socket.
//!
//! Each socket keeps the last sequence number that it sent. If it falls behind the live changes it
//! reads on from the database, so a slow client holds nobody up and still misses nothing.

use std::sync::Arc;
use std::time::Duration;

use autopilot_protocol::room::{PING, PONG};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Path, State};
use axum::response::Response;
use futures::SinkExt;
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::extract::Parameters;
use super::{Hub, Shared};
use crate::error::Error;
use crate::store::keys::Caller;
use crate::store::rooms::{self, RoomNumber};
use crate::store::{Change, records};

/// A client that takes nothing for this long is gone. If it is not, it resumes by sequence number.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// Clients send nothing but pings.
const INCOMING_LIMIT: usize = 4096;
const CATCH_UP_BATCH: u64 = 500;
const ROOM_DELETED: u16 = 4040;
const KEY_REVOKED: u16 = 4401;

pub(super) type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

/// Why a socket ends.
pub(super) enum End {
    ClientLeft,
    /// A client that is still there has sent a frame past the limit.
    Unreadable,
    Refused(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// The hub's end of a socket.
pub(super) struct Peer(WebSocket);

impl Peer {
    pub(super) fn accept<Served: Future<Output = ()> + Send + 'static>(
        upgrade: Upgrade,
        serve: impl FnOnce(Self) -> Served + Send + 'static,
    ) -> Result<Response, Error> {
        Self::accept_up_to(INCOMING_LIMIT, upgrade, serve)
    }

    pub(super) fn accept_up_to<Served: Future<Output = ()> + Send + 'static>(
        frame_limit: usize,
        upgrade: Upgrade,
        serve: impl FnOnce(Self) -> Served + Send + 'static,
    ) -> Result<Response, Error> {
        let upgrade = upgrade.map_err(|_| Error::NeedsUpgrade)?;
        Ok(upgrade
            .max_message_size(frame_limit)
            .read_buffer_size(INCOMING_LIMIT)
            .on_upgrade(|socket| serve(Self(socket))))
    }

    /// Sends frames in one write.
    pub(super) async fn send(
        &mut self,
        frames: impl IntoIterator<Item = String, IntoIter: Send>,
    ) -> Result<(), End> {
        let mut messages = futures::stream::iter(frames.into_iter().map(|frame| Ok(Message::text(frame))));
        let sent = tokio::time::timeout(SEND_TIMEOUT, self.0.send_all(&mut messages)).await;
        sent.ok().and_then(Result::ok).ok_or(End::ClientLeft)
    }

    pub(super) async fn next_text(&mut self) -> Result<Utf8Bytes, End> {
        loop {
            if let Message::Text(text) =
                self.0.recv().await.ok_or(End::ClientLeft)?.map_err(|_| End::Unreadable)?
            {
                return Ok(text);
            }
        }
    }

    /// Waits for the client's next frame, and gives the answer to it.
    pub(super) async fn next_answer(&mut self) -> Result<&'static str, End> {
        Ok(match self.next_text().await? {
            text if text == PING => PONG,
            text if serde_json::from_str::<Value>(&text).is_ok() => {
                r#"{"type":"error","error":"invalid_message"}"#
            }
            _ => r#"{"type":"error","error":"invalid_json"}"#,
        })
    }

    pub(super) async fn close(mut self, end: End) {
        let (code, reason) = match end {
            End::ClientLeft => return,
            End::Unreadable => (close_code::SIZE, "the frame is too large"),
            End::Refused(Error::NotFound(_)) => {
                let _ = self.send([json!({"type": "room_deleted"}).to_string()]).await;
                (ROOM_DELETED, "")
            }
            End::Refused(Error::InvalidKey) => (KEY_REVOKED, ""),
            End::Refused(_) => (close_code::ERROR, ""),
        };
        // The client may be gone already.
        let _ = tokio::time::timeout(
            SEND_TIMEOUT,
            self.0.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))),
        )
        .await;
    }
}

pub(super) async fn open(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
    upgrade: Upgrade,
) -> Result<Response, Error> {
    let since_seq = parameters.seq("since_seq")?;
    // Subscribe first and read second, so that nothing falls between the two.
    let changes = hub.store.subscribe();
    let (room, last_seq) =
        hub.read_room(caller.clone(), id.clone(), |db, room| Ok((room, rooms::last_seq(db, room)?))).await?;
    let mut listener = Listener {
        hub,
        caller,
        id,
        room,
        changes,
        sent_seq: since_seq.map_or(last_seq, |seq| seq.min(last_seq)),
    };
    Peer::accept(upgrade, async move |mut peer| {
        let Err(end) = listener.serve(&mut peer).await;
        peer.close(end).await;
    })
}

struct Listener {
    hub: Arc<Shared>,
    caller: Caller,
    id: String,
    room: RoomNumber,
    changes: Receiver<Change>,
    sent_seq: u64,
}

impl Listener {
    async fn serve(&mut self, peer: &mut Peer) -> Result<std::convert::Infallible, End> {
        self.catch_up(peer).await?;
        loop {
            tokio::select! {
                answer = peer.next_answer() => peer.send([answer?.to_owned()]).await?,
                change = self.changes.recv() => self.pass_on(change, peer).await?,
            }
        }
    }

    /// Sends this change and all that are already waiting.
    async fn pass_on(&mut self, mut change: Result<Change, RecvError>, peer: &mut Peer) -> Result<(), End> {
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
                    self.hub.store.confirm(&self.caller).await?;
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
        peer.send(frames).await?;
        if is_behind { self.catch_up(peer).await } else { Ok(()) }
    }

    async fn catch_up(&mut self, peer: &mut Peer) -> Result<(), End> {
        loop {
            let sent_seq = self.sent_seq;
            let read = move |db: &_, room| records::after(db, room, sent_seq, CATCH_UP_BATCH);
            let missed = self.hub.read_room(self.caller.clone(), self.id.clone(), read).await?;
            let Some(last) = missed.last() else { return Ok(()) };
            self.sent_seq = last.seq;
            peer.send(missed.into_iter().map(|record| record.frame.get().to_owned()).collect::<Vec<_>>())
                .await?;
            // A long catch-up must not outlast a revocation.
            self.hub.store.confirm(&self.caller).await?;
        }
    }
}
