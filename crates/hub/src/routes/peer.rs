//! The hub's end of any socket.

use std::time::Duration;

use autopilot_hub_core::Error;
use autopilot_protocol::room::{PING, PONG};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures::SinkExt;
use serde_json::{Value, json};

use super::error::HttpResult;

/// A client that takes nothing for this long is gone. If it is not, it resumes by sequence number.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// Clients send nothing but pings.
const INCOMING_LIMIT: usize = 4096;
const ROOM_DELETED: u16 = 4040;
const KEY_REVOKED: u16 = 4401;

pub(super) type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

pub(super) enum CloseReason {
    ClientLeft,
    /// A client that is still there has sent a frame past the limit.
    Unreadable,
    Refused(Error),
}

impl From<Error> for CloseReason {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub(super) struct Peer(WebSocket);

impl Peer {
    pub(super) fn accept<Served: Future<Output = ()> + Send + 'static>(
        upgrade: Upgrade,
        serve: impl FnOnce(Self) -> Served + Send + 'static,
    ) -> HttpResult<Response> {
        Self::accept_up_to(INCOMING_LIMIT, upgrade, serve)
    }

    pub(super) fn accept_up_to<Served: Future<Output = ()> + Send + 'static>(
        frame_limit: usize,
        upgrade: Upgrade,
        serve: impl FnOnce(Self) -> Served + Send + 'static,
    ) -> HttpResult<Response> {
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
    ) -> Result<(), CloseReason> {
        let mut messages = futures::stream::iter(frames.into_iter().map(|frame| Ok(Message::text(frame))));
        let sent = tokio::time::timeout(SEND_TIMEOUT, self.0.send_all(&mut messages)).await;
        sent.ok().and_then(Result::ok).ok_or(CloseReason::ClientLeft)
    }

    pub(super) async fn next_text(&mut self) -> Result<Utf8Bytes, CloseReason> {
        loop {
            let message = self.0.recv().await.ok_or(CloseReason::ClientLeft)?;
            if let Message::Text(text) = message.map_err(|_| CloseReason::Unreadable)? {
                return Ok(text);
            }
        }
    }

    /// Waits for the client's next frame, and gives the answer to it.
    pub(super) async fn next_answer(&mut self) -> Result<&'static str, CloseReason> {
        Ok(match self.next_text().await? {
            text if text == PING => PONG,
            text if serde_json::from_str::<Value>(&text).is_ok() => {
                r#"{"type":"error","error":"invalid_message"}"#
            }
            _ => r#"{"type":"error","error":"invalid_json"}"#,
        })
    }

    pub(super) async fn close(mut self, reason: CloseReason) {
        let (code, text) = match reason {
            CloseReason::ClientLeft => return,
            CloseReason::Unreadable => (close_code::SIZE, "the frame is too large"),
            CloseReason::Refused(Error::NotFound(_)) => {
                let _ = self.send([json!({"type": "room_deleted"}).to_string()]).await;
                (ROOM_DELETED, "")
            }
            CloseReason::Refused(Error::InvalidKey) => (KEY_REVOKED, ""),
            CloseReason::Refused(_) => (close_code::ERROR, ""),
        };
        let frame = Message::Close(Some(CloseFrame { code, reason: text.into() }));
        // The client may be gone already.
        let _ = tokio::time::timeout(SEND_TIMEOUT, self.0.send(frame)).await;
    }
}
