//! Puts the uncommitted work back into a worktree whose folder was deleted by hand.

use autopilot_hub_core::review::Look;
use autopilot_hub_core::{Result, TaskNumber};
use autopilot_protocol::checkout::{Keep, PlanUndo, Restore, UndoStep};
use autopilot_protocol::review::Span;

use super::link::Link;
use super::{Reviews, undo};

/// How a task's files were last seen, if its folder has gone since.
pub(crate) async fn lost_files(reviews: &Reviews, task: TaskNumber) -> Result<Option<Look>> {
    let review = reviews.open(task).await?;
    let is_lost = matches!(review.link, Ok(Link::RepositoryOnly(_))) && !review.task.is_archived;
    Ok(review.state().await?.look.filter(|look| is_lost && look.standing.uncommitted_files > 0))
}

/// Puts the uncommitted work of `look` into a worktree that was made again, and returns what to tell the user.
pub(crate) async fn recover_files(reviews: &Reviews, task: TaskNumber, look: Look) -> Result<String> {
    let review = reviews.open(task).await?;
    let recovered = async {
        let current = undo::snapshot(&review).await?.tree;
        let steps = vec![UndoStep { before: look.snapshot(), after: look.head.clone() }];
        let to = undo::plan_whole(&review, PlanUndo { current: current.clone(), steps, paths: None }).await?;
        review.ask(Restore { span: Span { from: current, to }, sources: Vec::new() }).await
    };
    review.ask(Keep(vec![look.tree.clone()])).await?;
    Ok(match recovered.await {
        Ok(_) => "Its uncommitted work was put back as it was last seen.".to_owned(),
        Err(error) => format!(
            "Its uncommitted work could not be put back. {error} `git diff {} {}` shows it.",
            look.head, look.tree
        ),
    })
}
