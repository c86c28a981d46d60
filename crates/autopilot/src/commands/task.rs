//! The commands with which scripts and agents hand out work. None of them answers a request.

mod print;
mod review;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use autopilot_hub::name_of_repository;
use autopilot_net::{Client, Kind, new_idempotency_key};
use autopilot_protocol::about::Capability;
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{
    AgentChoice, Discard, Place, Progress, RepositoryName, Scope, Task, TaskFilter, TaskMessage, TaskOrder,
    Workplace,
};
use serde_json::json;

use crate::cli::{NewTask, Remote, TaskCommand};
use crate::output;

/// How many of the tasks that a reference could mean are named.
const CANDIDATE_LIMIT: usize = 5;
const RUNNER_POLL: Duration = Duration::from_secs(1);

pub(crate) async fn run(remote: &Remote, command: TaskCommand) -> Result<()> {
    let client = &match command {
        TaskCommand::List { .. } | TaskCommand::Show { .. } | TaskCommand::Wait(_) => {
            remote.agent_client().await?
        }
        _ => remote.client_with(|keys| &keys.operator).await?,
    };
    let kind = client.kind().await?;
    ensure!(
        kind == Kind::Hub,
        "the {} at {} has no tasks. Leave out --url to use the built-in hub",
        kind.describe(),
        client.host()
    );
    match command {
        TaskCommand::New(new) => start(client, new).await,
        TaskCommand::List { all, json } => {
            print::list(&list(client, if all { Scope::All } else { Scope::Current }).await?, json)
        }
        TaskCommand::Show { task, json } => {
            print::conversation(client, &find(client, &task.reference).await?, json).await
        }
        TaskCommand::Send { task, text, wait } => {
            let task = find(client, &task.reference).await?;
            let message = TaskMessage { text, ..TaskMessage::default() };
            match client.send_to_task(&task.id, &message, &new_idempotency_key()).await {
                // It will arrive, so a script must not take this for a failure and send it again.
                Err(autopilot_net::Error::Held(remark)) => output::text(remark),
                Err(error) => Err(error.into()),
                Ok(_) if wait => report(&task, settled(client, &task).await?),
                Ok(_) => Ok(()),
            }
        }
        TaskCommand::Wait(task) => {
            let task = find(client, &task.reference).await?;
            report(&task, settled(client, &task).await?)
        }
        TaskCommand::Stop(task) => stop(client, &find(client, &task.reference).await?).await,
        TaskCommand::Archive(task) => archive(client, &find(client, &task.reference).await?).await,
        TaskCommand::Restore(task) => {
            client.restore_task(&find(client, &task.reference).await?.id).await?;
            Ok(())
        }
        TaskCommand::Rename { task, title } => {
            client.rename_task(&find(client, &task.reference).await?.id, &title).await?;
            Ok(())
        }
        TaskCommand::Review(command) => {
            review::run(client, &find(client, &command.task().reference).await?, command).await
        }
        TaskCommand::Delete { task, discard } => {
            delete(client, &find(client, &task.reference).await?, discard).await
        }
    }
}

async fn start(client: &Client, new: NewTask) -> Result<()> {
    let place = Place::from(new.on);
    let RepositoryName { name: repository, first_commit } = repository(client, &new.repo, &place).await?;
    let order = TaskOrder {
        prompt: new.prompt,
        repository,
        first_commit,
        agents: new.agent.into_iter().map(|agent| AgentChoice { agent, model: None }).collect(),
        model: new.model,
        workplace: if new.here { Workplace::Here } else { Workplace::Worktree },
        place,
        asks_less: new.ask_less,
        base: new.from,
        branch: new.branch,
        skips_set_up: new.skip_setup,
        ..TaskOrder::default()
    };
    let started = client.start_tasks(&order, &new_idempotency_key()).await?;
    if !new.json {
        for task in &started {
            output::text(&task.id)?;
            // It has a number after it if the prompt was used before.
            if let Some(branch) = &task.branch {
                output::note(format_args!("autopilot: the task works on the branch {branch}."));
            }
        }
    }
    // Each sibling is waited for and printed, even if one before it has failed.
    let mut outcomes = Vec::new();
    for mut task in started {
        if new.wait {
            let progress = settled(client, &task).await?;
            task = client.task(&task.id).await?;
            outcomes.push(report(&task, progress));
        }
        if new.json {
            output::json(json!(task))?;
        }
    }
    outcomes.into_iter().collect()
}

/// The folder's whole path, or for a runner whatever names the repository there.
async fn repository(client: &Client, given: &Path, place: &Place) -> Result<RepositoryName> {
    let text = |path: &Path| {
        path.to_str().map(str::to_owned).with_context(|| format!("{path:?} is not UTF-8. Rename the folder"))
    };
    let folder = std::path::absolute(given).context("cannot tell the current folder")?;
    let name = match place {
        Place::Local | Place::Sandbox => text(&folder)?,
        _ if !folder.is_dir() => text(given)?,
        _ if client.about().await?.capabilities.contains(&Capability::Machine) => text(&folder)?,
        _ => return Ok(name_of_repository(&text(&folder)?).await?),
    };
    Ok(RepositoryName { name, first_commit: None })
}

async fn list(client: &Client, scope: Scope) -> Result<Vec<Task>> {
    let mut tasks: Vec<Task> = Vec::new();
    loop {
        let before = tasks.last().map(|task| task.id.clone());
        let limit = Some(TaskFilter::MAX_LIMIT);
        let page = client
            .tasks(&TaskFilter { scope, before, limit, is_settled: true, ..TaskFilter::default() })
            .await?;
        let is_last = (page.len() as u64) < TaskFilter::MAX_LIMIT;
        tasks.extend(page);
        if is_last {
            return Ok(tasks);
        }
    }
}

/// A branch's whole name wins over the start of an id, and a current task over any other on the same branch.
async fn find(client: &Client, reference: &str) -> Result<Task> {
    let named = async |name: &str| {
        client.tasks(&TaskFilter { reference: Some(name.to_owned()), ..TaskFilter::default() }).await
    };
    let mut found = named(reference).await?;
    let mut branch = reference.to_owned();
    if found.is_empty() {
        // The branch of a sandboxed task has this after the name that its user gave.
        branch = format!("{reference}/{}", Place::Sandbox);
        found = named(&branch).await?;
    }
    let is_on_branch = |task: &Task| task.branch.as_ref() == Some(&branch);
    let rank = |task: &Task| {
        let is_current = !task.is_archived() && !task.is_only_imported();
        (task.id.as_str() == reference, is_on_branch(task), is_on_branch(task) && is_current)
    };
    let best = found.iter().map(rank).max();
    found.retain(|task| Some(rank(task)) == best);
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().take(CANDIDATE_LIMIT).map(|task| task.id.as_str()).collect();
        bail!("several tasks go by {reference:?}. Give the id of one, such as {}", ids.join(", "));
    }
    let task = found.pop().with_context(|| {
        format!("no task has the id or the branch {reference:?}. See `autopilot task list --all`")
    })?;
    if task.is_archived() && is_on_branch(&task) {
        output::note(format_args!("autopilot: {branch} is the branch of the archived task {}.", task.id));
    }
    Ok(task)
}

async fn settled(client: &Client, task: &Task) -> Result<Progress> {
    let mut is_away = false;
    loop {
        match (client.wait_for_task(&task.id).await, &task.runner) {
            (Ok(Progress::Busy), _) => is_away = false,
            (Err(autopilot_net::Error::Refused { status: 424, .. }), Some(runner)) => {
                if !std::mem::replace(&mut is_away, true) {
                    output::note(format_args!(
                        "autopilot: waiting for the runner {} to come back.",
                        runner.name
                    ));
                }
                tokio::time::sleep(RUNNER_POLL).await;
            }
            (outcome, _) => return Ok(outcome?),
        }
    }
}

fn report(task: &Task, progress: Progress) -> Result<()> {
    match progress {
        Progress::Failed { cause } => bail!("the task {} failed. {cause}", task.id),
        Progress::NeedsUser { summary } => {
            output::note(format_args!(
                "autopilot: the task {} needs you, in the window or the browser: {summary}",
                task.id
            ));
        }
        Progress::Idle if task.turn_count > 0 => {
            output::note(format_args!("autopilot: the task {} did not finish its last turn.", task.id));
        }
        Progress::Idle | Progress::Finished | Progress::Busy => {}
    }
    Ok(())
}

async fn stop(client: &Client, task: &Task) -> Result<()> {
    if task.link == Some(Link::Ended) {
        return Ok(());
    }
    match client.stop_task(task).await {
        Err(error) if error.is_not_found() => {
            bail!("this task's agent cannot be stopped from here. Stop it where it runs")
        }
        outcome => Ok(outcome?),
    }
}

async fn archive(client: &Client, task: &Task) -> Result<()> {
    let removal = client.removal(&task.id).await?;
    if !removal.ignored.is_empty() {
        let names = removal.ignored.join(", ");
        output::note(format_args!("autopilot: git ignores these, so archiving removes them: {names}"));
    }
    client.archive_task(&task.id, removal).await?;
    Ok(())
}

async fn delete(client: &Client, task: &Task, discards_work: bool) -> Result<()> {
    let discard = if discards_work { Discard::Everything } else { Discard::NoWork };
    match client.delete_task(&task.id, discard).await {
        Err(error @ autopilot_net::Error::Refused { status: 409, .. })
            if !discards_work && task.link != Some(Link::Lost) =>
        {
            bail!("{error} The flag --discard deletes a task whatever it holds.")
        }
        outcome => Ok(outcome?),
    }
}
