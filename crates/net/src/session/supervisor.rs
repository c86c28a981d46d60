//! Talking to a Supervisor: one run at a time, each followed to its end across dropped streams.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use autopilot_backends::supervisor::Decoder;
use autopilot_backends::worker::not_understood;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, Reply, RoomNews};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::op::ThreadOp;
use futures::StreamExt;
use futures::future::{Either, select};
use reqwest::{Method, Response, StatusCode};
use serde_json::{Value, json};

use super::RequestContext;
use super::follow::after;
use crate::backoff::Backoff;
use crate::client::{TIMEOUT, is_event_stream};
use crate::runtime::{spawn, within};
use crate::{Client, Error, sse};

const HISTORY_ROWS: u64 = 200;
/// After this many failed resumes in a row, about half a minute, a run counts as lost.
const RESUMES: u32 = 8;

/// Each Supervisor's conversation, by room. It outlives the view of it, as its runs do.
#[derive(Clone, Default)]
pub(super) struct Supervisors(Arc<Mutex<HashMap<String, Arc<Conversation>>>>);

#[derive(Default)]
struct Conversation {
    state: Mutex<State>,
    /// Held for the length of a run, since the server would accept overlapping ones.
    turn: futures::lock::Mutex<()>,
}

#[derive(Default)]
struct State {
    decoder: Decoder,
    /// All ops so far, for a view that opens later.
    log: Vec<ThreadOp>,
    active_run: Option<u64>,
    has_history: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Which of a stream's events count.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    All,
    /// Those that are replayed. A heartbeat says that the rest would be live.
    Stored,
    /// The live stream's closing event can be wrong about the run, so only its cards are taken.
    Tools,
}

#[derive(Clone)]
struct Talk {
    errand: RequestContext,
    client: Client,
    room: String,
    conversation: Arc<Conversation>,
}

impl Client {
    /// Cancels a Supervisor's run.
    pub async fn cancel_run(&self, run: u64) -> Result<(), Error> {
        let request = self.request(Method::POST, &["jarvis", "supervisor", &run.to_string(), "cancel"]);
        self.send(request.json(&json!({}))).await.map(drop)
    }
}

impl RequestContext {
    fn talk(&self, client: &Client, room: &str) -> Talk {
        let conversation = Arc::clone(lock(&self.supervisors.0).entry(room.to_owned()).or_default());
        Talk { errand: self.clone(), client: client.clone(), room: room.to_owned(), conversation }
    }

    /// Shows the history, with the cards of `runs`, and joins any run that is under way.
    pub(super) async fn follow_supervisor(&self, room: &str, runs: &[u64]) {
        let open =
            |errand: Self| async move { errand.talk(&errand.client_of(room).await?, room).open(runs).await };
        self.follow(open, |state| Reply::Room(room.to_owned(), RoomNews::Connection(state))).await;
    }

    /// Starts a run once the last has ended, and follows it. An error means that the text was not taken.
    pub(super) async fn ask_supervisor(
        &mut self,
        client: &Client,
        room: &str,
        key: &str,
        text: &str,
    ) -> Result<(), Error> {
        let mut talk = self.talk(client, room);
        let conversation = Arc::clone(&talk.conversation);
        let _turn = conversation.turn.lock().await;
        if let Some(run) = talk.active_run().await? {
            talk.see_through(run).await;
        }
        let chat = client
            .request(Method::POST, &["jarvis", "chat"])
            .json(&json!({"message": text, "client_correlation_id": key}));
        let response = client.send(chat).await.map_err(|error| match error {
            // It may have arrived, and posting it again would start a second run.
            Error::Unreachable { .. } | Error::Refused { status: 408 | 500.., .. } => Error::Refused {
                status: 409,
                message: format!(
                    "{error} The message may have arrived: open the conversation again before you resend it."
                ),
            },
            other => other,
        })?;
        // A proxy's sign-in page can come with a 200.
        if !is_event_stream(&response) {
            return Err(Error::Malformed(client.host()));
        }
        self.reply(Reply::Sent(key.to_owned(), Ok(None))).await;
        let run = match talk.read(response, None, Wanted::All).await {
            Some(run) => Some(run),
            None => talk.active_run().await.ok().flatten(),
        };
        if let Some(run) = run {
            talk.see_through(run).await;
        }
        Ok(())
    }
}

impl Talk {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.conversation.state)
    }

    async fn news(&mut self, news: RoomNews) {
        self.errand.news(&self.room, news).await;
    }

    async fn show(&mut self, decoded: Decoded) {
        if decoded != Decoded::default() {
            self.state().log.extend(decoded.ops.iter().cloned());
            self.news(RoomNews::Decoded(decoded)).await;
        }
    }

    async fn set_active(&mut self, run: Option<u64>) {
        if std::mem::replace(&mut self.state().active_run, run) != run {
            self.news(RoomNews::Run(run)).await;
        }
    }

    async fn open(mut self, known_runs: &[u64]) -> Result<(), Error> {
        let (log, active_run, has_history) = {
            let state = self.state();
            (state.log.clone(), state.active_run, state.has_history)
        };
        self.news(RoomNews::Decoded(log.into())).await;
        self.news(RoomNews::Run(active_run)).await;
        let mut unfinished = BTreeSet::from_iter(self.active_run().await?);
        if !has_history {
            // History has no tool calls, so runs are replayed first and their rows are then left out of it.
            for run in &unfinished | &known_runs.iter().copied().collect() {
                unfinished.extend(self.recall(run).await?.then_some(run));
            }
            self.load_history().await?;
        }
        self.news(RoomNews::Connection(Connection::Live)).await;
        spawn(async move {
            let conversation = Arc::clone(&self.conversation);
            let _turn = conversation.turn.lock().await;
            for run in unfinished {
                self.see_through(run).await;
            }
        });
        Ok(())
    }

    async fn active_run(&self) -> Result<Option<u64>, Error> {
        let response =
            self.client.send(self.client.request(Method::GET, &["jarvis", "runs", "active"])).await?;
        Ok(if response.status() == StatusCode::NO_CONTENT {
            None
        } else {
            self.client.parse::<Value>(response).await?["run_id"].as_u64()
        })
    }

    /// Replays what is stored of a run, and says whether it has yet to end.
    async fn recall(&mut self, run: u64) -> Result<bool, Error> {
        match self.stored_events(run, 0).await {
            Err(error) if error.is_not_found() => return Ok(false),
            response => self.read(response?, Some(run), Wanted::Stored).await,
        };
        Ok(!self.state().decoder.has_ended(run))
    }

    /// History is oldest first, so its end is found from its length.
    async fn load_history(&mut self) -> Result<(), Error> {
        let page = |limit: u64, offset: u64| {
            self.client.json::<Value>(
                self.client
                    .request(Method::GET, &["jarvis", "history"])
                    .query(&[("limit", limit), ("offset", offset)]),
            )
        };
        let offset = page(1, 0).await?["total"].as_u64().unwrap_or(0).saturating_sub(HISTORY_ROWS);
        let rows = page(HISTORY_ROWS, offset).await?;
        let ops = self.state().decoder.history(&rows, offset);
        self.state().has_history = true;
        self.show(ops.into()).await;
        Ok(())
    }

    async fn stored_events(&self, run: u64, after_id: u64) -> Result<Response, Error> {
        let request = self.client.request(Method::GET, &["stream", "runs", &run.to_string()]);
        self.client.send(request.query(&[("after_event_id", (after_id > 0).then_some(after_id))])).await
    }

    /// Follows `run` until it has ended, or until it cannot be reached any more.
    async fn see_through(&mut self, run: u64) {
        let (mut backoff, mut failures) = (Backoff::default(), 0);
        let resume_after = self.state().decoder.interrupt(run);
        while !self.state().decoder.has_settled(run) {
            self.set_active(Some(run)).await;
            let error = match self.resume(run, resume_after).await {
                Ok(true) => break,
                Ok(false) => {
                    failures = 0;
                    self.client.unreachable("the stream ended early")
                }
                Err(error) => error,
            };
            failures += 1;
            if failures == RESUMES || !error.is_transient() {
                self.news(RoomNews::Connection(Connection::Closed(error.to_string()))).await;
                break;
            }
            self.news(RoomNews::Connection(after(&error))).await;
            backoff.wait(&error).await;
        }
        let ops = self.state().decoder.abandon(run);
        self.show(ops.into()).await;
        self.set_active(None).await;
    }

    /// Reads on until the stream ends, and says whether the run is over.
    async fn resume(&mut self, run: u64, after_id: u64) -> Result<bool, Error> {
        let (id, stored) = (run.to_string(), self.stored_events(run, after_id).await?);
        self.news(RoomNews::Connection(Connection::Live)).await;
        // A resumed stream does not forward new tool events, so live cards come from a second one.
        let mut second = self.clone();
        let live = async {
            if let Ok(response) = second
                .client
                .send(second.client.request(Method::GET, &["jarvis", "runs", &id, "stream"]))
                .await
            {
                second.read(response, Some(run), Wanted::Tools).await;
            }
        };
        if let Either::Right(((), rest)) =
            select(std::pin::pin!(self.read(stored, Some(run), Wanted::All)), std::pin::pin!(live)).await
        {
            rest.await;
        }
        let summary: Value =
            self.client.json(self.client.request(Method::GET, &["jarvis", "runs", &id])).await?;
        if !self.state().decoder.has_ended(run)
            && matches!(summary["status"].as_str(), Some("running" | "deferred"))
        {
            return Ok(false);
        }
        // Later events moved the last id past the tool events that were not forwarded.
        let again = self.stored_events(run, after_id).await?;
        self.read(again, Some(run), Wanted::All).await;
        let ops = self.state().decoder.conclude(run, &summary);
        self.show(ops.into()).await;
        Ok(true)
    }

    /// Decodes a stream until it ends or stalls, and gives the run that it is about.
    async fn read(&mut self, response: Response, mut run: Option<u64>, wanted: Wanted) -> Option<u64> {
        let is_chat = run.is_none();
        let mut events = std::pin::pin!(sse::events(response.bytes_stream()));
        while let Some(Some(event)) = within(TIMEOUT, events.next()).await {
            let Some(data) = event.data else { continue };
            let name = event.event.unwrap_or_default();
            match wanted {
                Wanted::Tools if !name.contains("_tool_") => continue,
                Wanted::Stored if name == "heartbeat" => break,
                _ => {}
            }
            let decoded = {
                let decoder = &mut self.state().decoder;
                let skipped = decoder.skipped;
                decoder.open_stream(run);
                let ops = decoder.event(&name, event.id.and_then(|id| id.parse().ok()), &data);
                run = decoder.current_run();
                if decoder.skipped > skipped {
                    not_understood(&format!("{name} {data}"), decoder.skipped, Timestamp::now())
                } else {
                    ops.into()
                }
            };
            self.show(decoded).await;
            if is_chat {
                self.set_active(run).await;
            }
        }
        run
    }
}
