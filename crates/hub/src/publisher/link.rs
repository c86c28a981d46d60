//! One socket to the hub that has a copy, for one room.

use std::convert::Infallible;
use std::time::Duration;

use autopilot_hub_core::publishing::Outbox;
use autopilot_hub_core::{Change, Error, RoomNumber, rooms};
use autopilot_net::{Closed, TextSocket};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Answer, Ask, Down, Need, Up, VERSION, can_wait};
use autopilot_protocol::room::PING;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::asks::{self, Answerer};
use crate::state::AppState;

const PING_INTERVAL: Duration = Duration::from_secs(10);
const SILENCE_LIMIT: Duration = Duration::from_secs(35);
/// For one frame, which may be of many megabytes.
const SEND_LIMIT: Duration = Duration::from_secs(300);
/// A streaming reply makes many records, and each batch is a message that a team hub pays for.
const BATCH_GAP: Duration = Duration::from_millis(100);
/// Further asks are refused. Those that any reader may make are counted apart, so that they hold up no stop.
const CONCURRENT_ASKS: usize = 32;

/// Why a link is over.
pub(crate) enum Ending {
    /// It is worth trying again.
    Lost(String),
    Refused(String),
    RoomDeleted,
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

/// When an answer is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    AtOnce,
    AfterNews,
}

struct Link<'a, OnLive> {
    hub: &'a AppState,
    answerer: &'a Answerer,
    on_live: OnLive,
    socket: TextSocket,
    changes: Receiver<Change>,
    room: RoomNumber,
    heard_at: Instant,
    answers: JoinSet<(Answer, Turn)>,
    answers_to_readers: JoinSet<(Answer, Turn)>,
    /// Each waits until what it tells of has been sent, so that whoever gets it finds that in the copy.
    ready_answers: Vec<Answer>,
    /// `None` only while it is being read.
    outbox: Option<Outbox>,
    has_caught_up: bool,
    may_have_news: bool,
    is_batch_unconfirmed: bool,
}

/// Publishes the room with this id over the socket that `connect` gives. It calls `on_live` once the copy is whole.
pub(crate) async fn run(
    hub: &AppState,
    room_id: &str,
    answerer: &Answerer,
    connect: impl Future<Output = Result<TextSocket, Ending>>,
    on_live: impl FnMut(),
) -> Result<Infallible, Ending> {
    let changes = hub.store.subscribe();
    let (caller, id) = (answerer.caller().clone(), room_id.to_owned());
    let room = hub.store.read(move |db| rooms::find(db, &caller, &id)).await?;
    let mut link = Link {
        hub,
        answerer,
        on_live,
        socket: connect.await?,
        changes,
        room,
        heard_at: Instant::now(),
        answers: JoinSet::new(),
        answers_to_readers: JoinSet::new(),
        ready_answers: Vec::new(),
        outbox: None,
        has_caught_up: false,
        may_have_news: true,
        is_batch_unconfirmed: false,
    };
    link.send(&Up::Hello { version: VERSION, permissions: answerer.permissions() }).await?;
    let mut ping_at = Instant::now() + PING_INTERVAL;
    let mut batch_at = Instant::now();
    loop {
        let is_batch_due = link.may_have_news && link.outbox.is_some() && !link.is_batch_unconfirmed;
        tokio::select! {
            message = link.socket.receive() => match link.read(message)? {
                Some(Down::Welcome(end)) => link.outbox = Some(hub.store.read(move |db| Outbox::resume(db, room, end)).await?),
                Some(Down::Stored) => link.is_batch_unconfirmed = false,
                Some(Down::Ask(ask)) => link.answer(ask).await?,
                Some(Down::Refused { cause }) => return Err(Ending::Refused(cause)),
                None => {}
            },
            change = link.changes.recv() => match change {
                Err(RecvError::Closed) => return Err(Error::Stopped.into()),
                change => link.note(change.ok().as_ref())?,
            },
            Some(Ok((answer, turn))) = link.answers.join_next() => link.send_in_turn(answer, turn).await?,
            Some(Ok((answer, turn))) = link.answers_to_readers.join_next() => link.send_in_turn(answer, turn).await?,
            () = sleep_until(batch_at), if is_batch_due => {
                batch_at = Instant::now() + BATCH_GAP;
                link.send_batch().await?;
            }
            () = sleep_until(ping_at) => {
                if link.heard_at.elapsed() > SILENCE_LIMIT {
                    return Err(Ending::Lost("The hub stopped answering.".to_owned()));
                }
                ping_at = Instant::now() + PING_INTERVAL;
                link.send_text(PING.to_owned()).await?;
            }
        }
    }
}

fn closed() -> Ending {
    Ending::Lost("The connection closed.".to_owned())
}

impl<OnLive: FnMut()> Link<'_, OnLive> {
    /// `None` for a pong, and for whatever else needs nothing done.
    fn read(&mut self, message: Result<String, Closed>) -> Result<Option<Down>, Ending> {
        self.heard_at = Instant::now();
        Ok(serde_json::from_str(&message.map_err(|_| closed())?).ok())
    }

    /// Messages and answers are taken one at a time, so that they keep their order.
    async fn answer(&mut self, ask: Ask) -> Result<(), Ending> {
        if can_wait(&ask.method, &ask.path) {
            let answer = self.answerer.clone().answer(ask).await;
            return self.send(&Up::Answer(answer)).await;
        }
        let is_watching = Need::of(&ask.method, &ask.path, ask.body.as_bytes()) == Some(Need::Watch);
        let open = if is_watching {
            self.answers_to_readers.len()
        } else {
            self.answers.len() + self.ready_answers.len()
        };
        if open >= CONCURRENT_ASKS {
            return self.send(&Up::Answer(asks::busy(ask.id).await)).await;
        }
        // A long backlog must hold up no stop. An order's answer is of no use before its tasks are in the copy.
        // Nor is the news that a task has settled before its last records are.
        let waits =
            (self.has_caught_up && !is_watching) || ask.path == "/api/tasks" || ask.path.ends_with("/wait");
        let turn = if waits { Turn::AfterNews } else { Turn::AtOnce };
        let answer = self.answerer.clone().answer(ask);
        let answers = if is_watching { &mut self.answers_to_readers } else { &mut self.answers };
        answers.spawn(async move { (answer.await, turn) });
        Ok(())
    }

    async fn send_batch(&mut self) -> Result<(), Ending> {
        let Some(mut outbox) = self.outbox.take() else { return Ok(()) };
        let (batch, outbox) =
            self.hub.store.read(move |db| Ok((outbox.take(db, Timestamp::now())?, outbox))).await?;
        self.outbox = Some(outbox);
        if batch.is_empty() {
            self.may_have_news = false;
        } else {
            self.is_batch_unconfirmed = true;
            self.send(&Up::Batch(batch)).await?;
        }
        if !self.has_caught_up && !self.may_have_news {
            self.has_caught_up = true;
            (self.on_live)();
        }
        if self.outbox.as_ref().is_some_and(Outbox::is_drained) {
            for answer in std::mem::take(&mut self.ready_answers) {
                self.send(&Up::Answer(answer)).await?;
            }
        }
        Ok(())
    }

    /// `None` stands for changes that were missed.
    fn note(&mut self, change: Option<&Change>) -> Result<(), Ending> {
        if matches!(change, Some(Change::RoomDeleted { room, .. }) if *room == self.room) {
            return Err(Ending::RoomDeleted);
        }
        self.may_have_news |= self.outbox.as_mut().is_some_and(|outbox| outbox.note(change));
        Ok(())
    }

    async fn send_in_turn(&mut self, answer: Answer, turn: Turn) -> Result<(), Ending> {
        for _ in 0..self.changes.len() {
            let change = self.changes.try_recv().ok();
            self.note(change.as_ref())?;
        }
        // A refusal tells of no record.
        if turn == Turn::AtOnce || answer.status >= 400 || !self.may_have_news {
            return self.send(&Up::Answer(answer)).await;
        }
        self.ready_answers.push(answer);
        Ok(())
    }

    async fn send(&mut self, frame: &Up) -> Result<(), Ending> {
        self.send_text(serde_json::to_string(frame).map_err(|_| Error::Bug)?).await
    }

    async fn send_text(&mut self, text: String) -> Result<(), Ending> {
        let began = Instant::now();
        let sent = timeout(SEND_LIMIT, self.socket.send(text)).await;
        // What comes meanwhile is only looked at later, so that is no silence of the far end's.
        self.heard_at += began.elapsed();
        sent.ok().and_then(Result::ok).ok_or_else(closed)
    }
}

/// Whether the hub itself says that it has no such thing. A proxy, or a network that wants a sign-in, can answer 404 too.
pub(crate) fn is_gone(error: &autopilot_net::Error, what: &'static str) -> bool {
    error.is_not_found() && error.to_string() == Error::NotFound(what).to_string()
}
