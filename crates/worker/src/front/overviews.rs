//! What crosses rooms. Each room answers for itself, and the answers are joined here.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use autopilot_hub_api::error::Reply;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::queries;
use autopilot_hub_core::fleet::{self, CALLS_PER_PAGE};
use autopilot_hub_core::{Caller, Error, Result, ledger};
use autopilot_protocol::Timestamp;
use autopilot_protocol::about::{About, Capability};
use autopilot_protocol::access::Role;
use autopilot_protocol::fleet::{CallSummaries, CallSummary, Spending, StopResult};
use autopilot_protocol::search::{HitKind, SearchQuery, SearchResults};
use autopilot_protocol::usage::UsageReport;
use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use futures::{Stream, TryStreamExt};
use serde::de::DeserializeOwned;
use worker::Method;

use super::state::Front;
use crate::calls::{LobbyCall, RoomCall, ask_each};
use crate::directory::rooms::Having;
use crate::settings::Settings;
use crate::{github, host, meter};

/// Rooms run on different machines, whose clocks differ a little. A call that is given twice does no harm.
const CLOCK_SLACK_MS: i64 = 2_000;

pub(super) async fn about(State(front): State<Api<Front>>) -> Json<About> {
    let mut capabilities = BTreeSet::from([Capability::PublishedRooms]);
    if github::App::of(&front.env).is_ok() {
        capabilities.insert(Capability::GithubSignIn);
    }
    Json(About::new(capabilities))
}

pub(super) async fn needs_machine(_: Caller) -> Reply<()> {
    let message = "A team hub has no computer of its own. Do this in Autopilot on yours.".to_owned();
    Err(Error::Relayed { status: 404, message }.into())
}

pub(super) async fn meter(State(front): State<Api<Front>>, caller: Caller) -> Reply<meter::Counts> {
    caller.require_host()?;
    Settings(&front.env).text("METER").ok_or(Error::NotFound("meter"))?;
    Ok(Json(meter::read()))
}

/// The answers of the caller's rooms to the same request.
async fn ask_rooms<T: DeserializeOwned>(
    front: &Front,
    caller: &Caller,
    having: Having,
    method: Method,
    uri: &Uri,
) -> Result<impl Stream<Item = Result<T>>> {
    let rooms = front.directory()?.rooms(caller, having).await?;
    Ok(ask_each(rooms, move |room| {
        let method = method.clone();
        let route = format!("{}?{}", uri.path(), uri.query().unwrap_or_default());
        async move { front.room(&room.id).route(method, &route, caller).await }
    }))
}

/// Rooms share no counter, so a revision is a time here.
#[worker::send]
pub(super) async fn calls(
    State(front): State<Api<Front>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<CallSummaries> {
    let after = Timestamp(i64::try_from(parameters.seq("after")?.unwrap_or(0)).unwrap_or(i64::MAX));
    let since = after.max(parameters.time("since")?.unwrap_or_default());
    let asked_at = Timestamp::now();
    let rooms = front.directory()?.rooms(&caller, Having::ChangesSince(since)).await?;
    let pages = ask_each(rooms, async |room| front.room(&room.id).call(&RoomCall::Calls(since)).await);
    let keep_earliest = async |mut earliest: Vec<(Timestamp, CallSummary)>, page: Vec<_>| {
        earliest.extend(page);
        earliest.sort_by_key(|(at, _)| *at);
        earliest.truncate(CALLS_PER_PAGE);
        Ok(earliest)
    };
    let calls = pages.try_fold(Vec::new(), keep_earliest).await?;
    let cut_at = calls.get(CALLS_PER_PAGE - 1).map(|(at, _)| since.shifted(1).max(*at));
    Ok(Json(CallSummaries {
        revision: cut_at.unwrap_or(asked_at.shifted(-CLOCK_SLACK_MS)).0.unsigned_abs(),
        has_more: cut_at.is_some(),
        calls: calls.into_iter().map(|(_, call)| call).collect(),
    }))
}

#[worker::send]
pub(super) async fn spending(
    State(front): State<Api<Front>>,
    caller: Caller,
    parameters: Parameters,
    uri: Uri,
) -> Reply<Spending> {
    let today = fleet::start_of_day(Timestamp::now(), queries::utc_offset_ms(&parameters)?);
    let having = Having::ChangesSince(today.shifted(-Spending::DAYS * Timestamp::DAY));
    let parts = ask_rooms::<Spending>(&front, &caller, having, Method::Get, &uri).await?;
    let expenses = parts.map_ok(|part| part.expenses).try_concat().await?;
    let daily_budget_usd = front.lobby().call(&LobbyCall::Budget(caller.clone())).await?;
    Ok(Json(Spending { expenses, today, daily_budget_usd }))
}

#[worker::send]
pub(super) async fn stop_all(
    State(front): State<Api<Front>>,
    caller: Caller,
    uri: Uri,
) -> Reply<Vec<StopResult>> {
    caller.require(Role::Operator)?;
    Ok(Json(ask_rooms(&front, &caller, Having::LiveTasks, Method::Post, &uri).await?.try_concat().await?))
}

#[worker::send]
pub(super) async fn usage(
    State(front): State<Api<Front>>,
    caller: Caller,
    parameters: Parameters,
    uri: Uri,
) -> Reply<UsageReport> {
    let having = queries::period(&parameters)?.since.map_or(Having::Anything, Having::ChangesSince);
    let parts = ask_rooms(&front, &caller, having, Method::Get, &uri).await?.try_collect().await?;
    Ok(Json(UsageReport { prices: host::price_source(), ..ledger::merge_usage(parts) }))
}

#[worker::send]
pub(super) async fn search(
    State(front): State<Api<Front>>,
    mut caller: Caller,
    parameters: Parameters,
    uri: Uri,
) -> Reply<SearchResults> {
    let query = queries::search(&parameters)?;
    let limit = query.limit.unwrap_or(SearchQuery::DEFAULT_LIMIT) as usize;
    if let Some(id) = query.room_id {
        front.directory()?.require_room(&caller, &id).await?;
        caller.only_room = Some(id);
    }
    let having = query.since.map_or(Having::Anything, Having::ChangesSince);
    let parts: Vec<SearchResults> =
        ask_rooms(&front, &caller, having, Method::Get, &uri).await?.try_collect().await?;
    Ok(Json(merge_hits(parts, limit)))
}

/// Titles come first and output last, as in one room. Within each kind the rooms take turns, each in its own order.
fn merge_hits(parts: Vec<SearchResults>, limit: usize) -> SearchResults {
    let mut merged = SearchResults::default();
    let mut ranked = Vec::new();
    for part in parts {
        merged.has_more |= part.has_more;
        merged.is_indexing |= part.is_indexing;
        ranked.extend(part.hits.into_iter().enumerate());
    }
    ranked.sort_by_key(|(place, hit)| {
        (
            hit.kind != HitKind::Title,
            matches!(hit.kind, HitKind::Input | HitKind::Output),
            *place,
            Reverse(hit.at),
        )
    });
    merged.has_more |= ranked.len() > limit;
    merged.hits = ranked.into_iter().take(limit).map(|(_, hit)| hit).collect();
    merged
}
