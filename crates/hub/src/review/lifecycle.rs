//! What the hub's events mean for reviews: turns, changed files, connectors, and tasks that go away.

use std::path::Path;

use autopilot_git::{Checkout, Keeper};
use autopilot_hub_core::review::checkpoints::PromptMark;
use autopilot_hub_core::{Caller, Change, Error, Result, TaskNumber, review};
use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::Forget;
use autopilot_protocol::review::Access;
use autopilot_protocol::task::TaskId;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::following;
use super::link::{Link, Questions, RemoteLink};
use super::{Reviews, checks, operations};
use crate::detached::to_the_end;

/// A checkpoint may be answered a few quick turns after it was asked for.
const KEPT_PROMPTS: usize = 8;

/// Runs until the hub ends. `changes` must be subscribed to before any agent can begin a turn.
pub(crate) async fn run(
    reviews: Reviews,
    mut changes: Receiver<Change>,
    mut disturbed: UnboundedReceiver<TaskNumber>,
) {
    let mut work = JoinSet::new();
    work.spawn(start(reviews.clone()));
    loop {
        tokio::select! {
            change = changes.recv() => match change {
                Ok(Change::TurnChanged(task)) => drop(work.spawn(settle(reviews.clone(), task))),
                Ok(Change::RoomPurged) => drop(work.spawn(sweep(reviews.clone()))),
                Ok(_) => {}
                Err(RecvError::Lagged(_)) => drop(work.spawn(settle_all(reviews.clone()))),
                Err(RecvError::Closed) => return,
            },
            Some(task) = disturbed.recv() => drop(work.spawn(settle_after_pause(reviews.clone(), task))),
            Some(outcome) = work.join_next() => match outcome {
                // A task may be deleted at any moment, and a panic has been logged.
                Ok(Ok(()) | Err(Error::NotFound(_) | Error::Stopped)) | Err(_) => {}
                Ok(Err(error)) => tracing::warn!(%error, "a task's changes may be out of date"),
            },
        }
    }
}

/// Files may have changed while no hub ran, and nothing is watched yet.
async fn start(reviews: Reviews) -> Result<()> {
    for task in reviews.store.read(review::followed).await? {
        reviews.tracker(task).disturbance.raise();
    }
    sweep(reviews).await
}

/// It runs to its end even if whoever waits for it leaves, so that no change is taken and then forgotten.
pub(crate) async fn settle(reviews: Reviews, task: TaskNumber) -> Result<()> {
    to_the_end(async move { following::settle(&reviews.open(task).await?).await }).await
}

async fn settle_after_pause(reviews: Reviews, task: TaskNumber) -> Result<()> {
    let pause = reviews.tracker(task).pace.lock().pause(Instant::now());
    tokio::time::sleep(pause).await;
    settle(reviews, task).await
}

async fn settle_all(reviews: Reviews) -> Result<()> {
    let mut tasks = reviews.store.read(review::followed).await?;
    tasks.extend(
        reviews
            .trackers
            .lock()
            .iter()
            .filter(|(_, tracker)| tracker.remote.lock().is_some())
            .map(|(task, _)| *task),
    );
    futures::future::join_all(tasks.into_iter().map(|task| settle(reviews.clone(), task)))
        .await
        .into_iter()
        .collect()
}

/// Returns once all changes that the hub has noticed are stored, so that a list of tasks is up to date.
pub(crate) async fn settle_noticed(reviews: &Reviews) {
    let mut trackers = reviews.trackers.lock().clone();
    trackers.retain(|_, tracker| tracker.disturbance.is_raised() || tracker.looking.try_lock().is_err());
    // A task that cannot be looked at is listed as it was last seen.
    futures::future::join_all(trackers.into_keys().map(|task| settle(reviews.clone(), task))).await;
}

/// Lets go of the snapshots of deleted tasks.
pub(crate) async fn sweep(reviews: Reviews) -> Result<()> {
    let discarded = reviews.store.read(review::discarded).await?;
    drop_deleted_trackers(&reviews).await?;
    for (task, repository) in discarded {
        let repository = Path::new(&repository);
        let forget = async { Keeper::new(&Checkout::without_files(repository), &task)?.forget().await };
        match forget.await {
            Err(error) if repository.is_dir() => {
                tracing::warn!(%error, %task, "a deleted task's snapshots are still kept")
            }
            _ => reviews.store.write(move |tx| review::forget_discarded(tx.db, &task)).await?,
        }
    }
    Ok(())
}

/// It waits for a checkpoint or a look that is under way, as that would keep a snapshot again.
async fn drop_deleted_trackers(reviews: &Reviews) -> Result<()> {
    let tasks: Vec<_> = reviews.trackers.lock().keys().copied().collect();
    let deleted = reviews.store.read(|db| {
        Ok(Vec::from_iter(
            tasks.into_iter().filter(|task| matches!(review::subject(db, *task), Err(Error::NotFound(_)))),
        ))
    });
    for task in deleted.await? {
        let tracker = reviews.tracker(task);
        drop(tracker.checkpointing.lock().await);
        drop(tracker.looking.lock().await);
        reviews.trackers.lock().remove(&task);
    }
    Ok(())
}

/// Ends what runs in a task's checkout, before that is moved or deleted.
pub(crate) async fn end_work(reviews: &Reviews, task: TaskNumber) -> Result<()> {
    let review = reviews.open(task).await?;
    operations::cancel(&review);
    operations::wait_for_end(&review).await;
    checks::stop(&review).await
}

/// An archived task goes on showing its worktree as this finds it.
pub(crate) async fn take_last_look(reviews: &Reviews, task: TaskNumber) -> Result<()> {
    let review = reviews.open(task).await?;
    if review.link.as_ref().is_ok_and(Link::has_files) {
        // If it fails, the review says so, and archiving has its own checks.
        let _ = following::look(&review).await;
    }
    following::settle(&review).await
}

/// The snapshots behind a tunnel can be let go only while it is open. If it is not, they stay.
pub(crate) async fn forget_remote(reviews: &Reviews, task: TaskNumber) -> Result<()> {
    let review = reviews.open(task).await?;
    if !matches!(review.link, Ok(Link::Remote(_))) {
        return Ok(());
    }
    // No look may keep a snapshot again afterwards.
    let _looking = review.tracker.looking.lock().await;
    review.tracker.remote.lock().take();
    if let Err(error) = review.ask(Forget {}).await {
        tracing::warn!(%error, "a deleted task's snapshots are still kept");
    }
    Ok(())
}

/// From now on, the task's checkout is reached through the socket that holds the questions.
pub(crate) fn attach(reviews: &Reviews, task: TaskNumber, access: Access) -> Questions {
    let (link, questions) = RemoteLink::new(access);
    let tracker = reviews.tracker(task);
    *tracker.remote.lock() = Some(link);
    tracker.disturbance.raise();
    questions
}

pub(crate) fn note_change(reviews: &Reviews, task: TaskNumber) {
    reviews.tracker(task).disturbance.raise();
}

/// From this moment, a change of a file may be the agent's.
pub(crate) fn note_prompt(reviews: &Reviews, task: TaskNumber) {
    let tracker = reviews.tracker(task);
    let mut prompts = tracker.prompts.lock();
    if prompts.len() == KEPT_PROMPTS {
        prompts.remove(0);
    }
    prompts.push(PromptMark { sent_at: Timestamp::now(), files: tracker.disturbance.files_at_rest() });
}

/// Looks at a task whose agent is being started, so that its files are known by the time of its first prompt.
pub(crate) fn prepare(reviews: &Reviews, caller: Caller, id: TaskId) {
    let reviews = reviews.clone();
    // If this fails, so does the first turn's own look, which says why.
    tokio::spawn(async move { following::refresh(&reviews.open_for(caller, id).await?).await });
}
