//! Calls the daemon that runs a session. It goes by the session's id, so no terminal can be mistaken for another.

use std::fmt::Display;
use std::io;
use std::time::Duration;

use autopilot_agents::remote::{Call, Daemon, Remote};
use autopilot_protocol::arguments::shorten;
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{WebSocketStream, client_async};

use super::errand::{Mishap, Obstacle};
use super::listener;
use crate::hooks::channel::Stream;
use crate::hooks::terminal::Terminal;

const TIME_LIMIT: Duration = Duration::from_secs(15);
/// The handshake needs an address, but nothing is looked up or connected to by it.
const ADDRESS: &str = "ws://localhost/";

const STILL_BUSY: &str = "Its daemon has yet to end the last turn.";
const NO_TURN: &str = "Its daemon knows of no turn under way.";

/// Whether the process that runs the session's hooks is `daemon`.
pub(super) async fn runs(daemon: &dyn Daemon, terminal: &Terminal) -> bool {
    connect(daemon, terminal).await.is_ok()
}

async fn connect(daemon: &dyn Daemon, terminal: &Terminal) -> io::Result<Stream> {
    let link = terminal.tails.transcript.as_deref().and_then(|transcript| daemon.socket(transcript));
    // The link's own path may be too long for a socket's address.
    let path = tokio::fs::canonicalize(link.ok_or(io::ErrorKind::NotFound)?).await?;
    listener::connect(&path, terminal.process).await
}

/// A session that was just seen to have no turn under way.
pub(super) struct IdleSession<'a>(Connection<'a>);

impl<'a> IdleSession<'a> {
    /// The hook that ends a turn runs within it, and a message that joined the turn then might get no reply.
    pub(super) async fn of(
        remote: &dyn Remote,
        terminal: &Terminal,
        session: &'a str,
    ) -> Result<Self, Obstacle> {
        let mut connection = Connection::open(remote, terminal, session).await?;
        match connection.turn_under_way().await? {
            Some(_) => Err(Obstacle::new(STILL_BUSY)),
            None => Ok(Self(connection)),
        }
    }

    pub(super) async fn submit(self, text: &str) -> Result<(), Mishap> {
        let Self(mut connection) = self;
        connection.call(connection.daemon.start_turn(connection.session, text)).await.map(drop)
    }
}

/// A turn that was just seen to be under way.
pub(super) struct RunningTurn<'a> {
    connection: Connection<'a>,
    id: String,
}

impl<'a> RunningTurn<'a> {
    pub(super) async fn of(
        remote: &dyn Remote,
        terminal: &Terminal,
        session: &'a str,
    ) -> Result<Self, Obstacle> {
        let mut connection = Connection::open(remote, terminal, session).await?;
        let id = connection.turn_under_way().await?.ok_or_else(|| Obstacle::new(NO_TURN))?;
        Ok(Self { connection, id })
    }

    pub(super) async fn stop(self) -> Result<(), Mishap> {
        let Self { mut connection, id } = self;
        connection.call(connection.daemon.stop_turn(connection.session, &id)).await.map(drop)
    }
}

/// It subscribes to nothing, so it keeps no session alive and is asked to approve nothing.
struct Connection<'a> {
    daemon: &'static dyn Daemon,
    session: &'a str,
    socket: Box<WebSocketStream<Stream>>,
    last_id: u32,
}

impl<'a> Connection<'a> {
    async fn open(remote: &dyn Remote, terminal: &Terminal, session: &'a str) -> Result<Self, Obstacle> {
        let daemon = remote.daemon().ok_or_else(|| out_of_reach("it has none"))?;
        let stream = connect(daemon, terminal).await.map_err(out_of_reach)?;
        let handshake = timeout(TIME_LIMIT, client_async(ADDRESS, stream)).await.map_err(out_of_reach)?;
        let socket = Box::new(handshake.map_err(out_of_reach)?.0);
        let mut connection = Self { daemon, session, socket, last_id: 0 };
        connection.ask(daemon.greeting()).await?;
        connection.write(&json!({"method": daemon.acknowledgement()})).await.map_err(out_of_reach)?;
        Ok(connection)
    }

    async fn turn_under_way(&mut self) -> Result<Option<String>, Obstacle> {
        let result = self.ask(self.daemon.latest_turn(self.session)).await?;
        Ok(self.daemon.turn_under_way(&result).map(str::to_owned))
    }

    /// For a call that changes nothing, so that it does not matter whether one that failed has arrived.
    async fn ask(&mut self, call: Call) -> Result<Value, Obstacle> {
        result_of(self.exchange(call).await.map_err(out_of_reach)?)
    }

    async fn call(&mut self, call: Call) -> Result<Value, Mishap> {
        let response = self.exchange(call).await.map_err(|error| {
            Mishap::MayHaveArrived(Obstacle(format!(
                "Its daemon did not answer ({error}), so this may yet arrive."
            )))
        })?;
        Ok(result_of(response)?)
    }

    async fn exchange(&mut self, Call { method, params }: Call) -> io::Result<Value> {
        self.last_id += 1;
        let request = json!({"id": self.last_id, "method": method, "params": params});
        let response = async {
            self.write(&request).await?;
            while let Some(frame) = self.socket.next().await {
                let Message::Text(text) = frame.map_err(io::Error::other)? else { continue };
                let message: Value = serde_json::from_str(&text)?;
                // Its own requests have ids too.
                if message["id"] == request["id"] && message["method"].is_null() {
                    return Ok(message);
                }
            }
            Err(io::Error::other("it hung up"))
        };
        timeout(TIME_LIMIT, response).await?
    }

    async fn write(&mut self, message: &Value) -> io::Result<()> {
        self.socket.send(Message::text(message.to_string())).await.map_err(io::Error::other)
    }
}

fn result_of(mut response: Value) -> Result<Value, Obstacle> {
    response.get_mut("result").map(Value::take).ok_or_else(|| {
        let cause = response["error"]["message"].as_str().unwrap_or("it gave no reason");
        Obstacle(format!("Its daemon refused this ({}).", shorten(cause)))
    })
}

fn out_of_reach(cause: impl Display) -> Obstacle {
    Obstacle(format!("Its daemon cannot be reached ({cause})."))
}
