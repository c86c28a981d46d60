//! What each agent did since some moment, from the ledger.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::digest::{Account, ChangedFile, Digest, Edit, Run, Since};
use autopilot_protocol::op::{CallState, Diff};
use autopilot_protocol::room_state::{RoomState, known};
use rusqlite::{Connection, OptionalExtension, params};

use super::collisions::whole_path;
use super::{Entry, select};
use crate::error::Error;
use crate::store::rooms::{self, RoomNumber};
use crate::store::{Json, moment, spending};

/// For each agent. A call's own card has what is left out.
const DIFF_BYTES: usize = 512 * 1024;
/// A command that runs tests starts with one of these,
const TEST_PROGRAMS: [&str; 13] = [
    "pytest",
    "jest",
    "vitest",
    "mocha",
    "rspec",
    "phpunit",
    "ctest",
    "tox",
    "bats",
    "unittest",
    "nextest",
    "test.sh",
    "run_tests.sh",
];
/// or has `test` among the first words after one of these.
const TASK_RUNNERS: [&str; 24] = [
    "cargo",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "go",
    "make",
    "just",
    "mvn",
    "gradle",
    "gradlew",
    "dotnet",
    "mix",
    "swift",
    "rake",
    "rails",
    "zig",
    "bazel",
    "flutter",
    "playwright",
    "wasm-pack",
    "composer",
    "sbt",
];
const LAUNCHERS: [&str; 13] = [
    "npx", "uv", "poetry", "bundle", "run", "exec", "python", "python3", "time", "timeout", "env", "sh",
    "bash",
];

pub(crate) fn digest(
    db: &Connection,
    room: RoomNumber,
    since: Since,
    now: Timestamp,
) -> Result<Digest, Error> {
    let (after, since) = match since {
        Since::Seq(seq) => (seq, moment::time_of(db, room, seq)?),
        Since::Time(time) => (moment::seq_at(db, room, time)?, Some(time)),
    };
    let (summary, board) = (rooms::summary(db, room)?, rooms::board(db, room)?);
    let mut calls = Vec::new();
    for agent in board.agents.keys() {
        let rest = "room = ?1 AND agent = ?2 AND last_seq > ?3 ORDER BY seq";
        calls.push((agent, select(db, rest, params![room.0, agent, after])?));
    }
    let mut agents = Vec::new();
    for (agent, own) in &calls {
        let folder = folder(&board, agent);
        let last_test = own.iter().rfind(|entry| {
            entry.deed.state != CallState::Denied && entry.notes.command.as_deref().is_some_and(runs_tests)
        });
        let neighbours = calls.iter().filter(|(other, _)| self::folder(&board, other) == folder);
        let edits = neighbours.flat_map(|(_, entries)| entries).filter(|entry| entry.has_changed_files());
        let late = edits.filter(|edit| last_test.is_some_and(|test| edit.notes.state_seq > test.deed.seq));
        let late: BTreeMap<_, _> = late
            .flat_map(|edit| edit.notes.files.iter().map(|file| (shown(folder, file), edit.deed.seq)))
            .collect();
        let finished = board.tasks.values().filter(|task| {
            task.is_done()
                && known(&task.agent) == Some(agent)
                && task.status.as_ref().is_some_and(|status| status.seq > after)
        });
        let (waited_ms, waiting_calls) = waits(own, since.unwrap_or_default(), now);
        let account = Account {
            agent: String::new(),
            call_count: own.len() as u64,
            first_call: own.first().map(|entry| entry.deed.seq),
            files: files(db, room, folder, own)?,
            unfixed: unfixed(own),
            last_test: last_test.and_then(run),
            edited_after_test: late.into_iter().map(|(path, call)| Edit { path, call }).collect(),
            finished_tasks: finished
                .map(|task| known(&task.subject).cloned().unwrap_or_else(|| "a task".to_owned()))
                .collect(),
            waited_ms,
            waiting_calls,
            spent: spending::after(db, room, agent, after)?,
        };
        agents
            .extend((account != Account::default()).then(|| Account { agent: (*agent).clone(), ..account }));
    }
    Ok(Digest { room_id: summary.id, room: summary.name, since, agents })
}

fn folder<'a>(board: &'a RoomState, agent: &str) -> Option<&'a str> {
    known(&board.agents.get(agent)?.session)?.folder.as_deref()
}

fn shown(folder: Option<&str>, file: &str) -> String {
    let whole = whole_path(folder, file);
    let inside = Path::new(&whole).strip_prefix(folder.unwrap_or_default()).ok();
    inside.map_or_else(|| whole.clone(), |path| path.to_string_lossy().into_owned())
}

fn files(
    db: &Connection,
    room: RoomNumber,
    folder: Option<&str>,
    entries: &[Entry],
) -> rusqlite::Result<Vec<ChangedFile>> {
    let (mut files, mut bytes) = (BTreeMap::<_, ChangedFile>::new(), 0);
    let mut query =
        db.prepare_cached("SELECT frame -> '$.call.diffs' FROM records WHERE room = ?1 AND seq = ?2")?;
    for entry in entries.iter().filter(|entry| entry.has_changed_files()) {
        let seq = entry.notes.diffs_seq.filter(|_| bytes < DIFF_BYTES);
        let stored =
            query.query_row(params![room.0, seq], |row| row.get::<_, Json<Vec<Diff>>>(0)).optional()?;
        let mut diffs = stored.map(|Json(diffs)| diffs).unwrap_or_default();
        let size: usize =
            diffs.iter().map(|diff| diff.new.len() + diff.old.as_ref().map_or(0, String::len)).sum();
        if bytes + size > DIFF_BYTES {
            diffs.clear()
        } else {
            bytes += size
        }
        for file in &entry.notes.files {
            let path = shown(folder, file);
            let changed = files.entry(path.clone()).or_insert_with(|| ChangedFile {
                path,
                has_all_diffs: true,
                ..ChangedFile::default()
            });
            changed.calls.push(entry.deed.seq);
            changed.has_all_diffs &= diffs.iter().any(|diff| diff.path == *file);
            changed.diffs.extend(diffs.extract_if(.., |diff| diff.path == *file));
        }
    }
    Ok(files.into_values().collect())
}

fn run(entry: &Entry) -> Option<Run> {
    let Entry { deed, notes } = entry;
    Some(Run {
        command: notes.command.clone()?,
        state: deed.state,
        error: notes.error.clone(),
        call: deed.seq,
    })
}

fn unfixed(entries: &[Entry]) -> Vec<Run> {
    let ended =
        entries.iter().filter(|entry| matches!(entry.deed.state, CallState::Completed | CallState::Failed));
    let last_runs: HashMap<_, _> = ended.map(|entry| (entry.notes.fingerprint, entry)).collect();
    let mut failed: Vec<_> = last_runs
        .into_values()
        .filter(|entry| entry.deed.state == CallState::Failed)
        .filter_map(run)
        .collect();
    failed.sort_by_key(|run| run.call);
    failed
}

/// The time in which any call waited, and those calls.
fn waits(entries: &[Entry], since: Timestamp, now: Timestamp) -> (u64, Vec<u64>) {
    let wait = |Entry { deed, .. }: &Entry| {
        Some((deed.asked_at?.max(since), deed.answered_at.unwrap_or(now), deed.seq))
    };
    let mut waits: Vec<_> = entries.iter().filter_map(wait).filter(|(from, to, _)| from < to).collect();
    waits.sort();
    let (mut total, mut counted_to) = (0, since);
    for (from, to, _) in &waits {
        total += to.since(counted_to.max(*from)).as_millis() as u64;
        counted_to = counted_to.max(*to);
    }
    waits.sort_by_key(|(from, to, _)| Reverse(to.since(*from)));
    (total, waits.into_iter().map(|(.., seq)| seq).collect())
}

fn runs_tests(command: &str) -> bool {
    command.split([';', '&', '|', '\n', '(']).any(|part| {
        let is_preamble = |word: &&str| {
            LAUNCHERS.contains(word)
                || word.contains('=')
                || word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        };
        let mut words = part.split_whitespace().skip_while(is_preamble);
        let Some(path) = words.next() else { return false };
        let program = path.rsplit('/').next().unwrap_or(path);
        let is_test_task =
            |word: &str| matches!(word, "test" | "tests" | "nextest") || word.starts_with("test:");
        TEST_PROGRAMS.contains(&program)
            || (program == "test" && path != program)
            || (TASK_RUNNERS.contains(&program) && words.take(3).any(is_test_task))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_command_is_told_by_its_program() {
        let tests = [
            "cargo test -p a",
            "cd a && CI=1 npm run test:unit",
            "python -m pytest",
            "timeout 60 go test ./...",
            "scripts/test | tail",
        ];
        assert_eq!(tests.map(super::runs_tests), [true; 5]);
        assert_eq!(
            ["test -f a", "grep -r test src", "cat pytest.ini", "git commit -m test", "cargo build"]
                .map(super::runs_tests),
            [false; 5]
        );
    }
}
