//! One run of git in a checkout.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use autopilot_protocol::review::ObjectId;
use autopilot_text::plain::plain;
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::command::{self, GitError};
use crate::error::{Error, Result, refuse};

/// Under these, what git prints has one form, and nothing of the user's is run or written.
const PLUMBING_SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.quotePath=true",
    "diff.suppressBlankEmpty=false",
];
/// A hook may run a whole test suite, but one that waits for a terminal must not hold the task for ever.
const USER_TIME_LIMIT: Duration = Duration::from_secs(15 * 60);
const QUOTED_LINES: usize = 40;

pub(crate) struct Invocation {
    command: Command,
    input: Vec<u8>,
}

impl Invocation {
    pub(crate) fn plumbing(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = command::in_folder(folder);
        for setting in PLUMBING_SETTINGS {
            command.args(["-c", setting]);
        }
        command.args(arguments).env_remove("GIT_DIFF_OPTS");
        // Git that is killed leaves its locks behind, so it finishes even if the hub does not.
        command.kill_on_drop(false);
        Self { command, input: Vec::new() }
    }

    /// With the user's hooks. Finish it with [`Self::attempt`].
    pub(crate) fn as_user(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = command::in_folder(folder);
        command.args(arguments).kill_on_drop(false);
        // Hooks inherit the environment, and a test suite may depend on its locale.
        match std::env::var_os("LC_ALL") {
            Some(locale) => command.env("LC_ALL", locale),
            None => command.env_remove("LC_ALL"),
        };
        command.env_remove("AUTOPILOT_KEY").env_remove("AUTOPILOT_TUNNEL_URL");
        Self { command, input: Vec::new() }
    }

    pub(crate) fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    async fn output(mut self) -> Result<Output> {
        Ok(command::output(&mut self.command, &self.input).await?)
    }

    pub(crate) async fn bytes(mut self) -> Result<Vec<u8>> {
        Ok(command::run(&mut self.command, &self.input).await?)
    }

    pub(crate) async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    pub(crate) async fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes().await?).trim_end_matches('\n').to_owned())
    }

    pub(crate) async fn id(self) -> Result<ObjectId> {
        parse_id(&self.bytes().await?)
    }

    /// For a command whose status 1 is an answer: whether the status was 0, and what it printed.
    pub(crate) async fn verdict(self) -> Result<(bool, Vec<u8>)> {
        let output = self.output().await?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok((code == 0, output.stdout)),
            _ => Err(command::failure(&output).into()),
        }
    }

    /// For a command whose status 1 says that there is no such thing.
    pub(crate) async fn optional_text(self) -> Result<Option<String>> {
        let (is_found, text) = self.verdict().await?;
        Ok(is_found.then(|| String::from_utf8_lossy(&text).trim_end_matches('\n').to_owned()))
    }

    /// At most `limit` bytes of its output, and whether there were more.
    pub(crate) async fn bytes_up_to(mut self, limit: usize) -> Result<(Vec<u8>, bool)> {
        self.command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = self.command.spawn().map_err(GitError::Missing)?;
        let mut bytes = Vec::new();
        child.stdout.take().ok_or(Error::Unreadable)?.take(limit as u64 + 1).read_to_end(&mut bytes).await?;
        if bytes.len() > limit {
            bytes.truncate(limit);
            return Ok((bytes, true));
        }
        let output = child.wait_with_output().await?;
        if output.status.success() { Ok((bytes, false)) } else { Err(command::failure(&output).into()) }
    }

    /// If it fails, the error is the sentence `refusal`, and below that what git and its hooks printed.
    pub(crate) async fn attempt(self, refusal: &str) -> Result<Vec<u8>> {
        let Ok(output) = tokio::time::timeout(USER_TIME_LIMIT, self.output()).await else {
            return refuse(format!(
                "Git has not finished after {} minutes, and may still run. Look at the checkout in a terminal.",
                USER_TIME_LIMIT.as_secs() / 60
            ));
        };
        let Output { status, stdout, stderr } = output?;
        if status.success() {
            return Ok(stdout);
        }
        let printed = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
        let printed = plain(printed.trim());
        let lines: Vec<_> = printed.lines().collect();
        match &lines[lines.len().saturating_sub(QUOTED_LINES)..] {
            [] => refuse(format!(
                "{refusal} Git ended with {status} and printed nothing, as when a hook says no."
            )),
            last => refuse(format!("{refusal}\n{}", last.join("\n"))),
        }
    }
}

pub(crate) fn parse_id(text: &[u8]) -> Result<ObjectId> {
    str::from_utf8(text.trim_ascii()).ok().and_then(|text| text.parse().ok()).ok_or(Error::Unreadable)
}
