//! The calls of all rooms, and the budget.

use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_api::extract::{Body, Parameters};
use autopilot_hub_core::{Caller, fleet};
use autopilot_protocol::access::Role;
use autopilot_protocol::fleet::{Budget, CallSummaries};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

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

pub(super) async fn set_budget(
    State(hub): State<AppState>,
    caller: Caller,
    body: Body,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    let Budget { daily_usd } = body.parse()?;
    hub.store.write(move |tx| fleet::set_budget(tx, caller.owner, daily_usd)).await?;
    Ok(StatusCode::NO_CONTENT)
}
