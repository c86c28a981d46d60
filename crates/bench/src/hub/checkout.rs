//! Checkpoints and a large change in a repository of 50,000 files, beside git's own commands.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use autopilot_git::{Checkout, Keeper};
use autopilot_net::{Client, new_idempotency_key};
use autopilot_protocol::review::{DiffQuery, Range, ReviewEdit};
use autopilot_protocol::task::{AgentChoice, Discard, Task, TaskId, TaskOrder};
use futures::future::try_join_all;
use web_time::Instant;

use super::bench::Bench;
use crate::Result;
use crate::measured::{Measured, Times};

const FILES: usize = 50_000;
/// Making the full repository twice would take half of a quick run.
const QUICK_FILES: usize = 10_000;
const FILES_IN_A_FOLDER: usize = 25;
const LINES: usize = 25;
/// Each has all its lines replaced, which makes 100,000 lines of diff.
const CHANGED_FILES: usize = 2_000;
/// More than a tall pane shows, since the client reads ahead.
const FILES_ON_SCREEN: usize = 4;
/// Git reads a file again and again for as long as the index is no newer, in whole seconds.
const INDEX_SETTLING: Duration = Duration::from_millis(1_100);

pub(crate) fn measure(is_quick: bool) -> Result<[Measured; 2]> {
    let rounds = if is_quick { 3 } else { 15 };
    let repository = tempfile::tempdir()?;
    let files = if is_quick { QUICK_FILES } else { FILES };
    fill(repository.path(), files)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok([
        runtime.block_on(checkpoint(repository.path(), files, rounds))?,
        runtime.block_on(first_screen(repository.path(), files, rounds))?,
    ])
}

fn path_of(number: usize) -> String {
    let folder = number / FILES_IN_A_FOLDER;
    format!("package{}/module{folder}/file{number}.js", folder / 40)
}

fn content(number: usize, version: usize) -> String {
    (0..LINES).map(|line| format!("export const value{line} = compute({number}, {version});\n")).collect()
}

fn write(top: &Path, number: usize, version: usize) -> Result<()> {
    Ok(fs::write(top.join(path_of(number)), content(number, version))?)
}

fn fill(top: &Path, files: usize) -> Result<()> {
    git(top, &["init", "--initial-branch=main"])?;
    // Through a pack, as in a clone. Adding as many loose files would take most of the run.
    let mut stream =
        String::from("commit refs/heads/main\ncommitter Bench <bench@localhost> 0 +0000\ndata 0\n");
    for number in 0..files {
        let content = content(number, 0);
        stream += &format!("M 100644 inline {}\ndata {}\n{content}", path_of(number), content.len());
    }
    let file = top.join(".git/stream");
    fs::write(&file, stream)?;
    run(command(top, &["fast-import"]).stdin(fs::File::open(file)?))?;
    git(top, &["reset", "--hard"])?;
    settle_index(top)
}

fn settle_index(top: &Path) -> Result<()> {
    std::thread::sleep(INDEX_SETTLING);
    git(top, &["status"]).map(drop)
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder);
    command
}

pub(super) fn git(folder: &Path, arguments: &[&str]) -> Result<Duration> {
    run(&mut command(folder, arguments))
}

fn run(command: &mut Command) -> Result<Duration> {
    let started = Instant::now();
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(started.elapsed())
}

/// Each round is a turn that edits 20 files, adds one and deletes one.
async fn checkpoint(top: &Path, files: usize, rounds: usize) -> Result<Measured> {
    let checkout = Checkout::open(top).await?;
    let keeper = Keeper::new(&checkout, &TaskId::new("bench"))?;
    let (mut ours, mut theirs, mut previous) = (Vec::new(), Vec::new(), None);
    for round in 1..=rounds {
        (0..20).try_for_each(|file| write(top, file * (files / 20) + 100, round))?;
        fs::write(top.join(format!("new{round}.js")), "export {};\n")?;
        fs::remove_file(top.join(path_of(round)))?;
        theirs.push(git(top, &["status"])?);
        let started = Instant::now();
        previous = Some(autopilot_git::checkpoint(&checkout, &keeper, previous).await?.snapshot.tree);
        ours.push(started.elapsed());
    }
    Ok(ratio("a checkpoint, over git status", ours, theirs, 1.5, &format!("; {files} files")))
}

/// From opening the pane until the hub has sent all that its first screen shows.
async fn first_screen(repository: &Path, files: usize, rounds: usize) -> Result<Measured> {
    let bench = tokio::task::spawn_blocking(|| Bench::start().map_err(|error| error.to_string())).await??;
    let client = Client::for_hub(&bench.hub.url, Some(&bench.hub.keys.operator))?;
    let task = start_task(&bench, &client, repository).await?;
    let top = Path::new(task.folder.as_deref().ok_or("the task has no folder")?);
    settle_index(top)?;
    (0..CHANGED_FILES).try_for_each(|file| write(top, file * (files / CHANGED_FILES), 1))?;
    let started = Instant::now();
    client.edit_review(&task.id, &ReviewEdit::Refresh).await?;
    let noticing = started.elapsed();
    client.edit_review(&task.id, &ReviewEdit::Refresh).await?;

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        theirs.push(git(top, &["diff", "--numstat"])?);
        let started = Instant::now();
        client.review(&task.id).await?;
        let changes = client.changes(&task.id, &Range::All).await?;
        let queries = changes.files.iter().take(FILES_ON_SCREEN);
        let queries: Vec<_> = queries
            .map(|file| DiffQuery {
                span: changes.span.clone(),
                path: file.path.clone(),
                old_path: None,
                context: 3,
            })
            .collect();
        try_join_all(queries.iter().map(|query| client.file_diff(&task.id, query))).await?;
        ours.push(started.elapsed());
        if changes.files.len() != CHANGED_FILES {
            return Err(format!("the hub lists {} files", changes.files.len()).into());
        }
    }
    client.delete_task(&task.id, Discard::Everything).await?;
    tokio::task::spawn_blocking(|| drop(bench)).await?;
    let detail = format!("; {files} files; taking the change in, once, took {noticing:.0?}");
    Ok(ratio(
        "the first screen of 100,000 changed lines, over git diff --numstat",
        ours,
        theirs,
        2.0,
        &detail,
    ))
}

/// Its agent ends at once, and leaves the worktree.
async fn start_task(bench: &Bench, client: &Client, repository: &Path) -> Result<Task> {
    fs::write(
        bench.home.path().join("settings.json"),
        r#"{"agents": [{"name": "none", "command": "true"}]}"#,
    )?;
    let order = TaskOrder {
        prompt: "Change much".to_owned(),
        repository: repository.display().to_string(),
        agents: vec![AgentChoice { agent: "none".to_owned(), model: None }],
        ..TaskOrder::default()
    };
    Ok(client.start_tasks(&order, &new_idempotency_key()).await?.pop().ok_or("no task was started")?)
}

fn ratio(name: &str, ours: Vec<Duration>, theirs: Vec<Duration>, target: f64, detail: &str) -> Measured {
    let (ours, theirs) = (Times::of(ours).median, Times::of(theirs).median);
    Measured::at_most(name, ours / theirs, target, format!("{ours:.0} ms and {theirs:.0} ms{detail}"))
}
