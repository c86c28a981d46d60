//! The agent programs on the hub's machine: their hooks and their transcripts.
//!
//! A route for one program that has no `{program}` in it is about the default one.

use autopilot_agents::install::Installation;
use autopilot_agents::program::Program;
use autopilot_agents::programs;
use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_core::{Caller, Error};
use autopilot_protocol::terminal::{HookedProgram, Terminals};
use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::hooks::settings::{Settings, programs_in_use};
use crate::hooks::transcripts::{self, Content};

const JSON_LINES: &str = "application/jsonl";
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
    Ok(Json(on_disk(move || inspect(&[program])).await?))
}

pub(super) async fn install_hooks(caller: Caller, Path(path): Path<ProgramPath>) -> Reply<Terminals> {
    caller.require_host()?;
    let program = find_program(path.program.as_deref())?;
    Ok(Json(on_disk(move || install(&[program])).await??))
}

pub(super) async fn describe_all(caller: Caller) -> Reply<Terminals> {
    caller.require_host()?;
    Ok(Json(on_disk(|| inspect(&programs_in_use())).await?))
}

pub(super) async fn install_all_hooks(caller: Caller) -> Reply<Terminals> {
    caller.require_host()?;
    Ok(Json(on_disk(|| install(&programs_in_use())).await??))
}

pub(super) async fn transcript(caller: Caller, Path(path): Path<TranscriptPath>) -> HttpResult<Response> {
    caller.require_host()?;
    let program = find_program(path.program.as_deref())?;
    let found = on_disk(move || transcripts::find(program.history()?, &path.id)).await?;
    let path = match found.ok_or(Error::NotFound("transcript"))? {
        Content::File(path) => path,
        Content::Text(lines) => return Ok(([(CONTENT_TYPE, JSON_LINES)], lines).into_response()),
    };
    let unreadable = |error| Error::DataDir(format!("cannot read {path:?} ({error})"));
    let file = tokio::fs::File::open(&path).await.map_err(unreadable)?;
    // A running session's file grows meanwhile.
    let length = file.metadata().await.map_err(unreadable)?.len();
    let headers = [(CONTENT_TYPE, JSON_LINES.to_owned()), (CONTENT_LENGTH, length.to_string())];
    let body = Body::from_stream(ReaderStream::with_capacity(file.take(length), CHUNK_BYTES));
    Ok((headers, body).into_response())
}

fn find_program(name: Option<&str>) -> Result<&'static dyn Program, Error> {
    programs::find_or_default(name).ok_or(Error::NotFound("agent program"))
}

/// One program's failure does not stop the others.
fn install(programs: &[&'static dyn Program]) -> Result<Terminals, Error> {
    let errors = programs
        .iter()
        .filter_map(|program| Settings::read(*program, None).and_then(|settings| settings.install()).err());
    let causes: Vec<_> = errors.map(|error| format!("The hub {error}.")).collect();
    if causes.is_empty() { Ok(inspect(programs)) } else { Err(Error::Unavailable(causes.join(" "))) }
}

fn inspect(programs: &[&'static dyn Program]) -> Terminals {
    let hooked: Vec<_> = programs
        .iter()
        .filter(|program| program.hooks().is_some())
        .map(|program| inspect_hooks(*program))
        .collect();
    Terminals {
        has_hooks: !hooked.is_empty() && hooked.iter().all(|program| program.has_hooks),
        programs: hooked,
        transcripts: transcripts::recent(programs),
    }
}

fn inspect_hooks(program: &'static dyn Program) -> HookedProgram {
    let is_complete = |settings: &Settings| matches!(settings.installation(), Ok(Installation::Complete));
    let installed = Settings::read(program, None).ok().filter(is_complete);
    let advice = |settings: Settings| {
        settings.next_step().map(str::to_owned).into_iter().chain(settings.warnings()).collect()
    };
    HookedProgram {
        name: program.name().to_owned(),
        title: program.title().to_owned(),
        has_hooks: installed.is_some(),
        advice: installed.map(advice).unwrap_or_default(),
    }
}

async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Stopped)
}
