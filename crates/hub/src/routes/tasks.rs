//! Reading tasks. A key reads the tasks of the rooms that it reads.

use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::tasks::{self, TaskFilter};
use autopilot_hub_core::{Caller, Result, TaskNumber, originals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::task::{Cursor, Task, TaskId, TaskPage, Turn};
use axum::Json;
use axum::extract::{Path, State};
use serde_json::value::RawValue;

use super::error::Reply;
use super::extract::Parameters;
use crate::state::AppState;

const DEFAULT_LIMIT: u64 = 200;
const MAX_LIMIT: u64 = 1000;

pub(super) async fn list(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<Vec<Task>> {
    let filter = TaskFilter {
        room_id: parameters.text("room_id").map(str::to_owned),
        before: parameters.text("before").map(TaskId::new),
        limit: parameters.limit(DEFAULT_LIMIT, MAX_LIMIT)?,
    };
    Ok(Json(hub.store.read(move |db| tasks::list(db, &caller, &filter, Timestamp::now())).await?))
}

pub(super) async fn get(State(hub): State<AppState>, caller: Caller, Path(id): Path<TaskId>) -> Reply<Task> {
    read_task(&hub, caller, id, |db, task| tasks::get(db, task, Timestamp::now())).await
}

pub(super) async fn turns(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    parameters: Parameters,
) -> Reply<Vec<Turn>> {
    let after = parameters.seq("after")?.unwrap_or(0);
    let limit = parameters.limit(DEFAULT_LIMIT, MAX_LIMIT)?;
    read_task(&hub, caller, id, move |db, task| tasks::turns_after(db, task, after, limit)).await
}

pub(super) async fn records(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    parameters: Parameters,
) -> Reply<TaskPage<Box<RawValue>>> {
    let cursor = cursor(&parameters)?;
    let limit = parameters.limit(DEFAULT_LIMIT, MAX_LIMIT)?;
    let reader = parameters.reader(caller.clone())?;
    let read = move |db: &dyn Database, task| {
        let mut page = tasks::records(db, task, cursor, limit)?;
        originals::restore_in_task(db, &reader, task, &mut page.items)?;
        privacy::filter_frames(&reader, &mut page.items)?;
        Ok(page)
    };
    read_task(&hub, caller, id, read).await
}

pub(super) async fn calls(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    parameters: Parameters,
) -> Reply<TaskPage<CallSummary>> {
    let cursor = cursor(&parameters)?;
    let limit = parameters.limit(DEFAULT_LIMIT, MAX_LIMIT)?;
    read_task(&hub, caller, id, move |db, task| tasks::calls(db, task, cursor, limit)).await
}

async fn read_task<T: Send + 'static>(
    hub: &AppState,
    caller: Caller,
    id: TaskId,
    work: impl FnOnce(&dyn Database, TaskNumber) -> Result<T> + Send + 'static,
) -> Reply<T> {
    Ok(Json(hub.store.read(move |db| work(db, tasks::find(db, &caller, &id)?)).await?))
}

fn cursor(parameters: &Parameters) -> Result<Cursor, Invalid> {
    match (parameters.seq("before_seq")?, parameters.seq("since_seq")?, parameters.seq("around_seq")?) {
        (None, None, None) => Ok(Cursor::Latest),
        (Some(seq), None, None) => Ok(Cursor::Before(seq)),
        (None, Some(seq), None) => Ok(Cursor::After(seq)),
        (None, None, Some(seq)) => Ok(Cursor::Around(seq)),
        _ => Err(Invalid::new("query", "may have only one of before_seq, since_seq and around_seq")),
    }
}
