//! Version 6: which agents have ended, and until when they need the user.

use crate::error::Result;
use crate::ids::AgentRef;
use crate::transaction::Transaction;
use crate::{tables, tasks};

pub(super) fn backfill(tx: &Transaction) -> Result<()> {
    for room in tables::rooms::all(tx.db)? {
        for (name, state) in tables::room_state::all(tx.db, room)? {
            tasks::store_standing(tx.db, &AgentRef { room, name }, &state)?;
        }
    }
    Ok(())
}
