//! The hub's own process. Only the user of its machine may keep it running or stop it.

use std::time::Duration;

use autopilot_hub_api::error::Reply;
use autopilot_hub_api::extract::Body;
use autopilot_hub_core::Caller;
use autopilot_protocol::hub_process::{HubOrder, HubProcess};
use axum::Json;
use axum::extract::State;

use crate::state::AppState;

/// The reply to an order to stop has this long to leave.
const LAST_REPLY: Duration = Duration::from_millis(100);

pub(super) async fn describe(State(hub): State<AppState>, caller: Caller) -> Reply<HubProcess> {
    caller.require_host()?;
    Ok(Json(HubProcess { pid: std::process::id(), is_kept: hub.lifetime.is_kept() }))
}

pub(super) async fn order(State(hub): State<AppState>, caller: Caller, body: Body) -> Reply<HubProcess> {
    caller.require_host()?;
    match body.parse()? {
        HubOrder::Keep => hub.lifetime.keep(),
        HubOrder::Stop => {
            let hub = hub.clone();
            tokio::spawn(async move {
                tokio::time::sleep(LAST_REPLY).await;
                hub.lifetime.request_stop();
            });
        }
    }
    describe(State(hub), caller).await
}
