//! The images of a room's records, for whoever may read that room.

use autopilot_hub_core::{Caller, images, rooms};
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use crate::error::HttpResult;
use crate::hosts::{Api, RoomHost, Store};

pub(super) async fn get(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path((room_id, id)): Path<(String, String)>,
) -> HttpResult<Response> {
    let (kind, bytes) =
        hub.store().read(move |db| images::get(db, rooms::find(db, &caller, &room_id)?, &id)).await?;
    Ok(([(CONTENT_TYPE, kind.mime_type())], bytes).into_response())
}
