//! Each tunnel's queue of commands for its agent.

use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Record, Taken};
use autopilot_protocol::tunnel::AgentCommand;

use crate::change::Change;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::tables::tunnels::Tunnel;
use crate::transaction::Transaction;
use crate::{log, sessions, tables};

/// Queues a command, if the agent has a tunnel. The agent gets it exactly, so any secret in it is kept until then.
///
/// A prompt has the sequence number of its message.
pub(crate) fn enqueue(
    tx: &mut Transaction,
    agent: &AgentRef,
    command: &AgentCommand,
    message_seq: Option<u64>,
) -> Result<()> {
    let mut masked = command.clone();
    masked.mask();
    if let Some(number) = tables::commands::insert(tx.db, agent, &masked, message_seq)?
        && masked != *command
    {
        tables::originals::insert_command(tx.db, number, command)?;
    }
    tx.announce(Change::CommandQueued(agent.clone()));
    Ok(())
}

/// Takes a command that the agent has begun on off its queue.
pub(crate) fn acknowledge(tx: &mut Transaction, tunnel: &Tunnel, number: u64, now: Timestamp) -> Result<()> {
    let Some(message_seq) = tables::commands::delete(tx.db, &tunnel.id, number)? else { return Ok(()) };
    let agent = &tunnel.agent;
    let seq = log::next_seq(tx, agent.room)?;
    let taken = Taken { seq, message_seq, agent: agent.name.clone(), created_at: now };
    log::append(tx, agent.room, &mut Record::Taken(taken), None)?;
    sessions::update(tx, agent, now, |session| session.taken_seq = message_seq)
}
