//! What the hub keeps on its disk, for how long, and a copy of it.

use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_api::extract::Body;
use autopilot_hub_core::{Caller, Error, Result, retention};
use autopilot_protocol::Timestamp;
use autopilot_protocol::storage::Storage;
use axum::Json;
use axum::extract::State;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;

use crate::backup;
use crate::state::AppState;

const SQLITE: &str = "application/vnd.sqlite3";
const CHUNK_BYTES: usize = 256 * 1024;

pub(super) async fn describe(State(hub): State<AppState>, caller: Caller) -> Reply<Storage> {
    caller.require_host()?;
    Ok(Json(storage(&hub).await?))
}

pub(super) async fn set_retention(State(hub): State<AppState>, caller: Caller, body: Body) -> Reply<Storage> {
    caller.require_host()?;
    let retention = body.parse()?;
    hub.store.write(move |tx| retention::set_retention(tx, retention)).await?;
    hub.retention_changed.notify_one();
    Ok(Json(storage(&hub).await?))
}

pub(super) async fn backup(State(hub): State<AppState>, caller: Caller) -> HttpResult<Response> {
    caller.require_host()?;
    let data_dir = hub.data_dir.clone();
    let copy = spawn_blocking(move || backup::make(&data_dir)).await.map_err(|_| Error::Stopped)??;
    let length =
        copy.metadata().map_err(|error| Error::DataDir(format!("cannot read its backup ({error})")))?.len();
    let headers = [(CONTENT_TYPE, SQLITE.to_owned()), (CONTENT_LENGTH, length.to_string())];
    let stream = ReaderStream::with_capacity(tokio::fs::File::from_std(copy), CHUNK_BYTES);
    Ok((headers, axum::body::Body::from_stream(stream)).into_response())
}

async fn storage(hub: &AppState) -> Result<Storage> {
    let counted = hub.store.read(|db| retention::storage(db, Timestamp::now())).await?;
    Ok(Storage { folder: hub.data_dir.path().display().to_string(), bytes: hub.store.bytes(), ..counted })
}
