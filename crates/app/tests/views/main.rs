//! The views, used as a user would: by label, with real clicks and keys, on a clock that the test owns.

#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

mod agent_controls;
mod approval;
mod cards;
mod catch_up;
mod changes;
mod composer;
mod conversations;
mod cost;
mod evidence;
mod fleet;
mod folds;
mod import;
mod imported_tasks;
mod inbox;
mod inbox_answers;
mod keyboard;
mod masking;
mod modals;
mod new_task;
mod notifications;
mod overlay;
mod quit;
mod repository;
mod room;
mod room_dialog;
mod search;
mod session;
mod settings;
mod start;
mod tasks;
mod text;
mod thread;
mod turns;
mod wording;

use std::time::Duration;

use autopilot_app::samples::{self, START};
use autopilot_app::{Autopilot, Task};
use autopilot_model::storage::Appearance;
use autopilot_model::{Launch, Opening};
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{HistoryRequest, Request};
use autopilot_protocol::op::{ThreadOp, Voice};
use wgpui::harness::Harness;
use wgpui::{Environment, Point, Size};

type App = Harness<Autopilot>;

const SECOND: Duration = Duration::from_secs(1);
/// Inside the overlay's thread.
const IN_PANE: Point = Point::new(450.0, 400.0);

fn launch(opening: Opening, viewport: Size) -> App {
    Harness::new(
        Autopilot::start(Launch { opening, ..Launch::default() }, Environment::new(viewport), START),
        START,
    )
}

/// An empty overlay that has finished opening.
fn open_overlay() -> App {
    let mut app = Harness::new(samples::empty_overlay(Appearance::Dark, 1.0), START);
    app.wait(SECOND);
    app
}

fn say(slot: u64, text: &str) -> ThreadOp {
    samples::say(slot, Voice::Assistant, text)
}

fn add_to_overlay(app: &mut App, op: ThreadOp) {
    samples::add_to_overlay(&mut app.ui, op);
    app.draw();
}

fn add_to_room(app: &mut App, op: ThreadOp) {
    app.send(samples::in_room(op));
}

fn hub_unreachable() -> ApiError {
    ApiError::new(ErrorKind::Unreachable, "Cannot reach the hub.")
}

/// What was asked of the network since the last call.
fn requests(app: &mut App) -> Vec<Request> {
    app.ui
        .take_effects()
        .into_iter()
        .filter_map(|task| if let Task::Request(request) = task { Some(request) } else { None })
        .collect()
}

/// The same, for a hub's history alone.
fn history_requests(app: &mut App) -> Vec<HistoryRequest> {
    let of_history = |request| if let Request::History(request) = request { Some(request) } else { None };
    requests(app).into_iter().filter_map(of_history).collect()
}
