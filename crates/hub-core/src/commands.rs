//! Each tunnel's queue of commands for its agent.

use autopilot_domain::mask::Mask;
use autopilot_protocol::tunnel::AgentCommand;

use crate::change::Change;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::tables;
use crate::transaction::Transaction;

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
