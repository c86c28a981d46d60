//! Claude Code on the hub's machine: its hooks and its transcripts.

use autopilot_protocol::terminal::Terminals;
use axum::Json;
use axum::extract::Path;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::error::Error;
use crate::hooks::settings::Settings;
use crate::hooks::transcripts;
use crate::store::keys::Caller;

const PIECE: usize = 256 * 1024;

async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Stopped)
}

pub(super) async fn describe(caller: Caller) -> Result<Json<Terminals>, Error> {
    caller.require_host()?;
    on_disk(|| {
        Json(Terminals {
            has_hooks: Settings::read(None).is_ok_and(|settings| settings.has_hooks()),
            transcripts: transcripts::recent(),
        })
    })
    .await
}

pub(super) async fn install_hooks(caller: Caller) -> Result<Json<Terminals>, Error> {
    caller.require_host()?;
    on_disk(|| Settings::read(None)?.install())
        .await?
        .map_err(|error| Error::Unavailable(format!("The hub {error}.")))?;
    describe(caller).await
}

pub(super) async fn transcript(caller: Caller, Path(id): Path<String>) -> Result<Response, Error> {
    caller.require_host()?;
    let path = on_disk(move || transcripts::find(&id)).await?.ok_or(Error::NotFound("transcript"))?;
    let unreadable = |error| Error::Home(format!("cannot read {path:?} ({error})"));
    let file = tokio::fs::File::open(&path).await.map_err(unreadable)?;
    // A running session's file grows meanwhile.
    let length = file.metadata().await.map_err(unreadable)?.len();
    let body = axum::body::Body::from_stream(ReaderStream::with_capacity(file.take(length), PIECE));
    Ok(([(CONTENT_TYPE, "application/jsonl".to_owned()), (CONTENT_LENGTH, length.to_string())], body)
        .into_response())
}
