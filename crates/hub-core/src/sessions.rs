//! What the hub knows of an agent's process. The log holds only the latest record of it.

use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_protocol::menus::Menus;
use autopilot_protocol::room::{Record, SessionRecord};
use autopilot_protocol::session::{Fact, Link, Origin, Session};

use crate::error::{Error, Result};
use crate::ids::AgentRef;
use crate::sql::Database;
pub use crate::tables::menus::{get as menus, last_offered_models};
use crate::transaction::Transaction;
use crate::{log, tables, tasks};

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

/// The agent's folder, if that is on the hub's machine. What the far end of a tunnel calls its folder is not.
pub fn local_folder(db: &dyn Database, agent: &AgentRef) -> Result<String> {
    let session = find(db, agent)?.ok_or(Error::NotFound("agent"))?;
    let obstacle = match (session.origin, session.folder) {
        (Origin::Local | Origin::Terminal, Some(folder)) => return Ok(folder),
        (Origin::Local | Origin::Terminal, None) => "This agent has yet to say where it works.",
        (Origin::Tunnel | Origin::Worker, _) => {
            "The hub cannot see this agent's folder, which is behind a tunnel. A path that you type still reaches it."
        }
    };
    Err(Error::Unavailable(obstacle.to_owned()))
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

pub(crate) fn learn(tx: &mut Transaction, agent: &AgentRef, mut fact: Fact, now: Timestamp) -> Result<()> {
    fact.mask();
    match &fact {
        Fact::Title(title) if tasks::is_preamble(tx.db, agent, title)? => return Ok(()),
        Fact::Settings(settings) => {
            tables::menus::put(tx.db, agent, &Menus { settings: settings.clone(), ..menus(tx.db, agent)? })?;
        }
        Fact::Commands(commands) => {
            tables::menus::put(tx.db, agent, &Menus { commands: commands.clone(), ..menus(tx.db, agent)? })?;
        }
        _ => {}
    }
    update(tx, agent, now, |session| session.learn(fact))
}

pub fn set_link(tx: &mut Transaction, agent: &AgentRef, link: Link, now: Timestamp) -> Result<()> {
    update(tx, agent, now, |session| session.link = link)
}
