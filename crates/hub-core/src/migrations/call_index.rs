//! Version 4: the call index and spending, for the records that came before them.

use autopilot_domain::status;
use autopilot_protocol::room::Record;
use autopilot_protocol::room_state::RoomState;

use super::replay::for_each_record;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::transaction::Transaction;
use crate::{call_index, tables, usage};

pub(super) fn backfill(tx: &Transaction) -> Result<()> {
    for room in tables::rooms::all(tx.db)? {
        let mut state = RoomState::default();
        for_each_record(tx.db, room, |record| {
            let agent = AgentRef::new(room, record.agent());
            match &record {
                Record::ToolCall { call } => {
                    call_index::index_call(tx.db, &agent, call)?;
                }
                Record::AgentEvent { event } => {
                    call_index::index_event(tx.db, &agent, event)?;
                    usage::record(tx.db, &agent, event, || Ok(state.agents.get(&agent.name).cloned()))?;
                    state.merge(status::delta(&record).unwrap_or_default());
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(())
}
