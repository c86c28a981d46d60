//! The shared routes, in groups by what they need.

mod access;
mod agents;
mod fleet;
mod history;
mod images;
mod pairings;
mod posts;
mod push;
mod repository;
mod rooms;
mod runners;
mod search;
mod tasks;
mod usage;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{delete, get, patch, post, put};

use crate::hosts::{Api, KeyHost, PushHost, RepositoryHost, RoomHost, RunnerHost};

pub fn rooms<Hub: RoomHost>() -> Router<Api<Hub>> {
    Router::new()
        .route("/api/fleet/spending", get(fleet::spending))
        .route("/api/fleet/stop", post(fleet::stop_all))
        .route("/api/rooms", get(rooms::list))
        .route("/api/rooms/{id}", patch(rooms::rename))
        .route("/api/rooms/{id}/agents", get(rooms::agents))
        .route("/api/rooms/{id}/agents/{name}", post(agents::steer))
        .route("/api/rooms/{id}/agents/{name}/menus", get(agents::menus))
        .route("/api/rooms/{id}/agents/{name}/queue/{seq}", post(agents::send_now).delete(agents::withdraw))
        .route("/api/rooms/{id}/approvals/{approval}", post(agents::decide))
        .route("/api/rooms/{id}/events", get(history::events).post(posts::event))
        .route("/api/rooms/{id}/images/{image}", get(images::get))
        .route("/api/rooms/{id}/inbox", post(rooms::mark_inbox_item))
        .route("/api/rooms/{id}/messages", get(history::messages).post(posts::message))
        .route("/api/rooms/{id}/messages/pages", get(history::message_page))
        .route("/api/rooms/{id}/moment", get(fleet::snapshot))
        .route("/api/rooms/{id}/records", get(history::records))
        .route("/api/rooms/{id}/report", get(fleet::report))
        .route("/api/rooms/{id}/timeline", get(history::timeline))
        .route("/api/rooms/{id}/tool-calls", post(posts::call))
        .route("/api/search", get(search::find))
        .route("/api/tasks", get(tasks::list))
        .route("/api/tasks/{id}", get(tasks::get).patch(tasks::rename))
        .route("/api/tasks/{id}/calls", get(tasks::calls))
        .route("/api/tasks/{id}/messages", post(tasks::send))
        .route("/api/tasks/{id}/records", get(tasks::records))
        .route("/api/tasks/{id}/report", get(tasks::report))
        .route("/api/tasks/{id}/turns", get(tasks::turns))
        .route("/api/tunnel/status/{id}", get(agents::status))
        .route("/api/usage", get(usage::report))
}

pub fn keys<Hub: KeyHost>() -> Router<Api<Hub>> {
    Router::new()
        .route("/api/auth/claim/{token}", get(access::claim).head(StatusCode::METHOD_NOT_ALLOWED))
        .route("/api/auth/links", get(access::links))
        .route("/api/auth/links/{id}", delete(access::revoke))
        .route("/api/auth/share", post(access::share))
        .route("/api/auth/ticket", post(access::ticket))
        .route("/api/keys", post(access::create_key))
        .route("/api/keys/{id}", delete(access::revoke))
}

pub fn runners<Hub: RunnerHost>() -> Router<Api<Hub>> {
    Router::new()
        .route("/api/pairings", post(pairings::pair))
        .route("/api/pairings/{id}/challenges", post(pairings::challenge))
        .route("/api/pairings/{id}/rooms/{room}", put(pairings::offer_room))
        .route("/api/runners", get(runners::list))
        .route("/api/runners/codes", post(runners::create_code))
        .route("/api/runners/{id}", delete(runners::revoke))
}

pub fn push<Hub: PushHost>() -> Router<Api<Hub>> {
    Router::new()
        .route("/api/push", get(push::describe))
        .route("/api/push/devices", post(push::subscribe))
        .route("/api/push/devices/{id}", delete(push::remove))
        .route("/api/push/presence", post(push::note_presence))
}

pub fn repositories<Hub: RepositoryHost>() -> Router<Api<Hub>> {
    Router::new()
        .route("/api/inquiries", post(repository::inquire))
        .route("/api/repository/briefing", get(repository::briefing))
        .route("/api/repository/checks", get(repository::checks))
        .route("/api/repository/commit", get(repository::commit))
        .route("/api/repository/diff", get(repository::diff))
        .route("/api/repository/discussion", get(repository::discussion))
        .route("/api/repository/image", get(repository::image))
        .route("/api/repository/list", get(repository::list))
        .route("/api/repository/path", get(repository::path))
        .route("/api/repository/pull", get(repository::pull_changes))
}
