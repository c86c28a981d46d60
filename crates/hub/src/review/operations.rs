//! Runs what changes a task's files or repository, one at a time, in the background.

use std::time::Duration;

use autopilot_hub_api::WAIT_LIMIT;
use autopilot_hub_core::{Caller, Error, Result, agents, review};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::review::{Access, Operation, OperationKind, OperationOrder, OperationState};
use tokio_util::sync::CancellationToken;

use super::{TaskReview, following, pull_requests, shipping, undo};

/// A busy agent is asked after no more often than this.
const WAIT_GAP: Duration = Duration::from_millis(100);

pub(crate) async fn start(review: &TaskReview, caller: Caller, order: OperationOrder) -> Result<()> {
    if review.task.is_archived {
        return Err(Error::Conflict("The task is archived. Restore it first."));
    }
    let kind = order.kind();
    let needed =
        if matches!(kind, OperationKind::Undo | OperationKind::Redo) { Access::Edit } else { Access::Run };
    review.link.clone()?.require(needed)?;
    let working = if needs_rest(kind) { working_agent(review).await? } else { None };
    let state = working.map_or(OperationState::Running, |task| OperationState::Waiting { task });
    let operation = Operation { id: uuid::Uuid::new_v4().to_string(), kind, state };
    let is_started = review.tracker.operation.send_if_modified(|slot| {
        let is_free = slot.as_ref().is_none_or(|last| last.state.is_final());
        if is_free {
            *slot = Some(operation);
        }
        is_free
    });
    if !is_started {
        return Err(Error::Conflict(
            "Another operation on this task is under way. Wait for it, or cancel it.",
        ));
    }
    let cancellation = CancellationToken::new();
    *review.tracker.cancellation.lock() = cancellation.clone();
    let review = review.clone();
    tokio::spawn(async move {
        announce(&review).await;
        let outcome = run(&review, caller, order, &cancellation).await;
        let state = outcome.unwrap_or_else(|error| OperationState::Failed { cause: error.to_string() });
        set_state(&review, state).await;
    });
    Ok(())
}

async fn run(
    review: &TaskReview,
    caller: Caller,
    order: OperationOrder,
    cancellation: &CancellationToken,
) -> Result<OperationState> {
    if needs_rest(order.kind())
        && cancellation.run_until_cancelled(wait_for_agents(review)).await.transpose()?.is_none()
    {
        return Ok(OperationState::Cancelled);
    }
    set_state(review, OperationState::Running).await;
    let review = &review.reopen().await?;
    following::take_due_checkpoint(review).await?;
    let outcome = match order {
        OperationOrder::UndoTurn { turn, paths } => undo::turns(review, caller, turn, paths).await,
        OperationOrder::UndoFiles { span, paths } => undo::files(review, caller, span, paths).await,
        OperationOrder::UndoHunk(hunk) => undo::hunk(review, caller, hunk).await,
        OperationOrder::Redo => undo::redo(review, caller).await,
        OperationOrder::Update => shipping::update(review).await,
        OperationOrder::Commit { message, paths, seen } => {
            shipping::commit(review, message, paths, seen).await
        }
        OperationOrder::Merge => shipping::merge(review).await,
        OperationOrder::PullRequest { title, body, is_draft } => {
            pull_requests::open(review, &title, &body, is_draft).await
        }
    };
    // A hook that refused may have changed files too. If the look fails, the review says so.
    let _ = following::look(review).await;
    let summary = outcome?;
    let (agent, notice) = (review.task.agent.clone(), AgentUpdate::Notice(summary.clone()));
    if let Err(error) = review.write(move |tx, _| agents::ingest(tx, &agent, notice, Timestamp::now())).await
    {
        tracing::warn!(%error, "a task's thread does not say what was done to it");
    }
    Ok(OperationState::Done { summary })
}

/// A merge and a push take only what is committed, which a working agent does not disturb.
fn needs_rest(kind: OperationKind) -> bool {
    !matches!(kind, OperationKind::Merge | OperationKind::PullRequest)
}

async fn working_agent(review: &TaskReview) -> Result<Option<String>> {
    review.read(|db, task| review::working_beside(db, task.number, Timestamp::now())).await
}

async fn wait_for_agents(review: &TaskReview) -> Result<()> {
    loop {
        let mut changes = review.reviews.store.subscribe();
        let Some(task) = working_agent(review).await? else { return Ok(()) };
        let waiting = OperationState::Waiting { task };
        if review.tracker.operation.borrow().as_ref().is_some_and(|operation| operation.state != waiting) {
            set_state(review, waiting).await;
        }
        // An agent that falls silent counts as gone after a while, with no change to say so.
        let _ = tokio::time::timeout(WAIT_LIMIT, changes.recv()).await;
        tokio::time::sleep(WAIT_GAP).await;
    }
}

async fn set_state(review: &TaskReview, state: OperationState) {
    review.tracker.operation.send_modify(|slot| {
        if let Some(operation) = slot {
            operation.state = state;
        }
    });
    announce(review).await;
}

async fn announce(review: &TaskReview) {
    if let Err(error) = review.write(review::touch).await {
        tracing::warn!(%error, "screens were not told how an operation stands");
    }
}

/// Only a wait can be cancelled. Git is never cut short.
pub(crate) fn cancel(review: &TaskReview) {
    review.tracker.cancellation.lock().cancel();
}

pub(super) async fn wait_for_end(review: &TaskReview) {
    let is_over = |slot: &Option<Operation>| slot.as_ref().is_none_or(|operation| operation.state.is_final());
    // The tracker holds the sender, so this cannot fail.
    let _ = review.tracker.operation.subscribe().wait_for(is_over).await;
}

/// Answers once the operation has ended or its state has changed, or else after a while.
pub(crate) async fn wait(review: &TaskReview, id: &str) -> Result<Operation> {
    let own = |slot: &Option<Operation>| {
        slot.clone().filter(|operation| operation.id == id).ok_or(Error::NotFound("operation"))
    };
    let mut states = review.tracker.operation.subscribe();
    if !own(&states.borrow_and_update())?.state.is_final() {
        // Either way, the answer is how it stands now.
        let _ = tokio::time::timeout(WAIT_LIMIT, states.changed()).await;
    }
    own(&states.borrow())
}
