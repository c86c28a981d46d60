//! Registers agents, and stores their updates as their room's records.

use autopilot_domain::update;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, CUT_SHORT};
use autopilot_protocol::op::CallReport;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{MessageKind, Post};
use autopilot_protocol::session::{Link, Origin};
use autopilot_text::plain::first_characters;

use crate::calls::{self, Source};
use crate::error::Result;
use crate::ids::{AgentRef, Owner, RoomNumber};
use crate::log::Extras;
use crate::rules::{self, RuleDecision};
use crate::sql::Database;
use crate::tables::tasks::NewTask;
use crate::transaction::Transaction;
use crate::{approvals, ledger, messages, posts, queue, rooms, sessions, tables, tasks, terminal_answers};

/// In characters, before any number is added.
const NAME_LENGTH: usize = 60;

#[derive(Clone, Copy, Debug)]
pub struct NewAgent<'a> {
    pub owner: Owner,
    /// Chooses its room.
    pub repository: &'a Target,
    /// If this is taken, it gets `name-2`, `name-3` and so on.
    pub name: &'a str,
    pub origin: Origin,
    pub task: NewTask<'a>,
}

/// Adds an agent to its repository's room, with a task.
pub fn register(tx: &mut Transaction, new: &NewAgent, now: Timestamp) -> Result<AgentRef> {
    let room = rooms::for_repository(tx, new.owner, new.repository, now)?;
    let agent = take_name(tx.db, room, new.name)?;
    tasks::start_or_resume(tx, &agent, &new.task, Some(now))?;
    sessions::update(tx, &agent, now, |session| session.origin = new.origin)?;
    Ok(agent)
}

/// `name`, or else the first of `name-2`, `name-3` and so on that no agent of the room has ever had.
pub(crate) fn take_name(db: &dyn Database, room: RoomNumber, name: &str) -> Result<AgentRef> {
    let stem = first_characters(name, NAME_LENGTH);
    let mut number = tables::agent_numbers::highest(db, room, stem)?;
    let agent = loop {
        number += 1;
        let agent =
            AgentRef::new(room, if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") });
        if tables::room_state::agent(db, &agent)?.is_none() {
            break agent;
        }
    };
    tables::agent_numbers::raise(db, room, stem, number)?;
    Ok(agent)
}

/// Nothing is masked until it is stored, so rules go by a request as it was made.
pub fn ingest(tx: &mut Transaction, agent: &AgentRef, mut update: AgentUpdate, now: Timestamp) -> Result<()> {
    let decision = match &mut update {
        AgentUpdate::Call(report) => rules::evaluate(tx, agent, report, now)?,
        _ => None,
    };
    update::fit(&mut update);
    append_event(tx, agent, &update, now)?;
    match update {
        AgentUpdate::Prompt(content) => messages::append_prompt(tx, agent, content, now),
        AgentUpdate::Text { id, kind, text } => messages::append_chunk(tx, agent, id, kind, text, now),
        AgentUpdate::TextEnd => messages::finish_stream(tx, agent, now),
        AgentUpdate::TextEndBefore { run_id, id } => {
            let call = tables::calls::get(tx.db, agent, &run_id, &id)?;
            messages::finish_stream_before(tx, agent, call.map(|call| call.call_seq), now)
        }
        AgentUpdate::Image(image) => messages::append_image(tx, agent, image, now),
        AgentUpdate::Notice(text) => messages::append(tx, agent, MessageKind::Notice, text, now),
        AgentUpdate::CutShort => messages::append(tx, agent, MessageKind::Notice, CUT_SHORT.to_owned(), now),
        AgentUpdate::Failed(text) => messages::append(tx, agent, MessageKind::Error, text, now),
        AgentUpdate::Call(report) => append_call(tx, agent, *report, decision, now),
        AgentUpdate::Withdraw { approval, reason } => approvals::withdraw(tx, agent, &approval, &reason, now),
        AgentUpdate::Session(fact) => sessions::learn(tx, agent, fact, now),
        AgentUpdate::Ended => {
            sessions::set_link(tx, agent, Link::Ended, now)?;
            queue::recall(tx, agent, now)?;
            queue::hold(tx, agent, "The agent ended first.", now)
        }
        AgentUpdate::Conversation(id) => tasks::set_conversation(tx, agent, &id),
        AgentUpdate::Usage(usage) => ledger::enter_usage(tx, agent, &usage, now),
        AgentUpdate::Charge(charge) => ledger::enter_live(tx, agent, &[charge], now),
        AgentUpdate::Turn(_) | AgentUpdate::Todo { .. } | AgentUpdate::Took(_) | AgentUpdate::Returned(_) => {
            Ok(())
        }
    }
}

/// Appends the agent event that stands for `update`, if one does.
fn append_event(tx: &mut Transaction, agent: &AgentRef, update: &AgentUpdate, now: Timestamp) -> Result<()> {
    let Some(event) = update::event(update, &agent.name) else { return Ok(()) };
    if event.ends_run() {
        messages::finish_stream(tx, agent, now)?;
    }
    posts::append(tx, agent.room, Post::Event(event), Extras::default(), now)?;
    Ok(())
}

fn append_call(
    tx: &mut Transaction,
    agent: &AgentRef,
    mut report: CallReport,
    decision: Option<RuleDecision>,
    now: Timestamp,
) -> Result<()> {
    // Only the hub says these.
    report.decision = None;
    report.collisions.clear();
    terminal_answers::record(tx, agent, &report, now)?;
    terminal_answers::note_missed_denial(tx, agent, &report, now)?;
    let record =
        calls::append(tx, agent, report, Source::Agent { color: None, extras: Extras::default() }, now)?;
    match decision {
        Some(decision) => rules::enforce(tx, agent, record.seq(), decision),
        None => Ok(()),
    }
}
