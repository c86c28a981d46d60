//! Waiting for a task.

use std::time::Duration;

use autopilot_hub_api::WAIT_LIMIT;
use autopilot_hub_api::error::Reply;
use autopilot_hub_core::{Caller, Change, TaskNumber, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{Progress, TaskId};
use axum::Json;
use axum::extract::{Path, State};
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, sleep, timeout_at};

use crate::review::lifecycle;
use crate::state::AppState;

/// A busy task is looked at no more often than this.
const WAIT_GAP: Duration = Duration::from_millis(50);

/// Answers once the task is not busy and its checkpoint is stored, or else after [`WAIT_LIMIT`].
pub(super) async fn wait(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<TaskId>,
) -> Reply<Progress> {
    let deadline = Instant::now() + WAIT_LIMIT;
    loop {
        let changes = hub.store.subscribe();
        let (caller, id) = (caller.clone(), id.clone());
        let read = hub.store.read(move |db| {
            let task = tasks::find(db, &caller, &id)?;
            Ok((task, tasks::progress(db, task, Timestamp::now())?))
        });
        let (task, progress) = read.await?;
        let may_go_on = progress == Progress::Busy && Instant::now() < deadline;
        if !may_go_on || timeout_at(deadline, next_change_of(task, changes)).await.is_err() {
            lifecycle::settle(hub.reviews.clone(), task).await?;
            hub.live_costs.refresh().await;
            return Ok(Json(progress));
        }
        sleep(WAIT_GAP).await;
    }
}

/// It also returns if changes were missed.
async fn next_change_of(task: TaskNumber, mut changes: Receiver<Change>) {
    while changes.recv().await.is_ok_and(|change| change.task() != Some(task)) {}
}
