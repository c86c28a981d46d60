//! A socket that notices when it has died, comes back, and goes on from where it was.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Frame, Notice, PING, PONG};
use serde_json::Value;

use crate::TextSocket;
use crate::backoff::Backoff;
use crate::runtime::timeout;
use crate::{Client, Error, Kind};

/// How long a socket may be silent.
#[derive(Clone, Copy, Debug)]
pub struct KeepAlive {
    /// Before it is pinged. A busy one is pinged half as often, since a worker closes a socket that stops pinging.
    pub ping_after: Duration,
    /// After a ping, before it counts as dead.
    pub answer_within: Duration,
}

impl Default for KeepAlive {
    fn default() -> Self {
        Self { ping_after: Duration::from_secs(15), answer_within: Duration::from_secs(10) }
    }
}

/// What a [`Feed`] gives.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    target_pointer_width = "64",
    expect(
        clippy::large_enum_variant,
        reason = "nearly every event is a frame, so a box would save nothing"
    )
)]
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
    /// A worker's frames can overtake each other. These were given ahead of the cursor. A hub has `None`.
    ahead: Option<BTreeSet<u64>>,
    /// A worker's socket replays nothing, so these were fetched.
    missed: VecDeque<Value>,
    is_masked: bool,
    keep_alive: KeepAlive,
    socket: Option<TextSocket>,
    backoff: Backoff,
    last_failure: Option<Error>,
    last_ping: Timestamp,
}

impl Feed {
    /// A room's frames after `since_seq`, or else from now on.
    pub fn room(client: Client, room: &str, since_seq: Option<u64>) -> Self {
        Self { room: Some(room.to_owned()), cursor: since_seq, ..Self::lobby(client) }
    }

    /// Changes to the list of rooms, and from a hub to its tasks.
    pub fn lobby(client: Client) -> Self {
        let keep_alive = KeepAlive::default();
        Self {
            client,
            room: None,
            cursor: None,
            ahead: None,
            missed: VecDeque::new(),
            is_masked: false,
            keep_alive,
            socket: None,
            backoff: Backoff::default(),
            last_failure: None,
            last_ping: Timestamp::now(),
        }
    }

    /// For frames that will be kept: a hub masks even the requests that wait.
    pub fn masked(self) -> Self {
        Self { is_masked: true, ..self }
    }

    /// With other time limits.
    pub fn with_keep_alive(self, keep_alive: KeepAlive) -> Self {
        Self { keep_alive, ..self }
    }

    /// The next event. An error means that trying again is no use.
    pub async fn next(&mut self) -> Result<Event, Error> {
        if let Some(message) = self.missed.pop_front() {
            return Ok(Event::Frame(message.to_string(), Frame::from_json(&message)));
        }
        let outcome = match self.socket.take() {
            Some(socket) => self.read(socket).await,
            None => self.connect().await.map(|()| Event::Opened),
        };
        match outcome {
            Err(error) if error.is_transient() => Ok(Event::Lost(self.last_failure.insert(error).clone())),
            outcome => outcome,
        }
    }

    /// The messages that were fetched on opening, all at once instead of one by one.
    pub(crate) fn take_missed(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.missed).into()
    }

    /// Notes that the record `seq` is given out, and says whether it is new.
    fn admit(&mut self, seq: u64) -> bool {
        let cursor = self.cursor.get_or_insert(seq - 1);
        let is_new = seq > *cursor && self.ahead.as_mut().is_none_or(|ahead| ahead.insert(seq));
        match &mut self.ahead {
            None => *cursor = seq.max(*cursor),
            Some(ahead) => {
                while ahead.remove(&(*cursor + 1)) {
                    *cursor += 1;
                }
            }
        }
        is_new
    }

    /// Drops the socket, so that the next call opens another after a while.
    pub(crate) fn restart(&mut self, cause: Error) {
        self.socket = None;
        self.last_failure = Some(cause);
    }

    async fn connect(&mut self) -> Result<(), Error> {
        if let Some(failure) = self.last_failure.take() {
            self.backoff.wait(&failure).await;
        }
        let client = self.client.clone();
        let mut url = match &self.room {
            Some(room) => client.url(&["rooms", room, "ws"]),
            None => client.url(&["lobby", "ws"]),
        };
        let is_hub = client.kind().await? == Kind::Hub;
        let credential = client.socket_credential().await?;
        url.query_pairs_mut().extend_pairs([credential]);
        if is_hub {
            url.query_pairs_mut().extend_pairs(self.cursor.map(|seq| ("since_seq", seq.to_string())));
            url.query_pairs_mut().extend_pairs(self.is_masked.then_some(("masked", "true")));
            url.query_pairs_mut().extend_pairs(self.room.is_none().then_some(("tasks", "true")));
        } else {
            self.ahead.get_or_insert_default();
        }
        let opened = timeout(self.keep_alive.answer_within, TextSocket::open(&url)).await;
        let Some(Ok(socket)) = opened else {
            // A browser is not told why an upgrade was refused, so ask over HTTP.
            if let Some(room) = &self.room {
                client.messages(room, i32::MAX.unsigned_abs().into()).await?;
            } else if client.proxy.is_some() {
                client.check_key().await?;
            }
            return Err(client.unreachable("the socket did not open"));
        };
        // The socket first and the history second, so that nothing falls between them.
        if let Some((room, seq)) = self.room.as_ref().zip(self.cursor).filter(|_| !is_hub) {
            let mut missed = client.messages(room, seq).await?;
            missed.retain(|message| message["seq"].as_u64().is_some_and(|seq| seq > 0 && self.admit(seq)));
            self.missed = missed.into();
        }
        self.socket = Some(socket);
        Ok(())
    }

    async fn ping(&mut self, socket: &mut TextSocket) -> Result<(), Error> {
        self.last_ping = Timestamp::now();
        socket.send(PING.to_owned()).await.map_err(|_| self.client.unreachable("the connection closed"))
    }

    async fn read(&mut self, mut socket: TextSocket) -> Result<Event, Error> {
        if Timestamp::now().since(self.last_ping) > 2 * self.keep_alive.ping_after {
            self.ping(&mut socket).await?;
        }
        let mut is_pinged = false;
        loop {
            let limit = if is_pinged { self.keep_alive.answer_within } else { self.keep_alive.ping_after };
            let text = match timeout(limit, socket.receive()).await {
                Some(Ok(text)) => text,
                Some(Err(_)) => return Err(self.client.unreachable("the connection closed")),
                None if is_pinged => return Err(self.client.unreachable("it stopped answering")),
                None => {
                    is_pinged = true;
                    self.ping(&mut socket).await?;
                    continue;
                }
            };
            is_pinged = false;
            self.backoff.reset();
            let frame = serde_json::from_str(&text).ok().as_ref().and_then(Frame::from_json);
            match &frame {
                _ if text == PONG => continue,
                // A worker's events have no number.
                Some(Frame::Record(record)) if record.seq() > 0 && !self.admit(record.seq()) => continue,
                Some(Frame::Notice(Notice::RoomDeleted { .. })) if self.room.is_some() => {
                    return Err(Error::Refused { status: 404, message: "This room was deleted.".to_owned() });
                }
                _ => {}
            }
            self.socket = Some(socket);
            return Ok(Event::Frame(text, frame));
        }
    }
}
