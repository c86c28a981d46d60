//! Decides which checkpoints a task needs, and how far each can be trusted.
//!
//! A checkpoint is taken while the agent goes on. It still shows the start of a turn exactly if no file that
//! differs from the checkpoint before has changed since the turn began, which the files' own times tell.

use std::collections::BTreeSet;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{Snapshot, TakenCheckpoint};
use autopilot_protocol::review::{Coverage, FileChange, LineCount, ObjectId};
use autopilot_protocol::task::Turn;

use super::state::touch;
use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, Json};
use crate::tables;
pub use crate::tables::checkpoints::{TurnRecord, first, first_turns_after, get, since};
use crate::transaction::Transaction;

/// Over a longer gap, files may have changed and changed back, or been committed.
const GAP_LIMIT: Duration = Duration::from_secs(10);
/// Linux stamps files with a clock that ticks this coarsely.
const FILE_CLOCK_TICK_MS: i64 = 4;
/// An agent's last write and the end of its turn reach the hub by different ways.
const END_TOLERANCE: Duration = Duration::from_millis(100);
/// For each turn.
const STORED_PATH_LIMIT: usize = 2_000;

/// The edges of turns that one snapshot is to serve.
#[derive(Debug)]
pub struct Due {
    /// A turn that has ended since its first checkpoint.
    ending: Option<(Turn, TurnRecord)>,
    /// The last turn, if it has no checkpoint. It may have ended too.
    starting: Option<Turn>,
    /// The last snapshot that the task has.
    pub previous: Option<ObjectId>,
}

/// A checkpoint, with times by the hub's clock.
pub struct Taken {
    pub checkpoint: TakenCheckpoint,
    pub asked_at: Timestamp,
    pub answered_at: Timestamp,
}

impl Taken {
    fn has_change_after(&self, time: Timestamp) -> bool {
        self.checkpoint.quiet_ms.is_some_and(|quiet| time + Duration::from_millis(quiet) < self.answered_at)
    }
}

pub fn due(db: &dyn Database, task: TaskNumber) -> Result<Option<Due>> {
    let turn = |number: u64| {
        Ok::<_, crate::Error>(tables::turns::after(db, task, number.saturating_sub(1), 1)?.pop())
    };
    let count = tables::turns::count(db, task)?;
    let last = tables::checkpoints::last(db, task)?;
    let previous = last.as_ref().and_then(|(_, record)| record.after.as_ref().or(record.before.as_ref()));
    let previous = previous.map(|snapshot| snapshot.tree.clone());
    let starting = if last.as_ref().is_none_or(|(number, _)| *number < count) { turn(count)? } else { None };
    let ending = match last.filter(|(_, record)| record.awaits_end()) {
        Some((number, record)) => turn(number)?.filter(|turn| !turn.is_open()).map(|turn| (turn, record)),
        None => None,
    };
    Ok((starting.is_some() || ending.is_some()).then_some(Due { ending, starting, previous }))
}

impl Due {
    /// Whether a snapshot taken `now` could say anything of these turns.
    pub fn is_worth_a_snapshot(&self, now: Timestamp) -> bool {
        self.ending.is_some() || self.starting.as_ref().is_some_and(|turn| !is_long_over(turn, now))
    }

    pub fn ends_a_turn(&self) -> bool {
        self.ending.is_some() || self.starting.as_ref().is_some_and(|turn| !turn.is_open())
    }

    /// Each turn's record, given the snapshot if there is one. `prompt_sent_at` is when an agent behind a tunnel
    /// was last given a prompt, which is a little before it says that it has begun.
    pub fn resolve(
        self,
        taken: Option<&Taken>,
        prompt_sent_at: Option<Timestamp>,
    ) -> Vec<(Turn, TurnRecord)> {
        let mut records = Vec::new();
        if let Some((turn, record)) = self.ending {
            let next = self.starting.as_ref().filter(|next| next.number == turn.number + 1);
            let ended_at = turn.ended_at.or(next.map(|next| next.started_at));
            records.push((turn, finish(record, taken, ended_at)));
        }
        if let Some(turn) = self.starting {
            let record = begin(&turn, taken, prompt_sent_at);
            let record = if turn.is_open() { record } else { finish(record, taken, turn.ended_at) };
            records.push((turn, record));
        }
        records
    }
}

fn is_long_over(turn: &Turn, now: Timestamp) -> bool {
    !turn.is_open() && now.since(turn.ended_at.unwrap_or(turn.started_at)) > GAP_LIMIT
}

fn begin(turn: &Turn, taken: Option<&Taken>, prompt_sent_at: Option<Timestamp>) -> TurnRecord {
    let Some(taken) = taken.filter(|taken| !is_long_over(turn, taken.asked_at)) else {
        return TurnRecord::new(None, Coverage::Missing);
    };
    let own_prompt = prompt_sent_at.filter(|sent_at| turn.started_at.since(*sent_at) < GAP_LIMIT);
    let began_at = own_prompt.map_or(turn.started_at, |sent_at| sent_at.min(turn.started_at));
    if taken.asked_at.since(began_at) > GAP_LIMIT
        || taken.has_change_after(began_at.shifted(-FILE_CLOCK_TICK_MS))
    {
        TurnRecord::new(Some(Snapshot::of_tree(taken.checkpoint.previous.clone())), Coverage::LateStart)
    } else {
        TurnRecord::new(Some(taken.checkpoint.snapshot.clone()), Coverage::Exact)
    }
}

fn finish(record: TurnRecord, taken: Option<&Taken>, ended_at: Option<Timestamp>) -> TurnRecord {
    let Some(taken) = taken.filter(|_| record.before.is_some()) else {
        return TurnRecord { coverage: Coverage::Missing, ..record };
    };
    let is_late = taken.has_change_after(ended_at.unwrap_or_default() + END_TOLERANCE);
    let coverage =
        if is_late && record.coverage == Coverage::Exact { Coverage::LateEnd } else { record.coverage };
    TurnRecord { after: Some(taken.checkpoint.snapshot.clone()), coverage, ..record }
}

/// `files` are what differs between the record's snapshots, if it has both.
pub fn store(
    tx: &mut Transaction,
    task: TaskNumber,
    turn: &Turn,
    mut record: TurnRecord,
    files: Option<&[FileChange]>,
    now: Timestamp,
) -> Result<()> {
    let mut paths = None;
    if let Some(files) = files {
        record.files = files.len() as u64;
        record.lines = LineCount::of_files(files);
        record.others =
            tables::checkpoints::others_at_work(tx.db, task, turn.started_at, turn.ended_at.unwrap_or(now))?;
        if files.len() <= STORED_PATH_LIMIT {
            paths = Some(files.iter().flat_map(FileChange::paths).cloned().collect());
        }
    }
    tables::checkpoints::put(tx.db, task, turn.number, &record, paths.as_ref())?;
    touch(tx, task)
}

/// The paths that changed during the turns from `first` on, if that is known of each of them.
pub fn paths_since(db: &dyn Database, task: TaskNumber, first: u64) -> Result<Option<BTreeSet<String>>> {
    let turns = tables::checkpoints::paths(db, task, first)?;
    if turns.len() as u64 + first <= tables::turns::count(db, task)? {
        return Ok(None);
    }
    let lists: Option<Vec<_>> = turns.into_iter().collect();
    Ok(lists.map(|lists| lists.into_iter().flat_map(|Json(paths)| paths).collect()))
}
