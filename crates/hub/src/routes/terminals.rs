//! An agent program on the hub's machine: its hooks and its transcripts.
//!
//! A route with no `{program}` in it is about the default one.

use autopilot_agents::program::{Installation, Program};
use autopilot_agents::programs;
use autopilot_hub_core::{Caller, Error};
use autopilot_protocol::terminal::Terminals;
use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use super::error::{HttpResult, Reply};
use crate::hooks::settings::Settings;
use crate::hooks::transcripts;

const CHUNK_BYTES: usize = 256 * 1024;

#[derive(Deserialize)]
pub(super) struct ProgramPath {
    program: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct TranscriptPath {
    program: Option<String>,
    id: String,
}

pub(super) async fn describe(caller: Caller, Path(path): Path<ProgramPath>) -> Reply<Terminals> {
    caller.require_host()?;
    let program = find_program(path.program.as_deref())?;
    Ok(Json(on_disk(move || inspect(program)).await?))
}

pub(super) async fn install_hooks(caller: Caller, Path(path): Path<ProgramPath>) -> Reply<Terminals> {
    caller.require_host()?;
    let program = find_program(path.program.as_deref())?;
    let installed = on_disk(move || Settings::read(program, None)?.install()).await?;
    installed.map_err(|error| Error::Unavailable(format!("The hub {error}.")))?;
    Ok(Json(on_disk(move || inspect(program)).await?))
}

pub(super) async fn transcript(caller: Caller, Path(path): Path<TranscriptPath>) -> HttpResult<Response> {
    caller.require_host()?;
    let program = find_program(path.program.as_deref())?;
    let found = on_disk(move || transcripts::find(program.history()?, &path.id)).await?;
    let path = found.ok_or(Error::NotFound("transcript"))?;
    let unreadable = |error| Error::DataDir(format!("cannot read {path:?} ({error})"));
    let file = tokio::fs::File::open(&path).await.map_err(unreadable)?;
    // A running session's file grows meanwhile.
    let length = file.metadata().await.map_err(unreadable)?.len();
    let headers = [(CONTENT_TYPE, "application/jsonl".to_owned()), (CONTENT_LENGTH, length.to_string())];
    let body = Body::from_stream(ReaderStream::with_capacity(file.take(length), CHUNK_BYTES));
    Ok((headers, body).into_response())
}

fn find_program(name: Option<&str>) -> Result<&'static dyn Program, Error> {
    programs::find_or_default(name).ok_or(Error::NotFound("agent program"))
}

fn inspect(program: &'static dyn Program) -> Terminals {
    let installation = Settings::read(program, None).and_then(|settings| settings.installation());
    Terminals {
        has_hooks: matches!(installation, Ok(Installation::Complete)),
        transcripts: program.history().map(transcripts::recent).unwrap_or_default(),
    }
}

async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Stopped)
}
