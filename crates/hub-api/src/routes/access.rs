//! Handing out access: keys, one-time links, and tickets for sockets.

use std::time::Duration;

use autopilot_hub_core::Caller;
use autopilot_hub_core::keys::{Issued, KeyScope};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, MadeLink, NewLink, Role};
use autopilot_protocol::bodies::{MadeKey, NewKey, SocketTicket};
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, StatusCode};

use crate::error::{Created, HttpResult, Reply, created};
use crate::extract::Body;
use crate::hosts::{Api, KeyHost, LinkOrder};

const DEFAULT_LINK_SECONDS: u64 = 5 * 60;
const MAX_LINK_SECONDS: u64 = 24 * 3600;

pub(super) async fn ticket(State(hub): State<Api<impl KeyHost>>, caller: Caller) -> Created<SocketTicket> {
    created(SocketTicket { ticket: hub.issue_ticket(caller).await? })
}

pub(super) async fn create_key(
    State(hub): State<Api<impl KeyHost>>,
    caller: Caller,
    body: Body,
) -> Created<MadeKey> {
    caller.require(Role::Operator)?;
    let NewKey { role, new_owner } = body.parse()?;
    let role = role.unwrap_or(if new_owner { Role::Operator } else { Role::Agent });
    let scope = if new_owner { KeyScope::NewOwner } else { KeyScope::SameOwner };
    let Issued { id, secret } = hub.create_key(caller, role, scope).await?;
    created(MadeKey { id, prefix: secret[..8].to_owned(), key: secret, role })
}

pub(super) async fn share(
    State(hub): State<Api<impl KeyHost>>,
    caller: Caller,
    body: Body,
) -> Created<MadeLink> {
    let NewLink { room_id, role, expires_in_s } = body.parse()?;
    let role = role.unwrap_or(caller.role);
    caller.require(role.max(Role::Agent))?;
    let seconds = expires_in_s.unwrap_or(DEFAULT_LINK_SECONDS);
    if !(1..=MAX_LINK_SECONDS).contains(&seconds) {
        return Err(Invalid::new("expires_in_s", format!("must be from 1 to {MAX_LINK_SECONDS}")).into());
    }
    let claim_by = Timestamp::now() + Duration::from_secs(seconds);
    let Issued { id, secret: token } = hub.create_link(caller, LinkOrder { role, room_id, claim_by }).await?;
    let url = format!("{}/auth/{token}", hub.origin());
    created(MadeLink { id, url, token, expires_at: Some(claim_by) })
}

pub(super) async fn claim(
    State(hub): State<Api<impl KeyHost>>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Reply<Claim> {
    let user_agent =
        headers.get(USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned();
    Ok(Json(hub.claim(token, user_agent).await?))
}

pub(super) async fn links(State(hub): State<Api<impl KeyHost>>, caller: Caller) -> Reply<Vec<Link>> {
    caller.require(Role::Operator)?;
    Ok(Json(hub.links(caller).await?))
}

pub(super) async fn revoke(
    State(hub): State<Api<impl KeyHost>>,
    caller: Caller,
    Path(id): Path<String>,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    hub.revoke(caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
