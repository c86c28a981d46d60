//! What a room does with the tasks that are its own. They have no files here.

use std::time::Duration;

use autopilot_hub_api::WAIT_LIMIT;
use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::relay;
use autopilot_hub_api::runner_orders::NOT_A_RUNNERS_ROOM;
use autopilot_hub_core::archive::{self, Folder};
use autopilot_hub_core::{
    AgentRef, Caller, Error, Result, TaskNumber, purge, review, rooms, sessions, tasks,
};
use autopilot_net::runtime::sleep;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::review::Review;
use autopilot_protocol::task::{Progress, Removal, Task, TaskId, TaskOrder};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::index;
use super::state::RoomState;

const WAIT_GAP: Duration = Duration::from_millis(250);
const NO_CHANGES: Error = Error::Conflict(
    "A team hub shows the changes only of published tasks. Run this agent from Autopilot on its own computer, \
     and use autopilot publish there.",
);

#[derive(Deserialize)]
pub(super) struct Route {
    id: TaskId,
}

fn find(room: &RoomState, caller: &Caller, id: &TaskId) -> Result<TaskNumber> {
    caller.require(Role::Operator)?;
    tasks::find(room.db()?, caller, id)
}

pub(super) async fn wait(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Progress> {
    let deadline = Timestamp::now() + WAIT_LIMIT;
    loop {
        let now = Timestamp::now();
        let progress = room.db().and_then(|db| tasks::progress(db, tasks::find(db, &caller, &id)?, now))?;
        if progress != Progress::Busy || now >= deadline {
            return Ok(Json(progress));
        }
        sleep(WAIT_GAP).await;
    }
}

pub(super) async fn removal(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Removal> {
    find(&room, &caller, &id)?;
    Ok(Json(Removal::default()))
}

pub(super) async fn archive(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Task> {
    let task = find(&room, &caller, &id)?;
    room.transact(|tx| archive::archive(tx, task, Timestamp::now()))?;
    Ok(Json(tasks::get(room.db()?, task, Timestamp::now())?))
}

pub(super) async fn restore(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Task> {
    let task = find(&room, &caller, &id)?;
    room.transact(|tx| archive::restore(tx, task, Folder::Unchanged, &[]))?;
    Ok(Json(tasks::get(room.db()?, task, Timestamp::now())?))
}

pub(super) async fn delete(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> HttpResult<StatusCode> {
    let task = find(&room, &caller, &id)?;
    room.transact(|tx| {
        archive::archive(tx, task, Timestamp::now())?;
        while purge::empty_task(tx, task)? {}
        archive::delete(tx, task, Timestamp::now())
    })?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn review(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Review> {
    let task = find(&room, &caller, &id)?;
    let db = room.db()?;
    let view = review::view(db, &review::subject(db, task)?, None, None)?;
    Ok(Json(Review { problem: Some(NO_CHANGES.to_string()), ..view }))
}

pub(super) async fn no_changes(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(route): Path<Route>,
) -> HttpResult<()> {
    find(&room, &caller, &route.id)?;
    Err(NO_CHANGES.into())
}

/// It always fails, with the reason that fits the agent.
pub(super) async fn files(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path((id, name)): Path<(String, String)>,
) -> HttpResult<()> {
    caller.require(Role::Operator)?;
    let db = room.db()?;
    sessions::local_folder(db, &AgentRef::new(rooms::find(db, &caller, &id)?, name))?;
    Err(Error::NotFound("folder").into())
}

/// In a runner's room, the runner answers instead.
pub(super) async fn no_runner(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<String>,
) -> HttpResult<()> {
    caller.require(Role::Operator)?;
    rooms::find(room.db()?, &caller, &id)?;
    Err(NOT_A_RUNNERS_ROOM.into())
}

/// Whoever has the answer finds its tasks in the directory.
pub(super) async fn order(
    room: &RoomState,
    caller: Caller,
    order: &TaskOrder,
    key: String,
) -> Result<Vec<Task>> {
    room.require_unrevoked(&caller)?;
    let started = relay::order(room, caller, room.identity()?.id, order, key).await?;
    index::note_change(room).await?;
    Ok(started)
}
