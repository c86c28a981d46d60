//! Makes tasks of the sessions that agents have kept in their own files. The embedder reads and decodes those.
//!
//! An imported thread is not part of its room's log. Months of history would bury the room's channel, and as rows
//! they would take twice the space. It is stored in compressed blocks that only its task's pages read.
//!
//! A session is always read from its start, and gives the same blocks as far as it has not changed. So an import
//! can be repeated or cut short at any point, and a file that has grown costs the database only its new end.
//! Once its files have lost something, what is stored stays, and only what they say of later times is added.

mod destination;
mod thread;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room_state::{Agent, Latest, Status};
use autopilot_protocol::session::{Link, Session};
use autopilot_text::redact::redact;

pub use self::destination::Destination;
use self::destination::ThreadPlace;
pub use self::thread::{Batch, Builder};
use self::thread::{Ending, PreparedBlock};
use crate::change::Change;
use crate::error::Result;
use crate::ids::{AgentRef, Owner, TaskNumber};
use crate::sql::Database;
pub use crate::tables::conversations::fingerprints;
use crate::tables::costs::Account;
pub use crate::tables::imported::Sizes;
use crate::tables::imported::{Kept, Limits};
use crate::tables::passages::{Entry, Source};
use crate::tables::preferences::Preference;
use crate::tables::tasks::NewTask;
use crate::tasks::TurnChange;
use crate::transaction::Transaction;
use crate::working_folder::WorkingFolder;
use crate::{agents, ledger, rooms, tables, tasks};

/// Room for what a session has gained since it was last imported.
const SPARE_SEQS: u64 = 1_000;
const MATCHES_NO_FILES: &str = "failed";

/// A session in which something was asked.
#[derive(Clone, Debug)]
pub struct FoundSession {
    pub program: &'static str,
    pub conversation: String,
    /// `None` if its files do not say.
    pub folder: Option<WorkingFolder>,
    pub began_at: Timestamp,
    pub changed_at: Timestamp,
    /// Of the transcripts that can be read.
    pub sizes: Sizes,
    /// When its files were made. Of two sessions that list the same request, the older counts it.
    pub known_since: Timestamp,
    /// Its first prompt, unmasked.
    pub opening: Option<String>,
}

pub fn is_following(db: &dyn Database) -> Result<bool> {
    Ok(tables::preferences::get(db, Preference::IsFollowing)?.unwrap_or(false))
}

pub fn set_following(tx: &mut Transaction, is_following: bool) -> Result<()> {
    tables::preferences::set(tx.db, Preference::IsFollowing, &is_following)
}

/// Notes that a session was read, which spares reading it again for as long as its files have this `fingerprint`.
pub fn note_read(tx: &mut Transaction, conversation: &str, fingerprint: &str) -> Result<()> {
    tables::conversations::set_fingerprint(tx.db, conversation, Some(fingerprint))
}

/// Notes that a session could not be read whole. It is then not offered as new, but the next import tries it again.
pub fn note_failure(tx: &mut Transaction, conversation: &str) -> Result<()> {
    note_read(tx, conversation, MATCHES_NO_FILES)
}

/// Whether the session has a task that the hub has never seen live.
pub(crate) fn is_only_imported(db: &dyn Database, conversation: &str) -> Result<bool> {
    let task = tables::conversations::get(db, conversation)?.and_then(|known| known.task);
    task.map_or(Ok(false), |task| Ok(tables::tasks::get(db, task)?.is_imported))
}

/// Finds the session's task, or makes one. It gives nothing if the user has deleted that task.
pub fn begin(tx: &mut Transaction, found: &FoundSession, now: Timestamp) -> Result<Option<Destination>> {
    let known = tables::conversations::get(tx.db, &found.conversation)?;
    if known.as_ref().is_some_and(|known| known.is_deleted) {
        return Ok(None);
    }
    let known_task = known.and_then(|known| known.task);
    let task = match known_task {
        Some(task) => task,
        None => add_task(tx, found, now)?,
    };
    keep_what_is_lost(tx.db, task, found)?;
    let row = tables::tasks::get(tx.db, task)?;
    Ok(Some(Destination {
        is_new: known_task.is_none(),
        conversation: found.conversation.clone(),
        known_since: found.known_since,
        account: Account { task, agent: row.agent },
        room_id: row.room_id,
        thread: thread_place(tx.db, task, &found.conversation)?,
    }))
}

/// Stores the next batch of each of some sessions, and says for each whether it did. One whose task has gone live or
/// been deleted since [`begin`] is to be read afresh.
///
/// Each call adds a segment to the search indexes, so a few large calls are much less work than many small ones.
pub fn store(tx: &mut Transaction, batches: Vec<(Destination, Batch)>, now: Timestamp) -> Result<Vec<bool>> {
    let mut entries = Vec::new();
    let store_one = |(to, batch)| store_batch(tx, &to, batch, &mut entries, now);
    let are_stored = batches.into_iter().map(store_one).collect::<Result<_>>()?;
    tables::passages::insert(tx.db, &entries)?;
    Ok(are_stored)
}

/// It leaves the batch's `entries` for the caller to index.
fn store_batch(
    tx: &mut Transaction,
    to: &Destination,
    batch: Batch,
    entries: &mut Vec<(Source, Entry)>,
    now: Timestamp,
) -> Result<bool> {
    let task = to.account.task;
    let known = tables::conversations::get(tx.db, &to.conversation)?.filter(|known| !known.is_deleted);
    if known.and_then(|known| known.task) != Some(task)
        || thread_place(tx.db, task, &to.conversation)? != to.thread
    {
        return Ok(false);
    }
    let has_new_costs = ledger::enter_charges(tx, &to.account, &batch.charges, to.known_since, now)?;
    let mut has_new_records = store_blocks(tx.db, &to.account, batch.blocks, entries)?;
    if let Some(ending) = &batch.ending {
        tables::conversations::set_fingerprint(tx.db, &to.conversation, Some(&ending.fingerprint))?;
        if let Some(place) = &to.thread {
            has_new_records |= delete_from(tx.db, task, ending.last_seq + 1)?;
            if place.limits.is_none() {
                store_ending(tx.db, &to.account, place, ending, now)?;
            }
        }
    }
    if has_new_records {
        tables::imported::revise(tx.db, task)?;
    }
    if has_new_costs || has_new_records {
        tx.announce(Change::TaskChanged(task));
    }
    Ok(true)
}

/// Readies a task whose conversation the hub sees live from now on for what was said before. Call it before the
/// task gets a live record, with an upper bound on the records of that past.
pub(crate) fn go_live(
    tx: &Transaction,
    account: &Account,
    conversation: &str,
    past_records: u64,
    live_from: Timestamp,
) -> Result<()> {
    let Account { task, agent } = account;
    let seqs = seqs_wanted(tx.db, *task)?.max(past_records);
    if seqs == 0 {
        return Ok(());
    }
    let seq_limit = tables::rooms::reserve(tx.db, agent.room, seqs)?;
    tables::imported::insert_thread(tx.db, *task, conversation, &agent.name)?;
    tables::imported::set_limits(tx.db, *task, Limits { live_from, seq_limit })?;
    // An import can be ahead of hooks that were spooled.
    tables::turns::delete_started_from(tx.db, *task, live_from)?;
    tables::tasks::set_imported(tx.db, *task, false)?;
    tables::conversations::set_fingerprint(tx.db, conversation, None)
}

/// How many sequence numbers the task's imported thread may come to need.
pub(crate) fn seqs_wanted(db: &dyn Database, task: TaskNumber) -> Result<u64> {
    Ok(tables::imported::thread(db, task)?.map_or(0, |thread| thread.last_seq + SPARE_SEQS))
}

/// An agent's own clean-up removes old files, such as a subagent's, while their session goes on.
fn keep_what_is_lost(db: &dyn Database, task: TaskNumber, found: &FoundSession) -> Result<()> {
    let thread =
        tables::imported::thread(db, task)?.filter(|thread| thread.conversation == found.conversation);
    let Some(thread) = thread else { return Ok(()) };
    let before = tables::imported::replace_sizes(db, task, &found.sizes)?;
    if before.iter().all(|(id, bytes)| found.sizes.get(id).is_some_and(|now| now >= bytes)) {
        return Ok(());
    }
    let last = tables::imported::Reader::default().record(db, task, thread.last_seq)?;
    let Some(until) = last.and_then(|record| record.created_at()) else { return Ok(()) };
    tables::imported::set_kept(db, task, Kept { last_seq: thread.last_seq, until })
}

fn thread_place(db: &dyn Database, task: TaskNumber, conversation: &str) -> Result<Option<ThreadPlace>> {
    let thread = tables::imported::thread(db, task)?.filter(|thread| thread.conversation == conversation);
    Ok(thread.map(|thread| ThreadPlace { agent: thread.agent, limits: thread.limits, kept: thread.kept }))
}

/// The task gets no checkout, since what is in that today says nothing of it.
fn add_task(tx: &mut Transaction, found: &FoundSession, now: Timestamp) -> Result<TaskNumber> {
    let repository = found.folder.as_ref().unwrap_or(&WorkingFolder::unknown()).target(tx.db)?;
    let room = rooms::for_repository(tx, Owner::HOST, &repository, now)?;
    let agent = agents::take_name(tx.db, room, found.program)?;
    let folder = found.folder.as_ref().map(|folder| redact(&folder.path).into_owned());
    let new = NewTask {
        program: Some(found.program),
        conversation: Some(&found.conversation),
        folder: folder.as_deref(),
        checkout: None,
    };
    let task = tasks::start_or_resume(tx, &agent, &new, Some(found.began_at))?;
    tables::tasks::set_imported(tx.db, task, true)?;
    tables::imported::insert_thread(tx.db, task, &found.conversation, &agent.name)?;
    tables::imported::revise(tx.db, task)?;
    tasks::apply_prompt(tx.db, task, &redact(found.opening.as_deref().unwrap_or_default()))?;
    let session = Session { link: Link::Ended, folder, ..Session::default() };
    // Retention goes by this time until all of the session is read.
    store_state(tx.db, &agent, session, 0, found.changed_at.min(now))?;
    Ok(task)
}

/// Says whether any was new.
fn store_blocks(
    db: &dyn Database,
    Account { task, agent }: &Account,
    blocks: Vec<PreparedBlock>,
    entries: &mut Vec<(Source, Entry)>,
) -> Result<bool> {
    let source = Source { room: agent.room, task: Some(*task), is_imported: true };
    let mut last_seq = None;
    for PreparedBlock { block, entries: own_entries, images } in blocks {
        if last_seq.is_none() {
            if tables::imported::has_block(db, *task, &block)? {
                continue;
            }
            delete_from(db, *task, block.first_seq)?;
        }
        last_seq = Some(block.last_seq);
        tables::imported::insert_block(db, *task, &block)?;
        images.into_iter().try_for_each(|images| images.store_imported(db, *task))?;
        entries.extend(own_entries.into_iter().map(|entry| (source, entry)));
    }
    let Some(last_seq) = last_seq else { return Ok(false) };
    tables::rooms::reserve(db, agent.room, last_seq)?;
    Ok(true)
}

/// Says whether there was anything from `seq` on.
fn delete_from(db: &dyn Database, task: TaskNumber, seq: u64) -> Result<bool> {
    let Some(first_seq) = tables::imported::delete_from(db, task, seq)? else { return Ok(false) };
    tables::passages::delete_imported_from(db, task, first_seq)?;
    Ok(true)
}

fn store_ending(
    db: &dyn Database,
    Account { task, agent }: &Account,
    place: &ThreadPlace,
    ending: &Ending,
    now: Timestamp,
) -> Result<()> {
    tables::turns::delete_after(db, *task, place.kept.map_or(0, |kept| kept.last_seq))?;
    if let Some(title) = &ending.session.title {
        tables::tasks::set_title(db, *task, title)?;
    }
    tables::tasks::set_branch(db, *task, ending.session.branch.as_deref())?;
    for (change, prompt) in &ending.turns {
        match *change {
            TurnChange::Opened { first_seq, prompt_seq, at } => {
                tables::turns::open(db, *task, first_seq, prompt_seq, prompt.as_deref(), at)?;
            }
            TurnChange::Closed { last_seq, outcome, at } => {
                tables::turns::close(db, *task, last_seq, outcome, at)?
            }
        }
    }
    store_state(db, agent, ending.session.clone(), ending.last_seq, ending.at.min(now))
}

/// It says nothing of how the last turn ended, so the inbox has no news of it.
fn store_state(db: &dyn Database, agent: &AgentRef, session: Session, seq: u64, at: Timestamp) -> Result<()> {
    let state = Agent {
        last_seen: Some(Latest { seq, value: at }),
        said: Some(Latest { seq, value: Status::Offline }),
        session: Some(Latest { seq, value: session }),
        ..Agent::default()
    };
    tables::room_state::put(db, agent.room, &agent.name, &state)?;
    tasks::store_standing(db, agent, &state)
}
