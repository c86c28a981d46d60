//! Searching. A key finds what is in the rooms that it reads, and only as that is stored, with its secrets masked.

use autopilot_hub_core::{Caller, search};
use autopilot_protocol::search::SearchResults;
use axum::Json;
use axum::extract::State;

use crate::error::Reply;
use crate::extract::Parameters;
use crate::hosts::{Api, RoomHost, Store};
use crate::queries;

pub(super) async fn find(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<SearchResults> {
    let query = queries::search(&parameters)?;
    let is_indexing = !hub.catch_up_search().await;
    let results = hub.store().read(move |db| search::search(db, &caller, &query)).await?;
    Ok(Json(SearchResults { is_indexing, ..results }))
}
