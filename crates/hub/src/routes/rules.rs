//! The rules of the hub's own user.

use autopilot_hub_api::error::Reply;
use autopilot_hub_api::extract::Body;
use autopilot_hub_core::{Caller, rules};
use autopilot_protocol::Timestamp;
use autopilot_protocol::bodies::RuleChange;
use autopilot_protocol::rule::{Preview, RuleBook};
use axum::Json;
use axum::extract::State;

use crate::state::AppState;

pub(super) async fn list(State(hub): State<AppState>, caller: Caller) -> Reply<RuleBook> {
    caller.require_host()?;
    Ok(Json(hub.host.rule_book()?))
}

pub(super) async fn change(State(hub): State<AppState>, caller: Caller, body: Body) -> Reply<RuleBook> {
    caller.require_host()?;
    let RuleChange { add, remove } = body.parse()?;
    let host = hub.host.clone();
    let has_new_rules = !add.is_empty();
    let book = hub.store.write(move |_| host.change_rules(&add, &remove)).await?;
    if has_new_rules {
        for room in hub.store.read(rules::rooms_with_requests).await? {
            hub.store.write(move |tx| rules::answer_waiting(tx, room, Timestamp::now())).await?;
        }
    }
    Ok(Json(book))
}

pub(super) async fn preview(State(hub): State<AppState>, caller: Caller, body: Body) -> Reply<Preview> {
    caller.require_host()?;
    let RuleChange { add, .. } = body.parse()?;
    let host = hub.host.clone();
    Ok(Json(hub.store.read(move |db| host.preview_rules(db, &add)).await?))
}
