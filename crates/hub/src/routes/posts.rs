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

use super::error::{Created, created};
use super::extract::Body;
use crate::state::AppState;
use crate::task_messages::require_agent_reachable;

pub(super) async fn message(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    mut body: Body,
) -> Created<Box<RawValue>> {
    caller.require(Role::Agent)?;
    let (message, bulk) = parse(&mut body, parse_message)?;
    if let Some(agent) = &message.to {
        caller.require(Role::Operator)?;
        require_agent_reachable(&hub.store, &caller, &id, agent).await?;
        hub.launcher.wake(caller.clone(), id.clone(), agent.clone()).await?;
    }
    append(&hub, caller, id, Post::Message(message), bulk, body.idempotency_key).await
}

pub(super) async fn event(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    mut body: Body,
) -> Created<Box<RawValue>> {
    caller.require(Role::Agent)?;
    let (event, bulk) = parse(&mut body, parse_event)?;
    hub.event_rate.count(&caller.key_id, Timestamp::now())?;
    append(&hub, caller, id, Post::Event(event), bulk, body.idempotency_key).await
}

pub(super) async fn call(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    mut body: Body,
) -> Created<Box<RawValue>> {
    caller.require(Role::Agent)?;
    let (call, bulk) = parse(&mut body, parse_call)?;
    hub.event_rate.count(&caller.key_id, Timestamp::now())?;
    append(&hub, caller, id, Post::Call(Box::new(call)), bulk, body.idempotency_key).await
}

/// It lets go of the body's bytes, which may be many.
fn parse<T>(body: &mut Body, parse: fn(&[u8]) -> Result<T, Invalid>) -> Result<(T, Bulk), Invalid> {
    let bytes = std::mem::take(&mut body.bytes);
    let (lean, bulk) = Bulk::split(&bytes)?;
    Ok((parse(&lean)?, bulk))
}

async fn append(
    hub: &AppState,
    caller: Caller,
    room_id: String,
    post: Post,
    bulk: Bulk,
    idempotency_key: Option<String>,
) -> Created<Box<RawValue>> {
    let has_bulk = !bulk.is_empty();
    let stored = hub.store.write(move |tx| {
        let room = rooms::find(tx.db, &caller, &room_id)?;
        let extras = Extras { idempotency_key: idempotency_key.as_deref(), bulk: Some(&bulk) };
        Ok((room, posts::submit(tx, &caller, room, post, extras, Timestamp::now())?))
    });
    let (room, record) = stored.await?;
    if has_bulk {
        let seq = record.seq();
        let read = hub.store.read(move |db| history::after(db, room, seq - 1, 1));
        return created(read.await?.pop().ok_or(Error::NotFound("room"))?.into_content()?);
    }
    let reply = match record {
        Record::AgentEvent { event } => to_raw_value(&event),
        Record::ToolCall { call } => to_raw_value(&call),
        message => to_raw_value(&message),
    };
    created(reply.map_err(|_| Error::Bug)?)
}
