//! Talking to a Supervisor: one run at a time, each followed to its end across dropped streams.

use std::collections::BTreeSet;
use std::sync::{Arc, MutexGuard};

use autopilot_backends::worker::not_understood;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, Reply, RoomEvent};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::ids::RoomId;
use futures::StreamExt;
use futures::future::{Either, select};
use reqwest::{Method, Response, StatusCode};
use serde_json::{Value, json};

use super::context::RequestContext;
use super::supervisor_state::{Conversation, State};
use crate::backoff::Backoff;
use crate::client::{TIMEOUT, is_event_stream};
use crate::runtime::{spawn, timeout};
use crate::{Client, Error, sse};

const HISTORY_ROWS: u64 = 200;
/// After this many failed resumes in a row, about half a minute, a run counts as lost.
const RESUMES: u32 = 8;

/// Which of a stream's events count.
#[derive(Clone, Copy, PartialEq)]
enum EventFilter {
    All,
    /// Those that are replayed. A heartbeat says that the rest would be live.
    Stored,
    /// The live stream's closing event can be wrong about the run, so only its cards are taken.
    Tools,
}

#[derive(Clone)]
struct RunReader {
    context: RequestContext,
    client: Client,
    room: RoomId,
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
    fn reader(&self, client: &Client, room: &RoomId) -> RunReader {
        let conversation = self.supervisors.conversation(room);
        RunReader { context: self.clone(), client: client.clone(), room: room.clone(), conversation }
    }

    /// Shows the history, with the cards of `runs`, and joins any run that is under way.
    pub(super) async fn follow_supervisor(&self, room: &RoomId, runs: &[u64]) {
        let open = |context: Self| async move {
            context.reader(&context.client(&room.backend).await?, room).open(runs).await
        };
        self.follow(open, |state| Reply::Room(room.clone(), RoomEvent::Connection(state))).await;
    }

    /// Starts a run once the last has ended, and follows it. An error means that the text was not taken.
    pub(super) async fn ask_supervisor(
        &mut self,
        client: &Client,
        room: &RoomId,
        key: &str,
        text: &str,
    ) -> Result<(), Error> {
        let mut reader = self.reader(client, room);
        let conversation = Arc::clone(&reader.conversation);
        let _turn = conversation.turn.lock().await;
        if let Some(run) = reader.active_run().await? {
            reader.follow_run(run).await;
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
        let run = match reader.read(response, None, EventFilter::All).await {
            Some(run) => Some(run),
            None => reader.active_run().await.ok().flatten(),
        };
        if let Some(run) = run {
            reader.follow_run(run).await;
        }
        Ok(())
    }
}

impl RunReader {
    fn state(&self) -> MutexGuard<'_, State> {
        self.conversation.state()
    }

    async fn send_event(&mut self, event: RoomEvent) {
        self.context.send_room_event(&self.room, event).await;
    }

    async fn send_ops(&mut self, decoded: Decoded) {
        if decoded != Decoded::default() {
            self.state().log.extend(decoded.ops.iter().cloned());
            self.send_event(RoomEvent::Decoded(decoded)).await;
        }
    }

    async fn set_active(&mut self, run: Option<u64>) {
        if std::mem::replace(&mut self.state().active_run, run) != run {
            self.send_event(RoomEvent::Run(run)).await;
        }
    }

    async fn open(mut self, known_runs: &[u64]) -> Result<(), Error> {
        let (log, active_run, has_history) = {
            let state = self.state();
            (state.log.clone(), state.active_run, state.has_history)
        };
        self.send_event(RoomEvent::Decoded(log.into())).await;
        self.send_event(RoomEvent::Run(active_run)).await;
        let mut unfinished = BTreeSet::from_iter(self.active_run().await?);
        if !has_history {
            // History has no tool calls, so runs are replayed first and their rows are then left out of it.
            for run in &unfinished | &known_runs.iter().copied().collect() {
                if self.replay_run(run).await? {
                    unfinished.insert(run);
                }
            }
            self.load_history().await?;
        }
        self.send_event(RoomEvent::Connection(Connection::Live)).await;
        spawn(async move {
            let conversation = Arc::clone(&self.conversation);
            let _turn = conversation.turn.lock().await;
            for run in unfinished {
                self.follow_run(run).await;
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
    async fn replay_run(&mut self, run: u64) -> Result<bool, Error> {
        match self.stored_events(run, 0).await {
            Err(error) if error.is_not_found() => return Ok(false),
            response => self.read(response?, Some(run), EventFilter::Stored).await,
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
        self.send_ops(ops.into()).await;
        Ok(())
    }

    async fn stored_events(&self, run: u64, after_id: u64) -> Result<Response, Error> {
        let request = self.client.request(Method::GET, &["stream", "runs", &run.to_string()]);
        self.client.send(request.query(&[("after_event_id", (after_id > 0).then_some(after_id))])).await
    }

    /// Follows `run` until it has ended, or until it cannot be reached any more.
    async fn follow_run(&mut self, run: u64) {
        let mut backoff = Backoff::default();
        let mut failures = 0;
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
                self.send_event(RoomEvent::Connection(Connection::Closed(error.into()))).await;
                break;
            }
            self.send_event(RoomEvent::Connection(error.to_connection())).await;
            backoff.wait(&error).await;
        }
        let ops = self.state().decoder.abandon(run);
        self.send_ops(ops.into()).await;
        self.set_active(None).await;
    }

    /// Reads on until the stream ends, and says whether the run is over.
    async fn resume(&mut self, run: u64, after_id: u64) -> Result<bool, Error> {
        let id = run.to_string();
        let stored = self.stored_events(run, after_id).await?;
        self.send_event(RoomEvent::Connection(Connection::Live)).await;
        // A resumed stream does not forward new tool events, so live cards come from a second one.
        let mut second = self.clone();
        let live = async {
            if let Ok(response) = second
                .client
                .send(second.client.request(Method::GET, &["jarvis", "runs", &id, "stream"]))
                .await
            {
                second.read(response, Some(run), EventFilter::Tools).await;
            }
        };
        if let Either::Right(((), rest)) =
            select(std::pin::pin!(self.read(stored, Some(run), EventFilter::All)), std::pin::pin!(live)).await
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
        self.read(again, Some(run), EventFilter::All).await;
        let ops = self.state().decoder.conclude(run, &summary);
        self.send_ops(ops.into()).await;
        Ok(true)
    }

    /// Decodes a stream until it ends or stalls, and gives the run that it is about.
    async fn read(&mut self, response: Response, mut run: Option<u64>, filter: EventFilter) -> Option<u64> {
        let is_chat = run.is_none();
        let mut events = std::pin::pin!(sse::events(response.bytes_stream()));
        while let Some(Some(event)) = timeout(TIMEOUT, events.next()).await {
            let Some(data) = event.data else { continue };
            let name = event.event.unwrap_or_default();
            match filter {
                EventFilter::Tools if !name.contains("_tool_") => continue,
                EventFilter::Stored if name == "heartbeat" => break,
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
            self.send_ops(decoded).await;
            if is_chat {
                self.set_active(run).await;
            }
        }
        run
    }
}
