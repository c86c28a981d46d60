//! What a hook and the hub say to each other over their [`channel`].

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::time::Duration;

use autopilot_agents::program::{HookEventKind, Hooks};
use autopilot_hub_core::terminals::{self, Audience};
use autopilot_hub_core::{AgentRef, Change, approvals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Take};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, oneshot, watch};
use tokio::time::{Instant, interval, sleep, timeout};

use super::channel::{self, Listener, Stream};
use super::courier::{Carrier, Stray};
use super::envelope::{Envelope, PAYLOAD_LIMIT};
use super::intake::Arrival;
use super::terminal::Terminal;
use crate::data_dir::DataDir;
use crate::store::Store;

/// With starting up and spooling, a hook is then done within 300 ms.
const FIRST_RESPONSE_TIMEOUT: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_millis(500);
const SILENCE_LIMIT: Duration = Duration::from_secs(4);
/// A little less than the time-out that the hook is installed with.
const LONGEST_WAIT: Duration = Duration::from_secs(570);
/// Where no dialog shows until the hook returns: in Codex, in a subagent, or with no terminal.
const LONGEST_BLOCKING_WAIT: Duration = Duration::from_secs(60);
/// A page that reloads is gone this long at most.
const RELOAD_GRACE: Duration = Duration::from_secs(3);
const ACCEPT_RETRY: Duration = Duration::from_millis(500);

/// One line from the hub to a hook.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Response {
    /// It is stored, and there is nothing to print.
    Done,
    /// It is being stored, and a person may yet answer. This is repeated as a sign of life.
    Wait,
    /// What to print.
    Answer(Value),
    /// What to print in order to pass on a message or a stop. The hook confirms it with an empty line.
    Errand(Value),
}

/// The hook's end. An error means that the hub may not have the line.
pub(super) fn deliver(data_dir: &DataDir, line: String) -> io::Result<Option<Value>> {
    // With no buffer, a response that was sent is one that the hook has acted on.
    let (sender, responses) = std::sync::mpsc::sync_channel(0);
    let data_dir = data_dir.clone();
    // Even connecting can block, so all of it is on a thread that is simply left behind.
    std::thread::Builder::new().spawn(move || {
        let mut stream = channel::connect(&data_dir).ok()?;
        stream.write_all((line + "\n").as_bytes()).ok()?;
        for line in io::BufReader::new(&stream).lines() {
            let response = serde_json::from_str(&line.ok()?).ok()?;
            let is_errand = matches!(response, Response::Errand(_));
            sender.send(response).ok()?;
            if is_errand {
                return (&stream).write_all(b"\n").ok();
            }
        }
        None
    })?;
    let mut response = responses.recv_timeout(FIRST_RESPONSE_TIMEOUT).map_err(io::Error::other)?;
    loop {
        response = match response {
            Response::Done => return Ok(None),
            Response::Answer(decision) => return Ok(Some(decision)),
            Response::Errand(output) => {
                // The thread ends once it has confirmed.
                let _ = responses.recv_timeout(FIRST_RESPONSE_TIMEOUT);
                return Ok(Some(output));
            }
            Response::Wait => responses.recv_timeout(SILENCE_LIMIT).map_err(io::Error::other)?,
        };
    }
}

/// The hub's end. It binds the socket at once, and the future then serves each hook that connects.
/// `screens` counts those on which a person could answer.
pub(super) fn listen(
    data_dir: &DataDir,
    arrivals: mpsc::Sender<Arrival>,
    store: Store,
    screens: watch::Receiver<usize>,
) -> impl Future<Output = ()> + use<> {
    let listener = Listener::bind(data_dir).inspect_err(|error| {
        tracing::warn!(%error, "hooks can only spool, and their requests cannot be answered");
    });
    async move {
        let Ok(mut listener) = listener else { return };
        loop {
            let Ok(stream) = listener.accept().await else {
                // Out of descriptors, most likely. Hooks spool meanwhile.
                sleep(ACCEPT_RETRY).await;
                continue;
            };
            let connection = Connection {
                stream: BufReader::new(stream.take(2 * PAYLOAD_LIMIT)),
                store: store.clone(),
                screens: screens.clone(),
            };
            tokio::spawn(connection.serve(arrivals.clone()));
        }
    }
}

/// A request whose hook can print an answer.
struct Request {
    id: String,
    session: String,
    /// Whether it is only for the rules to deny.
    is_screening: bool,
    payload: Value,
    hooks: &'static dyn Hooks,
    longest_wait: Duration,
}

impl Request {
    fn of(envelope: &Envelope) -> Option<Self> {
        let identified = envelope.identify()?;
        let shows_dialog = match identified.event.kind {
            HookEventKind::Request { blocks_dialog } => envelope.is_interactive && !blocks_dialog,
            HookEventKind::Screening => false,
            _ => return None,
        };
        Some(Self {
            id: envelope.id.clone(),
            session: identified.event.session.to_owned(),
            is_screening: identified.event.kind == HookEventKind::Screening,
            payload: envelope.payload.clone(),
            hooks: identified.hooks,
            longest_wait: if shows_dialog { LONGEST_WAIT } else { LONGEST_BLOCKING_WAIT },
        })
    }

    fn response(&self, verdict: Option<Arc<Verdict>>) -> Response {
        let answer = verdict.and_then(|verdict| self.hooks.answer(&self.payload, &verdict));
        answer.map_or(Response::Done, Response::Answer)
    }
}

async fn has_errand(carrier: Option<&Carrier>) -> bool {
    match carrier {
        Some(carrier) => carrier.has_errand().await,
        None => false,
    }
}

/// How the wait for an answer ended.
enum Waited {
    Settled(Option<Arc<Verdict>>),
    /// With the reason to show.
    GaveUp(&'static str),
}

/// The hub's end of one hook's connection.
struct Connection {
    stream: BufReader<Take<Stream>>,
    store: Store,
    screens: watch::Receiver<usize>,
}

impl Connection {
    /// On any failure the connection just closes, and the hook spools its payload or leaves the request to
    /// the terminal.
    async fn serve(mut self, arrivals: mpsc::Sender<Arrival>) -> Option<()> {
        let mut line = Vec::new();
        timeout(SILENCE_LIMIT, self.stream.read_until(b'\n', &mut line)).await.ok()?.ok()?;
        let Ok(envelope) = serde_json::from_slice::<Envelope>(&line) else {
            self.respond(Response::Done).await;
            return None;
        };
        if let Some(stray) = Stray::find(&envelope, &self.store).await {
            self.respond(Response::Answer(stray.refusal.clone())).await;
            return stray.hold(&self.store).await.ok();
        }
        let request = Request::of(&envelope);
        let audience = match &request {
            Some(request) if request.is_screening => Audience::DenyRules,
            _ if self.is_watched() => Audience::People,
            _ => Audience::Rules,
        };
        let carrier = Carrier::of(&envelope, &self.store);
        let mut changes = self.store.subscribe();
        let (stored, waiting) = oneshot::channel();
        // A rule's answer or an errand must reach the hook, however long storing it takes.
        let hold_hook = async {
            if request.is_some() || has_errand(carrier.as_ref()).await {
                self.respond(Response::Wait).await;
            }
        };
        let ((), sent) = tokio::join!(hold_hook, arrivals.send(Arrival { envelope, audience, stored }));
        sent.ok()?;
        let response = match (waiting.await.ok()?, request) {
            (Some(agent), Some(request)) => {
                let response = self.answer(agent, &request, carrier.as_ref(), &mut changes).await?;
                if matches!(response, Response::Answer(_)) {
                    self.note_answer(request).await;
                }
                response
            }
            _ => Response::Done,
        };
        if let (Response::Done, Some(carrier)) = (&response, carrier)
            && let Some((load, output)) = carrier.load().await
        {
            self.respond(Response::Errand(output)).await;
            let confirmation = timeout(SILENCE_LIMIT, self.stream.read_u8()).await.ok()?;
            return carrier.settle(load, confirmation.is_ok()).await.ok();
        }
        self.respond(response).await;
        Some(())
    }

    async fn answer(
        &mut self,
        agent: AgentRef,
        request: &Request,
        carrier: Option<&Carrier>,
        changes: &mut broadcast::Receiver<Change>,
    ) -> Option<Response> {
        let reason = match self.wait(request, carrier, changes).await? {
            Waited::Settled(verdict) => return Some(request.response(verdict)),
            Waited::GaveUp(reason) => reason,
        };
        let id = request.id.clone();
        let withdrawn =
            self.store.write(move |tx| approvals::withdraw(tx, &agent, &id, reason, Timestamp::now()));
        withdrawn.await.ok()?;
        // An answer may have been stored just before, and then it stands.
        let verdict = std::iter::from_fn(|| changes.try_recv().ok()).find_map(|change| match change {
            Change::Settled { approval, verdict } if approval == request.id => verdict,
            _ => None,
        });
        Some(request.response(verdict))
    }

    async fn note_answer(&self, Request { id, session, .. }: Request) {
        let note = move |terminal: &mut Terminal| {
            terminal.on_answer(&id);
            Vec::new()
        };
        // The answer must reach the hook even if this cannot be stored.
        let _ = self.store.write(move |tx| terminals::update(tx, &session, Timestamp::now(), note)).await;
    }

    /// It gives nothing if the hub stops.
    async fn wait(
        &mut self,
        request: &Request,
        carrier: Option<&Carrier>,
        changes: &mut broadcast::Receiver<Change>,
    ) -> Option<Waited> {
        let deadline = Instant::now() + request.longest_wait;
        let mut heartbeats = interval(HEARTBEAT);
        let mut watched_at = Instant::now();
        loop {
            tokio::select! {
                change = changes.recv() => match change {
                    Ok(Change::Settled { approval, verdict }) if approval == request.id => {
                        return Some(Waited::Settled(verdict));
                    }
                    Ok(_) | Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return None,
                },
                // A No in the terminal ends the hook.
                _ = self.stream.read_u8() => {
                    return Some(Waited::GaveUp("It is no longer asked here. See the terminal."));
                }
                now = heartbeats.tick() => {
                    if has_errand(carrier).await {
                        return Some(Waited::GaveUp("The agent was told to stop."));
                    }
                    if self.is_watched() {
                        watched_at = now;
                    }
                    if now > deadline || now > watched_at + RELOAD_GRACE {
                        return Some(Waited::GaveUp("Nobody answered here, so the terminal decides."));
                    }
                    self.respond(Response::Wait).await;
                }
            }
        }
    }

    fn is_watched(&self) -> bool {
        *self.screens.borrow() > 0
    }

    async fn respond(&mut self, response: Response) {
        let line = format!("{}\n", json!(response));
        // A hook that has gone needs no response, and `wait` notices it by reading.
        let _ = self.stream.get_mut().get_mut().write_all(line.as_bytes()).await;
    }
}
