//! Keeps the room's rows in the directory true. Each step may be repeated.

use std::collections::HashSet;

use autopilot_hub_core::rooms::{self, Listed};
use autopilot_hub_core::sql::params;
use autopilot_hub_core::{Result, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::task::TaskId;
use serde::{Deserialize, Serialize};

use super::state::{Identity, RoomState};
use crate::calls::to_json;
use crate::directory::Directory;
use crate::directory::rooms::Quiet;
use crate::storage::Remembered;

/// A longer summary is not worth keeping in the directory.
const SUMMARY_BYTES: usize = 64 * 1024;
const TASKS_PER_STATEMENT: usize = 2_000;

/// Whether the directory may say that the room is quiet.
#[derive(Default, Serialize, Deserialize)]
struct MayBeQuiet(bool);

impl Remembered for MayBeQuiet {
    const NAME: &'static str = "quiet";
}

fn is_quiet(room: &RoomState) -> Result<bool> {
    Ok(room.base.storage.recall::<MayBeQuiet>()?.0)
}

/// For a room that has changed. It comes before the reply, so whoever has that finds the change in every list.
pub(super) async fn note_change(room: &RoomState) -> Result<()> {
    let _turn = room.directory_turn.lock().await;
    let Ok(identity) = room.identity() else { return Ok(()) };
    if is_quiet(room)? {
        Directory::open(&room.base.env)?.set_quiet(&identity.id, None).await?;
        room.base.storage.remember(&MayBeQuiet(false))?;
    }
    if room.is_task_list_due.take() {
        list_tasks(room, &identity).await.inspect_err(|_| room.is_task_list_due.set(true))?;
    }
    Ok(())
}

async fn list_tasks(room: &RoomState, Identity { number, id: room_id, .. }: &Identity) -> Result<()> {
    let db = room.db()?;
    let (numbers, ids): (Vec<_>, Vec<_>) = tasks::of_room(db, *number)?.into_iter().unzip();
    let mut gone = HashSet::<_>::from_iter(db.all::<String>("SELECT id FROM listed_tasks", &[])?);
    let mut added = Vec::new();
    for (task, id) in numbers.iter().zip(ids) {
        if !gone.remove(id.as_str()) {
            added.push((id, tasks::get(db, *task, Timestamp::now())?.created_at.unwrap_or_default().0));
        }
    }
    let gone: Vec<_> = gone.into_iter().map(TaskId::new).collect();
    let directory = Directory::open(&room.base.env)?;
    for added in added.chunks(TASKS_PER_STATEMENT) {
        directory.add_tasks(room_id, added).await?;
        added.iter().try_for_each(|(id, _)| {
            db.execute("INSERT INTO listed_tasks VALUES (?1)", params![id.as_str()])
        })?;
    }
    for gone in gone.chunks(TASKS_PER_STATEMENT) {
        directory.remove_tasks(room_id, gone).await?;
        gone.iter()
            .try_for_each(|id| db.execute("DELETE FROM listed_tasks WHERE id = ?1", params![id.as_str()]))?;
    }
    room.listed_tasks.replace(numbers.into_iter().collect());
    Ok(())
}

/// For a room in which nothing has happened `since` then.
pub(super) async fn note_quiet(room: &RoomState, since: Timestamp) -> Result<()> {
    let _turn = room.directory_turn.lock().await;
    let Identity { number, id, .. } = room.identity()?;
    if room.changed_at.get().is_some_and(|changed_at| changed_at > since) {
        return Ok(());
    }
    let db = room.db()?;
    let now = Timestamp::now();
    let summary = to_json(&rooms::summary(db, number, Listed::Recent, now)?)?;
    let quiet = Quiet {
        since,
        summary: Some(summary).filter(|summary| summary.len() <= SUMMARY_BYTES),
        has_live_tasks: tasks::are_any_live(db, now)?,
    };
    room.base.storage.remember(&MayBeQuiet(true))?;
    Directory::open(&room.base.env)?.set_quiet(&id, Some(&quiet)).await
}
