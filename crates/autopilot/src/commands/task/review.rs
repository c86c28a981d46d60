//! The commands that review and ship a task.

use std::num::NonZeroU64;

use anyhow::{Context, Result, bail};
use autopilot_model::catch_up;
use autopilot_net::Client;
use autopilot_protocol::review::{
    CheckOrder, CheckOutcome, OperationOrder, OperationState, Range, ReviewEdit,
};
use autopilot_protocol::task::Task;

use crate::cli::ReviewCommand;
use crate::output;
use crate::signals::interrupted;

pub(super) async fn run(client: &Client, task: &Task, command: ReviewCommand) -> Result<()> {
    let chosen = |paths: Vec<String>| Some(paths).filter(|paths| !paths.is_empty());
    let order = match command {
        ReviewCommand::Diff { turn, .. } => return diff(client, task, turn).await,
        ReviewCommand::Check { command, .. } => return check(client, task, &command).await,
        ReviewCommand::Pr { title, draft, .. } => return pull_request(client, task, title, draft).await,
        ReviewCommand::Undo { turn, paths, .. } => {
            OperationOrder::UndoTurn { turn: turn.map(NonZeroU64::get), paths: chosen(paths) }
        }
        ReviewCommand::Redo(_) => OperationOrder::Redo,
        ReviewCommand::Commit { message, paths, .. } => {
            OperationOrder::Commit { message, paths: chosen(paths), seen: None }
        }
        ReviewCommand::Update(_) => OperationOrder::Update,
        ReviewCommand::Merge(_) => OperationOrder::Merge,
    };
    output::text(operate(client, task, order).await?)
}

async fn diff(client: &Client, task: &Task, turn: Option<NonZeroU64>) -> Result<()> {
    let review = client.edit_review(&task.id, &ReviewEdit::Refresh).await?;
    let changes = client.changes(&task.id, &turn.map_or(Range::All, |turn| Range::Turn(turn.get()))).await?;
    let left_out = review.standing.iter().flat_map(|standing| &standing.left_out);
    let left_out =
        left_out.map(|file| format!("{:?} is left out, since it is {}.", file.path, file.reason.describe()));
    for remark in review.problem.into_iter().chain(changes.remark).chain(left_out) {
        output::note(format_args!("autopilot: {remark}"));
    }
    output::exact(&client.patch(&task.id, &changes.span).await?)
}

async fn check(client: &Client, task: &Task, words: &[String]) -> Result<()> {
    let command = match words {
        [] => None,
        [line] => Some(line.clone()),
        words => Some(shell_words::join(words)),
    };
    let review = client
        .edit_review(&task.id, &ReviewEdit::StartCheck(CheckOrder { command, accepted_text: None }))
        .await?;
    let number = review.check.context("the hub started no check")?.number;
    let outcome = tokio::select! {
        outcome = print_output(client, task, number) => outcome?,
        () = interrupted() => {
            client.edit_review(&task.id, &ReviewEdit::StopCheck).await?;
            CheckOutcome::Stopped
        }
    };
    if client.review(&task.id).await?.check.is_some_and(|run| run.number == number && run.is_stale) {
        output::note("autopilot: files changed while the check ran, so its result is stale already.");
    }
    match outcome {
        CheckOutcome::Passed => Ok(()),
        CheckOutcome::Failed { exit_code: Some(code) } => bail!("the check failed with exit status {code}"),
        CheckOutcome::Failed { exit_code: None } => bail!("the check failed, since a signal ended it"),
        CheckOutcome::Stopped => bail!("the check was stopped"),
        CheckOutcome::Lost => {
            bail!("the check's result is unknown, since what ran it has ended. Run it again")
        }
    }
}

async fn print_output(client: &Client, task: &Task, number: u64) -> Result<CheckOutcome> {
    let mut offset = 0;
    loop {
        let output = client.check_output(&task.id, number, offset).await?;
        // A reader that has had enough must not turn a failed check into a success.
        if let Err(error) = output::exact(output.text.as_bytes())
            && !error.is::<output::OutputClosed>()
        {
            return Err(error);
        }
        match output.outcome {
            Some(outcome) => return Ok(outcome),
            None => offset = output.next,
        }
    }
}

async fn pull_request(client: &Client, task: &Task, title: Option<String>, is_draft: bool) -> Result<()> {
    let title = title.unwrap_or_else(|| task.name().to_owned());
    let body = catch_up::pull_request_text(&client.task_report(&task.id).await?);
    let summary = operate(client, task, OperationOrder::PullRequest { title, body, is_draft }).await?;
    output::note(format_args!("autopilot: {summary}"));
    output::text(
        client.review(&task.id).await?.pull_request.context("the hub has no pull request for the task")?.url,
    )
}

/// Returns what was done. Ctrl+C gives up a wait for an agent, and leaves git to finish what it has begun.
async fn operate(client: &Client, task: &Task, order: OperationOrder) -> Result<String> {
    let review = client.edit_review(&task.id, &ReviewEdit::Start { operation: order }).await?;
    let mut operation = review.operation.context("the hub started nothing")?;
    let mut interruption = std::pin::pin!(interrupted());
    let mut has_told = false;
    loop {
        match operation.state {
            OperationState::Done { summary } => return Ok(summary),
            OperationState::Failed { cause } => bail!("{cause}"),
            OperationState::Cancelled => bail!("it was cancelled, so nothing was changed"),
            OperationState::Waiting { task } if !has_told => {
                output::note(format_args!("autopilot: waiting for the turn of {task:?} to end."));
                has_told = true;
            }
            OperationState::Waiting { .. } | OperationState::Running => {}
        }
        operation = tokio::select! {
            operation = client.wait_for_operation(&task.id, &operation.id) => operation?,
            () = &mut interruption => {
                client.edit_review(&task.id, &ReviewEdit::CancelOperation).await?;
                bail!("interrupted. A wait for an agent is given up, but what git has begun goes on");
            }
        };
    }
}
