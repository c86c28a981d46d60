//! Stops, ends and resumes agents.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::room_state::{Agent, Status, known};
use autopilot_protocol::session::{Link, Origin, Steering, StopDelay};
use autopilot_protocol::tunnel::AgentCommand;
use serde::de::IgnoredAny;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber};
use crate::rooms::Listed;
use crate::sql::Database;
use crate::tables::costs::Account;
use crate::transaction::Transaction;
use crate::tunnels::{self, Launch, Tunnel, TunnelGrant};
use crate::{agents, approvals, commands, deliveries, imports, queue, rooms, sessions, tables};

const NOT_IN_A_TERMINAL: Error = Error::Conflict("This agent does not run in a terminal.");
const ALREADY_HERE: Error = Error::Conflict("Another agent here already has this conversation.");
const BUSY_IN_TERMINAL: Error =
    Error::Conflict("It is at work in its terminal. Continue it here once that turn has ended.");

/// It returns a new token if the agent is to be started.
pub fn steer(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    steering: Steering,
    now: Timestamp,
) -> Result<Option<TunnelGrant>> {
    match tables::tunnels::of_agent(tx.db, agent)? {
        Some(tunnel) => steer_tunnel(tx, caller, tunnel, steering, now),
        None if steering == Steering::ContinueHere => continue_here(tx, caller, agent, now).map(Some),
        None => steer_terminal(tx, agent, &steering, now).map(|()| None),
    }
}

fn steer_terminal(tx: &mut Transaction, agent: &AgentRef, steering: &Steering, now: Timestamp) -> Result<()> {
    let session = sessions::get(tx.db, agent)?;
    match steering {
        Steering::Stop if session.can_be_stopped() => deliveries::stop(tx, agent, now),
        Steering::Pause if session.can_be_stopped() => {
            queue::hold(tx, agent, queue::PAUSED, now)?;
            deliveries::stop(tx, agent, now)
        }
        Steering::Resume if session.takes_messages() => queue::release(tx, agent, now),
        _ => Err(Error::NOT_STEERABLE),
    }
}

fn steer_tunnel(
    tx: &mut Transaction,
    caller: &Caller,
    tunnel: Tunnel,
    steering: Steering,
    now: Timestamp,
) -> Result<Option<TunnelGrant>> {
    let agent = &tunnel.agent.clone();
    let has_ended = sessions::get(tx.db, agent)?.link == Link::Ended;
    let awaits_user = tunnel.launch == Launch::User && !tunnel.is_attached;
    match steering {
        Steering::Resume if has_ended || awaits_user => {
            let grant = tunnels::renew_token(tx, caller, tunnel, now)?;
            queue::release(tx, agent, now)?;
            return Ok(Some(grant));
        }
        Steering::Resume => queue::release(tx, agent, now)?,
        Steering::ContinueHere => return Err(NOT_IN_A_TERMINAL),
        _ if has_ended => {}
        Steering::End if !tunnel.is_attached => {
            tunnels::abandon(tx, &tunnel, AgentUpdate::Notice("The tunnel was closed.".to_owned()), now)?;
        }
        Steering::End => interrupt(tx, agent, &AgentCommand::End, now)?,
        Steering::Stop => interrupt(tx, agent, &AgentCommand::Stop, now)?,
        Steering::Pause => {
            queue::hold(tx, agent, queue::PAUSED, now)?;
            interrupt(tx, agent, &AgentCommand::Stop, now)?;
        }
        Steering::SetMode { mode } => commands::enqueue(tx, agent, &AgentCommand::SetMode(mode), None)?,
        Steering::Set { setting, value } => {
            let settings = sessions::menus(tx.db, agent)?.settings;
            let Some(known) = settings.iter().find(|known| known.id == setting) else {
                return Err(Invalid::new("setting", "must be the id of one of the agent's settings").into());
            };
            if known.choices.iter().all(|choice| choice.value != value) {
                return Err(Invalid::new("value", "must be one of the setting's choices").into());
            }
            commands::enqueue(tx, agent, &AgentCommand::Set { setting, value }, None)?;
        }
    }
    Ok(None)
}

/// The agent keeps its name, its thread and its queue. Whatever its terminal does later is another agent's.
fn continue_here(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    now: Timestamp,
) -> Result<TunnelGrant> {
    caller.require_host()?;
    let (number, _) = tables::tasks::of_agent(tx.db, agent)?.ok_or(NOT_IN_A_TERMINAL)?;
    let task = tables::tasks::get(tx.db, number)?;
    let imported = task.conversation.filter(|_| task.is_imported);
    let conversation = tables::terminals::session_of(tx.db, agent)?.or(imported).ok_or(NOT_IN_A_TERMINAL)?;
    let (program, folder) = task.program.zip(task.folder).ok_or(Error::NotFound("folder of the session"))?;
    if tunnels::has_conversation(tx.db, &conversation)? {
        return Err(ALREADY_HERE);
    }
    if task.is_imported {
        imports::go_live(tx, &Account { task: number, agent: agent.clone() }, &conversation, 0, now)?;
    }
    // One whose process cannot be seen is given up for gone once it is no longer watched.
    if deliveries::standing::<IgnoredAny>(tx.db, &conversation, now)?.is_some() {
        if tables::room_state::agent(tx.db, agent)?.is_some_and(|agent| agent.is_in_turn()) {
            return Err(BUSY_IN_TERMINAL);
        }
        let notice = "The conversation goes on here. Its terminal will not show that, so close it there.";
        agents::ingest(tx, agent, AgentUpdate::Notice(notice.to_owned()), now)?;
    }
    deliveries::close(tx, agent, now)?;
    // Its row stays, to show that what is in its transcript has been reported.
    tables::terminals::stop_watching(tx.db, &conversation)?;
    let last_seq = tables::rooms::last_seq(tx.db, agent.room)?;
    sessions::update(tx, agent, now, |session| {
        session.origin = Origin::Local;
        session.taken_seq = last_seq;
        session.terminal = None;
        // Over ACP, its models may have other names.
        session.model = None;
    })?;
    let grant = tunnels::open(tx, caller, agent, &Launch::Hub { program, folder }, Some(&conversation), now)?;
    queue::release(tx, agent, now)?;
    Ok(grant)
}

/// Puts a queued message first, and returns a new token if its agent is to be started for it.
pub fn send_now(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    seq: u64,
    now: Timestamp,
) -> Result<Option<TunnelGrant>> {
    if !sessions::get(tx.db, agent)?.takes_messages() {
        return Err(Error::NOT_STEERABLE);
    }
    let grant = wake(tx, caller, agent, now)?;
    queue::send_now(tx, agent, seq, now)?;
    Ok(grant)
}

/// Returns the token with which to start the agent again, if it is one of the hub's own and has ended, or was
/// imported.
pub fn wake(
    tx: &mut Transaction,
    caller: &Caller,
    agent: &AgentRef,
    now: Timestamp,
) -> Result<Option<TunnelGrant>> {
    if tables::tasks::is_imported(tx.db, agent)? {
        return continue_here(tx, caller, agent, now).map(Some);
    }
    let Some(tunnel) = tables::tunnels::of_agent(tx.db, agent)? else { return Ok(None) };
    if tunnel.launch == Launch::User || sessions::get(tx.db, agent)?.link != Link::Ended {
        return Ok(None);
    }
    tunnels::renew_token(tx, caller, tunnel, now).map(Some)
}

/// Ends the turn of each agent that is at work in the room, as far as the hub can.
pub fn stop_all(tx: &mut Transaction, room: RoomNumber, now: Timestamp) -> Result<Vec<StopResult>> {
    let summary = rooms::summary(tx.db, room, Listed::Live, now)?;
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

/// The same for a room in which nobody can be stopped from here, for the reason in `obstacle`.
pub fn cannot_stop_any(
    db: &dyn Database,
    room: RoomNumber,
    obstacle: &str,
    now: Timestamp,
) -> Result<Vec<StopResult>> {
    let summary = rooms::summary(db, room, Listed::Live, now)?;
    let at_work = summary.agents.into_iter().filter(|(_, state)| is_at_work(state, now));
    let result = |(agent, _)| StopResult {
        room_id: summary.id.clone(),
        agent,
        obstacle: Some(obstacle.to_owned()),
        has_queue: false,
        after_seq: summary.last_seq,
    };
    Ok(at_work.map(result).collect())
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
    Delay(StopDelay),
    Queue,
}

impl Obstacle {
    fn advice(self) -> &'static str {
        match self {
            Self::Terminal => "It runs in a terminal. Press Esc there.",
            Self::OnlyReports => "It only reports here. Stop it where it runs.",
            Self::TunnelDown => "Its tunnel is down. It stops if it comes back.",
            Self::Delay(StopDelay::NextCall) => {
                "It stops only at its next tool call. To stop it sooner, press Esc in its terminal."
            }
            Self::Delay(StopDelay::Dialog) => {
                "It cannot be stopped while its terminal asks. Refuse the request there."
            }
            Self::Queue => "Its turn was ended, but it goes on to your queued messages. End it in its room.",
        }
    }
}

fn stop(tx: &mut Transaction, agent: &AgentRef, state: &Agent, now: Timestamp) -> Result<Option<Obstacle>> {
    match (tables::tunnels::of_agent(tx.db, agent)?, known(&state.session)) {
        (Some(tunnel), _) => {
            interrupt(tx, agent, &AgentCommand::Stop, now)?;
            if !tunnel.is_attached {
                return Ok(Some(Obstacle::TunnelDown));
            }
        }
        (None, Some(session)) if session.can_be_stopped() => {
            // It cannot be ended from here, so nothing else would keep it from going on.
            steer_terminal(tx, agent, &Steering::Pause, now)?;
            // The hook of a request that waits here takes the stop.
            let is_asking_here = !tables::approvals::ids_of_agent(tx.db, agent)?.is_empty();
            let is_asking = assess(state, now).status == Status::Waiting;
            let delay = session.terminal.as_ref().and_then(|terminal| terminal.stop_delay);
            let delay = delay.filter(|delay| !is_asking_here && (is_asking || *delay == StopDelay::NextCall));
            return Ok(delay.map(Obstacle::Delay));
        }
        (None, Some(_)) => return Ok(Some(Obstacle::Terminal)),
        (None, None) => return Ok(Some(Obstacle::OnlyReports)),
    }
    let has_prompts = queue::list(tx.db, agent)?.iter().any(|message| !message.state.awaits_user());
    Ok(has_prompts.then_some(Obstacle::Queue))
}

/// Queues a command that stops the agent, and takes its requests back.
fn interrupt(tx: &mut Transaction, agent: &AgentRef, command: &AgentCommand, now: Timestamp) -> Result<()> {
    commands::enqueue(tx, agent, command, None)?;
    approvals::withdraw_all(tx, agent, "The agent was told to stop.", now)
}
