//! Tells which two trees a range stands for, and which turns made a hunk.

use autopilot_git::name_some;
use autopilot_hub_core::review::{self, checkpoints, looks, undos};
use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{Keep, ListChanges, PlanUndo, TraceHunk, UndoPlan};
use autopilot_protocol::review::{Changes, Coverage, HunkRef, ObjectId, Range, Review, Span};
use autopilot_protocol::task::TaskId;

use super::{TaskReview, choice, following};

/// A span, and what the user must know to read it rightly.
type Resolved = (Span, Vec<String>);

pub(crate) async fn changes(review: &TaskReview, caller: Caller, range: Range) -> Result<Changes> {
    if review.task.is_followed && review.state().await?.look.is_none() {
        following::refresh(review).await?;
    } else {
        following::settle(review).await?;
    }
    let (span, remarks) = match &range {
        Range::All => since(review, None).await?,
        Range::SinceReview => since(review, review.state().await?.reviewed).await?,
        Range::Turn(number) => turn(review, *number).await?,
        Range::Task(other) => beside(review, caller, other.clone()).await?,
        Range::Undo(first) => undoing(review, *first).await?,
        Range::Uncommitted => {
            let look = following::look(review).await?;
            (Span { from: look.head, to: look.tree }, Vec::new())
        }
    };
    let files = review.ask(ListChanges(span.clone())).await?;
    let mut unrelated = Vec::new();
    if range == Range::Uncommitted && review.task.worktree.is_none() {
        let own =
            choice::authorship(review).await?.map(|files| &files.own - &files.doubtful).unwrap_or_default();
        unrelated =
            files.iter().filter(|file| !own.contains(&file.path)).map(|file| file.path.clone()).collect();
    }
    let remark = (!remarks.is_empty()).then(|| remarks.join(" "));
    Ok(Changes { span, files, unrelated, remark })
}

/// From `start`, or else from the task's base, to its latest files.
async fn since(review: &TaskReview, start: Option<ObjectId>) -> Result<Resolved> {
    let span = review.last_look().await?.standing.span;
    if let Some(from) = start {
        return Ok((Span { from, ..span }, Vec::new()));
    }
    Ok((span, review.read(looks::base_caveat).await?.map(str::to_owned).into_iter().collect()))
}

async fn turn(review: &TaskReview, number: u64) -> Result<Resolved> {
    if !(1..=review.task.turn_count).contains(&number) {
        return Err(undos::no_such_turn(number, review.task.turn_count));
    }
    let record = review.read(move |db, task| checkpoints::get(db, task.number, number)).await?;
    let record = record.filter(|record| record.coverage != Coverage::Missing);
    let Some((before, record)) = record.and_then(|record| Some((record.before.clone()?, record))) else {
        return Err(Error::Obstructed(format!(
            "Turn {number} has no checkpoint, so its changes are unknown."
        )));
    };
    let left_out =
        record.after.iter().flat_map(|after| &after.left_out).filter(|file| !before.left_out.contains(file));
    let left_out: Vec<_> = left_out.map(|file| file.path.clone()).collect();
    let to = match record.after {
        Some(after) => after.tree,
        None => review.last_look().await?.standing.span.to,
    };
    let mut remarks =
        Vec::from_iter(record.coverage.caveat().map(|caveat| format!("Turn {number}: {caveat}")));
    if !left_out.is_empty() {
        remarks.push(format!(
            "Its last checkpoint leaves out {}, which may therefore show as deleted.",
            name_some(&left_out)
        ));
    }
    if !record.others.is_empty() {
        remarks.push(format!(
            "These changes were made during this turn, while {} worked here too.",
            name_some(&record.others)
        ));
    }
    Ok((Span { from: before.tree, to }, remarks))
}

async fn beside(review: &TaskReview, caller: Caller, other: TaskId) -> Result<Resolved> {
    let other = review.reviews.open_for(caller, other).await?;
    let repository =
        |review: &TaskReview| review.task.checkout.as_ref().map(|checkout| checkout.repository.clone());
    if repository(review).is_none() || repository(review) != repository(&other) {
        return Err(Error::Conflict("Only tasks of one repository on the hub's machine can be compared."));
    }
    following::settle(&other).await?;
    let from = other.last_look().await?.standing.span.to;
    Ok((Span { from, to: review.last_look().await?.standing.span.to }, Vec::new()))
}

async fn undoing(review: &TaskReview, first: u64) -> Result<Resolved> {
    let current = following::look(review).await?.tree;
    let rewind = review.read(move |db, task| undos::rewind(db, task, Some(first))).await?;
    let mut remarks = Vec::from_iter(
        rewind.doubt().map(|doubt| format!("Some of these changes may not be the task's, since {doubt}.")),
    );
    if review.read(|db, task| review::working_beside(db, task.number, Timestamp::now())).await?.is_some() {
        remarks.push(
            "An agent is at work here. Whatever this task's open turn does to these files is taken back too."
                .to_owned(),
        );
    }
    let UndoPlan { tree: to, conflicts } =
        review.ask(PlanUndo { current: current.clone(), steps: rewind.steps, paths: None }).await?;
    if !conflicts.is_empty() {
        remarks.push(format!(
            "This leaves out {}, since later edits there would be overwritten.",
            name_some(&conflicts)
        ));
    }
    Ok((Span { from: current, to }, remarks))
}

/// The numbers of the turns that made a hunk.
pub(crate) async fn origin(review: &TaskReview, hunk: HunkRef) -> Result<Vec<u64>> {
    let first = review.task.turn_count.saturating_sub(Review::TURN_LIMIT) + 1;
    let records = review.read(move |db, task| checkpoints::since(db, task.number, first)).await?;
    let mut turns = Vec::new();
    for (number, record) in records {
        match (record.span(), &record.before) {
            (Some(span), _) if span.from != span.to => turns.push((number, span)),
            (None, Some(before)) if record.awaits_end() => {
                turns.push((number, Span { from: before.tree.clone(), to: hunk.span.to.clone() }));
            }
            _ => {}
        }
    }
    // Only the turns within the hunk's own span count.
    if let Some(start) = turns.iter().position(|(_, span)| span.from == hunk.span.from) {
        turns.drain(..start);
    }
    let is_latest = review.last_look().await?.standing.span.to == hunk.span.to;
    if let Some(end) = turns.iter().position(|(_, span)| span.to == hunk.span.to).filter(|_| !is_latest) {
        turns.truncate(end + 1);
    }
    let (numbers, spans): (Vec<_>, Vec<_>) = turns.into_iter().unzip();
    let indices = review.ask(TraceHunk { hunk, spans }).await?;
    Ok(indices.into_iter().filter_map(|index| numbers.get(index).copied()).collect())
}

/// [`Range::SinceReview`] starts at `tree` from now on.
pub(crate) async fn finish_review(review: &TaskReview, tree: ObjectId) -> Result<()> {
    review.ask(Keep(vec![tree.clone()])).await?;
    review.write(|tx, task| review::update(tx, task, |state| state.reviewed = Some(tree))).await
}
