//! Reading, messaging and renaming tasks. A key reads the tasks of the rooms that it reads.

use autopilot_hub_core::fleet::privacy;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::tasks;
use autopilot_hub_core::{Caller, Result, TaskNumber, originals, review};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::bodies::TaskRenaming;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::room::{Invalid, Record};
use autopilot_protocol::task::{Cursor, Task, TaskId, TaskPage, Turn};
use axum::Json;
use axum::extract::{Path, State};
use serde_json::value::RawValue;

use crate::error::{Created, Reply, created};
use crate::extract::{Body, Parameters};
use crate::hosts::{Api, RoomHost, Store};
use crate::{queries, task_messages};

const DEFAULT_LIMIT: u64 = 200;
const MAX_LIMIT: u64 = 1000;

pub(super) async fn list(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<Vec<Task>> {
    let filter = queries::task_filter(&parameters)?;
    if filter.is_settled {
        hub.count_changes().await;
    }
    Ok(Json(hub.store().read(move |db| tasks::list(db, &caller, &filter, Timestamp::now())).await?))
}

pub(super) async fn get(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Task> {
    read_task(&hub, caller, id, |db, task| tasks::get(db, task, Timestamp::now())).await
}

pub(super) async fn report(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Digest> {
    let read =
        |db: &dyn Database, task| Ok((review::subject(db, task)?, tasks::get(db, task, Timestamp::now())?));
    let Json((subject, task)) = read_task(&hub, caller.clone(), id, read).await?;
    let mut digest = hub.digest(caller, subject.agent.room, Since::Seq(0), Some(subject.number)).await?;
    digest
        .agents
        .retain(|account| account.agent == task.agent_name || task.earlier_names.contains(&account.agent));
    digest.task = Some(subject.name);
    Ok(Json(digest))
}

pub(super) async fn turns(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<TaskId>,
    parameters: Parameters,
) -> Reply<Vec<Turn>> {
    let after = parameters.seq("after")?.unwrap_or(0);
    let limit = parameters.limit(DEFAULT_LIMIT, MAX_LIMIT)?;
    read_task(&hub, caller, id, move |db, task| tasks::turns_after(db, task, after, limit)).await
}

pub(super) async fn records(
    State(hub): State<Api<impl RoomHost>>,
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
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<TaskId>,
    parameters: Parameters,
) -> Reply<TaskPage<CallSummary>> {
    let cursor = cursor(&parameters)?;
    let limit = parameters.limit(DEFAULT_LIMIT, MAX_LIMIT)?;
    read_task(&hub, caller, id, move |db, task| tasks::calls(db, task, cursor, limit)).await
}

pub(super) async fn send(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<TaskId>,
    body: Body,
) -> Created<Record> {
    caller.require(Role::Operator)?;
    let message = body.parse()?;
    let reader = caller.clone();
    let task = hub.store().read(move |db| tasks::find(db, &reader, &id)).await?;
    created(task_messages::send(hub.agents(), caller, task, message, body.idempotency_key, |_| Ok(())).await?)
}

pub(super) async fn rename(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    Path(id): Path<TaskId>,
    body: Body,
) -> Reply<Task> {
    caller.require(Role::Operator)?;
    let TaskRenaming { title } = body.parse()?;
    let renamed = hub.store().write(move |tx| {
        let task = tasks::find(tx.db, &caller, &id)?;
        tasks::rename(tx, task, &title)?;
        tasks::get(tx.db, task, Timestamp::now())
    });
    Ok(Json(renamed.await?))
}

async fn read_task<T: Send + 'static>(
    hub: &Api<impl RoomHost>,
    caller: Caller,
    id: TaskId,
    work: impl FnOnce(&dyn Database, TaskNumber) -> Result<T> + Send + 'static,
) -> Reply<T> {
    Ok(Json(hub.store().read(move |db| work(db, tasks::find(db, &caller, &id)?)).await?))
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
