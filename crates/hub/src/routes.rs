//! The HTTP API: the shared routes, and those that need this machine. `docs/api.md` describes it.

mod agents;
mod assets;
mod connections;
mod explore;
mod files;
mod fleet;
mod guard;
mod import;
mod lobby;
mod peer;
mod process;
mod publications;
mod publisher;
mod relay;
mod review;
mod rooms;
mod rules;
mod runner;
mod socket;
mod storage;
mod task_orders;
mod terminals;
mod tunnel;
mod waiting;

use autopilot_hub_api::routes;
use autopilot_protocol::about::{About, Capability};
use autopilot_protocol::room::BODY_LIMIT;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{any, delete, get, post, put};
use axum::{Json, Router, middleware};

use crate::openapi;
use crate::state::AppState;

pub(crate) fn router(state: AppState) -> Router {
    Router::new()
        .route("/", get(assets::page))
        .route("/auth/{token}", get(assets::page))
        .route("/service_worker.js", get(assets::service_worker))
        .route("/assets/{name}", get(assets::file))
        .route("/api/auth/me", get(explore::user))
        .route("/api/backup", get(storage::backup))
        .route("/api/hub", get(Json(About::new(Capability::of_native_hub()))))
        .route("/api/connections", get(connections::list).post(connections::add))
        .route("/api/connections/{id}", delete(connections::remove))
        .route("/api/connections/{id}/api/{*path}", any(connections::proxy))
        .route("/api/fleet/budget", put(fleet::set_budget))
        .route("/api/fleet/calls", get(fleet::calls))
        .route("/api/fonts", get(assets::find_fonts))
        .route("/api/fonts/{id}", get(assets::font))
        .route("/api/github/explore", get(explore::github))
        .route("/api/repos", get(explore::own_repos))
        .route("/api/import", get(import::offer).post(import::start).delete(import::stop))
        .route("/api/import/run", get(import::run))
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
        .route("/api/openapi.json", get(async || Json(openapi::describe())))
        .route("/api/publications", get(publications::list).post(publications::start))
        .route("/api/publications/{id}", delete(publications::stop))
        .route("/api/repository/editor", post(explore::edit))
        .route("/api/rooms", post(rooms::create))
        .route("/api/rooms/{id}", delete(rooms::delete))
        .route("/api/rooms/{id}/agents/{name}/files", get(files::of_agent))
        .route("/api/rooms/{id}/models", get(runner::models))
        .route("/api/rooms/{id}/publisher/ws", get(publisher::open))
        .route("/api/rooms/{id}/repository", get(runner::repository))
        .route("/api/rooms/{id}/ws", get(socket::open))
        .route("/api/rules", get(rules::list).patch(rules::change))
        .route("/api/rules/preview", post(rules::preview))
        .route("/api/storage", get(storage::describe))
        .route("/api/storage/retention", put(storage::set_retention))
        .route("/api/tasks", post(task_orders::start))
        .route("/api/tasks/{id}", delete(task_orders::delete))
        .route("/api/tasks/{id}/archive", post(task_orders::archive))
        .route("/api/tasks/{id}/changes", get(review::changes))
        .route("/api/tasks/{id}/check", get(review::check_offer))
        .route("/api/tasks/{id}/check/output", get(review::check_output))
        .route("/api/tasks/{id}/comments", get(review::list_comments))
        .route("/api/tasks/{id}/diff", get(review::diff))
        .route("/api/tasks/{id}/file", get(review::file))
        .route("/api/tasks/{id}/find", get(review::find))
        .route("/api/tasks/{id}/operations/{operation}", get(review::operation))
        .route("/api/tasks/{id}/origin", post(review::origin))
        .route("/api/tasks/{id}/patch", get(review::patch))
        .route("/api/tasks/{id}/removal", get(task_orders::removal))
        .route("/api/tasks/{id}/restore", post(task_orders::restore))
        .route("/api/tasks/{id}/review", get(review::get).patch(review::edit))
        .route("/api/tasks/{id}/wait", get(waiting::wait))
        .route("/api/tunnel/register", post(agents::register))
        .route("/api/tunnel/{id}/ws", get(tunnel::open))
        .merge(routes::keys())
        .merge(routes::push())
        .merge(routes::repositories())
        .merge(routes::rooms())
        .merge(routes::runners())
        .route_layer(middleware::from_fn_with_state(state.clone(), relay::intercept))
        .fallback((StatusCode::NOT_FOUND, "404 Not Found"))
        .layer(DefaultBodyLimit::max(BODY_LIMIT))
        .layer(middleware::from_fn_with_state(state.clone(), guard::guard))
        .with_state(state)
}
