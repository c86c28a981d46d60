//! Reading a room's messages, events and records.

use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::history::{self, EventFilter};
use autopilot_hub_core::{Caller, originals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Page, Record};
use axum::Json;
use axum::extract::{Path, State};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::error::Reply;
use crate::extract::Parameters;
use crate::hosts::{Api, RoomHost, Store};

pub(super) async fn messages(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<Record>> {
    let since_seq = parameters.seq("since_seq")?.unwrap_or(0);
    let mut messages = hub
        .store()
        .read_room(caller, id, move |db, room| history::messages(db, room, since_seq, None, None))
        .await?;
    if let Some(after) = parameters.text("after")
        && let Some(index) = messages.iter().position(|message| message.id == after)
    {
        messages.drain(..=index);
    }
    if let Some(excluded) = parameters.text("exclude") {
        messages.retain(|message| message.sender != excluded);
    }
    if let Some(sender_type) = parameters.text("sender_type") {
        messages.retain(|message| json!(message.sender_type) == sender_type);
    }
    Ok(Json(messages.into_iter().map(Record::Message).collect()))
}

pub(super) async fn message_page(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Value> {
    let before_seq = parameters.seq("before_seq")?;
    let limit = parameters.limit(50, 200)?;
    let messages = hub
        .store()
        .read_room(caller, id, move |db, room| history::messages(db, room, 0, before_seq, Some(limit)))
        .await?;
    let messages: Vec<_> = messages.into_iter().map(Record::Message).collect();
    Ok(Json(json!({"messages": messages, "hasMore": messages.len() as u64 == limit})))
}

pub(super) async fn events(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<Box<RawValue>>> {
    let filter = EventFilter {
        agent: parameters.text("agent").map(str::to_owned),
        event_type: parameters.text("event_type").map(str::to_owned),
        since: parameters.time("since")?,
        since_seq: parameters.seq("since_seq")?,
        limit: parameters.limit(100, 500)?,
    };
    Ok(Json(hub.store().read_room(caller, id, move |db, room| history::events(db, room, &filter)).await?))
}

pub(super) async fn timeline(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Page<Box<RawValue>>> {
    let before_seq = parameters.seq("before_seq")?;
    let limit = parameters.limit(200, 1000)?;
    let listed = parameters.listed_agents()?;
    let reader = parameters.reader(caller.clone())?;
    let page = hub.store().read_room(caller, id, move |db, room| {
        let mut page = history::page(db, room, before_seq, limit, listed, Timestamp::now())?;
        originals::restore(db, &reader, room, &mut page.records)?;
        privacy::filter_frames(&reader, &mut page.records)?;
        Ok(page)
    });
    Ok(Json(page.await?))
}

pub(super) async fn records(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<Box<RawValue>>> {
    let since_seq = parameters.seq("since_seq")?.unwrap_or(0);
    let limit = parameters.limit(1000, 1000)?;
    let reader = parameters.reader(caller.clone())?;
    let frames = hub.store().read_room(caller, id, move |db, room| {
        let records = history::after(db, room, since_seq, limit)?;
        let mut frames: Vec<_> = records.into_iter().map(|record| record.frame).collect();
        originals::restore(db, &reader, room, &mut frames)?;
        privacy::filter_frames(&reader, &mut frames)?;
        Ok(frames)
    });
    Ok(Json(frames.await?))
}
