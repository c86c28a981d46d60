//! Posting messages, events and tool calls to a room.

use autopilot_domain::bulk::Bulk;
use autopilot_domain::post::{parse_call, parse_event, parse_message};
use autopilot_hub_core::posts::{self, Extras};
use autopilot_hub_core::{Caller, Error, history, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::{Invalid, Post, Record};
use axum::extract::{Path, State};
use serde_json::value::{RawValue, to_raw_value};

use crate::error::{Created, created};
use crate::extract::Body;
use crate::hosts::{Api, RoomHost, Store};
use crate::steering::Named;

pub(super) async fn message(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    mut body: Body,
) -> Created<Box<RawValue>> {
    caller.require(Role::Agent)?;
    let (message, bulk) = parse(&mut body, parse_message)?;
    if let Some(agent) = &message.to {
        caller.require(Role::Operator)?;
        let agent = Named { caller: caller.clone(), room_id: id.clone(), agent: agent.clone() };
        agent.require_reachable(hub.agents()).await?;
        agent.wake(hub.agents()).await?;
    }
    append(&hub, caller, id, Post::Message(message), bulk, body.idempotency_key).await
}

pub(super) async fn event(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    mut body: Body,
) -> Created<Box<RawValue>> {
    caller.require(Role::Agent)?;
    let (event, bulk) = parse(&mut body, parse_event)?;
    hub.count_event(&caller)?;
    append(&hub, caller, id, Post::Event(event), bulk, body.idempotency_key).await
}

pub(super) async fn call(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    mut body: Body,
) -> Created<Box<RawValue>> {
    caller.require(Role::Agent)?;
    let (call, bulk) = parse(&mut body, parse_call)?;
    hub.count_event(&caller)?;
    append(&hub, caller, id, Post::Call(Box::new(call)), bulk, body.idempotency_key).await
}

/// It lets go of the body's bytes, which may be many.
fn parse<T>(body: &mut Body, parse: fn(&[u8]) -> Result<T, Invalid>) -> Result<(T, Bulk), Invalid> {
    let bytes = std::mem::take(&mut body.bytes);
    let (lean, bulk) = Bulk::split(&bytes)?;
    Ok((parse(&lean)?, bulk))
}

async fn append(
    hub: &Api<impl RoomHost>,
    caller: Caller,
    room_id: String,
    post: Post,
    bulk: Bulk,
    idempotency_key: Option<String>,
) -> Created<Box<RawValue>> {
    let has_bulk = !bulk.is_empty();
    let stored = hub.store().write(move |tx| {
        let room = rooms::find(tx.db, &caller, &room_id)?;
        let extras = Extras { idempotency_key: idempotency_key.as_deref(), bulk: Some(&bulk) };
        Ok((room, posts::submit(tx, &caller, room, post, extras, Timestamp::now())?))
    });
    let (room, record) = stored.await?;
    if has_bulk {
        let seq = record.seq();
        let read = hub.store().read(move |db| history::after(db, room, seq - 1, 1));
        return created(read.await?.pop().ok_or(Error::NotFound("room"))?.into_content()?);
    }
    let reply = match record {
        Record::AgentEvent { event } => to_raw_value(&event),
        Record::ToolCall { call } => to_raw_value(&call),
        message => to_raw_value(&message),
    };
    created(reply.map_err(|_| Error::Bug)?)
}
