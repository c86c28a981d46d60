//! Making a code that pairs a runner, and listing and revoking those that are paired.

use autopilot_hub_core::{Caller, Error, runners};
use autopilot_protocol::Timestamp;
use autopilot_protocol::runner::{PairingCode, Runner};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use crate::error::{Created, HttpResult, Reply, created};
use crate::hosts::{Api, RunnerHost, Store};

pub(super) async fn create_code(
    State(hub): State<Api<impl RunnerHost>>,
    caller: Caller,
) -> Created<PairingCode> {
    caller.require_host()?;
    let (code, expires_at) =
        hub.store().write(move |tx| runners::create_code(tx, &caller, Timestamp::now())).await?;
    created(PairingCode { code, url: hub.origin(), expires_at })
}

pub(super) async fn list(State(hub): State<Api<impl RunnerHost>>, caller: Caller) -> Reply<Vec<Runner>> {
    caller.require_host()?;
    Ok(Json(hub.store().read(runners::all).await?))
}

pub(super) async fn revoke(
    State(hub): State<Api<impl RunnerHost>>,
    caller: Caller,
    Path(id): Path<String>,
) -> HttpResult<StatusCode> {
    caller.require_host()?;
    let Runner { identity, member, .. } = hub.store().read(move |db| runners::get(db, &id)).await?.runner;
    if caller.member.as_ref().is_some_and(|own| member.is_none_or(|other| other.id != own.id)) {
        let refusal =
            format!("Only whoever paired {}, or the team hub's owner, may revoke it.", identity.name);
        return Err(Error::Forbidden(refusal).into());
    }
    hub.revoke_key(caller, identity.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
