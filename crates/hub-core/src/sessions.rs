//! What the hub knows of an agent's process. The log holds only the latest record of it.

use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Record, SessionRecord};
use autopilot_protocol::session::{Link, Session};

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::transaction::Transaction;
use crate::{log, tables};

fn find(db: &dyn Database, agent: &AgentRef) -> Result<Option<Session>> {
    let session = tables::room_state::agent(db, agent)?.and_then(|agent| agent.session);
    Ok(session.map(|session| session.value))
}

/// Whether the hub runs, tunnels or hooks the agent, or did. One that only posts has no session.
pub(crate) fn exists(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    Ok(find(db, agent)?.is_some())
}

pub(crate) fn get(db: &dyn Database, agent: &AgentRef) -> Result<Session> {
    Ok(find(db, agent)?.unwrap_or_default())
}

/// Appends a record only if `change` makes a difference.
pub(crate) fn update(
    tx: &mut Transaction,
    agent: &AgentRef,
    now: Timestamp,
    change: impl FnOnce(&mut Session),
) -> Result<()> {
    let stored = find(tx.db, agent)?;
    let mut session = stored.clone().unwrap_or_default();
    change(&mut session);
    // What it is compared with is masked.
    session.mask();
    if stored.as_ref() == Some(&session) {
        return Ok(());
    }
    tables::records::delete_session(tx.db, agent)?;
    let seq = log::next_seq(tx, agent.room)?;
    let record = SessionRecord { seq, agent: agent.name.clone(), created_at: now, session };
    log::append(tx, agent.room, &mut Record::Session(Box::new(record)), None)
}

pub fn set_link(tx: &mut Transaction, agent: &AgentRef, link: Link, now: Timestamp) -> Result<()> {
    update(tx, agent, now, |session| session.link = link)
}
