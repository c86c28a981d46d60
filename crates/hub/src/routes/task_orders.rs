//! Starting, archiving and deleting tasks. Only an operator does any of it.

use autopilot_hub_api::error::{Created, HttpResult, Reply, created};
use autopilot_hub_api::extract::{Body, Parameters};
use autopilot_hub_api::runner_orders;
use autopilot_hub_api::task_messages::prompt;
use autopilot_hub_core::{Caller, Error, Result, runners};
use autopilot_protocol::access::Role;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::task::{
    Confirmation, Discard, Place, Removal, RepositoryInfo, RepositoryName, Task, TaskId, TaskOrder,
};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use crate::detached::to_the_end;
use crate::places;
use crate::repository_name::name_of_repository;
use crate::state::AppState;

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
    let order = if let Some(room) = hub.offers.of_caller(&caller) {
        room.admit(caller.member.as_ref(), body.parse()?)?
    } else {
        caller.require_host()?;
        let order: TaskOrder = body.parse()?;
        if is_for_runner(&hub, &order.place).await? {
            let key = body.into_idempotency_key();
            return created(runner_orders::start(&*hub, caller, by_name(order).await?, key).await?);
        }
        order
    };
    // The recipient is put in once there is one.
    let prompt = prompt("prompt", &order.prompt, &order.images, order.sender.as_deref(), "agent")?;
    created(to_the_end(hub.tasks.clone().start(caller, order, prompt, body.idempotency_key)).await?)
}

async fn is_for_runner(hub: &AppState, place: &Place) -> Result<bool> {
    let Place::Named(name) = place else { return Ok(*place == Place::AnyRunner) };
    let runners: Vec<_> =
        hub.store.read(runners::all).await?.into_iter().map(|runner| runner.identity.name).collect();
    let own = places::all(&hub.data_dir)?;
    match (runners.iter().any(|runner| runner.eq_ignore_ascii_case(name)), own.contains(place)) {
        (true, true) => Err(Error::Unusable(format!(
            "Both a runner and a wrapper are named {name:?}. Revoke the runner, and pair it under another name."
        ))),
        (false, false) => {
            let any = (!runners.is_empty()).then_some(Place::AnyRunner);
            let names: Vec<_> = own.iter().chain(&any).map(Place::to_string).chain(runners).collect();
            Err(Error::Unusable(format!(
                "There is no place named {name:?}. Choose one of {}, add it to the wrappers in settings.json, or pair \
                 a runner of that name.",
                names.join(", ")
            )))
        }
        (is_runner, _) => Ok(is_runner),
    }
}

/// A folder of this machine means nothing on another.
async fn by_name(order: TaskOrder) -> Result<TaskOrder> {
    if !std::path::Path::new(&order.repository).is_absolute() {
        return Ok(order);
    }
    let RepositoryName { name, first_commit } = name_of_repository(&order.repository).await?;
    Ok(TaskOrder { repository: name, first_commit, ..order })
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
