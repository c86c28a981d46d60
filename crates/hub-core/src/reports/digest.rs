//! What each agent did since some moment.
//!
//! This comes from the call index. The log is read only at known places: for that moment, and for diffs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use autopilot_protocol::Timestamp;
use autopilot_protocol::digest::{AgentDigest, ChangedFile, Digest, Edit, Run, Since, TestResult, TestRun};
use autopilot_protocol::op::{CallState, Diff};
use autopilot_protocol::room_state::{RoomState, known};

use super::time::seq_at;
use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::Database;
use crate::tables::call_index::IndexedCall;
use crate::test_commands::TestCommand;
use crate::{ledger, paths, tables};

/// For each agent. A call's own card has what is left out.
const DIFF_BYTES: usize = 512 * 1024;

/// An agent, with its calls in the period.
struct AgentCalls<'a> {
    agent: AgentRef,
    folder: Option<&'a str>,
    calls: Vec<IndexedCall>,
}

/// The time in which a call waited for a person.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Wait {
    from: Timestamp,
    to: Timestamp,
    call: u64,
}

/// The last record that a digest leaves out.
pub fn last_seq_before(db: &dyn Database, room: RoomNumber, since: Since) -> Result<u64> {
    match since {
        Since::Seq(seq) => Ok(seq),
        Since::Time(time) => seq_at(db, room, time),
    }
}

pub fn digest(db: &dyn Database, room: RoomNumber, since: Since, now: Timestamp) -> Result<Digest> {
    let since_seq = last_seq_before(db, room, since)?;
    let since = match since {
        Since::Seq(seq) => tables::records::time_at(db, room, seq)?,
        Since::Time(time) => Some(time),
    };
    let names = tables::room_state::active_agents(db, room, since_seq, since.unwrap_or_default())?;
    let state = tables::room_state::of_agents(db, room, names)?;
    let mut everyone = Vec::new();
    for (name, agent_state) in &state.agents {
        let agent = AgentRef::new(room, name);
        let folder = known(&agent_state.session).and_then(|session| session.folder.as_deref());
        let calls = tables::call_index::active_after(db, &agent, since_seq)?;
        everyone.push(AgentCalls { agent, folder, calls });
    }
    let mut agents = Vec::new();
    for own in &everyone {
        let AgentCalls { agent, calls, .. } = own;
        let last_test = calls.iter().rev().find_map(|call| Some((call, test_command(call)?)));
        let waits = waits(calls, since.unwrap_or_default(), now);
        let account = AgentDigest {
            agent: String::new(),
            call_count: calls.len() as u64,
            first_call: calls.first().map(|call| call.summary.seq),
            files: changed_files(db, own)?,
            evidence: None,
            unfixed: unfixed(calls),
            last_test: last_test.and_then(|(call, command)| test_run(call, command)),
            edited_after_test: last_test
                .map(|(test, _)| edits_after(test, own.folder, &everyone))
                .unwrap_or_default(),
            lost_calls: calls
                .iter()
                .filter(|call| call.summary.state == CallState::Lost)
                .map(|call| call.summary.seq)
                .collect(),
            finished_todos: finished_todos(&state, &agent.name, since_seq),
            waited_ms: total_ms(&waits),
            waiting_calls: longest_first(waits),
            spent: ledger::spent_after(db, agent, since_seq)?,
        };
        if account != AgentDigest::default() {
            agents.push(AgentDigest { agent: agent.name.clone(), ..account });
        }
    }
    let room = tables::rooms::get(db, room)?;
    Ok(Digest { room_id: room.id, room: room.name, task: None, since, agents })
}

fn test_command(IndexedCall { summary, details }: &IndexedCall) -> Option<TestCommand> {
    // A row of release 0.1.0 has only the start of its command, and the rest may decide the status.
    let by_its_start = || {
        let test = TestCommand::of_script(details.command.as_deref()?)?;
        Some(TestCommand { proves_pass: false, ..test })
    };
    details.test.or_else(by_its_start).filter(|_| summary.state != CallState::Denied)
}

fn test_run(call: &IndexedCall, command: TestCommand) -> Option<TestRun> {
    let exit_code = call.details.exit_code;
    let result = if command.proves_pass && call.summary.state == CallState::Completed && exit_code == Some(0)
    {
        TestResult::Passed
    } else if command.proves_failure && call.has_failed() {
        TestResult::Failed
    } else {
        TestResult::Unknown
    };
    Some(TestRun { run: run(call)?, exit_code, result })
}

/// The last edit of each file that anyone in `folder` changed after `test` began.
fn edits_after(test: &IndexedCall, folder: Option<&str>, everyone: &[AgentCalls]) -> Vec<Edit> {
    let mut edits = BTreeMap::new();
    for call in everyone.iter().filter(|other| other.folder == folder).flat_map(|other| &other.calls) {
        if call.has_changed_files() && call.details.state_seq > test.summary.seq {
            for file in &call.details.files {
                edits.insert(paths::relative(folder, file), call.summary.seq);
            }
        }
    }
    edits.into_iter().map(|(path, call)| Edit { path, call }).collect()
}

fn finished_todos(state: &RoomState, agent: &str, since_seq: u64) -> Vec<String> {
    state
        .todos
        .values()
        .filter(|todo| todo.is_done() && known(&todo.agent).is_some_and(|name| name == agent))
        .filter(|todo| todo.status.as_ref().is_some_and(|status| status.seq > since_seq))
        .map(|todo| known(&todo.subject).map_or("a task", String::as_str).to_owned())
        .collect()
}

fn changed_files(db: &dyn Database, own: &AgentCalls) -> Result<Vec<ChangedFile>> {
    let mut files = BTreeMap::new();
    let mut bytes = 0;
    for call in own.calls.iter().filter(|call| call.has_changed_files()) {
        let mut diffs = match call.details.diffs_seq {
            Some(seq) if bytes < DIFF_BYTES => tables::records::diffs(db, own.agent.room, seq)?,
            _ => Vec::new(),
        };
        let size: usize = diffs.iter().map(diff_size).sum();
        if bytes + size > DIFF_BYTES {
            diffs.clear();
        } else {
            bytes += size;
        }
        for file in &call.details.files {
            let changed = files.entry(paths::relative(own.folder, file)).or_insert_with_key(|path| {
                ChangedFile { path: path.clone(), has_all_diffs: true, ..ChangedFile::default() }
            });
            changed.calls.push(call.summary.seq);
            changed.has_all_diffs &= diffs.iter().any(|diff| diff.path == *file);
            changed.diffs.extend(diffs.extract_if(.., |diff| diff.path == *file));
        }
    }
    Ok(files.into_values().collect())
}

fn diff_size(diff: &Diff) -> usize {
    diff.new.len() + diff.old.as_ref().map_or(0, String::len)
}

fn run(call: &IndexedCall) -> Option<Run> {
    let IndexedCall { summary, details } = call;
    let command = details.command.clone()?;
    Some(Run { command, state: summary.state, error: details.error.clone(), call: summary.seq })
}

/// The commands whose last run failed.
fn unfixed(calls: &[IndexedCall]) -> Vec<Run> {
    let last_runs: HashMap<_, _> = calls
        .iter()
        .filter(|call| matches!(call.summary.state, CallState::Completed | CallState::Failed))
        .map(|call| (call.details.fingerprint, call))
        .collect();
    let mut failed: Vec<_> =
        last_runs.into_values().filter(|call| call.has_failed()).filter_map(run).collect();
    failed.sort_by_key(|run| run.call);
    failed
}

/// The waits within the period, earliest first.
fn waits(calls: &[IndexedCall], since: Timestamp, now: Timestamp) -> Vec<Wait> {
    let wait = |IndexedCall { summary, .. }: &IndexedCall| {
        let from = summary.asked_at?.max(since);
        Some(Wait { from, to: summary.answered_at.unwrap_or(now), call: summary.seq })
    };
    let mut waits: Vec<_> = calls.iter().filter_map(wait).filter(|wait| wait.from < wait.to).collect();
    waits.sort();
    waits
}

/// Waits that overlap count once.
fn total_ms(waits: &[Wait]) -> u64 {
    let mut total = 0;
    let mut counted_to = None;
    for wait in waits {
        let from = counted_to.unwrap_or(wait.from).max(wait.from);
        total += wait.to.since(from).as_millis() as u64;
        counted_to = Some(from.max(wait.to));
    }
    total
}

fn longest_first(mut waits: Vec<Wait>) -> Vec<u64> {
    waits.sort_by_key(|wait| Reverse(wait.to.since(wait.from)));
    waits.into_iter().map(|wait| wait.call).collect()
}
