//! Registering a tunnel, and the words of its socket.

use std::time::Duration;

use autopilot_hub_core::Error;
use autopilot_hub_core::tunnels::{Launch, NewTunnel, TunnelGrant};
use autopilot_protocol::bodies::{Registered, Registration};
use autopilot_protocol::session::Started;
use autopilot_protocol::tunnel::Down;

/// A connector or a publisher pings every ten seconds.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(35);
const TOKEN_REVOKED: &str =
    "The tunnel was closed, or its token replaced or revoked. Choose New command in the overlay.";
pub const UNREADABLE: Error = Error::Conflict(
    "The hub cannot read this connector's frames. Use the same version of Autopilot at both ends.",
);

pub fn asked_for(Registration { repo, relay }: Registration) -> NewTunnel {
    NewTunnel {
        repository: repo,
        agent_name: autopilot_agents::programs::DEFAULT.name().to_owned(),
        launch: relay.map_or(Launch::User, |url| Launch::Relay { url }),
        checkout: None,
        conversation: None,
    }
}

/// The reply to a [`Registration`].
pub fn registered(origin: &str, grant: &TunnelGrant, started: Started) -> Registered {
    let Started { room_id, agent, command } = started;
    // The token of a connector that the hub runs stays with the hub.
    let token = command.is_some().then_some(&grant.token);
    Registered {
        session_id: grant.tunnel.id.clone(),
        tunnel_token: token.cloned(),
        tunnel_url: token.map(|token| tunnel_url(origin, &grant.tunnel.id, token)),
        browser_url: room_socket_url(origin, &room_id),
        room_id,
        agent,
        command,
    }
}

/// With the command by which the user connects.
pub fn left_to_user(origin: &str, TunnelGrant { tunnel, token }: &TunnelGrant) -> Started {
    let url = tunnel_url(origin, &tunnel.id, token);
    Started {
        room_id: tunnel.room_id.clone(),
        agent: tunnel.agent.name.clone(),
        command: Some(format!("autopilot connect --tunnel-url {}", shell_words::quote(&url))),
    }
}

/// The last frame of a socket that `cause` ends. With none, the connector tries again, and sends what was not stored.
pub fn refusal(cause: &Error) -> Option<Down> {
    match cause {
        Error::Conflict(cause) => Some(Down::Refused { cause: (*cause).to_owned() }),
        Error::InvalidKey => Some(Down::Refused { cause: TOKEN_REVOKED.to_owned() }),
        _ => None,
    }
}

fn room_socket_url(origin: &str, room_id: &str) -> String {
    format!("{}/api/rooms/{room_id}/ws", socket_origin(origin))
}

pub fn tunnel_url(origin: &str, tunnel_id: &str, token: &str) -> String {
    format!("{}/api/tunnel/{tunnel_id}/ws?token={token}", socket_origin(origin))
}

fn socket_origin(origin: &str) -> String {
    origin.replacen("http", "ws", 1)
}
