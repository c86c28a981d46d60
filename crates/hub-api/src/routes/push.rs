//! The devices that get Web Push.

use autopilot_hub_core::{Caller, Error, push};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::push::{PushSetup, Subscription};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use crate::error::{HttpResult, Reply};
use crate::extract::Body;
use crate::hosts::{Api, PushHost, Store};

pub(super) async fn describe(State(hub): State<Api<impl PushHost>>, caller: Caller) -> Reply<PushSetup> {
    caller.require(Role::Operator)?;
    let devices = hub.store().read(move |db| push::devices(db, &caller)).await?;
    Ok(Json(PushSetup { public_key: hub.public_key().await?, devices }))
}

pub(super) async fn subscribe(
    State(hub): State<Api<impl PushHost>>,
    caller: Caller,
    body: Body,
) -> Reply<PushSetup> {
    caller.require(Role::Operator)?;
    let subscription: Subscription = body.parse()?;
    let greeted = hub.send(&subscription, &push::greeting()).await?;
    let subscriber = caller.clone();
    hub.store()
        .write(move |tx| push::subscribe(tx, &subscriber, &subscription, greeted, Timestamp::now()))
        .await?;
    describe(State(hub), caller).await
}

pub(super) async fn remove(
    State(hub): State<Api<impl PushHost>>,
    caller: Caller,
    Path(id): Path<String>,
) -> Reply<PushSetup> {
    caller.require(Role::Operator)?;
    let device: u32 = id.parse().map_err(|_| Error::NotFound("device"))?;
    let owner = caller.clone();
    hub.store().write(move |tx| push::remove_device(tx, &owner, device.into())).await?;
    describe(State(hub), caller).await
}

pub(super) async fn note_presence(
    State(hub): State<Api<impl PushHost>>,
    caller: Caller,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    hub.store().write(move |tx| push::note_presence(tx.db, caller.owner, Timestamp::now())).await?;
    Ok(StatusCode::NO_CONTENT)
}
