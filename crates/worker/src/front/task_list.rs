//! The tasks of all rooms, newest first. Those of one millisecond are in the order of their rooms.

use std::cmp::{Ordering, Reverse};

use autopilot_hub_api::error::Reply;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::queries;
use autopilot_hub_core::{Caller, Error};
use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{Scope, Task, TaskFilter};
use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use futures::TryStreamExt;
use url::form_urlencoded;
use worker::Method;

use super::state::Front;
use crate::calls::ask_each;
use crate::directory::rooms::{Having, Listed, TaskPlace};

#[worker::send]
pub(super) async fn list(
    State(front): State<Api<Front>>,
    mut caller: Caller,
    parameters: Parameters,
    uri: Uri,
) -> Reply<Vec<Task>> {
    let filter = queries::task_filter(&parameters)?;
    let limit = filter.limit.unwrap_or(TaskFilter::DEFAULT_LIMIT);
    let directory = front.directory()?;
    let mut before = None;
    if let Some(id) = &filter.before {
        let place = directory.place_of_task(id.as_str()).await?;
        directory.require_room(&caller, &place.room_id).await.map_err(|_| Error::NotFound("task"))?;
        before = Some(place);
    }
    if let Some(id) = &filter.room_id {
        directory.require_room(&caller, id).await?;
        caller.only_room = Some(id.clone());
    }
    let rooms = directory.rooms(&caller, having(&filter, limit, before.as_ref())).await?;
    let pages = ask_each(rooms, async |room| {
        let route = route_for(&room, &uri, &filter, before.as_ref());
        front.room(&room.id).route::<Vec<Task>>(Method::Get, &route, &caller).await
    });
    let keep_latest = async |mut latest: Vec<Task>, page: Vec<Task>| {
        latest.extend(page);
        latest.sort_by_key(|task| Reverse(task.created_at));
        latest.truncate(limit as usize);
        Ok(latest)
    };
    Ok(Json(pages.try_fold(Vec::new(), keep_latest).await?))
}

fn having(filter: &TaskFilter, limit: u64, before: Option<&TaskPlace>) -> Having {
    let is_narrowed = filter.query.is_some() || filter.reference.is_some() || filter.created_before.is_some();
    if filter.has_worktree {
        Having::Worktrees
    } else if filter.is_live {
        Having::LiveTasks
    } else if filter.scope == Scope::All && !is_narrowed {
        Having::LatestTasks { count: limit, until: before.map(|place| Timestamp(place.created_at)) }
    } else {
        Having::Tasks
    }
}

/// Only its own room knows the task that a page starts after, so the others are given its time.
fn route_for(room: &Listed, uri: &Uri, filter: &TaskFilter, before: Option<&TaskPlace>) -> String {
    let query = uri.query().unwrap_or_default();
    let end = match before.map(|place| (room.number.cmp(&place.room_number), Timestamp(place.created_at))) {
        None | Some((Ordering::Equal, _)) => return format!("/api/tasks?{query}"),
        Some((Ordering::Less, time)) => time.shifted(1),
        Some((Ordering::Greater, time)) => time,
    };
    let others = form_urlencoded::parse(query.as_bytes())
        .filter(|(name, _)| name != "before" && name != "created_before");
    let end = filter.created_before.map_or(end, |own| own.min(end));
    let mut query = form_urlencoded::Serializer::new(String::new());
    format!(
        "/api/tasks?{}",
        query.extend_pairs(others).append_pair("created_before", &end.to_string()).finish()
    )
}
