//! The hub's end of any socket.

use std::time::Duration;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::sockets::{self, INCOMING_LIMIT};
use autopilot_hub_core::Error;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures::SinkExt;

/// A client that takes nothing for this long is gone. If it is not, it resumes by sequence number.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);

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
            .max_frame_size(frame_limit)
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
        Ok(sockets::answer(&self.next_text().await?))
    }

    pub(super) async fn close(mut self, reason: CloseReason) {
        let (code, text) = match reason {
            CloseReason::ClientLeft => return,
            CloseReason::Unreadable => sockets::TOO_LARGE,
            CloseReason::Refused(cause) => {
                let (last_frame, code) = sockets::farewell(&cause);
                let _ = self.send(last_frame.map(str::to_owned)).await;
                (code, "")
            }
        };
        let frame = Message::Close(Some(CloseFrame { code, reason: text.into() }));
        // The client may be gone already.
        let _ = tokio::time::timeout(SEND_TIMEOUT, self.0.send(frame)).await;
    }
}
