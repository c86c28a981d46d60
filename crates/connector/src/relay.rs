//! Drives an agent behind an Autopilot worker's relay, in that worker's own frames.
//!
//! The relay stores nothing and drops what it does not understand, so every wait here has a limit.

use std::collections::VecDeque;
use std::time::Duration;

use autopilot_agents::relay::Decoder;
use autopilot_net::new_idempotency_key;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::Choice;
use autopilot_protocol::tunnel::AgentCommand;
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite_wasm::{Message, WebSocketStream};

use crate::Line;

const PATIENCE: Duration = Duration::from_secs(20);
const PING_GAP: Duration = Duration::from_secs(5);
/// How much of the earlier turns a new one is reminded of.
const MEMORY_BYTES: usize = 16 * 1024;

const NO_RELAY: &str = "The worker's relay did not open a socket, so no agent can be reached through it. The published worker has this fault. \
    Remove the worker under Connections, or leave out --url, to use the built-in hub's tunnel.";
const RELAY_CLOSED: &str = "The worker's relay closed the connection, and it keeps nothing that was sent meanwhile. Choose Resume to connect again.";

struct Driver {
    socket: WebSocketStream,
    line: Line,
    prompts: VecDeque<(u64, String)>,
    turn: Option<Decoder>,
    /// Until when the connector may take to confirm the turn.
    confirm_by: Option<Instant>,
    /// When the connector last showed that it is there.
    heard_at: Option<Instant>,
    /// The connector's sessions end with their turn, so the conversation is kept here.
    memory: String,
}

/// Runs turns through the relay at `browser_url` until told to end. An error is a sentence with the remedy.
pub async fn drive(browser_url: String, line: Line) -> Result<(), String> {
    let socket = timeout(PATIENCE, tokio_tungstenite_wasm::connect(browser_url))
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or(NO_RELAY)?;
    let mut driver = Driver {
        socket,
        line,
        prompts: VecDeque::new(),
        turn: None,
        confirm_by: None,
        heard_at: None,
        memory: String::new(),
    };
    let mut ping_at = Instant::now();
    loop {
        tokio::select! {
            frame = driver.socket.next() => match frame {
                Some(Ok(Message::Text(text))) => driver.hear(&serde_json::from_str(&text).unwrap_or_default()),
                Some(Ok(Message::Binary(_))) => {}
                _ => return Err(RELAY_CLOSED.to_owned()),
            },
            () = sleep_until(ping_at) => {
                ping_at = Instant::now() + PING_GAP;
                driver.check_deadlines();
                driver.send(json!({"type": "ping", "timestamp": Timestamp::now().0})).await?;
            }
            order = driver.line.orders.recv() => match order {
                Some((_, AgentCommand::End)) | None => return driver.tell_turn("claude_stop", None).await,
                Some((number, order)) => driver.obey(number, order).await?,
            },
        }
        driver.begin_next_turn().await?;
    }
}

impl Driver {
    fn hear(&mut self, frame: &Value) {
        match frame["type"].as_str().unwrap_or_default() {
            "tunnel_disconnected" => return self.lose_connector(),
            "error" => {
                let said = frame["message"].as_str().unwrap_or("no reason was given");
                return self.fail(format!("The worker's relay failed: {said}. Send your message again, or use the built-in hub's tunnel."));
            }
            _ if self.heard_at.replace(Instant::now()).is_none() => {
                self.line.report([AgentUpdate::Turn(TurnEvent::Ready)])
            }
            _ => {}
        }
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.concerns(frame)) else { return };
        self.confirm_by = None;
        let reports = turn.frame(frame);
        self.memory.extend(reports.iter().filter_map(|report| {
            if let AgentUpdate::Text { text, .. } = report { Some(text.as_str()) } else { None }
        }));
        self.line.report(reports);
        self.turn.take_if(|turn| turn.is_over());
    }

    fn check_deadlines(&mut self) {
        if self.heard_at.is_some_and(|at| at.elapsed() > PATIENCE) {
            self.lose_connector();
        } else if self.confirm_by.take_if(|deadline| *deadline < Instant::now()).is_some() {
            self.fail(
                "The connector did not take the message. Check its terminal, and send it again.".to_owned(),
            );
        }
    }

    fn lose_connector(&mut self) {
        if self.heard_at.take().is_some() {
            self.fail("The connector left the worker's relay, which keeps nothing that was sent meanwhile. Run its command again.".to_owned());
        }
    }

    fn fail(&mut self, cause: String) {
        let failure = AgentUpdate::Failed(cause);
        self.confirm_by = None;
        self.line.report(match self.turn.take() {
            Some(mut turn) => turn.interrupt(failure),
            None => vec![failure],
        });
    }

    async fn obey(&mut self, number: u64, order: AgentCommand) -> Result<(), String> {
        match order {
            AgentCommand::Prompt { text, context } => {
                self.prompts
                    .push_back((number, context.into_iter().chain([text]).collect::<Vec<_>>().join("\n\n")));
                return Ok(());
            }
            // The frame names no request, so an answer to an earlier one must not go out.
            AgentCommand::Settle { approval, verdict }
                if self.turn.as_mut().is_some_and(|turn| turn.take_request(&approval)) =>
            {
                let is_allowed = verdict.as_ref().is_some_and(|verdict| verdict.choice == Choice::allow().id);
                self.memory.extend(
                    verdict
                        .filter(|_| !is_allowed)
                        .map(|verdict| format!("\n(The user denied a tool call. {})", verdict.reason)),
                );
                self.tell_turn("claude_tool_approval_response", Some(is_allowed)).await?;
            }
            AgentCommand::Stop => self.tell_turn("claude_stop", None).await?,
            AgentCommand::Settle { .. } | AgentCommand::SetMode(_) | AgentCommand::End => {}
        }
        self.line.report([AgentUpdate::Took(number)]);
        Ok(())
    }

    async fn begin_next_turn(&mut self) -> Result<(), String> {
        let is_free = self.turn.is_none() && self.heard_at.is_some();
        let Some((number, text)) = self.prompts.pop_front_if(|_| is_free) else { return Ok(()) };
        self.memory.drain(..self.memory.floor_char_boundary(self.memory.len().saturating_sub(MEMORY_BYTES)));
        let prompt = if self.memory.is_empty() {
            text.clone()
        } else {
            format!("Our conversation so far:{}\n\nUser: {text}", self.memory)
        };
        self.memory += &format!("\n\nUser: {text}\n\nYou: ");
        let session = new_idempotency_key();
        (self.turn, self.confirm_by) = (Some(Decoder::new(&session)), Some(Instant::now() + PATIENCE));
        self.line.report([AgentUpdate::Took(number), AgentUpdate::Turn(TurnEvent::Began)]);
        let request = json!({"model": "", "initial_prompt": prompt, "autonomy": "supervised"});
        self.send(json!({"type": "claude_create_session", "session_id": session, "request": request})).await
    }

    async fn tell_turn(&mut self, kind: &str, approved: Option<bool>) -> Result<(), String> {
        let Some(turn) = &self.turn else { return Ok(()) };
        let mut frame = json!({"type": kind, "session_id": turn.session()});
        if let Some(approved) = approved {
            frame["approved"] = approved.into();
        }
        self.send(frame).await
    }

    async fn send(&mut self, frame: Value) -> Result<(), String> {
        self.socket.send(Message::text(frame.to_string())).await.map_err(|_| RELAY_CLOSED.to_owned())
    }
}
