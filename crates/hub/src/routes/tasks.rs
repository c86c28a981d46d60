//! Reading tasks. A key reads the tasks of the rooms that it reads.

use std::time::Duration;

use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::tasks;
use autopilot_hub_core::{Caller, Change, Result, TaskNumber, originals, review};
use autopilot_protocol::Timestamp;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::task::{Cursor, Progress, Scope, Task, TaskFilter, TaskId, TaskPage, Turn};
use axum::Json;
use axum::extract::{Path, State};
use serde_json::value::RawValue;
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, sleep, timeout_at};

use super::error::Reply;
use super::extract::Parameters;
use crate::review::{lifecycle, report};
use crate::state::AppState;

const DEFAULT_LIMIT: u64 = 200;
const MAX_LIMIT: u64 = 1000;
/// Proxies and clients give up on a request that is silent much longer.
const WAIT_LIMIT: Duration = Duration::from_secs(20);
/// A busy task is looked at no more often than this.
const WAIT_GAP: Duration = Duration::from_millis(50);

pub(super) async fn list(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<Vec<Task>> {
    let scope = match (parameters.flag("all")?, parameters.flag("archived")?) {
        (true, _) => Scope::All,
        (false, true) => Scope::Archived,
        (false, false) if parameters.flag("imported")? => Scope::Unarchived,
        (false, false) => Scope::Current,
    };
    let filter = TaskFilter {
        scope,
        is_live: parameters.flag("live")?,
        has_worktree: parameters.flag("worktree")?,
        is_settled: parameters.flag("settled")?,
        query: parameters.text("query").map(str::to_owned),
        reference: parameters.text("reference").map(str::to_owned),
        room_id: parameters.text("room_id").map(str::to_owned),
        before: parameters.text("before").map(TaskId::new),
        limit: Some(parameters.limit(TaskFilter::DEFAULT_LIMIT, TaskFilter::MAX_LIMIT)?),
    };
    if filter.is_settled {
        lifecycle::settle_noticed(&hub.reviews).await;
    }
    Ok(Json(hub.store.read(move |db| tasks::list(db, &caller, &filter, Timestamp::now())).await?))
}

pub(super) async fn get(State(hub): State<AppState>, caller: Caller, Path(id): Path<TaskId>) -> Reply<Task> {
    read_task(&hub, caller, id, |db, task| tasks::get(db, task, Timestamp::now())).await
}

/// Answers once the task is not busy and its checkpoint is stored, or else after [`WAIT_LIMIT`].
pub(super) async fn wait(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Progress> {
    let deadline = Instant::now() + WAIT_LIMIT;
    loop {
        let changes = hub.store.subscribe();
        let read = |db: &dyn Database, task| Ok((task, tasks::progress(db, task, Timestamp::now())?));
        let Json((task, progress)) = read_task(&hub, caller.clone(), id.clone(), read).await?;
        let may_go_on = progress == Progress::Busy && Instant::now() < deadline;
        if !may_go_on || timeout_at(deadline, next_change_of(task, changes)).await.is_err() {
            lifecycle::settle(hub.reviews.clone(), task).await?;
            hub.live_costs.refresh().await;
            return Ok(Json(progress));
        }
        sleep(WAIT_GAP).await;
    }
}

/// It also returns if changes were missed.
async fn next_change_of(task: TaskNumber, mut changes: Receiver<Change>) {
    while changes.recv().await.is_ok_and(|change| change.task() != Some(task)) {}
}

pub(super) async fn report(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Digest> {
    let read =
        |db: &dyn Database, task| Ok((review::subject(db, task)?, tasks::get(db, task, Timestamp::now())?));
    let Json((subject, task)) = read_task(&hub, caller.clone(), id, read).await?;
    let mut digest =
        report::digest(hub.reviews.clone(), caller, subject.agent.room, Since::Seq(0), Some(subject.number))
            .await?;
    digest
        .agents
        .retain(|account| account.agent == task.agent_name || task.earlier_names.contains(&account.agent));
    digest.task = Some(subject.name);
    Ok(Json(digest))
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
