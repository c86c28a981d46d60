//! Takes the requests about a runner's room out of the hands of this hub's own routes.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::relay;
use autopilot_hub_core::{Caller, publishers};
use autopilot_protocol::task::TaskId;
use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;

use crate::state::AppState;

pub(super) async fn intercept(
    State(hub): State<AppState>,
    request: Request,
    next: Next,
) -> HttpResult<Response> {
    if hub.copies.is_empty() || !relay::is_intercepted(&request) {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let Some(room_id) = copy_named_by(&hub, &mut parts).await? else {
        return Ok(next.run(Request::from_parts(parts, body)).await);
    };
    let caller = Caller::from_request_parts(&mut parts, &hub).await?;
    relay::intercept(&hub, caller, room_id, Request::from_parts(parts, body), next).await
}

/// It goes by the id that the route would see, however that was escaped.
async fn copy_named_by(hub: &AppState, parts: &mut Parts) -> HttpResult<Option<String>> {
    let parameters = RawPathParams::from_request_parts(parts, hub).await;
    let id = parameters.iter().flatten().find(|(name, _)| *name == "id").map(|(_, id)| id.to_owned());
    Ok(match (parts.uri.path().split('/').nth(2), id) {
        (Some("rooms"), Some(id)) => Some(id).filter(|id| hub.copies.contains(id)),
        (Some("tasks"), Some(id)) => {
            hub.store.read(move |db| publishers::copy_of_task(db, &TaskId::new(id))).await?
        }
        _ => None,
    })
}
