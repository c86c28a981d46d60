//! Starts checks, and ties each result to the files that it ran on.

use std::time::Duration;

use autopilot_connector::repository_file;
use autopilot_explore::repository_file::check_script;
use autopilot_hub_core::review::{self, StoredCheck};
use autopilot_hub_core::{Error, Result, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{OutputPlace, ReadCheck, ReadRepositoryFile, StartCheck, StopCheck};
use autopilot_protocol::review::{Access, CheckOffer, CheckOrder, CheckOutcome, CheckOutput};
use autopilot_protocol::room::Invalid;
use autopilot_text::redact::redact;

use super::{TaskReview, following};

/// In bytes. The system takes little more as one argument.
const COMMAND_LIMIT: usize = 64 * 1024;
/// How often to try a connector that is away.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
const NO_CHECK: Error = Error::Conflict(
    "The repository names no check. Give a command, or add one as `check` to .autopilot.toml.",
);

/// What acceptances are stored under. Behind a tunnel, the repository is unknown.
fn acceptance_scope(review: &TaskReview) -> String {
    let checkout = review.task.checkout.as_ref();
    checkout.map_or_else(|| format!("task {}", review.task.id), |checkout| checkout.repository.clone())
}

pub(crate) async fn offer(review: &TaskReview) -> Result<Option<CheckOffer>> {
    let Some(file_text) = review.ask(ReadRepositoryFile {}).await? else { return Ok(None) };
    let script = check_script(&file_text)
        .map_err(|cause| Error::Unusable(format!("{} cannot be used: {cause}.", repository_file::NAME)))?;
    let Some(command) = script else { return Ok(None) };
    let scope = acceptance_scope(review);
    review
        .read(move |db, _| {
            let is_accepted = tasks::is_set_up_accepted(db, &scope, &file_text)?;
            Ok(Some(CheckOffer { command, file_text, is_accepted }))
        })
        .await
}

async fn accepted_command(review: &TaskReview, accepted_text: Option<String>) -> Result<String> {
    let CheckOffer { command, file_text, is_accepted } = offer(review).await?.ok_or(NO_CHECK)?;
    if !is_accepted {
        let text = accepted_text.filter(|text| *text == file_text).ok_or_else(|| {
            Error::Obstructed(format!(
                "The repository's check is {command:?}. It runs by itself only once you have read and accepted .autopilot.toml \
                 as it is now, in the task's Changes. Until then, give the command yourself."
            ))
        })?;
        let scope = acceptance_scope(review);
        review.write(move |tx, _| tasks::accept_set_up(tx.db, &scope, &text)).await?;
    }
    Ok(command)
}

pub(crate) async fn start(review: &TaskReview, order: CheckOrder) -> Result<()> {
    review.link.clone()?.require(Access::Run)?;
    let command = match order.command {
        Some(command)
            if command.trim().is_empty() || command.contains('\0') || command.len() > COMMAND_LIMIT =>
        {
            return Err(Invalid::new(
                "command",
                format!("must be text of 1 byte to {} KiB", COMMAND_LIMIT >> 10),
            )
            .into());
        }
        Some(command) => command,
        None => accepted_command(review, order.accepted_text).await?,
    };
    let _checking = review.tracker.checking.lock().await;
    let last = review.state().await?.check;
    if last.as_ref().is_some_and(|last| last.outcome.is_none()) {
        return Err(Error::Conflict("A check of this task is running. Stop it, or wait for its end."));
    }
    let number = last.map_or(1, |last| last.number + 1);
    let check = StoredCheck {
        number,
        command: redact(&command).into_owned(),
        snapshot: following::look(review).await?.snapshot(),
        started_at: Timestamp::now(),
        outcome: None,
        ended_at: None,
    };
    review.ask(StartCheck { number, command }).await?;
    review.write(|tx, task| review::update(tx, task, |state| state.check = Some(check))).await?;
    tokio::spawn(follow(review.clone(), number));
    Ok(())
}

/// Stores the result even if nobody reads the output. It ends with the check, the task or the hub.
async fn follow(mut review: TaskReview, number: u64) -> Result<()> {
    let shutdown = review.reviews.launcher.shutdown.clone();
    while !shutdown.is_cancelled() {
        match output(&review, number, OutputPlace::Tail(0)).await {
            Ok(CheckOutput { outcome: None, .. }) => {}
            Ok(_) | Err(Error::NotFound(_)) => break,
            Err(_) if review.link.is_err() && !review.task.is_followed => {
                return finish(&review, number, CheckOutcome::Lost).await;
            }
            Err(_) => {
                tokio::time::sleep(RETRY_INTERVAL).await;
                review = review.reopen().await?;
            }
        }
    }
    Ok(())
}

/// Once this gives an outcome, that is stored.
pub(crate) async fn output(review: &TaskReview, number: u64, from: OutputPlace) -> Result<CheckOutput> {
    let stored = async || {
        review.state().await?.check.filter(|check| check.number == number).ok_or(Error::NotFound("check"))
    };
    stored().await?;
    let mut output = review.ask(ReadCheck { number, from }).await?;
    if let Some(outcome) = output.outcome {
        finish(review, number, outcome).await?;
        output.outcome = stored().await?.outcome;
    }
    Ok(output)
}

async fn finish(review: &TaskReview, number: u64, outcome: CheckOutcome) -> Result<()> {
    let ended_at = Timestamp::now();
    let _checking = review.tracker.checking.lock().await;
    if review.state().await?.check.is_none_or(|check| check.number != number || check.outcome.is_some()) {
        return Ok(());
    }
    // The check itself may have changed a file. If the look fails, the review says so.
    let _ = following::look(review).await;
    let stored = review.write(move |tx, task| {
        review::update(tx, task, |state| {
            if let Some(check) = &mut state.check {
                check.outcome = Some(outcome);
                check.ended_at = Some(ended_at);
            }
        })
    });
    stored.await
}

pub(crate) async fn stop(review: &TaskReview) -> Result<()> {
    let Some(check) = review.state().await?.check.filter(|check| check.outcome.is_none()) else {
        return Ok(());
    };
    if review.link.is_err() {
        return finish(review, check.number, CheckOutcome::Lost).await;
    }
    review.ask(StopCheck {}).await?;
    output(review, check.number, OutputPlace::Tail(0)).await.map(drop)
}
