//! The connector's end of a tunnel.

mod answering;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use autopilot_domain::mask::{Mask, mask_all_but_request};
use autopilot_domain::update::fit;
use autopilot_net::TextSocket;
use autopilot_net::{Backoff, OpenError, new_idempotency_key};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::tunnel::{AgentCommand, Down, FRAME_LIMIT, Up};
use futures::FutureExt;
use serde_json::json;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use url::Url;

use crate::checkout::CheckoutService;
use answering::Answering;

const PING_INTERVAL: Duration = Duration::from_secs(10);
/// A hub that is silent this long, though pinged, is gone.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// How long the last updates may take to reach the hub.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);
const BATCH_BYTES: usize = 256 * 1024;

/// Why a tunnel ended for good.
#[derive(Debug, thiserror::Error)]
pub enum TunnelError {
    #[error(
        "That is not the address of an Autopilot tunnel. \
         Copy the whole command from the Start Claude overlay, with its quotes."
    )]
    BadAddress,
    /// The hub's host, and the cause.
    #[error(
        "Cannot reach the hub at {0} ({1}). Check that it runs. From another machine it needs --public-url."
    )]
    Unreachable(String, String),
    /// The token is wrong, replaced or revoked.
    #[error("The hub does not know this tunnel's token. Choose New command in the overlay.")]
    UnknownToken,
    /// In the hub's own words.
    #[error("{0}")]
    Refused(String),
    /// The driver failed, with this cause and remedy.
    #[error("{0}")]
    Agent(String),
}

/// What the user at the connector's terminal may want to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TunnelEvent {
    /// The hub answered, for the first time or again.
    Connected,
    /// The tunnel dropped, and is being tried again.
    Dropped,
}

/// A driver's way to the hub.
pub struct HubChannel {
    /// Unique to this process.
    pub instance: String,
    /// The conversation to resume.
    pub conversation: Option<String>,
    /// Each command once, with its number.
    pub commands: UnboundedReceiver<(u64, AgentCommand)>,
    updates: UnboundedSender<AgentUpdate>,
}

impl HubChannel {
    /// The updates wait here for as long as the hub is away.
    pub fn send(&self, updates: impl IntoIterator<Item = AgentUpdate>) {
        for update in updates {
            // This fails only once the tunnel has ended, which ends the driver too.
            let _ = self.updates.send(update);
        }
    }
}

/// A tunnel, across any number of sockets.
pub struct Tunnel {
    url: Url,
    instance: String,
    /// The updates after the first `stored`, with their size in bytes.
    unconfirmed: VecDeque<(AgentUpdate, usize)>,
    stored: u64,
    last_command: u64,
    checkout: Option<Arc<CheckoutService>>,
}

impl Tunnel {
    /// The tunnel at the address that a hub gave out.
    pub fn new(address: &str) -> Result<Self, TunnelError> {
        let address = address.trim();
        let url = match address.strip_prefix("http") {
            Some(rest) => Url::parse(&format!("ws{rest}")),
            None => Url::parse(address),
        };
        let is_tunnel = |url: &Url| {
            matches!(url.scheme(), "ws" | "wss")
                && url.path().contains("/api/tunnel/")
                && url.path().ends_with("/ws")
        };
        let url = url.ok().filter(is_tunnel).ok_or(TunnelError::BadAddress)?;
        Ok(Self {
            url,
            instance: new_idempotency_key(),
            unconfirmed: VecDeque::new(),
            stored: 0,
            last_command: 0,
            checkout: None,
        })
    }

    /// Lets the hub ask about a checkout on this machine.
    pub fn with_checkout(self, service: CheckoutService) -> Self {
        Self { checkout: Some(Arc::new(service)), ..self }
    }

    /// Connects, and runs `driver` until it ends, `stop` comes or the hub refuses.
    pub async fn run<Driving: Future<Output = Result<(), String>>>(
        mut self,
        driver: impl FnOnce(HubChannel) -> Driving,
        stop: impl Future<Output = ()>,
        on_event: impl Fn(TunnelEvent),
    ) -> Result<(), TunnelError> {
        let (socket, conversation) = self.open().await?;
        let (command_sender, commands) = mpsc::unbounded_channel();
        let (update_sender, mut updates) = mpsc::unbounded_channel();
        let channel = HubChannel {
            instance: self.instance.clone(),
            conversation,
            commands,
            updates: update_sender.clone(),
        };
        let mut serving = std::pin::pin!(self.serve(socket, &command_sender, &mut updates, on_event));
        let outcome = tokio::select! {
            outcome = driver(channel) => outcome,
            () = stop => Ok(()),
            ended = &mut serving => return ended,
        };
        // The receiver is still there, in `serving`.
        if let Err(cause) = &outcome {
            let _ = update_sender.send(AgentUpdate::Failed(cause.clone()));
        }
        let _ = update_sender.send(AgentUpdate::Ended);
        drop(update_sender);
        // If the hub is away now, it has marked the tunnel as dropped already.
        let _ = timeout(FLUSH_TIMEOUT, serving).await;
        outcome.map_err(TunnelError::Agent)
    }

    /// Ends once the driver has gone and all that it reported is stored.
    async fn serve(
        &mut self,
        mut socket: TextSocket,
        commands: &UnboundedSender<(u64, AgentCommand)>,
        updates: &mut UnboundedReceiver<AgentUpdate>,
        on_event: impl Fn(TunnelEvent),
    ) -> Result<(), TunnelError> {
        loop {
            on_event(TunnelEvent::Connected);
            match self.serve_socket(&mut socket, commands, updates).await {
                Err(TunnelError::Unreachable(..)) => on_event(TunnelEvent::Dropped),
                ended => return ended,
            }
            let mut backoff = Backoff::default();
            socket = loop {
                sleep(backoff.next_delay()).await;
                match self.open().await {
                    Err(TunnelError::Unreachable(..)) => {}
                    opened => break opened?.0,
                }
            };
        }
    }

    async fn serve_socket(
        &mut self,
        socket: &mut TextSocket,
        commands: &UnboundedSender<(u64, AgentCommand)>,
        updates: &mut UnboundedReceiver<AgentUpdate>,
    ) -> Result<(), TunnelError> {
        let mut answering = Answering::new(self.checkout.clone());
        let mut in_flight = 0;
        let mut has_driver = true;
        let mut last_seen = Instant::now();
        let mut ping_at = Instant::now() + PING_INTERVAL;
        loop {
            // One batch at a time: what comes while the hub writes goes together.
            if in_flight == 0 && !self.unconfirmed.is_empty() {
                in_flight = self.batch_length();
                let batch = self.unconfirmed.iter().take(in_flight).map(|(update, _)| update.clone());
                self.send(socket, &Up::Reports { first: self.stored + 1, reports: batch.collect() }).await?;
            } else if !has_driver && self.unconfirmed.is_empty() {
                return Ok(());
            }
            tokio::select! {
                update = updates.recv(), if has_driver => {
                    has_driver = update.is_some();
                    let ready = std::iter::from_fn(|| updates.recv().now_or_never()?);
                    update.into_iter().chain(ready).for_each(|update| self.enqueue(update));
                }
                frame = answering.next_frame() => self.send(socket, &frame).await?,
                () = sleep_until(ping_at) => {
                    ping_at = Instant::now() + PING_INTERVAL;
                    self.send(socket, &Up::Ping).await?;
                }
                () = sleep_until(last_seen + SILENCE_LIMIT) => {
                    return Err(self.unreachable("it stopped answering"));
                }
                frame = self.receive(socket) => {
                    last_seen = Instant::now();
                    match frame? {
                        Down::Stored { up_to } => in_flight = in_flight.saturating_sub(self.confirm(up_to)),
                        Down::Order { number, order } if number > self.last_command => {
                            self.last_command = number;
                            // The driver may have gone, and then the command stays with the hub.
                            let _ = commands.send((number, order));
                        }
                        Down::Ask { id, task, request } => answering.begin(id, task, request),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Forgets the updates that the hub has stored, and says how many those were.
    fn confirm(&mut self, up_to: u64) -> usize {
        let confirmed = (up_to.saturating_sub(self.stored) as usize).min(self.unconfirmed.len());
        self.unconfirmed.drain(..confirmed);
        self.stored += confirmed as u64;
        confirmed
    }

    fn enqueue(&mut self, mut update: AgentUpdate) {
        // The operator and the rules must see a request as it is. No other secret goes into the hub's log.
        match &mut update {
            AgentUpdate::Call(report) => mask_all_but_request(report),
            other => other.mask(),
        }
        fit(&mut update);
        let size = json!(update).to_string().len();
        if size > FRAME_LIMIT - 2 * BATCH_BYTES {
            return self.enqueue(AgentUpdate::Notice(
                "Some of the agent's output was too large to store, and is left out.".to_owned(),
            ));
        }
        self.unconfirmed.push_back((update, size));
    }

    fn batch_length(&self) -> usize {
        let bytes_before =
            self.unconfirmed.iter().scan(0, |bytes, (_, size)| Some(std::mem::replace(bytes, *bytes + size)));
        bytes_before.take_while(|bytes| *bytes < BATCH_BYTES).count()
    }

    async fn open(&self) -> Result<(TextSocket, Option<String>), TunnelError> {
        let opening = async {
            let mut socket = TextSocket::open(&self.url).await.map_err(|error| match error {
                OpenError::Refused(status) if status == 401 => TunnelError::UnknownToken,
                error => self.unreachable(&error.to_string()),
            })?;
            let checkout = self.checkout.as_ref().map(|service| service.access());
            self.send(&mut socket, &Up::Hello { instance: self.instance.clone(), paced: true, checkout })
                .await?;
            match self.receive(&mut socket).await? {
                Down::Welcome { conversation } => Ok((socket, conversation)),
                _ => Err(TunnelError::BadAddress),
            }
        };
        timeout(SILENCE_LIMIT, opening).await.unwrap_or_else(|_| Err(self.unreachable("timed out")))
    }

    async fn send(&self, socket: &mut TextSocket, frame: &Up) -> Result<(), TunnelError> {
        let sent = timeout(SILENCE_LIMIT, socket.send(json!(frame).to_string())).await;
        sent.ok().and_then(Result::ok).ok_or_else(|| self.unreachable("the connection closed"))
    }

    async fn receive(&self, socket: &mut TextSocket) -> Result<Down, TunnelError> {
        loop {
            let text = socket.receive().await.map_err(|closed| self.unreachable(&closed.to_string()))?;
            match serde_json::from_str(&text) {
                Ok(Down::Refused { cause }) => return Err(TunnelError::Refused(cause)),
                Ok(frame) => return Ok(frame),
                // A newer hub may know more frames.
                Err(_) => {}
            }
        }
    }

    fn unreachable(&self, cause: &str) -> TunnelError {
        TunnelError::Unreachable(
            self.url[url::Position::BeforeHost..url::Position::AfterPort].to_owned(),
            cause.to_owned(),
        )
    }
}
