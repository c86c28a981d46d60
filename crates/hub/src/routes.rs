//! The HTTP API. `docs/api.md` describes it.

mod access;
mod agents;
mod assets;
mod connections;
mod error;
mod explore;
mod extract;
mod files;
mod fleet;
mod guard;
mod history;
mod images;
mod import;
mod lobby;
mod peer;
mod posts;
mod process;
mod review;
mod rooms;
mod rules;
mod search;
mod socket;
mod storage;
mod task_orders;
mod tasks;
mod terminals;
mod tunnel;
mod usage;

use autopilot_protocol::room::BODY_LIMIT;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{any, delete, get, patch, post, put};
use axum::{Json, Router, middleware};
use serde_json::json;

use crate::state::AppState;

pub(crate) fn router(state: AppState) -> Router {
    Router::new()
        .route("/", get(assets::page))
        .route("/auth/{token}", get(assets::page))
        .route("/assets/{name}", get(assets::file))
        .route("/api/auth/claim/{token}", get(access::claim).head(StatusCode::METHOD_NOT_ALLOWED))
        .route("/api/auth/links", get(access::links))
        .route("/api/auth/links/{id}", delete(access::revoke))
        .route("/api/auth/me", get(explore::user))
        .route("/api/auth/share", post(access::share))
        .route("/api/auth/ticket", post(access::ticket))
        .route("/api/backup", get(storage::backup))
        .route("/api/hub", get(Json(json!({"name": "autopilot", "version": env!("CARGO_PKG_VERSION")}))))
        .route("/api/keys", post(access::create_key))
        .route("/api/keys/{id}", delete(access::revoke))
        .route("/api/connections", get(connections::list).post(connections::add))
        .route("/api/connections/{id}", delete(connections::remove))
        .route("/api/connections/{id}/api/{*path}", any(connections::proxy))
        .route("/api/fleet/budget", put(fleet::set_budget))
        .route("/api/fleet/calls", get(fleet::calls))
        .route("/api/fleet/spending", get(fleet::spending))
        .route("/api/fleet/stop", post(fleet::stop_all))
        .route("/api/fonts", get(assets::find_fonts))
        .route("/api/fonts/{id}", get(assets::font))
        .route("/api/github/explore", get(explore::github))
        .route("/api/repos", get(explore::own_repos))
        .route("/api/import", get(import::offer).post(import::start).delete(import::stop))
        .route("/api/import/run", get(import::run))
        .route("/api/inquiries", post(explore::inquire))
        .route("/api/local/agents", get(agents::programs).post(agents::start))
        .route("/api/local/agents/{program}/models", get(task_orders::models))
        .route("/api/local/agents/{program}/sessions", get(agents::past_sessions))
        .route("/api/local/claude", get(terminals::describe))
        .route("/api/local/claude/hooks", post(terminals::install_hooks))
        .route("/api/local/claude/transcripts/{id}", get(terminals::transcript))
        .route("/api/local/explore", get(explore::local))
        .route("/api/local/files", get(files::of_folder))
        .route("/api/local/hub", get(process::describe).post(process::order))
        .route("/api/local/places", get(explore::suggestions))
        .route("/api/local/recent", post(explore::remember))
        .route("/api/local/repository", get(task_orders::repository))
        .route("/api/local/terminals", get(terminals::describe_all))
        .route("/api/local/terminals/hooks", post(terminals::install_all_hooks))
        .route("/api/local/terminals/{program}", get(terminals::describe))
        .route("/api/local/terminals/{program}/hooks", post(terminals::install_hooks))
        .route("/api/local/terminals/{program}/transcripts/{id}", get(terminals::transcript))
        .route("/api/lobby/ws", get(lobby::open))
        .route("/api/rooms", get(rooms::list).post(rooms::create))
        .route("/api/rooms/{id}", patch(rooms::rename).delete(rooms::delete))
        .route("/api/rooms/{id}/agents", get(rooms::agents))
        .route("/api/rooms/{id}/agents/{name}", post(agents::steer))
        .route("/api/rooms/{id}/agents/{name}/files", get(files::of_agent))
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
        .route("/api/rooms/{id}/ws", get(socket::open))
        .route("/api/rules", get(rules::list).patch(rules::change))
        .route("/api/rules/preview", post(rules::preview))
        .route("/api/search", get(search::find))
        .route("/api/storage", get(storage::describe))
        .route("/api/storage/retention", put(storage::set_retention))
        .route("/api/tasks", get(tasks::list).post(task_orders::start))
        .route("/api/tasks/{id}", get(tasks::get).patch(task_orders::rename).delete(task_orders::delete))
        .route("/api/tasks/{id}/archive", post(task_orders::archive))
        .route("/api/tasks/{id}/calls", get(tasks::calls))
        .route("/api/tasks/{id}/changes", get(review::changes))
        .route("/api/tasks/{id}/check", get(review::check_offer))
        .route("/api/tasks/{id}/check/output", get(review::check_output))
        .route("/api/tasks/{id}/comments", get(review::list_comments))
        .route("/api/tasks/{id}/diff", get(review::diff))
        .route("/api/tasks/{id}/file", get(review::file))
        .route("/api/tasks/{id}/find", get(review::find))
        .route("/api/tasks/{id}/messages", post(task_orders::send))
        .route("/api/tasks/{id}/operations/{operation}", get(review::operation))
        .route("/api/tasks/{id}/origin", post(review::origin))
        .route("/api/tasks/{id}/patch", get(review::patch))
        .route("/api/tasks/{id}/records", get(tasks::records))
        .route("/api/tasks/{id}/removal", get(task_orders::removal))
        .route("/api/tasks/{id}/report", get(tasks::report))
        .route("/api/tasks/{id}/restore", post(task_orders::restore))
        .route("/api/tasks/{id}/review", get(review::get).patch(review::edit))
        .route("/api/tasks/{id}/turns", get(tasks::turns))
        .route("/api/tasks/{id}/wait", get(tasks::wait))
        .route("/api/tunnel/register", post(agents::register))
        .route("/api/tunnel/status/{id}", get(agents::status))
        .route("/api/tunnel/{id}/ws", get(tunnel::open))
        .route("/api/usage", get(usage::report))
        .fallback((StatusCode::NOT_FOUND, "404 Not Found"))
        .layer(DefaultBodyLimit::max(BODY_LIMIT))
        .layer(middleware::from_fn_with_state(state.clone(), guard::guard))
        .with_state(state)
}
