//! An agent's account in words, for the cards and the report alike.

use std::time::Duration;

use autopilot_protocol::arguments;
use autopilot_protocol::digest::{
    AgentDigest, ChangeKind, ChangedFile, Evidence, GitChange, Run, TestResult, TestRun,
};
use autopilot_protocol::op::CallState;
use autopilot_protocol::review::{CheckOutcome, CheckRun, LineCount};
use autopilot_text::plain::first_characters;

use crate::call::BodyRow;
use crate::call::diff::{self, Change, Line};
use crate::words;

const LINE_LENGTH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Failure,
    Success,
    Caution,
    Task,
    Wait,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub topic: Topic,
    /// In the product's words.
    pub words: String,
    /// A command or a path.
    pub code: Option<String>,
    /// More, which may be in the agent's words.
    pub detail: Option<String>,
    /// The call behind it.
    pub call: Option<u64>,
}

pub(super) fn one_line(text: &str) -> String {
    let start = first_characters(text, LINE_LENGTH);
    arguments::one_line(start) + if start.len() < text.len() { "…" } else { "" }
}

pub(super) fn totals(account: &AgentDigest) -> String {
    let calls = words::count(account.call_count, "call");
    match account.spent {
        Some(spent) => format!("{calls}, {} tokens, {}", words::compact(spent.tokens()), words::cost(spent)),
        None => calls,
    }
}

/// The gravest first.
pub(super) fn facts(account: &AgentDigest) -> Vec<Fact> {
    let fact =
        |topic, words: &str, call| Fact { topic, words: words.to_owned(), code: None, detail: None, call };
    let of_run = |topic, words: &str, run: &Run| Fact {
        code: Some(one_line(&run.command)),
        detail: run.error.as_deref().map(one_line),
        ..fact(topic, words, Some(run.call))
    };
    let failed_test = account.last_test.as_ref().filter(|test| test.result == TestResult::Failed);
    let mut facts: Vec<_> = account
        .unfixed
        .iter()
        .filter(|run| failed_test.is_none_or(|test| test.run.call != run.call))
        .map(|run| of_run(Topic::Failure, "Still failing", run))
        .collect();
    let check = account.evidence.as_ref().and_then(|evidence| evidence.check.as_ref());
    facts.extend(check.map(check_fact));
    match &account.last_test {
        Some(test @ TestRun { run, .. }) => facts.push(match (test.result, run.state) {
            (TestResult::Passed, _) => of_run(Topic::Success, "Last test passed", run),
            (TestResult::Failed, _) => of_run(Topic::Failure, "Last test failed", run),
            (TestResult::Unknown, CallState::Completed | CallState::Failed | CallState::Lost) => Fact {
                detail: Some(why_unknown(test).to_owned()),
                ..of_run(Topic::Caution, "Last test result unknown", run)
            },
            (TestResult::Unknown, state) => {
                of_run(Topic::Other, &format!("Last test {}", state.describe()), run)
            }
        }),
        None if account.files.is_empty() || check.is_some() => {}
        None => facts.push(fact(Topic::Caution, "No test run was recognized", None)),
    }
    if let Some(last) = account.edited_after_test.iter().map(|edit| edit.call).max() {
        let paths: Vec<_> = account.edited_after_test.iter().map(|edit| edit.path.as_str()).collect();
        let code = Some(one_line(&paths.join(", ")));
        facts.push(Fact { code, ..fact(Topic::Caution, "Edited after that test", Some(last)) });
    }
    if let Some(last) = account.lost_calls.last() {
        let calls = words::count(account.lost_calls.len() as u64, "call");
        facts.push(fact(Topic::Caution, &format!("Outcome lost for {calls}"), Some(*last)));
    }
    for task in &account.finished_todos {
        facts
            .push(Fact { detail: Some(one_line(task)), ..fact(Topic::Task, "Finished", account.first_call) });
    }
    if let Some(longest) = account.waiting_calls.first() {
        let length = words::duration(Duration::from_millis(account.waited_ms));
        let requests = words::count(account.waiting_calls.len() as u64, "request");
        facts.push(fact(
            Topic::Wait,
            &format!("Waited {length} for an answer, on {requests}"),
            Some(*longest),
        ));
    }
    facts
}

pub(super) fn more_files(count: usize) -> Fact {
    let words = format!("{} in Changes", words::count(count as u64, "more file"));
    Fact { topic: Topic::Other, words, code: None, detail: None, call: None }
}

/// What Autopilot ran itself, and on which files.
fn check_fact(check: &CheckRun) -> Fact {
    let (topic, deed) = match check.outcome {
        Some(CheckOutcome::Passed) => (Topic::Success, "passed"),
        Some(CheckOutcome::Failed { .. }) => (Topic::Failure, "failed"),
        Some(CheckOutcome::Stopped) => (Topic::Other, "was stopped"),
        Some(CheckOutcome::Lost) => (Topic::Caution, "was cut short"),
        None => (Topic::Other, "is running"),
    };
    let (topic, files) = if check.is_stale { (Topic::Caution, "other") } else { (topic, "these") };
    Fact {
        topic,
        words: format!("Check {deed} on {files} files (tree {})", check.tree.short()),
        code: Some(one_line(&check.command)),
        detail: None,
        call: None,
    }
}

/// Where an account's list of files comes from.
pub(super) fn source_of_files(account: &AgentDigest) -> String {
    match &account.evidence {
        Some(Evidence { tree, is_shared: false, .. }) => format!("By git, up to {}:", tree.short()),
        Some(Evidence { tree, is_shared: true, .. }) => {
            format!("By git, during its turns in a checkout that others may use too, up to {}:", tree.short())
        }
        None => "As the agent reported them, which may leave some out:".to_owned(),
    }
}

fn why_unknown(test: &TestRun) -> &'static str {
    match (test.run.state, test.exit_code) {
        (CallState::Lost, _) => "its outcome was lost",
        (CallState::Completed, None) => "no exit status was reported",
        _ => "its exit status may not come from the tests",
    }
}

/// Without the first row, which names the file. Any later row that is no line shows as a gap.
pub(super) fn diff_rows(file: &ChangedFile) -> Vec<BodyRow> {
    diff::rows(&file.diffs).into_iter().skip(1).collect()
}

pub(super) fn extent(account: &AgentDigest, file: &ChangedFile, rows: &[BodyRow]) -> String {
    match (&file.git, &account.evidence) {
        (Some(change), _) => git_extent(change),
        (None, Some(_)) => format!("{}, which only the agent reports", reported_extent(file, rows)),
        (None, None) => reported_extent(file, rows),
    }
}

fn reported_extent(file: &ChangedFile, rows: &[BodyRow]) -> String {
    if rows.is_empty() {
        return words::count(file.calls.len() as u64, "edit");
    }
    let changes = rows.iter().filter_map(|row| match row {
        BodyRow::Diff(Line { change, starts_line: true, .. }) => Some(*change),
        _ => None,
    });
    let added = changes.clone().filter(|change| *change == Change::Added).count();
    let removed = changes.filter(|change| *change == Change::Removed).count();
    let more = if file.has_all_diffs { "" } else { " and more" };
    format!("+{added} −{removed}{more}")
}

fn git_extent(GitChange { kind, lines }: &GitChange) -> String {
    let lines = match lines {
        None => "binary".to_owned(),
        Some(LineCount { added: 0, removed: 0 }) => "no line changed".to_owned(),
        Some(LineCount { added, removed }) => format!("+{added} −{removed}"),
    };
    match kind {
        ChangeKind::Modified => lines,
        ChangeKind::Added => format!("new, {lines}"),
        ChangeKind::Deleted => "deleted".to_owned(),
        ChangeKind::Renamed(_) => format!("renamed, {lines}"),
    }
}
