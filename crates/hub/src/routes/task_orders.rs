//! Starting, messaging, renaming, archiving and deleting tasks. Only an operator does any of it.

use autopilot_domain::post::parse_message;
use autopilot_hub_core::{Caller, Error, Result, posts, rooms, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::queue::Image;
use autopilot_protocol::room::{Invalid, NewMessage, Post, Record};
use autopilot_protocol::task::{
    Confirmation, Discard, Removal, RepositoryInfo, Task, TaskId, TaskMessage, TaskOrder,
};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::error::{Created, HttpResult, Reply, created};
use super::extract::{Body, Parameters};
use crate::state::AppState;
use crate::tasks::to_the_end;

const DEFAULT_SENDER: &str = "you";

pub(super) async fn repository(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<RepositoryInfo> {
    caller.require_host()?;
    Ok(Json(hub.tasks.repository_info(parameters.required("path")?).await?))
}

pub(super) async fn models(
    State(hub): State<AppState>,
    caller: Caller,
    Path(program): Path<String>,
) -> Reply<Vec<SettingChoice>> {
    caller.require_host()?;
    Ok(Json(hub.tasks.models(&program).await?))
}

pub(super) async fn start(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Vec<Task>> {
    caller.require_host()?;
    let order: TaskOrder = body.parse()?;
    // The recipient is put in once there is one.
    let prompt = prompt("prompt", &order.prompt, &order.images, order.sender.as_deref(), "agent")?;
    created(to_the_end(hub.tasks.clone().start(caller, order, prompt, body.idempotency_key)).await?)
}

pub(super) async fn send(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    body: Body,
) -> Created<Record> {
    caller.require(Role::Operator)?;
    let TaskMessage { text, images } = body.parse()?;
    let reader = caller.clone();
    let task =
        hub.store.read(move |db| tasks::get(db, tasks::find(db, &reader, &id)?, Timestamp::now())).await?;
    let message = prompt("text", &text, &images, None, &task.agent_name)?;
    require_reachable(&task)?;
    hub.launcher.wake(caller.clone(), task.room_id.clone(), task.agent_name).await?;
    let key = body.idempotency_key;
    let record = hub.store.write(move |tx| {
        let room = rooms::find(tx.db, &caller, &task.room_id)?;
        posts::submit(tx, &caller, room, Post::Message(message), key.as_deref(), Timestamp::now())
    });
    let no_messages = Error::Conflict(
        "This task's agent cannot be sent messages from here. Write to it where it runs, or continue it here.",
    );
    created(record.await.map_err(|error| if error == Error::NOT_STEERABLE { no_messages } else { error })?)
}

/// An agent whose folder was deleted under it would go on, and fail at whatever it tried.
pub(super) fn require_reachable(task: &Task) -> Result<()> {
    let folder = task.folder.as_deref().filter(|_| task.worktree.is_some() && task.archived_at.is_none());
    match folder.filter(|folder| !std::path::Path::new(folder).is_dir()) {
        Some(folder) => Err(Error::Obstructed(format!(
            "The task's worktree is no longer at {folder:?}. Restore the task to make it again."
        ))),
        None => Ok(()),
    }
}

/// It is held to the same limits as a message that is posted to a room.
fn prompt(
    field: &'static str,
    text: &str,
    images: &[Image],
    sender: Option<&str>,
    to: &str,
) -> Result<NewMessage, Invalid> {
    let body =
        json!({"sender": sender.unwrap_or(DEFAULT_SENDER), "content": text, "images": images, "to": to});
    parse_message(body.to_string().as_bytes())
        .map_err(|invalid| if invalid.field == "content" { Invalid { field, ..invalid } } else { invalid })
}

#[derive(Deserialize)]
struct Renaming {
    title: String,
}

pub(super) async fn rename(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    body: Body,
) -> Reply<Task> {
    caller.require(Role::Operator)?;
    let Renaming { title } = body.parse()?;
    let renamed = hub.store.write(move |tx| {
        let task = tasks::find(tx.db, &caller, &id)?;
        tasks::rename(tx, task, &title)?;
        tasks::get(tx.db, task, Timestamp::now())
    });
    Ok(Json(renamed.await?))
}

pub(super) async fn removal(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Removal> {
    caller.require(Role::Operator)?;
    Ok(Json(hub.tasks.removal(caller, id).await?))
}

pub(super) async fn archive(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    body: Body,
) -> Reply<Task> {
    caller.require(Role::Operator)?;
    let Confirmation { shown } = body.parse()?;
    Ok(Json(to_the_end(hub.tasks.clone().archive(caller, id, shown)).await?))
}

pub(super) async fn restore(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Task> {
    caller.require(Role::Operator)?;
    Ok(Json(to_the_end(hub.tasks.clone().restore(caller, id)).await?))
}

pub(super) async fn delete(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
    parameters: Parameters,
    body: Body,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    let discard = match (body.parse::<Confirmation>()?.shown, parameters.flag("discard")?) {
        (Some(shown), _) => Discard::Shown(shown),
        (None, true) => Discard::Everything,
        (None, false) => Discard::NoWork,
    };
    to_the_end(hub.tasks.clone().delete(caller, id, discard)).await?;
    Ok(StatusCode::NO_CONTENT)
}
