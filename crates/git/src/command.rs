//! Runs git. With [`git`] it only reads, uses no network, and starts nothing that a repository configures.

use std::io;
use std::path::Path;
use std::process::{Output, Stdio};

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::confinement;

pub const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("This needs git, which cannot be run ({0}). Install it, and put it on the PATH.")]
    Missing(io::Error),
    #[error("git failed: {0}")]
    Failed(String),
}

/// The output of `git arguments…` in `folder`.
pub async fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    let mut command = in_folder(folder);
    for setting in ["log.showSignature=false", "protocol.allow=never"] {
        command.args(["-c", setting]);
    }
    run(command.args(arguments).env("GIT_NO_LAZY_FETCH", "1"), &[]).await
}

/// Git as the user has configured it, for changing a repository: its hooks and filters apply, and it may fetch.
pub fn in_folder(folder: &Path) -> Command {
    let mut command =
        confinement::of(folder).map_or_else(|| Command::new("git"), |confinement| confinement.git());
    command.args(["-c", "core.fsmonitor=false", "-C"]).arg(folder).kill_on_drop(true);
    command.envs([("LC_ALL", "C"), ("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")]);
    // Inside a git hook these would point every command at the hook's repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

/// What a command from [`in_folder`] printed, and how it ended.
pub(crate) async fn output(command: &mut Command, input: &[u8]) -> Result<Output, GitError> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(GitError::Missing)?;
    let pipe = child.stdin.take();
    // A git that stops reading has failed, and its own words say why.
    let writing = async { pipe?.write_all(input).await.ok() };
    tokio::join!(writing, child.wait_with_output()).1.map_err(GitError::Missing)
}

/// The output of a command from [`in_folder`].
pub async fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, GitError> {
    let output = output(command, input).await?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(&output)) }
}

pub(crate) fn failure(output: &Output) -> GitError {
    let message = String::from_utf8_lossy(&output.stderr);
    let words: Vec<_> = message.trim_start_matches("fatal: ").split_whitespace().collect();
    GitError::Failed(words.join(" "))
}

/// The output of [`git`] as text, without its last line break.
pub async fn git_text(folder: &Path, arguments: &[&str]) -> Result<String, GitError> {
    Ok(String::from_utf8_lossy(&git(folder, arguments).await?).trim_end_matches('\n').to_owned())
}

/// `None` if `HEAD` is detached, or if git fails.
pub async fn current_branch(folder: &Path) -> Option<String> {
    git_text(folder, &["symbolic-ref", "--short", "--quiet", "HEAD"]).await.ok()
}

/// The user's name in git, else on this machine.
pub async fn user_name() -> Option<String> {
    let in_git = git_text(Path::new("."), &["config", "user.name"]).await.ok();
    let on_machine = ["USER", "USERNAME", "LOGNAME"].into_iter().filter_map(|name| std::env::var(name).ok());
    in_git.into_iter().chain(on_machine).find(|name| !name.trim().is_empty())
}
