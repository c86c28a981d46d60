//! Posting messages, events and tool calls to a room.

use autopilot_domain::post::{parse_call, parse_event, parse_message};
use autopilot_hub_core::{Caller, posts, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::{Post, Record};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::error::HttpResult;
use super::extract::Body;
use crate::state::AppState;
use crate::task_messages::require_agent_reachable;

pub(super) async fn message(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> HttpResult<Response> {
    caller.require(Role::Agent)?;
    let message = parse_message(&body.bytes)?;
    if let Some(agent) = &message.to {
        caller.require(Role::Operator)?;
        require_agent_reachable(&hub.store, &caller, &id, agent).await?;
        hub.launcher.wake(caller.clone(), id.clone(), agent.clone()).await?;
    }
    append(&hub, caller, id, Post::Message(message), body.idempotency_key).await
}

pub(super) async fn event(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> HttpResult<Response> {
    caller.require(Role::Agent)?;
    let event = parse_event(&body.bytes)?;
    hub.event_rate.count(&caller.key_id, Timestamp::now())?;
    append(&hub, caller, id, Post::Event(event), body.idempotency_key).await
}

pub(super) async fn call(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> HttpResult<Response> {
    caller.require(Role::Agent)?;
    let call = parse_call(&body.bytes)?;
    hub.event_rate.count(&caller.key_id, Timestamp::now())?;
    append(&hub, caller, id, Post::Call(Box::new(call)), body.idempotency_key).await
}

async fn append(
    hub: &AppState,
    caller: Caller,
    room_id: String,
    post: Post,
    idempotency_key: Option<String>,
) -> HttpResult<Response> {
    let record = hub.store.write(move |tx| {
        let room = rooms::find(tx.db, &caller, &room_id)?;
        posts::submit(tx, &caller, room, post, idempotency_key.as_deref(), Timestamp::now())
    });
    let reply = match record.await? {
        Record::AgentEvent { event } => Json(event).into_response(),
        Record::ToolCall { call } => Json(call).into_response(),
        message => Json(message).into_response(),
    };
    Ok((StatusCode::CREATED, reply).into_response())
}
