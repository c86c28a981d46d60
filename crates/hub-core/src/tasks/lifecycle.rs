//! Starts tasks, and keeps them up with their records.

use autopilot_protocol::Timestamp;
use autopilot_protocol::arguments::one_line;
use autopilot_protocol::room::{EventKind, Record, SenderType};
use autopilot_protocol::session::{Link, Session};
use autopilot_protocol::task::Turn;
use autopilot_text::plain::first_characters;

use super::turns::{self, Signal, TurnChange};
use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables;
use crate::tables::tasks::{NewTask, TurnState};
use crate::transaction::Transaction;

/// In characters, of a title that is taken from a prompt.
const TITLE_LENGTH: usize = 80;

/// Gives a new agent its task: the room's task of the same conversation, or else a new one.
pub(crate) fn start_or_resume(
    tx: &Transaction,
    agent: &AgentRef,
    new: &NewTask,
    created_at: Option<Timestamp>,
) -> Result<TaskNumber> {
    if let Some(conversation) = new.conversation
        && let Some(task) = tables::tasks::of_conversation(tx.db, agent.room, conversation)?
    {
        tables::tasks::add_agent(tx.db, task, agent)?;
        return Ok(task);
    }
    let task = tables::tasks::insert(tx.db, &tx.host.random_uuid(), agent, new, created_at)?;
    tables::tasks::add_agent(tx.db, task, agent)?;
    if let Some(conversation) = new.conversation {
        tables::conversations::link(tx.db, conversation, task)?;
    }
    if let Some(checkout) = new.checkout {
        tables::tasks::set_checkout(tx.db, task, checkout)?;
        tables::tasks::set_branch(tx.db, task, checkout.branch.as_deref())?;
    }
    Ok(task)
}

pub(crate) fn set_conversation(tx: &Transaction, agent: &AgentRef, conversation: &str) -> Result<()> {
    let Some((task, _)) = tables::tasks::of_agent(tx.db, agent)? else { return Ok(()) };
    tables::tasks::set_conversation(tx.db, task, conversation)?;
    tables::conversations::link(tx.db, conversation, task)
}

#[derive(Clone, Copy)]
pub(crate) struct Applied {
    pub task: TaskNumber,
    pub has_turn_changed: bool,
}

/// Applies a record that is from or for `agent`, and lists it under the agent's task.
///
/// `is_queued` tells whether a prompt went to the agent's queue, and so has not reached the agent yet.
pub(crate) fn apply_record(
    tx: &Transaction,
    agent: &AgentRef,
    record: &Record,
    is_queued: impl FnOnce() -> Result<bool>,
) -> Result<Option<Applied>> {
    let Some((task, state_before)) = find_or_start(tx, agent, record)? else { return Ok(None) };
    let mut signal = Signal::of(record);
    match record {
        Record::Message(prompt) if prompt.to.is_some() => {
            apply_prompt(tx.db, task, &prompt.content)?;
            if is_queued()? {
                signal = None;
            }
        }
        Record::Session(record) => apply_session(tx.db, task, agent, &record.session)?,
        _ => {}
    }
    let mut has_turn_changed = false;
    if let Some(signal) = signal {
        let mut state = state_before.clone();
        let at = record.created_at().unwrap_or_default();
        for change in turns::advance(&mut state, &agent.name, signal, record.seq(), at) {
            store_turn(tx.db, task, agent, change)?;
            has_turn_changed = true;
        }
        if state != state_before {
            tables::tasks::set_turn_state(tx.db, task, &state)?;
        }
    }
    let is_heartbeat = matches!(record, Record::AgentEvent { event } if event.kind() == EventKind::Heartbeat);
    if !is_heartbeat {
        tables::task_records::insert(tx.db, task, agent.room, record.seq())?;
    }
    Ok(Some(Applied { task, has_turn_changed }))
}

/// Takes a message to `agent` out of the log and out of its task.
pub(crate) fn delete_message(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<()> {
    tables::records::delete_message(db, agent.room, seq)?;
    tables::tasks::of_agent(db, agent)?
        .map_or(Ok(()), |(task, _)| tables::task_records::delete(db, task, seq))
}

/// Closes the turn of an agent that is gone without a word. Nothing says when or how that ended.
pub(crate) fn abandon_turn(tx: &Transaction, agent: &AgentRef) -> Result<()> {
    let Some((task, _)) = tables::tasks::of_agent(tx.db, agent)? else { return Ok(()) };
    let last_seq = tables::rooms::last_seq(tx.db, agent.room)?;
    tables::turns::close(tx.db, task, last_seq, None, None)?;
    tables::tasks::set_turn_state(tx.db, task, &TurnState::default())
}

/// An agent that only posts to the API starts its task with its first event or call. A message alone makes
/// no agent, and a person's message is a task's only if it is addressed to the agent.
fn find_or_start(
    tx: &Transaction,
    agent: &AgentRef,
    record: &Record,
) -> Result<Option<(TaskNumber, TurnState)>> {
    if let Record::Message(message) = record {
        let is_for_room = message.to.is_none() && message.sender_type == SenderType::Human;
        return if is_for_room { Ok(None) } else { tables::tasks::of_agent(tx.db, agent) };
    }
    if let Some(found) = tables::tasks::of_agent(tx.db, agent)? {
        return Ok(Some(found));
    }
    let task = start_or_resume(tx, agent, &NewTask::default(), record.created_at())?;
    Ok(Some((task, TurnState::default())))
}

pub(crate) fn apply_prompt(db: &dyn Database, task: TaskNumber, prompt: &str) -> Result<()> {
    let words = one_line(first_characters(prompt, Turn::PROMPT_LENGTH));
    if words.is_empty() {
        return Ok(());
    }
    tables::tasks::set_first_prompt_if_absent(db, task, first_characters(&words, TITLE_LENGTH))
}

fn apply_session(db: &dyn Database, task: TaskNumber, agent: &AgentRef, session: &Session) -> Result<()> {
    if let Some(title) = &session.title {
        tables::tasks::set_title(db, task, title)?;
    }
    if let Some(folder) = &session.folder {
        tables::tasks::set_folder_if_absent(db, task, folder)?;
    }
    // Until it is live, an agent names its default model and not the task's. A terminal's is only reported.
    let has_chosen = session.is_steerable() && session.link == Link::Live;
    if let Some(model) = session.model.as_ref().filter(|_| has_chosen) {
        tables::tasks::update_chosen_model(db, task, &model.value)?;
    }
    if matches!(session.link, Link::Awaited | Link::Live) {
        tables::tasks::set_current_agent(db, task, &agent.name)?;
    }
    Ok(())
}

fn store_turn(db: &dyn Database, task: TaskNumber, agent: &AgentRef, change: TurnChange) -> Result<()> {
    match change {
        TurnChange::Closed { last_seq, outcome, at } => tables::turns::close(db, task, last_seq, outcome, at),
        TurnChange::Opened { first_seq, prompt_seq, at } => {
            let message = match prompt_seq {
                Some(seq) => tables::records::message(db, agent.room, seq)?,
                None => None,
            };
            let prompt =
                message.as_ref().map(|message| first_characters(&message.content, Turn::PROMPT_LENGTH));
            tables::turns::open(db, task, first_seq, prompt_seq, prompt, at)?;
            tables::tasks::set_current_agent(db, task, &agent.name)
        }
    }
}
