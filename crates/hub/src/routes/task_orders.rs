//! Starting, archiving and deleting tasks. Only an operator does any of it.

use autopilot_hub_api::error::{Created, HttpResult, Reply, created};
use autopilot_hub_api::extract::{Body, Parameters};
use autopilot_hub_api::task_messages::prompt;
use autopilot_hub_core::Caller;
use autopilot_protocol::access::Role;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::task::{Confirmation, Discard, Removal, RepositoryInfo, Task, TaskId, TaskOrder};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use crate::state::AppState;
use crate::tasks::to_the_end;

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
    hub.eraser.erase(hub.tasks.clone().delete(caller, id, discard)).await?;
    Ok(StatusCode::NO_CONTENT)
}
