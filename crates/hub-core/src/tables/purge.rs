//! Deletes the rows of a room or a task, a few megabytes at a time.

use std::ops::ControlFlow;

use crate::error::Result;
use crate::ids::{Owner, RoomNumber, TaskNumber};
use crate::sql::{Database, Value, params};

const BYTES_PER_STEP: u64 = 2 * 1024 * 1024;
/// What even a small row costs, in the pages of its indexes.
const ROW_BYTES: u64 = 1024;

#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Room(RoomNumber),
    Task(TaskNumber),
}

/// A table that can grow large. In each condition, `?1` is the room or the task.
struct Part {
    table: &'static str,
    key: &'static str,
    /// The size of a row's large column.
    bytes: &'static str,
    of_room: &'static str,
    /// `None` if deleting the task itself deals with it.
    of_task: Option<&'static str>,
}

const IN_ROOM: &str = "room = ?1";
const OF_ROOMS_TASKS: &str = "task IN (SELECT number FROM tasks WHERE room = ?1)";
const OF_TASK: Option<&str> = Some("task = ?1");
const OF_TASKS_RECORDS: Option<&str> =
    Some("(room, seq) IN (SELECT room, seq FROM task_records WHERE task = ?1)");
const OF_TASKS_AGENTS: Option<&str> =
    Some("(room, agent) IN (SELECT room, agent FROM task_agents WHERE task = ?1)");

/// A table comes before any whose rows would take its own with them.
const PARTS: [Part; 11] = [
    Part {
        table: "images",
        key: "rowid",
        bytes: "length(content)",
        of_room: IN_ROOM,
        of_task: OF_TASKS_RECORDS,
    },
    Part {
        table: "imported_images",
        key: "rowid",
        bytes: "length(content)",
        of_room: OF_ROOMS_TASKS,
        of_task: OF_TASK,
    },
    Part {
        table: "imported_blocks",
        key: "rowid",
        bytes: "length(records)",
        of_room: OF_ROOMS_TASKS,
        of_task: OF_TASK,
    },
    Part { table: "passages", key: "rowid", bytes: "0", of_room: IN_ROOM, of_task: OF_TASK },
    Part { table: "ledger", key: "rowid", bytes: "0", of_room: IN_ROOM, of_task: OF_TASKS_AGENTS },
    Part {
        table: "calls",
        key: "room, agent, run_id, id",
        bytes: "0",
        of_room: IN_ROOM,
        of_task: OF_TASKS_AGENTS,
    },
    Part {
        table: "records",
        key: "rowid",
        bytes: "octet_length(frame) + coalesce(length(packed), 0)",
        of_room: IN_ROOM,
        of_task: OF_TASKS_RECORDS,
    },
    Part {
        table: "turns",
        key: "rowid",
        bytes: "coalesce(octet_length(prompt), 0)",
        of_room: OF_ROOMS_TASKS,
        of_task: None,
    },
    Part { table: "costs", key: "rowid", bytes: "4096", of_room: IN_ROOM, of_task: None },
    Part { table: "board", key: "room, kind, name", bytes: "0", of_room: IN_ROOM, of_task: None },
    Part { table: "tasks", key: "rowid", bytes: "16384", of_room: IN_ROOM, of_task: None },
];

/// Takes the room from its owner, and from all that could still write to it or read it.
pub(crate) fn abandon_room(db: &dyn Database, room: RoomNumber) -> Result<()> {
    for table in ["tunnels", "terminals", "approvals", "touches", "queue", "held_asks"] {
        db.execute(&format!("DELETE FROM {table} WHERE room = ?1"), params![room])?;
    }
    db.execute(
        &format!("UPDATE conversations SET task = NULL, is_deleted = 1 WHERE {OF_ROOMS_TASKS}"),
        params![room],
    )?;
    db.execute(
        "UPDATE rooms SET owner = ?2, repository = NULL, idempotency_key = NULL WHERE number = ?1",
        params![room, Owner::NOBODY],
    )
}

pub(crate) fn abandoned_room(db: &dyn Database) -> Result<Option<RoomNumber>> {
    db.optional("SELECT number FROM rooms WHERE owner = ?1", params![Owner::NOBODY])
}

/// Foreign keys delete what is left in it.
pub(crate) fn delete_room(db: &dyn Database, room: RoomNumber) -> Result<()> {
    db.execute("DELETE FROM rooms WHERE number = ?1", params![room])
}

/// Says whether there may be more.
pub(crate) fn delete_some(db: &dyn Database, scope: Scope) -> Result<bool> {
    let mut bytes = 0;
    for part in &PARTS {
        match (scope, part.of_task) {
            (Scope::Room(room), _) => part.delete(db, part.of_room, params![room], &mut bytes)?,
            (Scope::Task(task), Some(condition)) => part.delete(db, condition, params![task], &mut bytes)?,
            (Scope::Task(_), None) => {}
        }
        if bytes >= BYTES_PER_STEP {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Part {
    /// Deletes rows until `bytes` has risen to a step's worth.
    fn delete(&self, db: &dyn Database, condition: &str, scope: &[Value], bytes: &mut u64) -> Result<()> {
        let Self { table, key, bytes: size, .. } = self;
        let mut count = 0_u64;
        db.query(&format!("SELECT {size} FROM {table} WHERE {condition}"), scope, &mut |row| {
            count += 1;
            *bytes += row.get::<u64>(0)?.max(ROW_BYTES);
            Ok(if *bytes < BYTES_PER_STEP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        db.execute(
            &format!(
                "DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} WHERE {condition} LIMIT ?2)"
            ),
            &[scope, params![count]].concat(),
        )
    }
}
