//! Whether a task is archived.

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{MessageKind, Record};

use super::turns::Signal;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::transaction::Transaction;
use crate::{rooms, tables};

const ARCHIVED: Error = Error::Conflict("This task is archived. Restore it, and then try again.");

pub(crate) fn require_current(db: &dyn Database, agent: &AgentRef) -> Result<()> {
    if tables::tasks::is_archived(db, agent)? { Err(ARCHIVED) } else { Ok(()) }
}

/// An archived task comes back when its agent works on, so that no request or result goes unseen.
pub(crate) fn unarchive_on_activity(
    tx: &mut Transaction,
    task: TaskNumber,
    agent: &AgentRef,
    record: &Record,
) -> Result<()> {
    let is_activity = match record {
        Record::Message(message) => message.kind != MessageKind::Notice,
        _ => matches!(Signal::of(record), Some(Signal::Working | Signal::Output { .. })),
    };
    if is_activity && tables::tasks::is_archived(tx.db, agent)? {
        set_archived_at(tx, task, agent, None)?;
    }
    Ok(())
}

pub(crate) fn set_archived_at(
    tx: &mut Transaction,
    task: TaskNumber,
    agent: &AgentRef,
    at: Option<Timestamp>,
) -> Result<()> {
    tables::tasks::set_archived_at(tx.db, task, at)?;
    tx.announce(Change::TaskChanged(task));
    rooms::revise(tx, agent.room)
}
