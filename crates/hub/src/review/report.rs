//! Puts what git says in place of the files that agents reported.

use std::collections::BTreeSet;

use autopilot_domain::mask::Mask;
use autopilot_hub_core::review::checkpoints;
use autopilot_hub_core::{Caller, Result, RoomNumber, TaskNumber, reports};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::checkout::ListChanges;
use autopilot_protocol::digest::{AgentDigest, ChangeKind, ChangedFile, Digest, Evidence, GitChange, Since};
use autopilot_protocol::op::Diff;
use autopilot_protocol::review::{DiffQuery, FileChange, Hunk, LineEnd, LineKind, Span};
use autopilot_text::redact::redact;
use futures::{StreamExt, stream};

use super::{Reviews, TaskReview, lifecycle};

/// For each agent. The pane has the others.
const FILES_WITH_DIFFS: usize = 25;
const DIFF_LINES: u64 = 500;
const CONCURRENT_TASKS: usize = 4;

/// What git says of one task in a digest's period.
struct Account {
    review: TaskReview,
    span: Span,
    files: Vec<FileChange>,
    evidence: Evidence,
}

/// The digest of a room, or of only one of its tasks.
pub(crate) async fn digest(
    reviews: Reviews,
    caller: Caller,
    room: RoomNumber,
    since: Since,
    only: Option<TaskNumber>,
) -> Result<Digest> {
    let read = reviews.store.read(move |db| {
        let tasks = checkpoints::first_turns_after(db, room, reports::last_seq_before(db, room, since)?)?;
        Ok((reports::digest(db, room, since, Timestamp::now())?, tasks))
    });
    let (mut digest, mut tasks) = read.await?;
    tasks.retain(|(task, _)| only.is_none_or(|only| only == *task));
    let accounts = stream::iter(tasks).map(|(task, first)| account(reviews.clone(), task, first));
    let accounts: Vec<_> = accounts.buffered(CONCURRENT_TASKS).collect().await;
    // Where git cannot say, the digest has no evidence, and so tells that its files are as reported.
    for account in accounts.into_iter().flatten().flatten() {
        let name = &account.review.task.agent.name;
        let position = match digest.agents.binary_search_by(|agent| agent.agent.cmp(name)) {
            Ok(position) => position,
            Err(_) if account.files.is_empty() => continue,
            Err(position) => {
                digest.agents.insert(position, AgentDigest { agent: name.clone(), ..AgentDigest::default() });
                position
            }
        };
        rewrite(&mut digest.agents[position], account, caller.role).await;
    }
    Ok(digest)
}

/// `None` if a checkpoint that it needs is missing.
async fn account(reviews: Reviews, task: TaskNumber, first_turn: u64) -> Result<Option<Account>> {
    let review = reviews.open(task).await?;
    lifecycle::settle(reviews, task).await?;
    let state = review.state().await?;
    let Some(look) = &state.look else { return Ok(None) };
    let is_shared = review.task.worktree.is_none();
    let mut span = look.standing.span.clone();
    let mut paths: Option<BTreeSet<String>> = None;
    if is_shared || first_turn > 1 {
        let read = review.read(move |db, task| {
            let first = checkpoints::get(db, task.number, first_turn)?;
            Ok((
                first.and_then(|record| record.before),
                checkpoints::paths_since(db, task.number, first_turn)?,
            ))
        });
        let (Some(before), own_paths) = read.await? else { return Ok(None) };
        span.from = before.tree;
        paths = own_paths;
    }
    let mut files = review.ask(ListChanges(span.clone())).await?;
    // What changed between the turns is the user's, or came from the base.
    files.retain(|file| paths.as_ref().is_none_or(|paths| file.paths().any(|path| paths.contains(path))));
    let evidence = Evidence { tree: span.to.clone(), is_shared, check: state.check_run() };
    Ok(Some(Account { review, span, files, evidence }))
}

/// Only an operator gets git's diffs. Other keys keep what the agent reported of those files.
async fn rewrite(digest: &mut AgentDigest, account: Account, role: Role) {
    let mut reported = std::mem::take(&mut digest.files);
    let mut diffs_left = if role == Role::Operator { FILES_WITH_DIFFS } else { 0 };
    for change in &account.files {
        let path = redact(&change.path).into_owned();
        // An agent may work in a folder below the top.
        let position = reported.iter().position(|file| file.path == path);
        let position =
            position.or_else(|| reported.iter().position(|file| path.ends_with(&format!("/{}", file.path))));
        let known = position.map(|position| reported.swap_remove(position)).unwrap_or_default();
        let mut file = ChangedFile { path, git: Some(git_change(change)), has_all_diffs: false, ..known };
        if role == Role::Operator {
            file.diffs.clear();
        }
        let is_small =
            change.lines.is_some_and(|lines| (1..=DIFF_LINES).contains(&(lines.added + lines.removed)));
        if diffs_left > 0 && is_small && !change.is_generated {
            diffs_left -= 1;
            let diffs = diffs(&account, change).await;
            file.has_all_diffs = diffs.is_some();
            file.diffs = diffs.unwrap_or_default();
        }
        digest.files.push(file);
    }
    digest.evidence = Some(account.evidence);
}

fn git_change(change: &FileChange) -> GitChange {
    let kind = match (&change.old_path, &change.old, &change.new) {
        (Some(old_path), ..) => ChangeKind::Renamed(redact(old_path).into_owned()),
        (None, None, _) => ChangeKind::Added,
        (None, _, None) => ChangeKind::Deleted,
        (None, Some(_), Some(_)) => ChangeKind::Modified,
    };
    GitChange { kind, lines: change.lines }
}

/// A report is made to be passed on, so these are masked.
async fn diffs(account: &Account, change: &FileChange) -> Option<Vec<Diff>> {
    let query = DiffQuery {
        span: account.span.clone(),
        path: change.path.clone(),
        old_path: change.old_path.clone(),
        context: 3,
    };
    let file = account.review.ask(query).await.ok().filter(|file| !file.is_cut)?;
    let to_diff = |hunk: &Hunk| {
        let old = change.old.as_ref().map(|_| side(hunk, LineKind::Added));
        let mut diff = Diff {
            path: change.path.clone(),
            old,
            new: side(hunk, LineKind::Removed),
            line: Some(hunk.new.start as usize),
        };
        diff.mask();
        diff
    };
    Some(file.hunks.iter().map(to_diff).collect())
}

fn side(hunk: &Hunk, left_out: LineKind) -> String {
    let end = |end| match end {
        LineEnd::Lf => "\n",
        LineEnd::CrLf => "\r\n",
        LineEnd::None => "",
    };
    hunk.lines
        .iter()
        .filter(|line| line.kind != left_out)
        .flat_map(|line| [line.text.as_str(), end(line.end)])
        .collect()
}
