//! Stops, ends and resumes agents.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::room_state::{Agent, Status, known};
use autopilot_protocol::session::{Link, Steering};
use autopilot_protocol::tunnel::AgentCommand;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber};
use crate::transaction::Transaction;
use crate::tunnels::{self, Launch, Tunnel, TunnelGrant};
use crate::{approvals, commands, rooms, sessions, tables};

pub enum Steered {
    Done(Tunnel),
    /// The agent is to be started again, with this token.
    Restart(TunnelGrant),
}

pub fn steer(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    steering: Steering,
    now: Timestamp,
) -> Result<Steered> {
    let tunnel = tables::tunnels::of_agent(tx.db, agent)?.ok_or(Error::NOT_STEERABLE)?;
    let has_ended = sessions::get(tx.db, agent)?.link == Link::Ended;
    let awaits_user = tunnel.launch == Launch::User && !tunnel.is_attached;
    match steering {
        Steering::Resume if has_ended || awaits_user => {
            return tunnels::renew_token(tx, caller, tunnel, now).map(Steered::Restart);
        }
        Steering::Resume => {}
        _ if has_ended => {}
        Steering::End if !tunnel.is_attached => {
            tunnels::abandon(tx, &tunnel, AgentUpdate::Notice("The tunnel was closed.".to_owned()), now)?;
        }
        Steering::End => interrupt(tx, agent, &AgentCommand::End, now)?,
        Steering::Stop => interrupt(tx, agent, &AgentCommand::Stop, now)?,
        Steering::SetMode { mode } => commands::enqueue(tx, agent, &AgentCommand::SetMode(mode), None)?,
    }
    Ok(Steered::Done(tunnel))
}

/// Returns the token with which to start the agent again, if it is one of the hub's own and has ended.
pub fn wake(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    now: Timestamp,
) -> Result<Option<TunnelGrant>> {
    let tunnel = tables::tunnels::of_agent(tx.db, agent)?.ok_or(Error::NOT_STEERABLE)?;
    if tunnel.launch == Launch::User || sessions::get(tx.db, agent)?.link != Link::Ended {
        return Ok(None);
    }
    tunnels::renew_token(tx, caller, tunnel, now).map(Some)
}

/// Ends the turn of each agent that is at work in the room, as far as the hub can.
pub fn stop_all(tx: &mut Transaction, room: RoomNumber, now: Timestamp) -> Result<Vec<StopResult>> {
    let summary = rooms::summary(tx.db, room)?;
    let mut stop_results = Vec::new();
    for (name, state) in summary.agents {
        if is_at_work(&state, now) {
            let obstacle = stop(tx, &AgentRef::new(room, &name), &state, now)?;
            stop_results.push(StopResult {
                room_id: summary.id.clone(),
                agent: name,
                obstacle: obstacle.map(|obstacle| obstacle.advice().to_owned()),
                has_queue: obstacle == Some(Obstacle::Queue),
                after_seq: summary.last_seq,
            });
        }
    }
    Ok(stop_results)
}

fn is_at_work(agent: &Agent, now: Timestamp) -> bool {
    let link = known(&agent.session).map(|session| session.link);
    let status = assess(agent, now).status;
    let may_be_there = status != Status::Offline || matches!(link, Some(Link::Live | Link::Lost));
    may_be_there && (agent.is_in_turn() || (status == Status::Stuck && link.is_none()))
}

/// Why an agent may go on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Obstacle {
    Terminal,
    OnlyReports,
    TunnelDown,
    Queue,
}

impl Obstacle {
    fn advice(self) -> &'static str {
        match self {
            Self::Terminal => "It runs in a terminal. Press Esc there.",
            Self::OnlyReports => "It only reports here. Stop it where it runs.",
            Self::TunnelDown => "Its tunnel is down. It stops if it comes back.",
            Self::Queue => "Its turn was ended, but it goes on to your queued messages. End it in its room.",
        }
    }
}

fn stop(tx: &mut Transaction, agent: &AgentRef, state: &Agent, now: Timestamp) -> Result<Option<Obstacle>> {
    let Some(tunnel) = tables::tunnels::of_agent(tx.db, agent)? else {
        return Ok(Some(match state.session {
            Some(_) => Obstacle::Terminal,
            None => Obstacle::OnlyReports,
        }));
    };
    interrupt(tx, agent, &AgentCommand::Stop, now)?;
    if !tunnel.is_attached {
        return Ok(Some(Obstacle::TunnelDown));
    }
    let queue = tables::commands::after(tx.db, &tunnel.id, 0)?;
    let has_prompts = queue.iter().any(|(_, command)| matches!(command, AgentCommand::Prompt { .. }));
    Ok(has_prompts.then_some(Obstacle::Queue))
}

/// Queues a command that stops the agent, and takes its requests back.
fn interrupt(tx: &mut Transaction, agent: &AgentRef, command: &AgentCommand, now: Timestamp) -> Result<()> {
    commands::enqueue(tx, agent, command, None)?;
    approvals::withdraw_all(tx, agent, "The agent was told to stop.", now)
}
