//! Making and deleting rooms.

use autopilot_domain::post::parse_room_name;
use autopilot_hub_api::error::{Created, HttpResult, created};
use autopilot_hub_api::extract::Body;
use autopilot_hub_core::{Caller, Transaction, publishers, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::Room;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use crate::state::AppState;

pub(super) async fn create(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Room> {
    caller.require(Role::Agent)?;
    let name = parse_room_name(&body.bytes)?;
    let key = body.idempotency_key;
    let room =
        hub.store.write(move |tx| rooms::create(tx, caller.owner, &name, key.as_deref(), Timestamp::now()));
    created(room.await?)
}

pub(super) async fn delete(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    let store = hub.store.clone();
    let delete = move |tx: &mut Transaction| {
        publishers::require_no_runner(tx.db, rooms::find(tx.db, &caller, &id)?)?;
        rooms::delete(tx, &caller, id)
    };
    hub.eraser.erase(async move { store.write(delete).await }).await?;
    Ok(StatusCode::NO_CONTENT)
}
