//! Words what the user sends the agent with one click. Whatever is quoted stays inside its fence.

use autopilot_hub_api::task_messages;
use autopilot_hub_core::review::{self, comments as stored_comments};
use autopilot_hub_core::{Caller, Error, Result, TaskNumber, Transaction};
use autopilot_protocol::checkout::{Keep, OutputPlace};
use autopilot_protocol::inquiry::CheckState;
use autopilot_protocol::review::{CheckOutcome, Comment, Feedback, ObjectId, PullRequestComment, Side, Span};
use autopilot_protocol::task::{TaskId, TaskMessage};
use autopilot_text::plain::plain;

use super::{TaskReview, checks, comments, following};

/// In bytes, of the end of a check's output.
const OUTPUT_TAIL: u64 = 12 * 1024;
const NAMED_FILES: usize = 100;

pub(crate) async fn send(review: &TaskReview, caller: Caller, feedback: Feedback) -> Result<()> {
    match feedback {
        Feedback::Comments { tree } => send_comments(review, caller, tree).await,
        Feedback::Check => deliver(review, caller, check_text(review).await?, |_, _| Ok(())).await,
        Feedback::Conflict { task } => {
            deliver(review, caller, conflict_text(review, task).await?, |_, _| Ok(())).await
        }
        Feedback::PullRequest { comments, failed_checks } => {
            send_pull_request(review, caller, comments, failed_checks).await
        }
    }
}

async fn deliver(
    review: &TaskReview,
    caller: Caller,
    text: String,
    along: impl FnOnce(&mut Transaction, TaskNumber) -> Result<()> + Send + 'static,
) -> Result<()> {
    let task = review.task.number;
    let message = TaskMessage { text, ..TaskMessage::default() };
    task_messages::send(&review.reviews.launcher, caller, task, message, None, move |tx| along(tx, task))
        .await
        .map(drop)
}

async fn send_comments(review: &TaskReview, caller: Caller, seen: ObjectId) -> Result<()> {
    following::settle(review).await?;
    // The agent finds each line in the files as they are now.
    let latest: Span = review.last_look().await?.standing.span;
    let comments = comments::placed(review, &latest).await?;
    if comments.is_empty() {
        return Err(Error::Conflict("There is no comment to send."));
    }
    review.ask(Keep(vec![seen.clone()])).await?;
    let ids: Vec<_> = comments.iter().map(|comment| comment.id).collect();
    let parts: Vec<_> = comments.iter().map(comment_text).collect();
    let text = format!("I reviewed your changes. Please address these comments.\n\n{}", parts.join("\n\n"));
    deliver(review, caller, text, move |tx, task| {
        stored_comments::delete(tx, task, &ids)?;
        review::update(tx, task, |state| state.reviewed = Some(seen))
    })
    .await
}

fn comment_text(comment: &Comment) -> String {
    let place = match (comment.side, comment.line) {
        (Side::New, Some(line)) => format!("{}:{line}", comment.path),
        (Side::New, None) => format!("{}, on a line that has changed since", comment.path),
        (Side::Old, _) => format!("{}, on a line as it was before your change", comment.path),
    };
    format!("{place}\n{}\n{}", fenced(&comment.quote), comment.text.trim())
}

async fn check_text(review: &TaskReview) -> Result<String> {
    let run = review.state().await?.check_run();
    let Some((CheckOutcome::Failed { exit_code }, run)) = run.and_then(|run| Some((run.outcome?, run)))
    else {
        return Err(Error::Conflict("The task's last check did not fail."));
    };
    let output = checks::output(review, run.number, OutputPlace::Tail(OUTPUT_TAIL)).await?;
    let ending = exit_code
        .map_or("was ended by a signal".to_owned(), |code| format!("failed with exit status {code}"));
    let staleness = if run.is_stale { " Files have changed since it ran." } else { "" };
    let extent = if output.next > OUTPUT_TAIL { "The end of its output" } else { "Its output" };
    Ok(format!(
        "This check {ending}.{staleness} Please find the cause and fix it.\n\n{}\n\n{extent}:\n\n{}",
        fenced(&run.command),
        fenced(plain(&output.text).trim_end())
    ))
}

async fn conflict_text(review: &TaskReview, other: Option<TaskId>) -> Result<String> {
    let conflict = review.view().await?.conflicts.into_iter().find(|conflict| conflict.task == other);
    let conflict = conflict.ok_or(Error::Conflict("That conflict is gone."))?;
    let files = fenced(&conflict.files[..conflict.files.len().min(NAMED_FILES)].join("\n"));
    let Some(other) = other else {
        let base = conflict.name;
        return Ok(format!(
            "Your work conflicts with the branch {base}, which has moved, in these files:\n\n{files}\n\n\
             Please commit your work, merge {base} into your branch, and resolve the conflicts so that both sides' intent is kept."
        ));
    };
    let rivals = review.read(|db, task| {
        let rivals = review::conflicts::rivals(db, task.number)?.into_iter();
        rivals.map(|(number, work)| Ok((review::subject(db, number)?.id, work))).collect::<Result<Vec<_>>>()
    });
    let work = rivals.await?.into_iter().find(|(id, _)| *id == other).map(|(_, work)| work);
    let work = work.ok_or(Error::Conflict("That conflict is gone."))?;
    Ok(format!(
        "Your work conflicts with that of another task, {:?}, in these files:\n\n{files}\n\n\
         `git diff {} {}` shows that task's changes. Please change your own work so that the two merge cleanly, \
         and leave the other task's branch and folder alone.",
        conflict.name, work.base, work.tree
    ))
}

async fn send_pull_request(
    review: &TaskReview,
    caller: Caller,
    ids: Vec<u64>,
    failed_checks: bool,
) -> Result<()> {
    let pull_request = review.state().await?.pull_request.ok_or(Error::NotFound("pull request"))?;
    let chosen = pull_request.comments.iter().filter(|comment| ids.contains(&comment.id));
    let mut parts: Vec<_> = chosen.map(pull_request_comment_text).collect();
    for check in pull_request.checks.iter().filter(|check| failed_checks && check.state == CheckState::Failed)
    {
        let lines: Vec<_> =
            [&check.name].into_iter().chain(&check.summary).chain(&check.url).cloned().collect();
        parts.push(format!("This check failed:\n{}", fenced(&lines.join("\n"))));
    }
    if parts.is_empty() {
        return Err(Error::Conflict("The pull request has no such comment or failed check."));
    }
    let text = format!(
        "Please address this feedback on pull request {}.\n\n{}",
        pull_request.number,
        parts.join("\n\n")
    );
    deliver(review, caller, text, move |tx, task| {
        review::update(tx, task, |state| {
            for comment in state.pull_request.iter_mut().flat_map(|known| &mut known.comments) {
                comment.is_sent |= ids.contains(&comment.id);
            }
        })
    })
    .await
}

fn pull_request_comment_text(comment: &PullRequestComment) -> String {
    let deed = comment.verdict.as_deref().unwrap_or("wrote");
    let place = match (&comment.path, comment.line) {
        (Some(path), Some(line)) => format!(" on {path}:{line}"),
        (Some(path), None) => format!(" on {path}"),
        (None, _) => String::new(),
    };
    format!("{} {deed}{place}:\n{}", comment.author, fenced(comment.text.trim()))
}

fn fenced(text: &str) -> String {
    let fence = autopilot_text::plain::backticks(text, 3);
    format!("{fence}\n{text}\n{fence}")
}
