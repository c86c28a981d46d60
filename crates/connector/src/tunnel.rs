//! The connector's end of a tunnel.

use std::collections::VecDeque;
use std::time::Duration;

use autopilot_domain::update::sanitize;
use autopilot_net::{Backoff, new_idempotency_key, root_cause};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::tunnel::{AgentCommand, Down, FRAME_LIMIT, Up};
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::json;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite_wasm::{Message, WebSocketStream};
use url::Url;

const PING_GAP: Duration = Duration::from_secs(10);
/// A hub that is silent this long, though pinged, is gone.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// How long the last reports may take to reach the hub.
const FAREWELL: Duration = Duration::from_secs(5);
const BATCH_BYTES: usize = 256 * 1024;

/// Why a tunnel ended for good.
#[derive(Debug, thiserror::Error)]
pub enum TunnelError {
    /// The address is no tunnel's.
    #[error(
        "That is not the address of an Autopilot tunnel. Copy the whole command from the Start Claude overlay, with its quotes."
    )]
    BadAddress,
    /// There was no answer.
    #[error(
        "Cannot reach the hub at {0} ({1}). Check that it runs. From another machine it needs --public-url."
    )]
    Unreachable(String, String),
    /// The token is wrong, replaced or revoked.
    #[error("The hub does not know this tunnel's token. Choose New command in the overlay.")]
    UnknownToken,
    /// The hub's own words.
    #[error("{0}")]
    Refused(String),
    /// The agent's cause and remedy.
    #[error("{0}")]
    Agent(String),
}

/// What the user at the connector's terminal may want to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum News {
    /// The hub answered, for the first time or again.
    Connected,
    /// The tunnel dropped, and is being tried again.
    Dropped,
}

/// A driver's way to the hub.
pub struct Line {
    /// Unique to this process.
    pub instance: String,
    /// The conversation to resume.
    pub conversation: Option<String>,
    /// Each order once, with its number.
    pub orders: UnboundedReceiver<(u64, AgentCommand)>,
    reports: UnboundedSender<AgentUpdate>,
}

impl Line {
    /// Sends reports. They wait here for as long as the hub is away.
    pub fn report(&self, reports: impl IntoIterator<Item = AgentUpdate>) {
        // This fails only once the tunnel has ended, which ends the driver too.
        reports.into_iter().for_each(|report| _ = self.reports.send(report));
    }
}

/// A tunnel, across any number of sockets.
pub struct Tunnel {
    url: Url,
    instance: String,
    /// The reports after the first `stored`, with their size.
    unconfirmed: VecDeque<(AgentUpdate, usize)>,
    stored: u64,
    last_order: u64,
    masks_requests: bool,
}

impl Tunnel {
    /// The tunnel at the address that a hub gave out.
    pub fn new(address: &str) -> Result<Self, TunnelError> {
        let url = Url::parse(&address.trim().replacen(
            "http",
            "ws",
            usize::from(address.trim().starts_with("http")),
        ))
        .ok();
        let is_tunnel = |url: &Url| {
            matches!(url.scheme(), "ws" | "wss")
                && url.path().contains("/api/tunnel/")
                && url.path().ends_with("/ws")
        };
        let url = url.filter(is_tunnel).ok_or(TunnelError::BadAddress)?;
        Ok(Self {
            url,
            instance: new_idempotency_key(),
            unconfirmed: VecDeque::new(),
            stored: 0,
            last_order: 0,
            masks_requests: true,
        })
    }

    /// For the hub's own process. Its rules must see a request as it is, and it masks what it stores.
    pub fn within_hub(self) -> Self {
        Self { masks_requests: false, ..self }
    }

    /// Connects, and runs `driver` until it ends, `stop` comes or the hub refuses.
    pub async fn run<Driving: Future<Output = Result<(), String>>>(
        mut self,
        driver: impl FnOnce(Line) -> Driving,
        stop: impl Future<Output = ()>,
        tell: impl Fn(News),
    ) -> Result<(), TunnelError> {
        let (socket, conversation) = self.open().await?;
        let ((order_sender, orders), (report_sender, mut reports)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let line =
            Line { instance: self.instance.clone(), conversation, orders, reports: report_sender.clone() };
        let mut carrying = std::pin::pin!(self.keep_carrying(socket, &order_sender, &mut reports, tell));
        let outcome = tokio::select! {
            outcome = driver(line) => outcome,
            () = stop => Ok(()),
            ended = &mut carrying => return ended,
        };
        outcome
            .clone()
            .err()
            .map(AgentUpdate::Failed)
            .into_iter()
            .chain([AgentUpdate::Ended])
            .for_each(|report| _ = report_sender.send(report));
        drop(report_sender);
        // If the hub is away now, it has marked the tunnel as dropped already.
        let _ = timeout(FAREWELL, carrying).await;
        outcome.map_err(TunnelError::Agent)
    }

    /// Ends once the driver has gone and all that it reported is stored.
    async fn keep_carrying(
        &mut self,
        mut socket: WebSocketStream,
        orders: &UnboundedSender<(u64, AgentCommand)>,
        reports: &mut UnboundedReceiver<AgentUpdate>,
        tell: impl Fn(News),
    ) -> Result<(), TunnelError> {
        loop {
            tell(News::Connected);
            match self.carry(&mut socket, orders, reports).await {
                Err(TunnelError::Unreachable(..)) => tell(News::Dropped),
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

    async fn carry(
        &mut self,
        socket: &mut WebSocketStream,
        orders: &UnboundedSender<(u64, AgentCommand)>,
        reports: &mut UnboundedReceiver<AgentUpdate>,
    ) -> Result<(), TunnelError> {
        let (mut in_flight, mut has_driver, mut heard_at, mut ping_at) =
            (0, true, Instant::now(), Instant::now() + PING_GAP);
        loop {
            // One batch at a time: what comes while the hub writes goes together.
            if in_flight == 0 && !self.unconfirmed.is_empty() {
                in_flight = self.batch_length();
                let reports =
                    self.unconfirmed.iter().take(in_flight).map(|(report, _)| report.clone()).collect();
                self.send(socket, &Up::Reports { first: self.stored + 1, reports }).await?;
            } else if !has_driver && self.unconfirmed.is_empty() {
                return Ok(());
            }
            tokio::select! {
                report = reports.recv(), if has_driver => {
                    has_driver = report.is_some();
                    report.into_iter().chain(std::iter::from_fn(|| reports.recv().now_or_never()?)).for_each(|report| self.keep(report));
                }
                () = sleep_until(ping_at) => {
                    ping_at = Instant::now() + PING_GAP;
                    self.send(socket, &Up::Ping).await?;
                }
                () = sleep_until(heard_at + SILENCE_LIMIT) => return Err(self.unreachable("it stopped answering")),
                frame = self.receive(socket) => {
                    heard_at = Instant::now();
                    match frame? {
                        Down::Stored { up_to } => {
                            let confirmed = (up_to.saturating_sub(self.stored) as usize).min(self.unconfirmed.len());
                            self.unconfirmed.drain(..confirmed);
                            (self.stored, in_flight) = (self.stored + confirmed as u64, in_flight.saturating_sub(confirmed));
                        }
                        Down::Order { number, order } if number > self.last_order => {
                            self.last_order = number;
                            // The driver may have gone, and then the order stays with the hub.
                            let _ = orders.send((number, order));
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn keep(&mut self, mut report: AgentUpdate) {
        let unmasked = match &report {
            AgentUpdate::Call(call) if !self.masks_requests => call.approval.clone(),
            _ => None,
        };
        sanitize(&mut report);
        if let (AgentUpdate::Call(call), Some(approval)) = (&mut report, unmasked) {
            call.approval = Some(approval);
        }
        let size = json!(report).to_string().len();
        if size > FRAME_LIMIT - 2 * BATCH_BYTES {
            return self.keep(AgentUpdate::Notice(
                "Some of the agent's output was too large to store, and is left out.".to_owned(),
            ));
        }
        self.unconfirmed.push_back((report, size));
    }

    fn batch_length(&self) -> usize {
        let bytes_before =
            self.unconfirmed.iter().scan(0, |bytes, (_, size)| Some(std::mem::replace(bytes, *bytes + size)));
        bytes_before.take_while(|bytes| *bytes < BATCH_BYTES).count()
    }

    async fn open(&self) -> Result<(WebSocketStream, Option<String>), TunnelError> {
        let opening = async {
            let mut socket =
                tokio_tungstenite_wasm::connect(self.url.as_str()).await.map_err(|error| match error {
                    tokio_tungstenite_wasm::Error::Http(response) if response.status() == 401 => {
                        TunnelError::UnknownToken
                    }
                    tokio_tungstenite_wasm::Error::Http(response) => {
                        self.unreachable(&format!("it answered {}", response.status()))
                    }
                    error => self.unreachable(&root_cause(&error)),
                })?;
            self.send(&mut socket, &Up::Hello { instance: self.instance.clone() }).await?;
            match self.receive(&mut socket).await? {
                Down::Welcome { conversation } => Ok((socket, conversation)),
                _ => Err(TunnelError::BadAddress),
            }
        };
        timeout(SILENCE_LIMIT, opening).await.unwrap_or_else(|_| Err(self.unreachable("timed out")))
    }

    async fn send(&self, socket: &mut WebSocketStream, frame: &Up) -> Result<(), TunnelError> {
        let sent = timeout(SILENCE_LIMIT, socket.send(Message::text(json!(frame).to_string()))).await;
        sent.ok().and_then(Result::ok).ok_or_else(|| self.unreachable("the connection closed"))
    }

    async fn receive(&self, socket: &mut WebSocketStream) -> Result<Down, TunnelError> {
        loop {
            match socket.next().await {
                Some(Ok(Message::Text(text))) => match serde_json::from_str(&text) {
                    Ok(Down::Refused { cause }) => return Err(TunnelError::Refused(cause)),
                    Ok(frame) => return Ok(frame),
                    // A newer hub may know more frames.
                    Err(_) => {}
                },
                Some(Ok(Message::Binary(_))) => {}
                _ => return Err(self.unreachable("the connection closed")),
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
