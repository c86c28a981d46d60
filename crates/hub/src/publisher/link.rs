//! One socket to the team hub, for one room.

use std::convert::Infallible;
use std::time::Duration;

use autopilot_hub_core::publishing::Outbox;
use autopilot_hub_core::{Change, Error, rooms};
use autopilot_net::Client;
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Answer, Ask, Down, Need, PublicationState, Up, VERSION, can_wait};
use autopilot_protocol::room::PING;
use futures::{SinkExt, StreamExt};
use tokio::sync::broadcast::error::RecvError;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite_wasm::{Message, WebSocketStream};

use super::asks::{self, Answerer};
use crate::data_dir::SavedPublication;
use crate::state::AppState;

const PING_INTERVAL: Duration = Duration::from_secs(10);
const SILENCE_LIMIT: Duration = Duration::from_secs(35);
/// For one frame, which may be of many megabytes.
const SEND_LIMIT: Duration = Duration::from_secs(300);
/// A streaming reply makes many records, and each batch is a message that the team hub pays for.
const BATCH_GAP: Duration = Duration::from_millis(100);
/// Further asks are refused. Those that any reader may make are counted apart, so that they hold up no stop.
const CONCURRENT_ASKS: usize = 32;
const KEY_REFUSED: &str = "The team hub no longer takes this computer's key. Its page has a new command, under Settings and Account.";
const COPY_DELETED: &str = "The room was deleted on the team hub. Run autopilot publish to publish it again.";

/// Why a link is over.
pub(super) enum Ending {
    /// It is worth trying again.
    Lost(String),
    Refused(String),
    RoomDeleted,
}

/// A proxy, or a network that wants a sign-in, can answer 404 too.
pub(super) fn is_room_gone(error: &autopilot_net::Error) -> bool {
    error.is_not_found() && error.to_string() == Error::NotFound("room").to_string()
}

impl From<autopilot_net::Error> for Ending {
    fn from(error: autopilot_net::Error) -> Self {
        match error {
            autopilot_net::Error::Unauthorized => Self::Refused(KEY_REFUSED.to_owned()),
            _ if is_room_gone(&error) => Self::Refused(COPY_DELETED.to_owned()),
            autopilot_net::Error::Refused { status: 409, message } => Self::Refused(message),
            _ => Self::Lost(error.to_string()),
        }
    }
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound("room") => Self::RoomDeleted,
            Error::Conflict(_) | Error::NotFound(_) => Self::Refused(error.to_string()),
            _ => Self::Lost(error.to_string()),
        }
    }
}

struct Link<'a> {
    hub: &'a AppState,
    room_id: &'a str,
    answerer: &'a Answerer,
    socket: WebSocketStream,
    heard_at: Instant,
    answers: JoinSet<Answer>,
    answers_to_readers: JoinSet<Answer>,
    /// `None` only while it is being read.
    outbox: Option<Outbox>,
    may_have_news: bool,
    is_batch_unconfirmed: bool,
}

pub(super) async fn run(
    hub: &AppState,
    publication: &SavedPublication,
    answerer: &Answerer,
) -> Result<Infallible, Ending> {
    let room_id = &publication.room_id;
    let mut changes = hub.store.subscribe();
    let (caller, id) = (answerer.caller().clone(), room_id.clone());
    let room = hub.store.read(move |db| rooms::find(db, &caller, &id)).await?;
    let socket = connect(&hub.connections.client(&publication.connection)?, room_id).await?;
    let mut link = Link {
        hub,
        room_id,
        answerer,
        socket,
        heard_at: Instant::now(),
        answers: JoinSet::new(),
        answers_to_readers: JoinSet::new(),
        outbox: None,
        may_have_news: true,
        is_batch_unconfirmed: false,
    };
    link.send(&Up::Hello { version: VERSION, permissions: publication.permissions }).await?;
    let mut ping_at = Instant::now() + PING_INTERVAL;
    let mut batch_at = Instant::now();
    loop {
        let is_batch_due = link.may_have_news && link.outbox.is_some() && !link.is_batch_unconfirmed;
        tokio::select! {
            message = link.socket.next() => match link.read(message)? {
                Some(Down::Welcome(end)) => link.outbox = Some(hub.store.read(move |db| Outbox::resume(db, room, end)).await?),
                Some(Down::Stored) => link.is_batch_unconfirmed = false,
                Some(Down::Ask(ask)) => link.answer(ask).await?,
                Some(Down::Refused { cause }) => return Err(Ending::Refused(cause)),
                None => {}
            },
            change = changes.recv() => match change {
                Ok(Change::RoomDeleted { room: deleted, .. }) if deleted == room => return Err(Ending::RoomDeleted),
                Err(RecvError::Closed) => return Err(Error::Stopped.into()),
                change => link.may_have_news |= link.outbox.as_mut().is_some_and(|outbox| outbox.note(change.as_ref().ok())),
            },
            Some(Ok(answer)) = link.answers.join_next() => link.send(&Up::Answer(answer)).await?,
            Some(Ok(answer)) = link.answers_to_readers.join_next() => link.send(&Up::Answer(answer)).await?,
            () = sleep_until(batch_at), if is_batch_due => {
                batch_at = Instant::now() + BATCH_GAP;
                link.send_batch().await?;
            }
            () = sleep_until(ping_at) => {
                if link.heard_at.elapsed() > SILENCE_LIMIT {
                    return Err(Ending::Lost("The team hub stopped answering.".to_owned()));
                }
                ping_at = Instant::now() + PING_INTERVAL;
                link.send_text(PING.to_owned()).await?;
            }
        }
    }
}

async fn connect(client: &Client, room_id: &str) -> Result<WebSocketStream, autopilot_net::Error> {
    match client.relay_socket(&["rooms", room_id, "publisher", "ws"], &[]).await {
        // A socket does not say why it was refused, so ask over HTTP.
        Err(error) => Err(client.last_seq(room_id).await.err().unwrap_or(error)),
        opened => opened,
    }
}

fn closed() -> Ending {
    Ending::Lost("The connection to the team hub closed.".to_owned())
}

impl Link<'_> {
    /// `None` for a pong, and for whatever else needs nothing done.
    fn read(
        &mut self,
        message: Option<tokio_tungstenite_wasm::Result<Message>>,
    ) -> Result<Option<Down>, Ending> {
        self.heard_at = Instant::now();
        match message {
            Some(Ok(Message::Text(text))) => Ok(serde_json::from_str(&text).ok()),
            Some(Ok(Message::Binary(_))) => Ok(None),
            _ => Err(closed()),
        }
    }

    /// Messages and answers are taken one at a time, so that they keep their order.
    async fn answer(&mut self, ask: Ask) -> Result<(), Ending> {
        if can_wait(&ask.method, &ask.path) {
            let answer = self.answerer.clone().answer(ask).await;
            return self.send(&Up::Answer(answer)).await;
        }
        let is_watching = Need::of(&ask.method, &ask.path, ask.body.as_bytes()) == Some(Need::Watch);
        let answers = if is_watching { &mut self.answers_to_readers } else { &mut self.answers };
        if answers.len() >= CONCURRENT_ASKS {
            return self.send(&Up::Answer(asks::busy(ask.id).await)).await;
        }
        answers.spawn(self.answerer.clone().answer(ask));
        Ok(())
    }

    async fn send_batch(&mut self) -> Result<(), Ending> {
        let Some(mut outbox) = self.outbox.take() else { return Ok(()) };
        let (batch, outbox) =
            self.hub.store.read(move |db| Ok((outbox.take(db, Timestamp::now())?, outbox))).await?;
        self.outbox = Some(outbox);
        if batch.is_empty() {
            self.may_have_news = false;
            self.hub.publications.set_state(self.room_id, PublicationState::Live);
            return Ok(());
        }
        self.is_batch_unconfirmed = true;
        self.send(&Up::Batch(batch)).await
    }

    async fn send(&mut self, frame: &Up) -> Result<(), Ending> {
        self.send_text(serde_json::to_string(frame).map_err(|_| Error::Bug)?).await
    }

    async fn send_text(&mut self, text: String) -> Result<(), Ending> {
        let began = Instant::now();
        let sent = timeout(SEND_LIMIT, self.socket.send(Message::text(text))).await;
        // Nothing is read meanwhile, so that is no silence of the far end's.
        self.heard_at += began.elapsed();
        sent.ok().and_then(Result::ok).ok_or_else(closed)
    }
}
