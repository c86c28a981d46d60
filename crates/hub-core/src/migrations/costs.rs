//! Version 8: the ledger, and the conversations by which an import knows the tasks that were seen live.

use autopilot_domain::status;
use autopilot_domain::usage::Totals;
use autopilot_protocol::room::{EventKind, Record};
use autopilot_protocol::room_state::RoomState;

use super::replay::for_each_record;
use super::standings;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::transaction::Transaction;
use crate::{ledger, tables};

pub(super) fn backfill(tx: &Transaction) -> Result<()> {
    // Before version 4, only the log had what was spent.
    if !tables::costs::take_over_spending(tx.db)? {
        replay_metrics(tx)?;
    }
    tables::conversations::take_over_tasks(tx.db)?;
    // Agents that only post, or that fell silent, now leave the lists too.
    standings::backfill(tx)
}

fn replay_metrics(tx: &Transaction) -> Result<()> {
    for room in tables::rooms::all(tx.db)? {
        let mut state = RoomState::default();
        for_each_record(tx.db, room, |record| {
            if let Record::AgentEvent { event } = &record
                && event.kind() == EventKind::Metric
            {
                let before = state.agents.get(&event.agent).map(Totals::of).unwrap_or_default();
                ledger::enter_metric(tx, &AgentRef::new(room, &event.agent), event, before)?;
                state.merge(status::delta(&record).unwrap_or_default());
            }
            Ok(())
        })?;
    }
    Ok(())
}
