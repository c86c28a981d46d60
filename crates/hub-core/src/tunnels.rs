//! The hub's end of each tunnel: its token, its socket, and how far its agent's updates are stored.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::menus::{Setting, SettingKind};
use autopilot_protocol::queue::QueueState;
use autopilot_protocol::repo::Target;
use autopilot_protocol::session::{Link, Origin};
use autopilot_protocol::task::Checkout;
use autopilot_protocol::tunnel::AgentCommand;

use crate::agents::NewAgent;
use crate::caller::{Caller, SecretHash};
use crate::error::{Error, Result};
use crate::ids::AgentRef;
use crate::sql::Database;
pub use crate::tables::commands::after as commands_after;
use crate::tables::tasks::NewTask;
pub use crate::tables::tunnels::{Connector, Launch, Tunnel, authenticate, find, local_conversation};
use crate::transaction::Transaction;
use crate::{agents, commands, keys, queue, rooms, sessions, tables, tasks};

const IN_USE: Error = Error::Conflict(
    "Another connector is using this tunnel. End that one, or start a new agent for a tunnel of its own.",
);
const PLANNING_MODE: &str = "plan";
const CLOSED: Error = Error::Conflict("The hub closed this tunnel. Choose New command in the overlay.");
const ENDED_WITH_HUB: &str = "The agent ended with the hub. Send a message to resume it.";
const CUT_OFF: &str = "The agent ended with the hub, in the middle of a turn. Send a message to resume it.";
const ENDED_WITH_RUNNER: &str = "The agent ended with its runner.";
const CUT_OFF_WITH_RUNNER: &str = "The agent ended with its runner, in the middle of a turn. Any request that waited \
    ended too, and an answer that was given since is not used.";

#[derive(Clone, Debug)]
pub struct NewTunnel {
    /// Chooses the agent's room, unless it has a checkout.
    pub repository: Target,
    pub agent_name: String,
    pub launch: Launch,
    pub checkout: Option<Checkout>,
    /// The agent's own id for a conversation that it is to go on with.
    pub conversation: Option<String>,
}

/// A tunnel with its new token, which is never shown again.
pub struct TunnelGrant {
    pub tunnel: Tunnel,
    pub token: String,
}

/// Registers a new agent with a tunnel of its own.
pub fn create(tx: &mut Transaction, caller: &Caller, new: &NewTunnel, now: Timestamp) -> Result<TunnelGrant> {
    let NewTunnel { repository, agent_name, launch, checkout, conversation } = new;
    let task = NewTask {
        program: launch.program(),
        conversation: conversation.as_deref(),
        folder: launch.folder(),
        checkout: checkout.as_ref(),
    };
    let repository = &rooms::target_for(tx.db, caller.owner, repository, checkout.as_ref())?;
    let agent = NewAgent { owner: caller.owner, repository, name: agent_name, origin: launch.origin(), task };
    let agent = agents::register(tx, &agent, now)?;
    open(tx, caller, &agent, launch, conversation.as_deref(), now)
}

/// Gives an agent its tunnel.
pub(crate) fn open(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    launch: &Launch,
    conversation: Option<&str>,
    now: Timestamp,
) -> Result<TunnelGrant> {
    let id = tx.host.random_uuid();
    tables::tunnels::insert(tx.db, &id, agent, launch, now)?;
    if let Some(conversation) = conversation {
        tables::tunnels::set_conversation(tx.db, &id, conversation)?;
    }
    renew_token(tx, caller, tables::tunnels::get(tx.db, &id)?, now)
}

/// Whether an agent behind a tunnel has this conversation open, or is being started by the hub to open it.
pub(crate) fn has_conversation(db: &dyn Database, conversation: &str) -> Result<bool> {
    for id in tables::tunnels::ids_of_conversation(db, conversation)? {
        let Tunnel { agent, launch, is_attached, .. } = tables::tunnels::get(db, &id)?;
        if is_attached || (launch != Launch::User && sessions::get(db, &agent)?.link == Link::Awaited) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The token before this one stops working, and its process is taken to have ended.
pub(crate) fn renew_token(
    tx: &mut Transaction,
    caller: &Caller,
    tunnel: Tunnel,
    now: Timestamp,
) -> Result<TunnelGrant> {
    tasks::require_current(tx.db, &tunnel.agent)?;
    let token = format!("apt_{}", keys::new_token(tx.host));
    tables::tunnels::set_token(tx.db, &tunnel.id, SecretHash::of(&token), &caller.key_id)?;
    close_instance(tx, &tunnel, now)?;
    sessions::set_link(tx, &tunnel.agent, Link::Awaited, now)?;
    Ok(TunnelGrant { tunnel, token })
}

/// A new process starts with its defaults, so it is told the effort that the last had, and to go on only planning.
/// No other mode is kept, since an agent always starts by asking.
fn restore_settings(tx: &mut Transaction, agent: &AgentRef) -> Result<()> {
    let settings = sessions::menus(tx.db, agent)?.settings;
    if let Some(Setting { id, value, .. }) =
        settings.into_iter().find(|setting| setting.kind == SettingKind::Effort)
    {
        commands::enqueue(tx, agent, &AgentCommand::Set { setting: id, value }, None)?;
    }
    match sessions::get(tx.db, agent)?.mode.filter(|mode| mode == PLANNING_MODE) {
        Some(mode) => commands::enqueue(tx, agent, &AgentCommand::SetMode(mode), None),
        None => Ok(()),
    }
}

/// Makes `socket` the tunnel's one socket, and returns the conversation to resume.
pub fn attach(
    tx: &mut Transaction,
    tunnel_id: &str,
    connector: &Connector,
    socket: &str,
    now: Timestamp,
) -> Result<Option<String>> {
    let tunnel = tables::tunnels::get(tx.db, tunnel_id)?;
    let is_new_process = tunnel.instance.as_ref() != Some(&connector.instance);
    if is_new_process {
        if tunnel.is_attached {
            return Err(IN_USE);
        }
        close_instance(tx, &tunnel, now)?;
        restore_settings(tx, &tunnel.agent)?;
    }
    tables::tunnels::set_socket(tx.db, tunnel_id, connector, socket)?;
    sessions::update(tx, &tunnel.agent, now, |session| {
        if is_new_process {
            session.link = Link::Awaited;
        } else if session.link == Link::Lost {
            session.link = Link::Live;
        }
    })?;
    queue::dispatch(tx, &tunnel.agent, now)?;
    Ok(tunnel.conversation)
}

/// Stores those of `updates` that are new, and returns the number of the last one that is stored.
/// They are numbered from `first`.
pub fn ingest(
    tx: &mut Transaction,
    tunnel: &Tunnel,
    socket: &str,
    first: u64,
    updates: Vec<AgentUpdate>,
    now: Timestamp,
) -> Result<u64> {
    let mut last = tables::tunnels::last_update(tx.db, &tunnel.id, socket)?.ok_or(CLOSED)?;
    let repeated = usize::try_from((last + 1).saturating_sub(first)).unwrap_or(usize::MAX);
    let mut has_gone_idle = false;
    for mut update in updates.into_iter().skip(repeated) {
        last += 1;
        has_gone_idle |= matches!(update, AgentUpdate::Turn(event) if event != TurnEvent::Began);
        // Rules go by a call's action, so only an agent on the hub's own machine may state one.
        if tunnel.launch.origin() != Origin::Local {
            update.discard_action();
        }
        match &update {
            AgentUpdate::Took(number) => acknowledge(tx, tunnel, *number, now)?,
            AgentUpdate::Returned(number) => take_back(tx, tunnel, *number, now)?,
            AgentUpdate::Conversation(id) => tables::tunnels::set_conversation(tx.db, &tunnel.id, id)?,
            AgentUpdate::Turn(TurnEvent::Ready) => sessions::set_link(tx, &tunnel.agent, Link::Live, now)?,
            _ => {}
        }
        agents::ingest(tx, &tunnel.agent, update, now)?;
    }
    if has_gone_idle {
        queue::dispatch(tx, &tunnel.agent, now)?;
    }
    tables::tunnels::set_last_update(tx.db, &tunnel.id, last)?;
    Ok(last)
}

/// Forgets a command that the agent has begun on.
fn acknowledge(tx: &mut Transaction, tunnel: &Tunnel, number: u64, now: Timestamp) -> Result<()> {
    match tables::commands::delete(tx.db, &tunnel.id, number)? {
        Some(message_seq) => queue::mark_taken(tx, &tunnel.agent, message_seq, now),
        None => Ok(()),
    }
}

/// Holds the message of a command that the agent will not begin on.
fn take_back(tx: &mut Transaction, tunnel: &Tunnel, number: u64, now: Timestamp) -> Result<()> {
    let Some(seq) = tables::commands::delete(tx.db, &tunnel.id, number)? else { return Ok(()) };
    tables::queue::set_state(tx.db, &tunnel.agent, seq, QueueState::Held, Some(queue::PAUSED))?;
    queue::dispatch(tx, &tunnel.agent, now)
}

/// Notes that a socket closed, unless another has taken its place.
pub fn detach(tx: &mut Transaction, tunnel: &Tunnel, socket: &str, now: Timestamp) -> Result<()> {
    let was_current = tables::tunnels::clear_socket(tx.db, &tunnel.id, socket)?;
    if was_current && sessions::get(tx.db, &tunnel.agent)?.link == Link::Live {
        sessions::set_link(tx, &tunnel.agent, Link::Lost, now)?;
    }
    Ok(())
}

/// Gives up on a connector that is not there to be told.
pub fn abandon(tx: &mut Transaction, tunnel: &Tunnel, reason: AgentUpdate, now: Timestamp) -> Result<()> {
    tables::tunnels::clear_token(tx.db, &tunnel.id)?;
    close_instance(tx, tunnel, now)?;
    agents::ingest(tx, &tunnel.agent, reason, now)?;
    agents::ingest(tx, &tunnel.agent, AgentUpdate::Ended, now)
}

/// For a team hub's room that wakes: detaches each tunnel whose socket is not among `open`.
pub fn detach_all_but(tx: &mut Transaction, open: &[String], now: Timestamp) -> Result<()> {
    for (id, socket) in tables::tunnels::sockets(tx.db)? {
        if !open.contains(&socket) {
            detach(tx, &tables::tunnels::get(tx.db, &id)?, &socket, now)?;
        }
    }
    Ok(())
}

/// For a hub that starts. The agents that the last hub ran went with it, and the others may come back.
pub fn recover(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    recover_with(tx, ENDED_WITH_HUB, CUT_OFF, now)
}

/// The same for a runner, which goes on with a turn by itself.
pub fn recover_runner(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    recover_with(tx, ENDED_WITH_RUNNER, CUT_OFF_WITH_RUNNER, now)
}

fn recover_with(tx: &mut Transaction, ended: &str, cut_off: &str, now: Timestamp) -> Result<()> {
    for tunnel in tables::tunnels::with_token(tx.db)? {
        match (&tunnel.launch, sessions::get(tx.db, &tunnel.agent)?.link) {
            (Launch::User, Link::Live) => sessions::set_link(tx, &tunnel.agent, Link::Lost, now)?,
            (Launch::User, _) | (_, Link::Ended) => {}
            _ => {
                let reason = if is_in_turn(tx, &tunnel)? {
                    AgentUpdate::Failed(cut_off.to_owned())
                } else {
                    AgentUpdate::Notice(ended.to_owned())
                };
                abandon(tx, &tunnel, reason, now)?;
            }
        }
    }
    tables::tunnels::clear_all_sockets(tx.db)
}

/// Ends all that was the last process's. Messages go back to the queue; an answer never is.
fn close_instance(tx: &mut Transaction, tunnel: &Tunnel, now: Timestamp) -> Result<()> {
    if is_in_turn(tx, tunnel)? {
        agents::ingest(tx, &tunnel.agent, AgentUpdate::Turn(TurnEvent::Interrupted), now)?;
    }
    tables::commands::delete_all(tx.db, &tunnel.id)?;
    queue::recall(tx, &tunnel.agent, now)?;
    tables::tunnels::clear_instance(tx.db, &tunnel.id)
}

fn is_in_turn(tx: &Transaction, tunnel: &Tunnel) -> Result<bool> {
    Ok(tables::room_state::agent(tx.db, &tunnel.agent)?.is_some_and(|agent| agent.is_in_turn()))
}
