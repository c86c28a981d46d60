//! What each agent did while the user was away, as rows for a card or for a report.

mod markdown;

use std::collections::BTreeSet;
use std::time::Duration;

use autopilot_protocol::arguments;
use autopilot_protocol::digest::{Account, ChangedFile, Digest, Run};
use autopilot_protocol::op::CallState;
use autopilot_text::plain::first_characters;

pub use markdown::markdown;

use crate::call::BodyRow;
use crate::call::diff::{self, Change, Line};
use crate::words;

const LINE_LENGTH: usize = 200;

/// What a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Topic {
    Failure,
    Success,
    Caution,
    Task,
    Wait,
    Other,
}

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    /// What about.
    pub topic: Topic,
    /// In the product's words.
    pub words: String,
    /// A command or a path.
    pub code: Option<String>,
    /// More, in the agent's words.
    pub detail: Option<String>,
    /// The call behind it.
    pub call: Option<u64>,
}

/// One row of an agent's card.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    /// The first: the agent's name, its totals, and the first call behind them.
    Agent(String, String, Option<u64>),
    /// One thing that happened.
    Fact(Fact),
    /// A file that changed.
    File {
        /// The indices of its agent and of itself.
        index: (usize, usize),
        /// Which.
        path: String,
        /// How much.
        extent: String,
        /// Whether its diffs follow, if it has any.
        is_open: Option<bool>,
        /// The last call that changed it.
        call: Option<u64>,
    },
    /// A row of its diffs.
    Diff(BodyRow),
}

/// The cards over a thread.
#[derive(Debug)]
pub struct CatchUp {
    /// What they say.
    pub digest: Digest,
    /// All their rows.
    pub rows: Vec<Row>,
    open_files: BTreeSet<(usize, usize)>,
}

impl CatchUp {
    /// The cards of `agent`, or of everyone, unless nothing happened.
    pub(crate) fn new(mut digest: Digest, agent: Option<&str>) -> Option<Self> {
        digest.agents.retain(|account| agent.is_none_or(|agent| agent == account.agent));
        digest.agents.sort_by_key(|account| account.unfixed.is_empty());
        let mut cards = Self { digest, rows: Vec::new(), open_files: BTreeSet::new() };
        cards.make_rows();
        (!cards.rows.is_empty()).then_some(cards)
    }

    pub(crate) fn toggle_file(&mut self, index: (usize, usize)) {
        if !self.open_files.remove(&index) {
            self.open_files.insert(index);
        }
        self.make_rows();
    }

    fn make_rows(&mut self) {
        self.rows.clear();
        for (agent, account) in self.digest.agents.iter().enumerate() {
            self.rows.push(Row::Agent(account.agent.clone(), totals(account), account.first_call));
            self.rows.extend(facts(account).into_iter().map(Row::Fact));
            for (position, file) in account.files.iter().enumerate() {
                let (index, lines) = ((agent, position), diff_rows(file));
                let is_open = (!lines.is_empty()).then(|| self.open_files.contains(&index));
                let (path, extent, call) =
                    (one_line(&file.path), extent(file, &lines), file.calls.last().copied());
                self.rows.push(Row::File { index, path, extent, is_open, call });
                self.rows.extend(lines.into_iter().filter(|_| is_open == Some(true)).map(Row::Diff));
            }
        }
    }
}

fn one_line(text: &str) -> String {
    let start = first_characters(text, LINE_LENGTH);
    arguments::one_line(start) + if start.len() < text.len() { "…" } else { "" }
}

fn totals(account: &Account) -> String {
    let spent = account
        .spent
        .map(|spent| format!("{} tokens, {}", words::compact(spent.tokens()), words::cost(spent)));
    [words::count(account.call_count, "call")].into_iter().chain(spent).collect::<Vec<_>>().join(", ")
}

/// The gravest first.
fn facts(account: &Account) -> Vec<Fact> {
    let fact =
        |topic, words: &str, call| Fact { topic, words: words.to_owned(), code: None, detail: None, call };
    let of_run = |topic, words: &str, run: &Run| Fact {
        code: Some(one_line(&run.command)),
        detail: run.error.as_deref().map(one_line),
        ..fact(topic, words, Some(run.call))
    };
    let is_last_test = |run: &&Run| account.last_test.as_ref().is_some_and(|test| test.call == run.call);
    let mut facts: Vec<_> = account
        .unfixed
        .iter()
        .filter(|run| !is_last_test(run))
        .map(|run| of_run(Topic::Failure, "Still failing", run))
        .collect();
    facts.extend(account.last_test.as_ref().map(|test| match test.state {
        CallState::Completed => of_run(Topic::Success, "Last test passed", test),
        CallState::Failed => of_run(Topic::Failure, "Last test failed", test),
        state => of_run(Topic::Other, &format!("Last test {}", state.describe()), test),
    }));
    facts.extend(
        (account.last_test.is_none() && !account.files.is_empty())
            .then(|| fact(Topic::Caution, "No test was run", None)),
    );
    facts.extend(account.edited_after_test.iter().map(|edit| edit.call).max().map(|last| Fact {
        code: Some(one_line(
            &Vec::from_iter(account.edited_after_test.iter().map(|edit| &*edit.path)).join(", "),
        )),
        ..fact(Topic::Caution, "Edited after that test", Some(last))
    }));
    facts.extend(account.finished_tasks.iter().map(|task| Fact {
        detail: Some(one_line(task)),
        ..fact(Topic::Task, "Finished", account.first_call)
    }));
    facts.extend(account.waiting_calls.first().map(|longest| {
        let (length, count) =
            (words::duration(Duration::from_millis(account.waited_ms)), account.waiting_calls.len() as u64);
        fact(
            Topic::Wait,
            &format!("Waited {length} for an answer, on {}", words::count(count, "request")),
            Some(*longest),
        )
    }));
    facts
}

/// Each of a file's diffs would repeat its name, so a gap stands between them.
fn diff_rows(file: &ChangedFile) -> Vec<BodyRow> {
    let gap = |row| if matches!(row, BodyRow::Label(_)) { BodyRow::Remark("⋯".to_owned()) } else { row };
    diff::rows(&file.diffs).into_iter().skip(1).map(gap).collect()
}

fn extent(file: &ChangedFile, rows: &[BodyRow]) -> String {
    let count = |wanted| {
        rows.iter()
            .filter(|row| matches!(row, BodyRow::Diff(Line { change, starts_line: true, .. }) if *change == wanted))
            .count()
    };
    match (rows.is_empty(), file.has_all_diffs) {
        (true, _) => words::count(file.calls.len() as u64, "edit"),
        (false, is_whole) => format!(
            "+{} −{}{}",
            count(Change::Added),
            count(Change::Removed),
            if is_whole { "" } else { " and more" }
        ),
    }
}
