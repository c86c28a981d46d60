//! The hub's end of a tunnel's socket.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::tunnel::{Down, FRAME_LIMIT, Up};
use axum::extract::{Path, State};
use axum::response::Response;
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, timeout_at};

use super::extract::Parameters;
use super::socket::{End, Peer, Upgrade};
use super::{Hub, Shared};
use crate::error::Error;
use crate::store::Change;
use crate::store::keys::new_token;
use crate::store::tunnels::{self, Tunnel};

/// A connector pings every ten seconds.
const SILENCE_LIMIT: Duration = Duration::from_secs(35);

pub(super) async fn open(
    State(hub): Hub,
    Path(id): Path<String>,
    parameters: Parameters,
    upgrade: Upgrade,
) -> Result<Response, Error> {
    let token = parameters.text("token").ok_or(Error::MissingKey)?.to_owned();
    let tunnel = authenticate(&hub, id, token.clone()).await?;
    Peer::accept_up_to(FRAME_LIMIT, upgrade, async move |peer| {
        let mut end =
            HubEnd { hub, tunnel, token, peer, socket: new_token(), last_order: 0, heard_at: Instant::now() };
        let Err(reason) = end.serve().await;
        let HubEnd { hub, tunnel, mut peer, socket, .. } = end;
        let cause = match reason {
            End::Refused(Error::Conflict(cause)) => Some(cause),
            End::Refused(Error::InvalidKey) => Some(
                "The tunnel was closed, or its token replaced or revoked. Choose New command in the overlay.",
            ),
            // The connector tries again, and sends what was not stored.
            End::Refused(_) | End::ClientLeft | End::Unreadable => None,
        };
        let _connector_has_left =
            peer.send(cause.map(|cause| json!(Down::Refused { cause: cause.to_owned() }).to_string())).await;
        if let Err(error) =
            hub.store.write(move |write| write.detach(&tunnel, &socket, Timestamp::now())).await
        {
            tracing::warn!(%error, "a closed tunnel still shows as connected");
        }
    })
}

async fn authenticate(hub: &Shared, id: String, token: String) -> Result<Tunnel, Error> {
    hub.store.read(move |db| tunnels::of_token(db, &id, &token)).await
}

struct HubEnd {
    hub: Arc<Shared>,
    tunnel: Tunnel,
    token: String,
    peer: Peer,
    socket: String,
    last_order: u64,
    heard_at: Instant,
}

impl HubEnd {
    async fn serve(&mut self) -> Result<Infallible, End> {
        let mut changes = self.hub.store.subscribe();
        let Up::Hello { instance } = self.receive().await? else { return Err(End::ClientLeft) };
        let (tunnel, socket) = (self.tunnel.clone(), self.socket.clone());
        let conversation = self
            .hub
            .store
            .write(move |write| write.attach(&tunnel, &instance, &socket, Timestamp::now()))
            .await?;
        self.send(Down::Welcome { conversation }).await?;
        self.send_orders().await?;
        loop {
            tokio::select! {
                frame = self.receive() => {
                    let (first, reports) = if let Up::Reports { first, reports } = frame? { (first, reports) } else { (0, Vec::new()) };
                    let (tunnel, socket) = (self.tunnel.clone(), self.socket.clone());
                    let up_to = self.hub.store.write(move |write| write.store_reports(&tunnel, &socket, first, reports, Timestamp::now())).await?;
                    self.send(Down::Stored { up_to }).await?;
                }
                change = changes.recv() => match change {
                    Ok(Change::Ordered(seat)) if seat == self.tunnel.seat => self.send_orders().await?,
                    Ok(Change::KeysRevoked | Change::RoomDeleted { .. }) | Err(RecvError::Lagged(_)) => {
                        authenticate(&self.hub, self.tunnel.id.clone(), self.token.clone()).await?;
                        self.send_orders().await?;
                    }
                    Ok(_) => {}
                    Err(RecvError::Closed) => return Err(Error::Stopped.into()),
                },
            }
        }
    }

    async fn receive(&mut self) -> Result<Up, End> {
        let text = timeout_at(self.heard_at + SILENCE_LIMIT, self.peer.next_text())
            .await
            .map_err(|_| End::ClientLeft)??;
        self.heard_at = Instant::now();
        serde_json::from_str(&text).map_err(|_| Error::Conflict("The hub cannot read this connector's frames. Use the same version of Autopilot at both ends.").into())
    }

    async fn send(&mut self, frame: Down) -> Result<(), End> {
        self.peer.send([json!(frame).to_string()]).await
    }

    async fn send_orders(&mut self) -> Result<(), End> {
        let (id, last) = (self.tunnel.id.clone(), self.last_order);
        for (number, order) in self.hub.store.read(move |db| tunnels::orders(db, &id, last)).await? {
            self.last_order = number;
            self.send(Down::Order { number, order }).await?;
        }
        Ok(())
    }
}
