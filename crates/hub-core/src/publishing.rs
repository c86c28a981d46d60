//! Works out what a team hub lacks of a room that this hub publishes. [`mirror`](crate::mirror) is the other end.

use std::collections::{BTreeSet, HashMap};

use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Batch, LogEnd};
use autopilot_protocol::room::Record;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::Task;
use serde_json::value::{RawValue, to_raw_value};

use crate::change::Change;
use crate::error::{Error, Result};
use crate::fleet::privacy;
use crate::history::{self, RawRecord};
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::sql::Database;
use crate::{tables, tasks};

const RECORDS_PER_BATCH: u64 = 200;
const TASKS_PER_BATCH: usize = 100;
const NO_RULE: &str = "A rule can be saved only on the computer that runs the agent.";
const DIVERGED: Error = Error::Conflict(
    "The other hub has records of this room that this one lacks, as after restoring a backup. \
     Delete the copy there, and then publish or offer the repository again.",
);

/// How far one socket has got. It holds no record, so an outage of any length costs no memory.
#[derive(Debug)]
pub struct Outbox {
    room: RoomNumber,
    sent_seq: u64,
    sent_name: Option<String>,
    sent_tasks: HashMap<TaskNumber, Task>,
    changed_tasks: BTreeSet<TaskNumber>,
    /// Whether the list of tasks is to be compared as a whole.
    is_list_due: bool,
    is_drained: bool,
}

impl Outbox {
    /// For a team hub that has the log up to `end`, and any state of its tasks.
    pub fn resume(db: &dyn Database, room: RoomNumber, end: LogEnd) -> Result<Self> {
        let is_other_record = tables::records::created_at(db, room, end.seq)?
            .zip(end.at)
            .is_some_and(|(own, copied)| own != copied);
        if is_other_record || end.seq > tables::rooms::get(db, room)?.last_seq {
            return Err(DIVERGED);
        }
        Ok(Self {
            room,
            sent_seq: end.seq,
            sent_name: None,
            sent_tasks: HashMap::new(),
            changed_tasks: BTreeSet::new(),
            is_list_due: true,
            is_drained: false,
        })
    }

    /// Says whether there may be something new to send. `None` stands for changes that were missed.
    pub fn note(&mut self, change: Option<&Change>) -> bool {
        match change {
            Some(
                Change::Record { room, .. } | Change::RoomRenamed(room) | Change::RoomDeleted { room, .. },
            ) => {
                return *room == self.room;
            }
            Some(Change::TaskChanged(task)) => drop(self.changed_tasks.insert(*task)),
            Some(Change::TaskDeleted { room, .. }) if *room == self.room => self.is_list_due = true,
            None => self.is_list_due = true,
            Some(_) => return false,
        }
        true
    }

    /// The next batch, which is empty once the team hub has everything. It counts as sent.
    pub fn take(&mut self, db: &dyn Database, now: Timestamp) -> Result<Batch> {
        let room = tables::rooms::get(db, self.room)?;
        let mut batch = Batch::default();
        self.is_drained = false;
        if self.sent_name.as_ref() != Some(&room.name) {
            self.sent_name = Some(room.name.clone());
            batch.name = Some(room.name);
        }
        if std::mem::take(&mut self.is_list_due) {
            let (numbers, ids): (Vec<_>, _) = tasks::of_room(db, self.room)?.into_iter().unzip();
            self.changed_tasks.extend(numbers);
            batch.task_ids = Some(ids);
        }
        self.add_tasks(db, &mut batch, TASKS_PER_BATCH, now)?;
        if !self.changed_tasks.is_empty() {
            return Ok(batch);
        }
        for record in history::after(db, self.room, self.sent_seq, RECORDS_PER_BATCH)? {
            let parsed = record.parse()?;
            if let Some((task, _)) = tables::tasks::of_agent(db, &AgentRef::new(self.room, parsed.agent()))? {
                self.changed_tasks.insert(task);
            }
            self.sent_seq = record.seq;
            batch.records.push(frame_to_send(record, parsed, &room.id)?);
        }
        self.add_tasks(db, &mut batch, usize::MAX, now)?;
        self.is_drained = batch.records.is_empty() || self.sent_seq >= room.last_seq;
        Ok(batch)
    }

    /// Whether the last batch left nothing behind.
    pub fn is_drained(&self) -> bool {
        self.is_drained
    }

    fn add_tasks(
        &mut self,
        db: &dyn Database,
        batch: &mut Batch,
        limit: usize,
        now: Timestamp,
    ) -> Result<()> {
        while batch.tasks.len() < limit
            && let Some(number) = self.changed_tasks.pop_first()
        {
            let row = tables::tasks::get_if_present(db, number)?;
            if !row.is_some_and(|row| row.agent.room == self.room && !row.is_imported) {
                continue;
            }
            // The team hub works these out from the log, and they would change with each record.
            let task = Task {
                status: Status::Offline,
                attention: Vec::new(),
                last_seen: None,
                ..tasks::get(db, number, now)?
            };
            if self.sent_tasks.get(&number) != Some(&task) {
                self.sent_tasks.insert(number, task.clone());
                batch.tasks.push(task);
            }
        }
        Ok(())
    }
}

/// What a copy tells its publisher on each new socket.
pub fn end_of(db: &dyn Database, room: RoomNumber) -> Result<LogEnd> {
    let seq = tables::rooms::get(db, room)?.last_seq;
    Ok(LogEnd { seq, at: tables::records::created_at(db, room, seq)? })
}

/// Without the user's other rooms, and without rules, which the far end could not save.
fn frame_to_send(stored: RawRecord, mut record: Record, room_id: &str) -> Result<Box<RawValue>> {
    let Record::ToolCall { call } = &mut record else { return Ok(stored.frame) };
    if call.report.approval.is_none() && call.report.collisions.is_empty() {
        return Ok(stored.frame);
    }
    if let Some(approval) = call.report.approval.as_mut().filter(|approval| !approval.rules.is_empty()) {
        approval.rules.clear();
        approval.why_no_rule = Some(NO_RULE.to_owned());
    }
    privacy::keep_to_room(room_id, &mut record);
    to_raw_value(&record).map_err(|_| Error::Bug)
}
