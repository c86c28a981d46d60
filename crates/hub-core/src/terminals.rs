//! Sessions that hooks report.
//!
//! The caller decodes each payload. Its id, its updates and the decoder's new state are stored together, so a
//! payload that comes both by the socket and by the spool counts once. The state is opaque here.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::CallState;
use autopilot_protocol::session::{Link, Origin};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::{Database, MAX_INTEGER};
use crate::tables::costs::Account;
use crate::tables::tasks::NewTask;
use crate::tables::terminals::Terminal;
pub use crate::tables::terminals::watched;
use crate::transaction::Transaction;
pub use crate::working_folder::WorkingFolder;
use crate::{agents, approvals, archive, deliveries, imports, rules, sessions, tables, tasks, tunnels};

/// How long a session is watched after its last event, unless its process is known to run.
const WATCH_AFTER_EVENT: Duration = Duration::from_secs(3600);
/// A session's cost reaches its transcript as it ends.
const WATCH_AFTER_END: Duration = Duration::from_secs(10);
/// No transcript gives more than one record for this many of its bytes.
const BYTES_PER_RECORD: u64 = 40;
const FOR_EVER: Timestamp = Timestamp(MAX_INTEGER);

/// Who could answer a hook's request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Its hook is gone.
    Nobody,
    /// The call has not asked. It is only put to the rules, and starts unless one denies it.
    DenyRules,
    /// No screen is open.
    Rules,
    People,
}

#[derive(Clone, Copy, Debug)]
pub struct HookEvent<'a> {
    /// The same each time that one payload is delivered.
    pub id: &'a str,
    /// The agent's own id for the conversation.
    pub session: &'a str,
    pub program: &'a str,
    /// When the hook ran.
    pub at: Timestamp,
    pub folder: &'a WorkingFolder,
    pub audience: Audience,
    /// Whether its hook is of release 0.1.0, and so may have been run by an agent that is behind a tunnel.
    pub may_be_echo: bool,
    /// How much of a transcript it had before the hub heard of it, in bytes. An import reads that past.
    pub past_bytes: u64,
    /// Where that past ends. A line is dated a little before the hook that tells of it.
    pub past_until: Timestamp,
}

/// Whether a session's process is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Running,
    Unknown,
    Ended,
}

/// What a decoder makes of one payload.
pub struct Decoded<State> {
    pub state: State,
    pub updates: Vec<AgentUpdate>,
    pub presence: Presence,
}

/// What is known of a session before a payload.
pub enum Past<State> {
    Nothing,
    /// The hub has what was said so far: from an import, or from an agent behind a tunnel that has the conversation
    /// or went on from it.
    Elsewhere,
    Stored(State),
}

/// Stores a payload once.
///
/// Returns the agent if the hook is to wait for an answer, or has one.
pub fn ingest<State: Serialize + DeserializeOwned>(
    tx: &mut Transaction,
    event: &HookEvent,
    now: Timestamp,
    decode: impl FnOnce(Past<State>) -> Decoded<State>,
) -> Result<Option<AgentRef>> {
    let &HookEvent { session, at, folder, .. } = event;
    let is_new = tables::terminals::insert_payload(tx.db, event.id, now)?;
    let mut is_elsewhere = tunnels::has_conversation(tx.db, session)?;
    if !is_new || (is_elsewhere && event.may_be_echo) {
        return Ok(None);
    }
    let (agent, past) = match tables::terminals::get(tx.db, session)? {
        Some(Terminal { agent, .. }) if has_left(tx.db, &agent)? => {
            // It may have gone on in a copy, which has another id.
            is_elsewhere |= sessions::get(tx.db, &agent)?.link != Link::Ended;
            (None, Past::Elsewhere)
        }
        Some(Terminal { agent, state, .. }) => (Some(agent), Past::Stored(state)),
        None if is_elsewhere || imports::is_only_imported(tx.db, session)? => (None, Past::Elsewhere),
        None => (None, Past::Nothing),
    };
    let Decoded { state, updates, presence } = decode(past);
    let agent = match agent {
        Some(agent) => agent,
        None if presence == Presence::Ended => return Ok(None),
        // The terminal that a conversation has left may stay open, and is an agent only once it is used.
        None if is_elsewhere && !updates.iter().any(is_work) => return Ok(None),
        // Joining the conversation's task would take it from the agent behind the tunnel.
        None => register(tx, event, (!is_elsewhere).then_some(session))?,
    };
    if presence != Presence::Ended {
        sessions::update(tx, &agent, at, |session| {
            session.link = if presence == Presence::Running { Link::Live } else { Link::Unknown };
            session.branch = folder.branch_label().or(session.branch.take());
        })?;
        if let Some(checkout) = &folder.checkout {
            tasks::observe_checkout(tx, &agent, &folder.path, checkout)?;
        }
    }
    let mut is_asking = false;
    for mut update in updates {
        if let AgentUpdate::Call(call) = &mut update {
            let is_for_rules = matches!(event.audience, Audience::Rules | Audience::DenyRules);
            if is_for_rules && call.approval.is_some() && rules::evaluate(tx, &agent, call, at)?.is_none() {
                call.approval = None;
                if event.audience == Audience::DenyRules {
                    call.state = Some(CallState::Running);
                }
            }
            is_asking |= call.approval.is_some();
        }
        deliveries::ingest(tx, &agent, update, at)?;
    }
    let watch_until = match presence {
        Presence::Running => FOR_EVER,
        Presence::Unknown => now + WATCH_AFTER_EVENT,
        Presence::Ended => now + WATCH_AFTER_END,
    };
    let terminal = Terminal { agent, watch_until, state };
    tables::terminals::put(tx.db, session, &terminal)?;
    Ok(is_asking.then_some(terminal.agent))
}

/// Whether an agent that began in a terminal has been continued here.
fn has_left(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    Ok(sessions::get(db, agent)?.origin != Origin::Terminal)
}

fn is_work(update: &AgentUpdate) -> bool {
    matches!(update, AgentUpdate::Prompt(_) | AgentUpdate::Turn(TurnEvent::Began) | AgentUpdate::Call(_))
}

fn register(tx: &mut Transaction, event: &HookEvent, conversation: Option<&str>) -> Result<AgentRef> {
    let room = event.folder.room(tx, event.at)?;
    let agent = agents::take_name(tx.db, room, event.program)?;
    let checkout = event.folder.checkout.as_ref();
    let new = NewTask { program: Some(event.program), conversation, folder: None, checkout };
    let mut earlier = None;
    if let Some(conversation) = conversation
        && let Some(task) = tables::conversations::get(tx.db, conversation)?.and_then(|known| known.task)
    {
        earlier = Some(tables::tasks::get(tx.db, task)?);
    }
    // It was imported while its folder was gone, or it is resumed elsewhere. Its past is then imported here instead.
    let misplaced = earlier.take_if(|earlier| earlier.is_imported && earlier.agent.room != room);
    let mut past_records = event.past_bytes / BYTES_PER_RECORD;
    let mut user_title = None;
    if let Some(misplaced) = &misplaced {
        past_records = past_records.max(imports::seqs_wanted(tx.db, misplaced.number)?);
        user_title = tables::tasks::user_title(tx.db, misplaced.number)?;
        archive::delete(tx, misplaced.number, event.at)?;
    }
    let account = Account { task: tasks::start_or_resume(tx, &agent, &new, Some(event.at))?, agent };
    if let Some(misplaced) = misplaced {
        tables::costs::transfer(tx.db, misplaced.number, &account)?;
        tables::tasks::set_user_title(tx.db, account.task, user_title.as_deref())?;
    }
    if let Some(conversation) = conversation.filter(|_| earlier.is_none_or(|earlier| earlier.is_imported)) {
        imports::go_live(tx, &account, conversation, past_records, event.past_until)?;
    }
    sessions::update(tx, &account.agent, event.at, |session| session.origin = Origin::Terminal)?;
    Ok(account.agent)
}

/// Changes a session's state on news that fired no hook, and stores the updates that come of it.
pub fn update<State: Serialize + DeserializeOwned>(
    tx: &mut Transaction,
    session: &str,
    now: Timestamp,
    change: impl FnOnce(&mut State) -> Vec<AgentUpdate>,
) -> Result<()> {
    let Some(mut terminal) = tables::terminals::get(tx.db, session)? else { return Ok(()) };
    if has_left(tx.db, &terminal.agent)? {
        return Ok(());
    }
    for update in change(&mut terminal.state) {
        if matches!(update, AgentUpdate::Ended) {
            terminal.watch_until = now + WATCH_AFTER_END;
        }
        deliveries::ingest(tx, &terminal.agent, update, now)?;
    }
    tables::terminals::put(tx.db, session, &terminal)
}

/// For a hub that starts. The hooks that waited for the last hub have given up.
pub fn recover(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    for agent in tables::terminals::with_requests(tx.db)? {
        if !has_left(tx.db, &agent)? {
            approvals::withdraw_all(tx, &agent, "The hub restarted, so the terminal decides.", now)?;
        }
    }
    Ok(())
}
