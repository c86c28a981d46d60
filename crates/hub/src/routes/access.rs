//! Handing out access: keys, one-time links, and tickets for sockets.

use std::collections::HashMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, MadeLink, NewLink, Role};
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Hub;
use super::extract::Body;
use crate::error::Error;
use crate::store::keys::{Caller, NewToken, new_token};

const USUAL_LINK_SECONDS: u64 = 5 * 60;
const LONGEST_LINK_SECONDS: u64 = 24 * 3600;
const TICKET_LIFE: Duration = Duration::from_secs(30);

/// A browser cannot give a socket a header, and a key in an address ends up in logs.
/// A ticket goes there instead: it works once, and briefly.
#[derive(Default)]
pub(crate) struct Tickets(Mutex<HashMap<String, (Caller, Timestamp)>>);

impl Tickets {
    pub(super) fn redeem(&self, ticket: &str) -> Result<Caller, Error> {
        let found = self.0.lock().remove(ticket).filter(|(_, expiry)| Timestamp::now() < *expiry);
        found.map(|(caller, _)| caller).ok_or(Error::InvalidKey)
    }
}

pub(super) async fn ticket(State(hub): Hub, caller: Caller) -> (StatusCode, Json<Value>) {
    let (ticket, now) = (new_token(), Timestamp::now());
    let mut tickets = hub.tickets.0.lock();
    tickets.retain(|_, (_, expiry)| now < *expiry);
    tickets.insert(ticket.clone(), (caller, now + TICKET_LIFE));
    (StatusCode::CREATED, Json(json!({"ticket": ticket})))
}

#[derive(Deserialize)]
struct NewKey {
    role: Option<Role>,
    #[serde(default)]
    new_owner: bool,
}

pub(super) async fn create_key(
    State(hub): Hub,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<Value>), Error> {
    caller.require(Role::Operator)?;
    let NewKey { role, new_owner } = body.parse()?;
    let role = role.unwrap_or(if new_owner { Role::Operator } else { Role::Agent });
    let (id, key) = hub.store.create_key(caller, role, new_owner).await?;
    Ok((StatusCode::CREATED, Json(json!({"id": id, "prefix": key[..8], "key": key, "role": role}))))
}

pub(super) async fn share(
    State(hub): Hub,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<MadeLink>), Error> {
    let NewLink { room_id, role, expires_in_s } = body.parse()?;
    let role = role.unwrap_or(caller.role);
    caller.require(role.max(Role::Agent))?;
    let seconds = expires_in_s.unwrap_or(USUAL_LINK_SECONDS);
    if !(1..=LONGEST_LINK_SECONDS).contains(&seconds) {
        return Err(Invalid::new("expires_in_s", format!("must be from 1 to {LONGEST_LINK_SECONDS}")).into());
    }
    let NewToken { id, token, claim_by } =
        hub.store.create_link(caller, role, room_id, Duration::from_secs(seconds)).await?;
    let origin = hub.origin();
    Ok((
        StatusCode::CREATED,
        Json(MadeLink { id, url: format!("{origin}/auth/{token}"), token, expires_at: Some(claim_by) }),
    ))
}

pub(super) async fn claim(State(hub): Hub, Path(token): Path<String>) -> Result<Json<Claim>, Error> {
    hub.store.claim(&token, Timestamp::now()).await.map(Json)
}

pub(super) async fn links(State(hub): Hub, caller: Caller) -> Result<Json<Vec<Link>>, Error> {
    caller.require(Role::Operator)?;
    hub.store.links(caller.owner).await.map(Json)
}

pub(super) async fn revoke(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, Error> {
    caller.require(Role::Operator)?;
    hub.store.revoke(caller, id).await.map(|()| StatusCode::NO_CONTENT)
}
