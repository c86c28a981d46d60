//! Takes a task's checkpoints, and looks at its checkout.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use autopilot_hub_core::Result;
use autopilot_hub_core::review::checkpoints::{self, Due, Taken};
use autopilot_hub_core::review::{self, Look, conflicts, looks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{Forecast, ListChanges, Observe, TakeCheckpoint};
use autopilot_protocol::review::{Coverage, LineCount};
use tokio::time::Instant;

use super::TaskReview;
use super::link::Link;

/// An editor or an agent often writes several files at once.
pub(super) const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Returns once all that has happened to the task is stored. If nothing has, it runs no git.
pub(crate) async fn settle(review: &TaskReview) -> Result<()> {
    take_due_checkpoint(review).await?;
    let _looking = review.tracker.looking.lock().await;
    let is_disturbed = review.tracker.disturbance.take();
    if review.tracker.owes_look.swap(false, SeqCst) || (is_disturbed && review.task.is_followed) {
        // A failure is stored as the review's problem.
        let _ = look_once(review).await;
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
    take_due_checkpoint(review).await?;
    let _looking = review.tracker.looking.lock().await;
    review.tracker.disturbance.take();
    review.tracker.owes_look.store(false, SeqCst);
    look_once(review).await
}

pub(super) async fn take_due_checkpoint(review: &TaskReview) -> Result<()> {
    // What a connector that is away has missed is settled when it is back.
    if review.link.is_err() {
        return Ok(());
    }
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let Some(due) = review.read(|db, task| checkpoints::due(db, task.number)).await? else { return Ok(()) };
    let prompt_sent_at = *review.tracker.prompt_sent_at.lock();
    let taken = take_checkpoint(review, &due).await;
    let ends_a_turn = due.ends_a_turn();
    for (turn, mut record) in due.resolve(taken.as_ref(), prompt_sent_at) {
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
async fn look_once(review: &TaskReview) -> Result<Look> {
    let link = review.link.clone()?;
    let is_watched = review.task.is_followed && matches!(link, Link::Local(_));
    if is_watched && let Link::Local(service) = &link {
        let disturbance = review.tracker.disturbance.clone();
        service.start_watching(|| review.reviews.watcher.watch(move || disturbance.raise()));
    }
    let last = review.state().await?.look;
    let started_at = Instant::now();
    let outcome = observe(review, last.clone()).await;
    let has_changed = outcome.as_ref().ok() != last.as_ref();
    adjust_pause(review, has_changed, started_at.elapsed());
    let seen = outcome.clone();
    let stored = review.write(move |tx, task| {
        review::update(tx, task, |state| match seen {
            Ok(look) => (state.look, state.problem) = (Some(look), None),
            Err(error) => state.problem = Some(error.to_string()),
        })
    });
    stored.await?;
    let look = outcome?;
    if is_watched && let Err(error) = forecast(review, &look).await {
        tracing::warn!(%error, task = %review.task.id, "the forecast of conflicts is out of date");
    }
    Ok(look)
}

async fn observe(review: &TaskReview, last: Option<Look>) -> Result<Look> {
    let _permit = review.reviews.looks.acquire().await;
    let seen = review.ask(Observe {}).await?;
    let counted = last.as_ref().map(|last| last.standing.span.clone());
    let mut look = review.read(move |db, task| looks::interpret(db, task, last.as_ref(), seen)).await?;
    if counted.as_ref() != Some(&look.standing.span) {
        let files = review.ask(ListChanges(look.standing.span.clone())).await?;
        look.standing.files = files.len() as u64;
        look.standing.lines = LineCount::of_files(&files);
    }
    Ok(look)
}

/// Looking takes at most a quarter of the time, and less while it finds nothing, as when an ignored log grows.
fn adjust_pause(review: &TaskReview, has_changed: bool, duration: Duration) {
    let mut pause = review.tracker.pause.lock();
    let is_futile = !has_changed && review.tracker.disturbance.is_raised();
    *pause = if is_futile { (*pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) } else { Duration::ZERO }
        .max(duration * 3);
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
        review.write(|tx, task| conflicts::replace(tx, task, Vec::new())).await?;
    }
    Ok(())
}
