//! Listing rooms, and the three ways in which one is made.

use autopilot_domain::post::parse_room_name;
use autopilot_hub_api::error::{Created, Reply, created};
use autopilot_hub_api::extract::{Body, Parameters, require_room_id};
use autopilot_hub_api::hosts::Api;
use autopilot_hub_core::rooms::Listed;
use autopilot_hub_core::{Caller, Host, publishers};
use autopilot_protocol::access::Role;
use autopilot_protocol::bodies::Registration;
use autopilot_protocol::publish::{Offer, Publisher};
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::Uri;
use futures::TryStreamExt;
use serde_json::Value;
use serde_json::value::RawValue;
use worker::Method;

use super::state::Front;
use crate::calls::{NewRoom, RoomCall, ask_each};
use crate::directory::rooms::Having;
use crate::host::TeamHost;
use crate::new_room::make;

#[worker::send]
pub(super) async fn list(
    State(front): State<Api<Front>>,
    caller: Caller,
    parameters: Parameters,
    uri: Uri,
) -> Reply<Vec<Box<RawValue>>> {
    let takes_kept_summary = parameters.listed_agents()? == Listed::Recent;
    let route = format!("{}?{}", uri.path(), uri.query().unwrap_or_default());
    let rooms = front.directory()?.rooms(&caller, Having::Anything).await?;
    let summaries = ask_each(rooms, async |room| {
        match room
            .summary
            .filter(|_| takes_kept_summary)
            .and_then(|summary| RawValue::from_string(summary).ok())
        {
            Some(summary) => Ok(vec![summary]),
            None => front.room(&room.id).route(Method::Get, &route, &caller).await,
        }
    });
    Ok(Json(summaries.try_concat().await?))
}

#[worker::send]
pub(super) async fn create(State(front): State<Api<Front>>, caller: Caller, body: Body) -> Created<Value> {
    caller.require(Role::Agent)?;
    let name = parse_room_name(&body.bytes)?;
    let room =
        NewRoom { id: TeamHost.random_uuid(), owner: caller.owner, name, repository: None, publisher: None };
    created(make(&front.env, room, body.idempotency_key.as_deref()).await?.1)
}

#[worker::send]
pub(super) async fn register(State(front): State<Api<Front>>, caller: Caller, body: Body) -> Created<Value> {
    caller.require(Role::Operator)?;
    let Registration { repo, relay } = body.parse()?;
    if relay.is_some() {
        return Err(Invalid::new("relay", "is only for a hub on your own computer").into());
    }
    let room = NewRoom {
        id: TeamHost.random_uuid(),
        owner: caller.owner,
        name: repo.title(),
        repository: Some(repo.to_string()),
        publisher: None,
    };
    let (id, _) = make(&front.env, room, None).await?;
    created(front.room(&id).call(&RoomCall::Register { caller, repository: repo }).await?)
}

/// The copy has the id of the room that it is of, so that no record needs rewriting.
#[worker::send]
pub(super) async fn publish(
    State(front): State<Api<Front>>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply<Value> {
    caller.require(Role::Operator)?;
    let Offer { permissions, .. } = body.parse()?;
    require_room_id(&id)?;
    let publisher = Publisher { member: caller.member, permissions, ..Publisher::default() };
    let name = publishers::room_name(&parse_room_name(&body.bytes)?, &publisher);
    let room = NewRoom { id, owner: caller.owner, name, repository: None, publisher: Some(publisher) };
    Ok(Json(make(&front.env, room, None).await?.1))
}
