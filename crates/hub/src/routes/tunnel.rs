//! The hub's end of a tunnel's socket.

use std::convert::Infallible;

use autopilot_domain::bulk;
use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::tunnels::{SILENCE_LIMIT, UNREADABLE, refusal};
use autopilot_hub_core::tunnels::{self, Connector, Tunnel};
use autopilot_hub_core::{Change, Error, TaskNumber, keys, review};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::tunnel::{AgentCommand, Down, FRAME_LIMIT, Up};
use axum::extract::{Path, State};
use axum::response::Response;
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, timeout_at};

use super::peer::{CloseReason, Peer, Upgrade};
use crate::review::lifecycle;
use crate::review::link::Questions;
use crate::state::AppState;

pub(super) async fn open(
    State(hub): State<AppState>,
    Path(id): Path<String>,
    parameters: Parameters,
    upgrade: Upgrade,
) -> HttpResult<Response> {
    let token = parameters.text("token").ok_or(Error::MissingKey)?.to_owned();
    let tunnel = authenticate(&hub, id, token.clone()).await?;
    Peer::accept_up_to(FRAME_LIMIT, upgrade, async move |peer| {
        let id = keys::new_token(&hub.host);
        let mut socket = TunnelSocket {
            hub,
            tunnel,
            token,
            peer,
            id,
            task: None,
            questions: None,
            last_command: 0,
            received_at: Instant::now(),
        };
        let Err(reason) = socket.serve().await;
        socket.close(reason).await;
    })
}

async fn authenticate(hub: &AppState, id: String, token: String) -> Result<Tunnel, Error> {
    hub.store.read(move |db| tunnels::authenticate(db, &id, &token)).await
}

async fn receive(peer: &mut Peer, received_at: &mut Instant) -> Result<Up, CloseReason> {
    let text = timeout_at(*received_at + SILENCE_LIMIT, peer.next_text())
        .await
        .map_err(|_| CloseReason::ClientLeft)??;
    *received_at = Instant::now();
    bulk::read_tunnel_frame(&text).map_err(|_| UNREADABLE.into())
}

struct TunnelSocket {
    hub: AppState,
    tunnel: Tunnel,
    token: String,
    peer: Peer,
    /// Tells this socket from one that takes its place.
    id: String,
    task: Option<TaskNumber>,
    /// What the hub asks of the connector's checkout, if it answers for one.
    questions: Option<Questions>,
    /// The number of the last command that was sent on this socket.
    last_command: u64,
    received_at: Instant,
}

impl TunnelSocket {
    async fn serve(&mut self) -> Result<Infallible, CloseReason> {
        let mut changes = self.hub.store.subscribe();
        let Up::Hello { instance, paced, checkout } = receive(&mut self.peer, &mut self.received_at).await?
        else {
            return Err(CloseReason::ClientLeft);
        };
        self.attach(Connector { instance, is_paced: paced }).await?;
        let agent = self.tunnel.agent.clone();
        self.task = self.hub.store.read(move |db| review::of_agent(db, &agent)).await?;
        self.questions =
            self.task.zip(checkout).map(|(task, access)| lifecycle::attach(&self.hub.reviews, task, access));
        if let Some(task) = self.task.filter(|_| self.questions.is_some()) {
            self.hub.store.write(move |tx| review::touch(tx, task)).await?;
        }
        self.send_commands().await?;
        loop {
            tokio::select! {
                frame = receive(&mut self.peer, &mut self.received_at) => self.on_frame(frame?).await?,
                Some(question) = async { self.questions.as_mut()?.next().await } => self.send(question).await?,
                change = changes.recv() => self.on_change(change).await?,
            }
        }
    }

    async fn attach(&mut self, connector: Connector) -> Result<(), CloseReason> {
        let tunnel_id = self.tunnel.id.clone();
        let socket = self.id.clone();
        let attached = self
            .hub
            .store
            .write(move |tx| tunnels::attach(tx, &tunnel_id, &connector, &socket, Timestamp::now()));
        let conversation = attached.await?;
        self.send(Down::Welcome { conversation }).await
    }

    async fn on_frame(&mut self, frame: Up) -> Result<(), CloseReason> {
        let (first, updates) = match frame {
            Up::Reports { first, reports } => (first, reports),
            Up::Hello { .. } | Up::Ping => (0, Vec::new()),
            Up::Answer { id, outcome } => {
                if let Some(questions) = &mut self.questions {
                    questions.answer(id, outcome);
                }
                return Ok(());
            }
            Up::CheckoutChanged => {
                if let Some(task) = self.task {
                    lifecycle::note_change(&self.hub.reviews, task);
                }
                return Ok(());
            }
        };
        let has_gone_idle = updates
            .iter()
            .any(|update| matches!(update, AgentUpdate::Turn(event) if *event != TurnEvent::Began));
        let tunnel = self.tunnel.clone();
        let socket = self.id.clone();
        let stored = self
            .hub
            .store
            .write(move |tx| tunnels::ingest(tx, &tunnel, &socket, first, updates, Timestamp::now()));
        let up_to = stored.await?;
        if has_gone_idle {
            self.hub.launcher.refresh_checkout(&self.tunnel);
        }
        self.send(Down::Stored { up_to }).await
    }

    async fn on_change(&mut self, change: Result<Change, RecvError>) -> Result<(), CloseReason> {
        match change {
            Ok(Change::CommandQueued(agent)) if agent == self.tunnel.agent => self.send_commands().await,
            Ok(Change::KeysRevoked | Change::RoomDeleted { .. }) | Err(RecvError::Lagged(_)) => {
                authenticate(&self.hub, self.tunnel.id.clone(), self.token.clone()).await?;
                self.send_commands().await
            }
            Ok(_) => Ok(()),
            Err(RecvError::Closed) => Err(Error::Stopped.into()),
        }
    }

    async fn close(mut self, reason: CloseReason) {
        if let CloseReason::Refused(cause) = reason
            && let Some(last_frame) = refusal(&cause)
        {
            // The connector may be gone already.
            let _ = self.send(last_frame).await;
        }
        let Self { hub, tunnel, id, task, questions, .. } = self;
        // Dropping the questions puts the checkout out of reach, which its review then says.
        let unreachable = questions.and(task);
        let detached = hub.store.write(move |tx| {
            tunnels::detach(tx, &tunnel, &id, Timestamp::now())?;
            unreachable.map_or(Ok(()), |task| review::touch(tx, task))
        });
        if let Err(error) = detached.await {
            tracing::warn!(%error, "a closed tunnel still shows as connected");
        }
    }

    async fn send(&mut self, frame: Down) -> Result<(), CloseReason> {
        self.peer.send([json!(frame).to_string()]).await
    }

    async fn send_commands(&mut self) -> Result<(), CloseReason> {
        let tunnel_id = self.tunnel.id.clone();
        let last = self.last_command;
        for (number, order) in
            self.hub.store.read(move |db| tunnels::commands_after(db, &tunnel_id, last)).await?
        {
            self.last_command = number;
            if let (AgentCommand::Prompt(_), Some(task)) = (&order, self.task) {
                lifecycle::note_prompt(&self.hub.reviews, task);
            }
            self.send(Down::Order { number, order }).await?;
        }
        Ok(())
    }
}
