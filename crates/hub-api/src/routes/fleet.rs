//! Snapshots, reports and spending, and stopping everyone.

use autopilot_hub_core::{Caller, fleet, originals, reports, rooms, steering};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::fleet::{Spending, StopResult, When};
use autopilot_protocol::room::{Invalid, Page, Room};
use axum::Json;
use axum::extract::{Path, State};
use futures::future::try_join_all;

use crate::error::Reply;
use crate::extract::Parameters;
use crate::hosts::{Api, RoomHost, Store};
use crate::{queries, relay};

pub(super) async fn snapshot(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Page> {
    let when = match (parameters.seq("call")?, parameters.time("at")?) {
        (Some(call), _) => When::After(call),
        (None, Some(time)) => When::At(time),
        (None, None) => return Err(Invalid::new("at", "is required, unless there is a call").into()),
    };
    let agent = parameters.text("agent").map(str::to_owned);
    let reader = parameters.reader(caller.clone())?;
    let page = hub.store().read_room(caller, id, move |db, room| {
        let mut page = reports::snapshot(db, room, when, agent.as_deref())?;
        originals::restore_records(db, &reader, room, &mut page.records)?;
        page.records.iter_mut().for_each(|record| fleet::privacy::filter_record(&reader, record));
        Ok(page)
    });
    Ok(Json(page.await?))
}

pub(super) async fn report(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Digest> {
    let since = match (parameters.time("since")?, parameters.seq("since_seq")?) {
        (Some(time), _) => Since::Time(time),
        (None, seq) => Since::Seq(seq.unwrap_or(0)),
    };
    let room = hub.store().read_room(caller.clone(), id, |_, room| Ok(room)).await?;
    Ok(Json(hub.digest(caller, room, since, None).await?))
}

pub(super) async fn spending(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<Spending> {
    let utc_offset_ms = queries::utc_offset_ms(&parameters)?;
    Ok(Json(hub.store().read(move |db| fleet::spending(db, &caller, utc_offset_ms, Timestamp::now())).await?))
}

pub(super) async fn stop_all(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
) -> Reply<Vec<StopResult>> {
    caller.require(Role::Operator)?;
    let reader = caller.clone();
    let own = hub.store().write(move |tx| {
        let (mut stop_results, mut copies) = (Vec::new(), Vec::new());
        for room in rooms::visible(tx.db, &reader)? {
            match rooms::bare(tx.db, room)? {
                Room { publisher: Some(_), id, .. } => copies.push(id),
                _ => stop_results.extend(steering::stop_all(tx, room, Timestamp::now())?),
            }
        }
        Ok((stop_results, copies))
    });
    let (mut stop_results, copies) = own.await?;
    let relayed = copies.into_iter().map(|id| relay::stop_all(&*hub, caller.clone(), id));
    stop_results.extend(try_join_all(relayed).await?.into_iter().flatten());
    Ok(Json(stop_results))
}
