//! Sees every request that the front passes on, before the room's routes do.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::relay;
use autopilot_hub_core::{Caller, Result, keys};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;

use super::state::RoomState;

#[worker::send]
pub(super) async fn intercept(
    State(room): State<Api<RoomState>>,
    request: Request,
    next: Next,
) -> HttpResult<Response> {
    let Some(caller) = request.extensions().get::<Caller>().cloned() else {
        return Ok(next.run(request).await);
    };
    room.require_unrevoked(&caller)?;
    if room.publisher()?.is_none() {
        adopt_if_steering(&room, &caller, &request)?;
    } else if relay::is_intercepted(&request) && request.uri().path() != "/api/fleet/stop" {
        // That one route is for all rooms, and asks their publishers itself.
        return relay::intercept(&room, caller, room.identity()?.id, request, next).await;
    }
    Ok(next.run(request).await)
}

/// Steering can renew a tunnel's token, which then belongs to the caller's key.
fn adopt_if_steering(room: &RoomState, caller: &Caller, request: &Request) -> Result<()> {
    let is_steering = request.method() == Method::POST
        && request.uri().path().contains("/agents/")
        && caller.role == Role::Operator;
    if is_steering { room.transact(|tx| keys::adopt(tx, caller, None, Timestamp::now())) } else { Ok(()) }
}
