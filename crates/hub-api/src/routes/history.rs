//! Reading a room's messages, events and records.

use std::pin::pin;

use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::history::{self, EventFilter, RawRecord};
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Error, RoomNumber, originals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::bodies::MessagePage;
use autopilot_protocol::room::{Message, Page, Record};
use axum::Json;
use axum::extract::{Path, State};
use axum::response::Response;
use futures::{Stream, StreamExt, TryStreamExt};
use serde_json::json;
use serde_json::value::RawValue;

use crate::error::{HttpResult, Reply};
use crate::extract::Parameters;
use crate::hosts::{Api, RoomHost, Store};
use crate::record_pages;

pub(super) async fn messages(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> HttpResult<Response> {
    let since_seq = parameters.seq("since_seq")?.unwrap_or(0);
    let find = move |db: &dyn Database, room| Ok((room, history::message_seqs(db, room, since_seq)?));
    let (room, mut seqs) = hub.store().read_room(caller, id, find).await?;
    if let Some(after) = parameters.text("after") {
        let mut pages = pin!(read_messages(hub.clone(), room, seqs.clone()));
        while let Some(page) = pages.try_next().await? {
            if let Some(found) = page.iter().find(|message| message.id == after) {
                seqs.retain(|seq| *seq > found.seq);
                break;
            }
        }
    }
    let is_wanted = move |message: &Message| {
        parameters.text("exclude") != Some(&message.sender)
            && parameters.text("sender_type").is_none_or(|wanted| json!(message.sender_type) == wanted)
    };
    let pages = read_messages(hub, room, seqs)
        .map_ok(move |page| page.into_iter().filter(&is_wanted).map(Record::Message).collect());
    Ok(record_pages::json_array(pages))
}

fn read_messages<Hub: RoomHost>(
    hub: Api<Hub>,
    room: RoomNumber,
    seqs: Vec<u64>,
) -> impl Stream<Item = Result<Vec<Message>, Error>> + Send {
    let message = |record: &RawRecord| match record.parse()? {
        Record::Message(message) => Ok(message),
        _ => Err(Error::Bug),
    };
    record_pages::read(hub, room, seqs).map(move |page| page?.iter().map(message).collect())
}

pub(super) async fn message_page(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<MessagePage> {
    let before_seq = parameters.seq("before_seq")?;
    let limit = parameters.limit(50, 200)?;
    let messages = hub
        .store()
        .read_room(caller, id, move |db, room| history::messages(db, room, before_seq, limit))
        .await?;
    let messages: Vec<_> = messages.into_iter().map(Record::Message).collect();
    Ok(Json(MessagePage { has_more: messages.len() as u64 == limit, messages }))
}

pub(super) async fn events(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> HttpResult<Response> {
    let filter = EventFilter {
        agent: parameters.text("agent").map(str::to_owned),
        event_type: parameters.text("event_type").map(str::to_owned),
        since: parameters.time("since")?,
        since_seq: parameters.seq("since_seq")?,
        limit: parameters.limit(100, 500)?,
    };
    let find = move |db: &dyn Database, room| Ok((room, history::event_seqs(db, room, &filter)?));
    let (room, seqs) = hub.store().read_room(caller, id, find).await?;
    let pages = record_pages::read(hub, room, seqs);
    Ok(record_pages::json_array(pages.map(|page| page?.into_iter().map(RawRecord::into_content).collect())))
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
