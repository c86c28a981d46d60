//! The timeline, snapshots, reports and spending, and stopping everyone.

use autopilot_hub_core::{Caller, fleet, originals, reports, rooms, steering};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::fleet::{CallSummaries, Spending, StopResult, When};
use autopilot_protocol::room::{Invalid, Page};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::error::{HttpResult, Reply};
use super::extract::{Body, Parameters};
use crate::review;
use crate::state::AppState;

pub(super) async fn calls(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<CallSummaries> {
    let revision = parameters.seq("after")?.unwrap_or(0);
    let since = parameters.time("since")?.unwrap_or_default();
    Ok(Json(hub.store.read(move |db| fleet::calls(db, &caller, revision, since)).await?))
}

pub(super) async fn snapshot(
    State(hub): State<AppState>,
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
    let page = hub.store.read_room(caller, id, move |db, room| {
        let mut page = reports::snapshot(db, room, when, agent.as_deref())?;
        originals::restore_records(db, &reader, room, &mut page.records)?;
        page.records.iter_mut().for_each(|record| fleet::privacy::filter_record(&reader, record));
        Ok(page)
    });
    Ok(Json(page.await?))
}

pub(super) async fn report(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Digest> {
    let since = match (parameters.time("since")?, parameters.seq("since_seq")?) {
        (Some(time), _) => Since::Time(time),
        (None, seq) => Since::Seq(seq.unwrap_or(0)),
    };
    let room = hub.store.read_room(caller.clone(), id, |_, room| Ok(room)).await?;
    Ok(Json(review::report::digest(hub.reviews.clone(), caller, room, since, None).await?))
}

pub(super) async fn spending(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<Spending> {
    let minutes: i16 = parameters.parsed("utc_offset_min", "a whole number of minutes")?.unwrap_or(0);
    let utc_offset_ms = i64::from(minutes) * 60_000;
    Ok(Json(hub.store.read(move |db| fleet::spending(db, &caller, utc_offset_ms, Timestamp::now())).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Budget {
    daily_usd: Option<f64>,
}

pub(super) async fn set_budget(
    State(hub): State<AppState>,
    caller: Caller,
    body: Body,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    let Budget { daily_usd } = body.parse()?;
    if daily_usd.is_some_and(|dollars| dollars <= 0.0 || !dollars.is_finite()) {
        return Err(Invalid::new("daily_usd", "must be above zero, or null for no budget").into());
    }
    hub.store.write(move |tx| fleet::set_budget(tx, caller.owner, daily_usd)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn stop_all(State(hub): State<AppState>, caller: Caller) -> Reply<Vec<StopResult>> {
    caller.require(Role::Operator)?;
    let stop_results = hub.store.write(move |tx| {
        let mut stop_results = Vec::new();
        for room in rooms::visible(tx.db, &caller)? {
            stop_results.extend(steering::stop_all(tx, room, Timestamp::now())?);
        }
        Ok(stop_results)
    });
    Ok(Json(stop_results.await?))
}
