//! A socket that notices when it has died, comes back, and goes on from where it was.

use std::time::Duration;

use autopilot_protocol::room::{Frame, Notice, PING, PONG};
use futures::{SinkExt, StreamExt};
use reqwest::Method;
use serde_json::Value;
use tokio_tungstenite_wasm::{Message, WebSocketStream};

use crate::backoff::Backoff;
use crate::runtime::within;
use crate::{Client, Error};

/// How long a socket may be silent.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Before it is pinged.
    pub ping_after: Duration,
    /// After a ping, before it counts as dead.
    pub answer_within: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self { ping_after: Duration::from_secs(15), answer_within: Duration::from_secs(10) }
    }
}

/// What a [`Feed`] gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The socket is open, for the first time or again.
    Opened,
    /// A frame's text, and what it means if this version knows.
    Frame(String, Option<Frame>),
    /// The socket is lost. The next call tries again, after a while.
    Lost(Error),
}

/// The frames of a room or of the lobby, across any number of sockets.
pub struct Feed {
    client: Client,
    room: Option<String>,
    /// The last sequence number given out. Nothing up to it is given again.
    cursor: Option<u64>,
    patience: Patience,
    socket: Option<WebSocketStream>,
    backoff: Backoff,
    last_failure: Option<Error>,
}

impl Feed {
    /// A room's frames after `since_seq`, or else from now on.
    pub fn room(client: Client, room: &str, since_seq: Option<u64>) -> Self {
        Self { room: Some(room.to_owned()), cursor: since_seq, ..Self::lobby(client) }
    }

    /// News of all rooms.
    pub fn lobby(client: Client) -> Self {
        let patience = Patience::default();
        Self {
            client,
            room: None,
            cursor: None,
            patience,
            socket: None,
            backoff: Backoff::new(),
            last_failure: None,
        }
    }

    /// With other time limits.
    pub fn with_patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    /// The next event. An error means that trying again is no use.
    pub async fn next(&mut self) -> Result<Event, Error> {
        let outcome = match self.socket.take() {
            Some(socket) => self.read(socket).await,
            None => self.connect().await.map(|()| Event::Opened),
        };
        match outcome {
            Err(error) if error.is_transient() => Ok(Event::Lost(self.last_failure.insert(error).clone())),
            outcome => outcome,
        }
    }

    /// Drops the socket, so that the next call opens another after a while.
    pub(crate) fn restart(&mut self, cause: Error) {
        (self.socket, self.last_failure) = (None, Some(cause));
    }

    async fn connect(&mut self) -> Result<(), Error> {
        if let Some(failure) = self.last_failure.take() {
            self.backoff.wait(&failure).await;
        }
        let client = &self.client;
        let mut url = match &self.room {
            Some(room) => client.url(&["rooms", room, "ws"]),
            None => client.url(&["lobby", "ws"]),
        };
        // A ticket keeps the key out of the address. A Rooms worker has none, and takes the key there.
        let (name, secret) =
            match client.json::<Value>(client.request(Method::POST, &["auth", "ticket"])).await {
                Ok(reply) => ("ticket", reply["ticket"].as_str().unwrap_or_default().to_owned()),
                Err(error) if error.is_not_found() => ("token", client.key().unwrap_or_default().to_owned()),
                Err(error) => return Err(error),
            };
        url.query_pairs_mut().append_pair(name, &secret);
        url.query_pairs_mut().extend_pairs(self.cursor.map(|seq| ("since_seq", seq.to_string())));
        let address = url.as_str().replacen("http", "ws", 1);
        if let Some(Ok(socket)) =
            within(self.patience.answer_within, tokio_tungstenite_wasm::connect(address)).await
        {
            self.socket = Some(socket);
            return Ok(());
        }
        // A browser is not told why an upgrade was refused, so ask over HTTP.
        if let Some(room) = &self.room {
            client
                .send(
                    client
                        .request(Method::GET, &["rooms", room, "messages"])
                        .query(&[("since_seq", i32::MAX)]),
                )
                .await?;
        }
        Err(client.unreachable("the socket did not open"))
    }

    async fn read(&mut self, mut socket: WebSocketStream) -> Result<Event, Error> {
        let mut is_pinged = false;
        loop {
            let limit = if is_pinged { self.patience.answer_within } else { self.patience.ping_after };
            let text = match within(limit, socket.next()).await {
                Some(Some(Ok(Message::Text(text)))) => text,
                Some(Some(Ok(Message::Binary(_)))) => continue,
                Some(_) => return Err(self.client.unreachable("the connection closed")),
                None if is_pinged => return Err(self.client.unreachable("it stopped answering")),
                None => {
                    is_pinged = true;
                    socket
                        .send(Message::text(PING))
                        .await
                        .map_err(|_| self.client.unreachable("the connection closed"))?;
                    continue;
                }
            };
            is_pinged = false;
            self.backoff.reset();
            let frame = serde_json::from_str(&text).ok().as_ref().and_then(Frame::from_json);
            match &frame {
                _ if text == PONG => continue,
                Some(Frame::Record(record)) if (1..=self.cursor.unwrap_or(0)).contains(&record.seq()) => {
                    continue;
                }
                Some(Frame::Record(record)) => self.cursor = self.cursor.max(Some(record.seq())),
                Some(Frame::Notice(Notice::RoomDeleted { .. })) if self.room.is_some() => {
                    return Err(Error::Refused { status: 404, message: "This room was deleted.".to_owned() });
                }
                _ => {}
            }
            self.socket = Some(socket);
            return Ok(Event::Frame(text.to_string(), frame));
        }
    }
}
