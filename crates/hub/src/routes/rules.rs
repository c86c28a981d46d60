//! The rules of the hub's own user.

use autopilot_protocol::rule::{Preview, Rule, RuleBook};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;

use super::extract::Body;
use super::{Hub, Reply};
use crate::store::keys::Caller;
use crate::store::rulings;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Change {
    add: Vec<Rule>,
    remove: Vec<Rule>,
}

pub(super) async fn list(State(hub): Hub, caller: Caller) -> Reply<RuleBook> {
    caller.require_host()?;
    Ok(Json(hub.home.rules()?))
}

pub(super) async fn change(State(hub): Hub, caller: Caller, body: Body) -> Reply<RuleBook> {
    caller.require_host()?;
    let Change { add, remove } = body.parse()?;
    hub.store.write(move |write| write.change_rules(&add, &remove)).await.map(Json)
}

pub(super) async fn preview(State(hub): Hub, caller: Caller, body: Body) -> Reply<Preview> {
    caller.require_host()?;
    let (Change { add, .. }, home) = (body.parse()?, hub.home.clone());
    hub.store.read(move |db| rulings::preview(db, &home.rules()?.rules, &add, home.path())).await.map(Json)
}
