//! Takes a task's checkpoints, and looks at its checkout.

use std::sync::atomic::Ordering::SeqCst;

use autopilot_hub_core::Result;
use autopilot_hub_core::review::checkpoints::{self, Due, Taken};
use autopilot_hub_core::review::{self, Look, conflicts, looks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{
    DescribeMove, Forecast, HeadMove, Keep, ListChanges, Observe, PlanUndo, Snapshot, TakeCheckpoint,
    UndoStep,
};
use autopilot_protocol::review::{Access, Coverage, LineCount, ObjectId, Span};
use tokio::time::Instant;

use super::TaskReview;
use super::link::Link;

/// Returns once all that has happened to the task is stored. If nothing has, it runs no git.
pub(crate) async fn settle(review: &TaskReview) -> Result<()> {
    if review.task.is_copy {
        return Ok(());
    }
    take_due_checkpoint(review).await?;
    let _looking = review.tracker.looking.lock().await;
    let is_disturbed = review.tracker.disturbance.take();
    let is_owed = review.tracker.owes_look.swap(false, SeqCst);
    if is_owed || (is_disturbed && review.task.is_followed) {
        // A failure is stored as the review's problem.
        let _ = look_once(review, is_owed).await;
    }
    if !review.task.is_followed {
        stop_following(review).await?;
    }
    Ok(())
}

/// As [`settle`], for when the watch may have missed a change or there is none yet.
pub(crate) async fn refresh(review: &TaskReview) -> Result<()> {
    review.tracker.disturbance.raise();
    settle(review).await
}

/// Looks now, even at a task that is no longer followed.
pub(super) async fn look(review: &TaskReview) -> Result<Look> {
    review.link.clone()?.require(Access::Read)?;
    take_due_checkpoint(review).await?;
    let _looking = review.tracker.looking.lock().await;
    review.tracker.disturbance.take();
    look_once(review, review.tracker.owes_look.swap(false, SeqCst)).await
}

pub(super) async fn take_due_checkpoint(review: &TaskReview) -> Result<()> {
    // What a connector that is away has missed is settled when it is back.
    if review.link.is_err() {
        return Ok(());
    }
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let Some(due) = review.read(|db, task| checkpoints::due(db, task.number)).await? else { return Ok(()) };
    let taken = take_checkpoint(review, &due).await;
    let prompts = review.tracker.prompts.lock().clone();
    let ends_a_turn = due.ends_a_turn();
    for (turn, mut record) in due.resolve(taken.as_ref(), &prompts) {
        let is_from_look =
            |before: &&Snapshot| prompts.iter().any(|prompt| prompt.files.as_ref() == Some(before));
        if let Some(before) = record.before.as_ref().filter(is_from_look) {
            review.ask(Keep(before.trees())).await?;
        }
        if let Some(commits) = record.commits() {
            record.head_move = Some(review.ask(DescribeMove(commits)).await.unwrap_or(HeadMove::Other));
        }
        let files = match record.span() {
            Some(span) if span.from == span.to => Some(Vec::new()),
            Some(span) => review.ask(ListChanges(span)).await.ok(),
            None => None,
        };
        if files.is_none() && record.after.take().is_some() {
            record.coverage = Coverage::Missing;
        }
        let stored = review.write(move |tx, task| {
            checkpoints::store(tx, task, &turn, record, files.as_deref(), Timestamp::now())
        });
        stored.await?;
    }
    if ends_a_turn && taken.is_some() {
        review.tracker.owes_look.store(true, SeqCst);
    } else {
        review.tracker.disturbance.raise();
    }
    Ok(())
}

async fn take_checkpoint(review: &TaskReview, due: &Due) -> Option<Taken> {
    let asked_at = Timestamp::now();
    if !due.is_worth_a_snapshot(asked_at) {
        return None;
    }
    match review.ask(TakeCheckpoint { previous: due.previous.clone() }).await {
        Ok(checkpoint) => Some(Taken { checkpoint, asked_at, answered_at: Timestamp::now() }),
        Err(error) => {
            tracing::warn!(%error, task = %review.task.id, "a turn has no checkpoint");
            None
        }
    }
}

/// Call this only while holding the tracker's `looking`.
async fn look_once(review: &TaskReview, follows_turn: bool) -> Result<Look> {
    let link = review.link.clone()?;
    let is_watched = review.task.is_followed && matches!(link, Link::Local(_));
    let mut is_newly_watched = false;
    if is_watched && let Link::Local(service) = &link {
        let disturbance = review.tracker.disturbance.clone();
        is_newly_watched =
            service.start_watching(|| review.reviews.watcher.watch(move || disturbance.raise()));
    }
    let last = review.state().await?.look;
    let last_work = last.as_ref().and_then(Look::work);
    let outcome = observe(review, last, follows_turn).await;
    review.tracker.pace.lock().note_look(Instant::now());
    let seen = outcome.clone();
    let stored = review.write(move |tx, task| {
        review::update(tx, task, |state| match seen {
            Ok(look) => (state.look, state.problem) = (Some(look), None),
            Err(error) => state.problem = Some(error.to_string()),
        })
    });
    stored.await?;
    let look = outcome?;
    if is_watched
        && (is_newly_watched || look.work() != last_work)
        && let Err(error) = forecast(review, &look).await
    {
        tracing::warn!(%error, task = %review.task.id, "the forecast of conflicts is out of date");
    }
    Ok(look)
}

async fn observe(review: &TaskReview, last: Option<Look>, follows_turn: bool) -> Result<Look> {
    // A slow connector must not hold up the tasks of this machine.
    let _permit =
        if review.task.checkout.is_some() { review.reviews.looks.acquire().await.ok() } else { None };
    let seen = review.ask(Observe {}).await?;
    review.tracker.disturbance.rest_at(seen.is_watched.then(|| seen.snapshot.clone()));
    let counted = last.as_ref().map(|last| last.standing.span.clone());
    let mut look = review.read(move |db, task| looks::interpret(db, task, last.as_ref(), seen)).await?;
    let has_left = !review.task.is_followed && review.task.worktree.is_none() && !follows_turn;
    if let Some(counted) = counted.as_ref().filter(|_| has_left) {
        look.standing.span =
            Span { to: with_own_files(review, &counted.to, &look.tree).await?, ..counted.clone() };
    }
    if counted.as_ref() != Some(&look.standing.span) {
        let files = review.ask(ListChanges(look.standing.span.clone())).await?;
        look.standing.files = files.len() as u64;
        look.standing.lines = LineCount::of_files(&files);
    }
    Ok(look)
}

/// The tree `last`, with the files that the task changed as they are `now`.
async fn with_own_files(review: &TaskReview, last: &ObjectId, now: &ObjectId) -> Result<ObjectId> {
    let paths =
        review.read(|db, task| checkpoints::paths_since(db, task.number, 1)).await?.unwrap_or_default();
    let steps = vec![UndoStep { before: Snapshot::of_tree(now.clone()), after: last.clone() }];
    let paths = Some(paths.into_iter().collect());
    let tree = review.ask(PlanUndo { current: last.clone(), steps, paths }).await?.tree;
    review.ask(Keep(vec![tree.clone()])).await?;
    Ok(tree)
}

async fn forecast(review: &TaskReview, look: &Look) -> Result<()> {
    let _forecasting = review.reviews.forecasting.lock().await;
    let (rivals, others): (Vec<_>, Vec<_>) =
        review.read(|db, task| conflicts::rivals(db, task.number)).await?.into_iter().unzip();
    let files = match look.work() {
        Some(own) if !others.is_empty() => review.ask(Forecast { own, others }).await?,
        _ => Vec::new(),
    };
    review.write(move |tx, task| conflicts::replace(tx, task, rivals.into_iter().zip(files).collect())).await
}

async fn stop_following(review: &TaskReview) -> Result<()> {
    let Ok(Link::Local(service)) = &review.link else { return Ok(()) };
    if service.stop_watching() {
        review.tracker.disturbance.rest_at(None);
        review.write(|tx, task| conflicts::replace(tx, task, Vec::new())).await?;
    }
    Ok(())
}
