//! Rooms and what is in them: the Rooms worker's routes, the event routes, and tool calls.

use autopilot_domain::post::{parse_call, parse_event, parse_message, parse_room_name};
use autopilot_domain::status::{SILENCE_LIMIT, assess};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::{AgentEvent, Invalid, Message, Page, Post, Record, Room};
use autopilot_protocol::room_state::{Status, known};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use rusqlite::Connection;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::extract::{Body, Parameters};
use super::{Hub, Reply, Shared};
use crate::error::Error;
use crate::store::keys::Caller;
use crate::store::records::{self, EventFilter, NO_LIMIT};
use crate::store::rooms::{self, RoomNumber};

impl Shared {
    /// Reads from one of the caller's rooms.
    pub(super) async fn read_room<T: Send + 'static>(
        &self,
        caller: Caller,
        id: String,
        read: impl FnOnce(&Connection, RoomNumber) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.store.read(move |db| read(db, rooms::find(db, &caller, &id)?)).await
    }

    async fn post(
        self: &std::sync::Arc<Self>,
        caller: Caller,
        id: String,
        body: Body,
        parse: fn(&[u8]) -> Result<Post, Invalid>,
    ) -> Result<Response, Error> {
        caller.require(Role::Agent)?;
        let post = parse(&body.bytes)?;
        let prompted = match &post {
            Post::Message(message) => message.to.clone(),
            _ => self.event_rate.count(&caller.key_id, Timestamp::now()).map(|()| None)?,
        };
        if let Some(agent) = prompted {
            caller.require(Role::Operator)?;
            self.wake(caller.clone(), id.clone(), agent).await?;
        }
        let key = body.idempotency_key;
        let stored = self.store.write(move |write| {
            write.post(rooms::find(write.db, &caller, &id)?, post, key.as_deref(), Timestamp::now())
        });
        let reply = match stored.await? {
            Record::AgentEvent { event } => Json(event).into_response(),
            Record::ToolCall { call } => Json(call).into_response(),
            message => Json(message).into_response(),
        };
        Ok((StatusCode::CREATED, reply).into_response())
    }
}

pub(super) async fn list(State(hub): Hub, caller: Caller) -> Reply<Vec<Room>> {
    hub.store
        .read(move |db| {
            rooms::visible(db, &caller)?.into_iter().map(|room| rooms::summary(db, room)).collect()
        })
        .await
        .map(Json)
}

pub(super) async fn create(
    State(hub): Hub,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<Room>), Error> {
    caller.require(Role::Agent)?;
    let name = parse_room_name(&body.bytes)?;
    let room = hub
        .store
        .write(move |write| write.create_room(&caller, &name, body.idempotency_key.as_deref()))
        .await?;
    Ok((StatusCode::CREATED, Json(room)))
}

pub(super) async fn rename(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply<Room> {
    caller.require(Role::Agent)?;
    let name = parse_room_name(&body.bytes)?;
    hub.store
        .write(move |write| write.rename_room(rooms::find(write.db, &caller, &id)?, &name))
        .await
        .map(Json)
}

pub(super) async fn delete(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, Error> {
    caller.require(Role::Operator)?;
    hub.store.write(move |write| write.delete_room(&caller, id)).await.map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn post_message(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Response, Error> {
    hub.post(caller, id, body, |bytes| parse_message(bytes).map(Post::Message)).await
}

pub(super) async fn post_event(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Response, Error> {
    hub.post(caller, id, body, |bytes| parse_event(bytes).map(Post::Event)).await
}

pub(super) async fn post_call(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Response, Error> {
    hub.post(caller, id, body, |bytes| parse_call(bytes).map(Box::new).map(Post::Call)).await
}

pub(super) async fn messages(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<Record>> {
    let since_seq = parameters.seq("since_seq")?.unwrap_or(0);
    let mut messages = hub
        .read_room(caller, id, move |db, room| records::messages(db, room, since_seq, NO_LIMIT, NO_LIMIT))
        .await?;
    if let Some(after) = messages.iter().position(|message| Some(&*message.id) == parameters.text("after")) {
        messages.drain(..=after);
    }
    let is_wanted = |message: &Message| {
        parameters.text("exclude") != Some(&message.sender)
            && parameters.text("sender_type").is_none_or(|wanted| json!(message.sender_type) == wanted)
    };
    Ok(Json(messages.into_iter().filter(is_wanted).map(Record::Message).collect()))
}

pub(super) async fn message_page(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Value> {
    let (before_seq, limit) = (parameters.seq("before_seq")?.unwrap_or(NO_LIMIT), parameters.limit(50, 200)?);
    let messages =
        hub.read_room(caller, id, move |db, room| records::messages(db, room, 0, before_seq, limit)).await?;
    let has_more = messages.len() as u64 == limit;
    Ok(Json(
        json!({"messages": messages.into_iter().map(Record::Message).collect::<Vec<_>>(), "hasMore": has_more}),
    ))
}

pub(super) async fn events(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<AgentEvent>> {
    let filter = EventFilter {
        agent: parameters.text("agent").map(str::to_owned),
        event_type: parameters.text("event_type").map(str::to_owned),
        since: parameters.time("since")?,
        since_seq: parameters.seq("since_seq")?,
        limit: parameters.limit(100, 500)?,
    };
    hub.read_room(caller, id, move |db, room| records::events(db, room, &filter)).await.map(Json)
}

pub(super) async fn agents(State(hub): Hub, caller: Caller, Path(id): Path<String>) -> Reply<Value> {
    let (board, now) = (hub.read_room(caller, id, rooms::board).await?, Timestamp::now());
    let agents = board.agents.iter().map(|(name, agent)| {
        let (status, last_seen) = (assess(agent, now).status, known(&agent.last_seen));
        let connected = status != Status::Offline && last_seen.is_some_and(|seen| now.since(*seen) < SILENCE_LIMIT);
        json!({"name": name, "status": status, "last_seen": last_seen, "current_task": board.current_task(name), "connected": connected})
    });
    Ok(Json(json!({"agents": agents.collect::<Vec<_>>()})))
}

pub(super) async fn timeline(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Page<Box<RawValue>>> {
    let (before_seq, limit) = (parameters.seq("before_seq")?, parameters.limit(200, 1000)?);
    hub.read_room(caller, id, move |db, room| records::page(db, room, before_seq, limit)).await.map(Json)
}

pub(super) async fn records(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<Box<RawValue>>> {
    let (since_seq, limit) = (parameters.seq("since_seq")?.unwrap_or(0), parameters.limit(1000, 1000)?);
    let records =
        hub.read_room(caller, id, move |db, room| records::after(db, room, since_seq, limit)).await?;
    Ok(Json(records.into_iter().map(|record| record.frame).collect()))
}
