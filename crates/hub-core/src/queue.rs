//! Each agent's queue of messages.
//!
//! A message stays in the hub until its agent can begin on it, so until then it can be withdrawn or put first.
//! [`dispatch`] sends the next one through a tunnel. For a session in a terminal, the embedder does the
//! sending, with [`deliveries`](crate::deliveries).

use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_protocol::arguments::shorten;
use autopilot_protocol::queue::{Prompt, QueueState, QueuedMessage};
use autopilot_protocol::room::{Invalid, Record, Taken};
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::Link;
use autopilot_protocol::tunnel::AgentCommand;

use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::AgentRef;
use crate::sql::Database;
pub use crate::tables::queue::{list, prompt};
use crate::transaction::Transaction;
use crate::{commands, log, sessions, tables, tasks};

/// Every client is sent the whole queue each time that it changes.
const LENGTH_LIMIT: usize = 100;
pub(crate) const PAUSED: &str = "You stopped the agent.";
const FULL: Error = Error::Conflict(
    "This agent has 100 messages waiting, which is the most. Withdraw some, or let it catch up.",
);
const ALREADY_SENT: Error =
    Error::Conflict("That message is not waiting any more: it went to the agent or was withdrawn first.");

/// Queues the prompt of the message `seq`. Call [`dispatch`] once that message is in the log.
pub(crate) fn push(tx: &mut Transaction, agent: &AgentRef, seq: u64, prompt: &Prompt) -> Result<()> {
    tasks::require_current(tx.db, agent)?;
    let session = sessions::get(tx.db, agent)?;
    if !session.takes_messages() {
        return Err(Error::NOT_STEERABLE);
    }
    if !prompt.images.is_empty() && !session.takes_images() {
        return Err(Invalid::new("images", "cannot be sent to this agent, which takes only text").into());
    }
    if list(tx.db, agent)?.len() >= LENGTH_LIMIT {
        return Err(FULL);
    }
    let mut masked = prompt.clone();
    masked.mask();
    let message = QueuedMessage { seq, state: QueueState::Waiting, preview: preview(&masked), remark: None };
    tables::queue::insert(tx.db, agent, &message, &masked)?;
    if masked != *prompt {
        tables::queue::insert_original(tx.db, agent, seq, prompt)?;
    }
    Ok(())
}

fn preview(prompt: &Prompt) -> String {
    match prompt.images.len() {
        0 => shorten(&prompt.text),
        1 => shorten(&format!("[1 image] {}", prompt.text)),
        count => shorten(&format!("[{count} images] {}", prompt.text)),
    }
}

/// The message to send next: an urgent one, or else the oldest that waits, unless another is on its way.
pub fn next(db: &dyn Database, agent: &AgentRef) -> Result<Option<QueuedMessage>> {
    let queue = list(db, agent)?;
    let first = |state| queue.iter().find(|message| message.state == state).cloned();
    let is_free = first(QueueState::Sent).is_none();
    Ok(first(QueueState::Urgent).or_else(|| first(QueueState::Waiting).filter(|_| is_free)))
}

/// Sends the next message if the agent can take it, and tells everyone how the queue now stands.
pub(crate) fn dispatch(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    match tables::tunnels::of_agent(tx.db, agent)? {
        None => tx.announce(Change::CommandQueued(agent.clone())),
        Some(tunnel) if !tunnel.is_attached => {}
        Some(tunnel) if tunnel.is_paced => send_next(tx, agent)?,
        Some(_) => {
            for message in list(tx.db, agent)?.iter().filter(|message| message.state != QueueState::Sent) {
                send(tx, agent, message)?;
            }
        }
    }
    publish(tx, agent, now)
}

fn send_next(tx: &mut Transaction, agent: &AgentRef) -> Result<()> {
    if sessions::get(tx.db, agent)?.link != Link::Live {
        return Ok(());
    }
    let is_idle = !is_working(tx.db, agent)?;
    while let Some(message) =
        next(tx.db, agent)?.filter(|message| is_idle || message.state == QueueState::Urgent)
    {
        send(tx, agent, &message)?;
    }
    Ok(())
}

fn send(tx: &mut Transaction, agent: &AgentRef, message: &QueuedMessage) -> Result<()> {
    let mut prompt =
        Prompt { is_urgent: message.state == QueueState::Urgent, ..prompt(tx.db, agent, message.seq)? };
    if let Some(note) = tables::agent_notes::get(tx.db, agent)?.filter(|_| prompt.takes_context()) {
        tasks::note_preamble(tx.db, agent, &note)?;
        prompt.context = Some([note].into_iter().chain(prompt.context).collect::<Vec<_>>().join("\n\n"));
    }
    commands::enqueue(tx, agent, &AgentCommand::Prompt(prompt), Some(message.seq))?;
    tables::queue::set_state(tx.db, agent, message.seq, QueueState::Sent, None)
}

/// Open calls do not count: one may go on in the background, and then no end of a turn follows it.
pub(crate) fn is_working(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    Ok(tables::room_state::agent(db, agent)?
        .is_some_and(|agent| known(&agent.said) == Some(&Status::Working)))
}

pub fn set_state(
    tx: &mut Transaction,
    agent: &AgentRef,
    seq: u64,
    state: QueueState,
    remark: Option<&str>,
    now: Timestamp,
) -> Result<()> {
    tables::queue::set_state(tx.db, agent, seq, state, remark)?;
    publish(tx, agent, now)
}

/// The agent has begun on the message `seq`.
pub fn mark_taken(tx: &mut Transaction, agent: &AgentRef, seq: u64, now: Timestamp) -> Result<()> {
    if !tables::queue::contains(tx.db, agent, seq)? {
        return Ok(());
    }
    if tables::agent_notes::get(tx.db, agent)?.is_some() && prompt(tx.db, agent, seq)?.takes_context() {
        tables::agent_notes::delete(tx.db, agent)?;
    }
    tables::queue::delete(tx.db, agent, seq)?;
    append_taken(tx, agent, seq, false, now)?;
    let queue = listed(tx.db, agent)?;
    sessions::update(tx, agent, now, |session| {
        session.taken_seq = session.taken_seq.max(seq);
        session.queue = queue;
    })
}

/// Deletes a message that has not been sent, and returns it as it was written.
pub fn withdraw(tx: &mut Transaction, agent: &AgentRef, seq: u64, now: Timestamp) -> Result<Prompt> {
    require_unsent(tx.db, agent, seq)?;
    let prompt = prompt(tx.db, agent, seq)?;
    tables::queue::delete(tx.db, agent, seq)?;
    tasks::delete_message(tx.db, agent, seq)?;
    append_taken(tx, agent, seq, true, now)?;
    publish(tx, agent, now)?;
    Ok(prompt)
}

pub(crate) fn send_now(tx: &mut Transaction, agent: &AgentRef, seq: u64, now: Timestamp) -> Result<()> {
    require_unsent(tx.db, agent, seq)?;
    tables::queue::set_state(tx.db, agent, seq, QueueState::Urgent, None)?;
    dispatch(tx, agent, now)
}

/// Keeps the messages that have not been sent from going by themselves, for the reason in `remark`.
pub(crate) fn hold(tx: &mut Transaction, agent: &AgentRef, remark: &str, now: Timestamp) -> Result<()> {
    change_states(tx, agent, &[QueueState::Waiting, QueueState::Urgent], QueueState::Held, Some(remark))?;
    publish(tx, agent, now)
}

pub(crate) fn release(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    change_states(tx, agent, &[QueueState::Held], QueueState::Waiting, None)?;
    dispatch(tx, agent, now)
}

/// For when the process that messages were sent to is gone without having taken them.
pub(crate) fn recall(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    change_states(tx, agent, &[QueueState::Sent], QueueState::Waiting, None)?;
    publish(tx, agent, now)
}

/// Copies the queue into the agent's session, where clients see it.
fn publish(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    let queue = listed(tx.db, agent)?;
    sessions::update(tx, agent, now, |session| session.queue = queue)
}

/// A connector that is not paced keeps the queue itself, so nothing can be done with it here.
fn listed(db: &dyn Database, agent: &AgentRef) -> Result<Vec<QueuedMessage>> {
    match tables::tunnels::of_agent(db, agent)? {
        Some(tunnel) if !tunnel.is_paced => Ok(Vec::new()),
        _ => list(db, agent),
    }
}

fn change_states(
    tx: &Transaction,
    agent: &AgentRef,
    from: &[QueueState],
    to: QueueState,
    remark: Option<&str>,
) -> Result<()> {
    for message in list(tx.db, agent)?.iter().filter(|message| from.contains(&message.state)) {
        tables::queue::set_state(tx.db, agent, message.seq, to, remark)?;
    }
    Ok(())
}

fn require_unsent(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<()> {
    let is_unsent = |message: &QueuedMessage| message.seq == seq && message.state != QueueState::Sent;
    if list(db, agent)?.iter().any(is_unsent) { Ok(()) } else { Err(ALREADY_SENT) }
}

fn append_taken(
    tx: &mut Transaction,
    agent: &AgentRef,
    message_seq: u64,
    is_withdrawn: bool,
    now: Timestamp,
) -> Result<()> {
    let seq = log::next_seq(tx, agent.room)?;
    let taken = Taken { seq, message_seq, agent: agent.name.clone(), created_at: now, is_withdrawn };
    log::append(tx, agent.room, &mut Record::Taken(taken), None)
}
