//! Version 4: the call index, for the records that came before it.

use autopilot_protocol::room::Record;

use super::replay::for_each_record;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::transaction::Transaction;
use crate::{call_index, tables};

pub(super) fn backfill(tx: &Transaction) -> Result<()> {
    for room in tables::rooms::all(tx.db)? {
        for_each_record(tx.db, room, |record| {
            let agent = AgentRef::new(room, record.agent());
            match &record {
                Record::ToolCall { call } => call_index::index_call(tx.db, &agent, call).map(drop),
                Record::AgentEvent { event } => call_index::index_event(tx.db, &agent, event).map(drop),
                _ => Ok(()),
            }
        })?;
    }
    Ok(())
}
