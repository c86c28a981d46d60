//! Drives an agent behind an Autopilot worker's relay, in that worker's own frames.
//!
//! The relay stores nothing and drops what it does not understand, so every wait here has a limit.

use std::collections::VecDeque;
use std::time::Duration;

use autopilot_agents::relay::Decoder;
use autopilot_net::TextSocket;
use autopilot_net::new_idempotency_key;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::{Choice, Verdict};
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::tunnel::AgentCommand;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout};

use crate::tunnel::HubChannel;

const TIMEOUT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// How much of the earlier turns a new one is reminded of.
const HISTORY_BYTES: usize = 16 * 1024;

const NO_RELAY: &str = "The worker's relay did not open a socket, so no agent can be reached through it. \
    The published worker has this fault. \
    Remove the worker under Connections, or leave out --url, to use the built-in hub's tunnel.";
const RELAY_CLOSED: &str = "The worker's relay closed the connection, and it keeps nothing that was sent \
    meanwhile. Choose Resume to connect again.";
const CONNECTOR_LEFT: &str = "The connector left the worker's relay, which keeps nothing that was sent \
    meanwhile. Run its command again.";
const NOT_TAKEN: &str = "The connector did not take the message. Check its terminal, and send it again.";

struct Driver {
    socket: TextSocket,
    hub: HubChannel,
    /// Each with the number of its command.
    prompts: VecDeque<(u64, String)>,
    turn: Option<Decoder>,
    /// Until when the connector may take to confirm the turn.
    confirm_by: Option<Instant>,
    /// When the connector last showed that it is there.
    last_seen: Option<Instant>,
    /// The connector's sessions end with their turn, so the conversation is kept here.
    history: String,
}

/// Runs turns through the relay at `browser_url` until told to end. An error is a sentence with the remedy.
pub async fn drive(browser_url: String, hub: HubChannel) -> Result<(), String> {
    let url = browser_url.parse().map_err(|_| NO_RELAY)?;
    let Ok(Ok(socket)) = timeout(TIMEOUT, TextSocket::open(&url)).await else {
        return Err(NO_RELAY.to_owned());
    };
    let mut driver = Driver {
        socket,
        hub,
        prompts: VecDeque::new(),
        turn: None,
        confirm_by: None,
        last_seen: None,
        history: String::new(),
    };
    let mut ping_at = Instant::now();
    loop {
        tokio::select! {
            text = driver.socket.receive() => {
                driver.on_frame(&serde_json::from_str(&text.map_err(|_| RELAY_CLOSED)?).unwrap_or_default());
            }
            () = sleep_until(ping_at) => {
                ping_at = Instant::now() + PING_INTERVAL;
                driver.check_deadlines();
                driver.send(json!({"type": "ping", "timestamp": Timestamp::now().0})).await?;
            }
            command = driver.hub.commands.recv() => match command {
                Some((_, AgentCommand::End)) | None => return driver.stop().await,
                Some((number, command)) => driver.on_command(number, command).await?,
            },
        }
        driver.begin_next_turn().await?;
    }
}

impl Driver {
    fn on_frame(&mut self, frame: &Value) {
        match frame["type"].as_str() {
            Some("tunnel_disconnected") => return self.lose_connector(),
            Some("error") => {
                let cause = frame["message"].as_str().unwrap_or("no reason was given");
                let remedy = "Send your message again, or use the built-in hub's tunnel.";
                return self.fail(format!("The worker's relay failed: {cause}. {remedy}"));
            }
            _ => {}
        }
        if self.last_seen.replace(Instant::now()).is_none() {
            self.hub.send([AgentUpdate::Turn(TurnEvent::Ready)]);
        }
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.concerns(frame)) else { return };
        self.confirm_by = None;
        let updates = turn.frame(frame);
        for update in &updates {
            if let AgentUpdate::Text { text, .. } = update {
                self.history.push_str(text);
            }
        }
        self.hub.send(updates);
        self.turn.take_if(|turn| turn.is_over());
    }

    fn check_deadlines(&mut self) {
        if self.last_seen.is_some_and(|at| at.elapsed() > TIMEOUT) {
            self.lose_connector();
        } else if self.confirm_by.is_some_and(|deadline| deadline < Instant::now()) {
            self.fail(NOT_TAKEN.to_owned());
        }
    }

    fn lose_connector(&mut self) {
        if self.last_seen.take().is_some() {
            self.fail(CONNECTOR_LEFT.to_owned());
        }
    }

    fn fail(&mut self, message: String) {
        let failure = AgentUpdate::Failed(message);
        self.confirm_by = None;
        self.hub.send(match self.turn.take() {
            Some(mut turn) => turn.interrupt(failure),
            None => vec![failure],
        });
    }

    async fn on_command(&mut self, number: u64, command: AgentCommand) -> Result<(), String> {
        match command {
            // It counts as taken only when its turn begins.
            AgentCommand::Prompt(Prompt { text, context, is_urgent, images }) => {
                let blocks: Vec<_> = context.into_iter().chain([text]).collect();
                if !images.is_empty() {
                    self.hub.send([AgentUpdate::Notice("A worker's relay takes no images.".to_owned())]);
                }
                self.prompts.push_back((number, blocks.join("\n\n")));
                return if is_urgent { self.stop().await } else { Ok(()) };
            }
            AgentCommand::Settle { approval, verdict } => self.answer(&approval, verdict).await?,
            AgentCommand::Stop => self.stop().await?,
            AgentCommand::SetMode(_) | AgentCommand::Set { .. } | AgentCommand::End => {}
        }
        self.hub.send([AgentUpdate::Took(number)]);
        Ok(())
    }

    async fn answer(&mut self, approval: &str, verdict: Option<Verdict>) -> Result<(), String> {
        let is_allowed = verdict.as_ref().is_some_and(|verdict| verdict.choice == Choice::allow().id);
        let Some(frame) = self.turn.as_mut().and_then(|turn| turn.answer_frame(approval, is_allowed)) else {
            return Ok(());
        };
        if let Some(denial) = verdict.filter(|_| !is_allowed) {
            self.history += &format!("\n(The user denied a tool call. {})", denial.reason);
        }
        self.send(frame).await
    }

    async fn stop(&mut self) -> Result<(), String> {
        let Some(turn) = &self.turn else { return Ok(()) };
        self.send(turn.stop_frame()).await
    }

    async fn begin_next_turn(&mut self) -> Result<(), String> {
        let is_free = self.turn.is_none() && self.last_seen.is_some();
        let Some((number, text)) = self.prompts.pop_front_if(|_| is_free) else { return Ok(()) };
        let excess = self.history.len().saturating_sub(HISTORY_BYTES);
        self.history.drain(..self.history.floor_char_boundary(excess));
        let prompt = if self.history.is_empty() {
            text.clone()
        } else {
            format!("Our conversation so far:{}\n\nUser: {text}", self.history)
        };
        self.history += &format!("\n\nUser: {text}\n\nYou: ");
        let frame = self.turn.insert(Decoder::new(&new_idempotency_key())).start_frame(&prompt);
        self.confirm_by = Some(Instant::now() + TIMEOUT);
        self.hub.send([AgentUpdate::Took(number), AgentUpdate::Turn(TurnEvent::Began)]);
        self.send(frame).await
    }

    async fn send(&mut self, frame: Value) -> Result<(), String> {
        self.socket.send(frame.to_string()).await.map_err(|_| RELAY_CLOSED.to_owned())
    }
}
