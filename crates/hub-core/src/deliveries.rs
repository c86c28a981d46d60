//! Messages and stops on their way to a session in a terminal. The embedder carries them.
//!
//! A message is marked as sent before it leaves, and is taken only on the session's own word. One whose fate is
//! unknown waits for the user, so none is lost and none goes twice by itself.

use autopilot_domain::mask::Mask;
use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::queue::{Prompt, QueueState, QueuedMessage};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Session};
use autopilot_text::plain::plain;
use serde::de::DeserializeOwned;

use crate::change::Change;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::transaction::Transaction;
use crate::{agents, queue, sessions, tables};

pub const UNCONFIRMED: &str =
    "It was handed over, but the agent never confirmed it. Look at its terminal before you send it again.";
/// What may be put before a message so that it is not run as a command.
pub const QUOTE_MARK: char = '>';

/// How a terminal session stands.
pub struct Standing<State> {
    pub agent: AgentRef,
    pub state: State,
    pub session: Session,
    pub is_working: bool,
    /// Whether a request of its own waits for an answer.
    pub is_asking: bool,
    /// The message to send next.
    pub next: Option<QueuedMessage>,
}

/// It gives nothing once the session has ended, has been continued here, or is no longer watched.
pub fn standing<State: DeserializeOwned>(
    db: &dyn Database,
    session: &str,
    now: Timestamp,
) -> Result<Option<Standing<State>>> {
    let Some(terminal) = tables::terminals::get(db, session)? else { return Ok(None) };
    let agent = terminal.agent;
    let session = sessions::get(db, &agent)?;
    if session.link == Link::Ended || terminal.watch_until <= now {
        return Ok(None);
    }
    let (is_working, next) = (queue::is_working(db, &agent)?, queue::next(db, &agent)?);
    let state = tables::room_state::agent(db, &agent)?;
    let is_asking = state.is_some_and(|state| assess(&state, now).status == Status::Waiting);
    Ok(Some(Standing { agent, state: terminal.state, session, is_working, is_asking, next }))
}

/// Marks `message` as sent and gives its text, unless something else has happened to it since it was read.
pub fn claim(
    tx: &mut Transaction,
    agent: &AgentRef,
    message: &QueuedMessage,
    now: Timestamp,
) -> Result<Option<String>> {
    if !change_state(tx, agent, message, QueueState::Sent, None, now)? {
        return Ok(None);
    }
    Ok(Some(text_of(&queue::prompt(tx.db, agent, message.seq)?)))
}

/// Returns false, and does nothing, if `message` has left its state or its agent has left the terminal.
pub fn change_state(
    tx: &mut Transaction,
    agent: &AgentRef,
    message: &QueuedMessage,
    state: QueueState,
    remark: Option<&str>,
    now: Timestamp,
) -> Result<bool> {
    let is_same = |queued: &QueuedMessage| (queued.seq, queued.state) == (message.seq, message.state);
    if !queue::list(tx.db, agent)?.iter().any(is_same) || sessions::get(tx.db, agent)?.is_steerable() {
        return Ok(false);
    }
    queue::set_state(tx, agent, message.seq, state, remark, now)?;
    Ok(true)
}

/// Asks for the turn to be stopped, if one is under way.
pub(crate) fn stop(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    let is_working = queue::is_working(tx.db, agent)?;
    tx.announce(Change::CommandQueued(agent.clone()));
    sessions::update(tx, agent, now, |session| session.is_stopping = is_working)
}

/// Forgets the stop that was asked for, if it still is, and tells the thread why.
pub fn abandon_stop(tx: &mut Transaction, agent: &AgentRef, notice: String, now: Timestamp) -> Result<()> {
    if !sessions::get(tx.db, agent)?.is_stopping {
        return Ok(());
    }
    end_stop(tx, agent, now)?;
    agents::ingest(tx, agent, AgentUpdate::Notice(notice), now)
}

/// Stores an update of a terminal session, which may be the receipt for a message or the end of a stop.
pub(crate) fn ingest(
    tx: &mut Transaction,
    agent: &AgentRef,
    update: AgentUpdate,
    now: Timestamp,
) -> Result<()> {
    match &update {
        AgentUpdate::Prompt(text) => {
            if let Some(message) = receipted(tx.db, agent, text)? {
                return queue::mark_taken(tx, agent, message.seq, now);
            }
            // What the user types there is their later word.
            end_stop(tx, agent, now)?;
        }
        AgentUpdate::Turn(TurnEvent::Began) => {}
        AgentUpdate::Turn(_) => end_stop(tx, agent, now)?,
        AgentUpdate::Ended => close(tx, agent, now)?,
        _ => {}
    }
    agents::ingest(tx, agent, update, now)
}

/// For a session from whose terminal nothing more will be heard.
pub(crate) fn close(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    for message in queue::list(tx.db, agent)?.iter().filter(|message| message.state == QueueState::Sent) {
        queue::set_state(tx, agent, message.seq, QueueState::Unconfirmed, Some(UNCONFIRMED), now)?;
    }
    end_stop(tx, agent, now)
}

fn end_stop(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    sessions::update(tx, agent, now, |session| session.is_stopping = false)
}

/// The agent's message that was reported as `prompt`. A receipt may come after it was given up.
pub fn receipted(db: &dyn Database, agent: &AgentRef, prompt: &str) -> Result<Option<QueuedMessage>> {
    let queue = queue::list(db, agent)?;
    let in_state = |state| queue.iter().filter(move |message| message.state == state);
    for message in in_state(QueueState::Sent).chain(in_state(QueueState::Unconfirmed)) {
        if essence(&text_of(&queue::prompt(db, agent, message.seq)?)) == essence(prompt) {
            return Ok(Some(message.clone()));
        }
    }
    Ok(None)
}

/// It has no control characters but line breaks and tabs, so it can end no paste and press no key.
fn text_of(prompt: &Prompt) -> String {
    let parts = Vec::from_iter(prompt.context.as_deref().into_iter().chain([prompt.text.as_str()]));
    plain(&parts.join("\n\n").replace("\r\n", "\n").replace('\r', "\n")).trim().to_owned()
}

/// What is left of a text that has been through a composer, and perhaps through the spool, which masks.
fn essence(text: &str) -> String {
    let mut text = text.to_owned();
    text.mask();
    text.retain(|character| !character.is_whitespace());
    text.trim_start_matches(QUOTE_MARK).to_owned()
}
