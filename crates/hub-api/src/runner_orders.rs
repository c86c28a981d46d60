//! Passes an order on to a runner.

use autopilot_hub_core::runners::{self, Fate};
use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{Task, TaskOrder};
use uuid::Uuid;

use crate::hosts::{RunnerHost, Store};

/// What a request for a runner gets in any other room.
pub const NOT_A_RUNNERS_ROOM: Error = Error::Conflict("This room is not a runner's.");

/// The order's place names a runner or stands for any, and its repository is given by name.
pub async fn start(
    hub: &impl RunnerHost,
    caller: Caller,
    order: TaskOrder,
    key: Option<String>,
) -> Result<Vec<Task>> {
    let key = key.unwrap_or_else(|| Uuid::new_v4().to_string());
    let rooms = hub.rooms(&caller, hub.store().read(runners::room_ids).await?).await?;
    let assigned = hub.store().write(move |tx| {
        let is_repeat = runners::is_repeat(tx.db, &key)?;
        let room_id = runners::assign(tx, &caller, &order, &key, &rooms, Timestamp::now())?;
        Ok((room_id, is_repeat, caller, order, key))
    });
    let (room_id, is_repeat, caller, order, key) = assigned.await?;
    let started =
        hub.order(caller, room_id, order, key.clone()).await.map_err(|error| match error.http_status() {
            // A runner that is away now may have started the first try.
            409 if is_repeat => Error::Unavailable(error.to_string()),
            _ => error,
        });
    let is_refused = started.as_ref().is_err_and(|error| matches!(error.http_status(), 400..=413));
    let fate = if is_refused { Fate::Refused } else { Fate::MayHaveStarted };
    hub.store().write(move |tx| runners::settle(tx, &key, fate)).await?;
    started
}
