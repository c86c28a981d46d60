//! Takes up the work that a runner was cut off in. Nobody sits at a runner to send it on.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{NewMessage, Post};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Steering};

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::transaction::Transaction;
use crate::tunnels::TunnelGrant;
use crate::{posts, queue, sessions, steering, tables, tasks};

const SENDER: &str = "Autopilot";
const GO_ON: &str = "The runner was restarted in the middle of your turn, and whatever you were running has ended. \
                     Check how far you got, and go on.";
/// The work itself may be what ends the runner.
const TRIES: u64 = 3;

#[derive(Clone, Debug)]
pub struct Unfinished {
    pub agent: AgentRef,
    is_in_turn: bool,
}

/// It must be asked before [`tunnels::recover`](crate::tunnels::recover) ends those agents.
pub fn unfinished(db: &dyn Database, now: Timestamp) -> Result<Vec<Unfinished>> {
    let mut unfinished = Vec::new();
    for agent in tables::tunnels::with_token(db)?.into_iter().map(|tunnel| tunnel.agent) {
        if sessions::get(db, &agent)?.link != Link::Ended
            && tasks::is_busy(db, &agent, now)?
            && !is_hopeless(db, &agent)?
        {
            let is_in_turn = tables::room_state::agent(db, &agent)?.is_some_and(|state| state.is_in_turn());
            unfinished.push(Unfinished { agent, is_in_turn });
        }
    }
    Ok(unfinished)
}

/// One that waits for an answer is not at work.
pub fn is_any_at_work(db: &dyn Database, now: Timestamp) -> Result<bool> {
    for Unfinished { agent, .. } in unfinished(db, now)? {
        if tables::room_state::agent(db, &agent)?
            .is_none_or(|state| assess(&state, now).status != Status::Waiting)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_hopeless(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    let Some((task, _)) = tables::tasks::of_agent(db, agent)? else { return Ok(true) };
    let Some(before) = tables::turns::count(db, task)?.checked_sub(TRIES) else { return Ok(false) };
    Ok(tables::turns::after(db, task, before, TRIES)?
        .iter()
        .all(|turn| turn.prompt.as_deref() == Some(GO_ON)))
}

/// Gives the token with which to start the agent again.
pub fn resume(
    tx: &mut Transaction,
    caller: &Caller,
    work: &Unfinished,
    now: Timestamp,
) -> Result<Option<TunnelGrant>> {
    let Unfinished { agent, is_in_turn } = work;
    if *is_in_turn {
        let to = Some(agent.name.clone());
        let message =
            NewMessage { sender: SENDER.to_owned(), content: GO_ON.to_owned(), to, ..NewMessage::default() };
        let record = posts::append(tx, agent.room, Post::Message(message), posts::Extras::default(), now)?;
        // What the user had queued was meant for after that turn.
        queue::send_now(tx, agent, record.seq(), now)?;
    }
    steering::steer(tx, caller, agent, Steering::Resume, now)
}
