//! An agent's process, which gets no operator's key and never outlives its owner.

mod guard;

use std::collections::VecDeque;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use autopilot_agents::program::Program;
use autopilot_agents::programs;
use autopilot_text::plain::{first_characters, plain};
use futures::StreamExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};

use self::guard::Guard;
use crate::enclosure::Enclosure;
use crate::{hub_keys, search_path};

/// Set for every agent that is run here, so that `autopilot hook` does not report it a second time.
pub const UNDER_ACP: &str = "AUTOPILOT_ACP";

const KEPT_ERROR_LINES: usize = 6;
const EXIT_WAIT: Duration = Duration::from_secs(2);

/// A program and its arguments. No shell reads them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandLine {
    program: String,
    arguments: Vec<String>,
}

impl Default for CommandLine {
    /// The command of the default agent.
    fn default() -> Self {
        Self::of(programs::DEFAULT)
    }
}

impl CommandLine {
    /// The command of these words, or the default if there are none.
    pub fn new(words: impl IntoIterator<Item = String>) -> Self {
        let mut words = words.into_iter();
        match words.next() {
            Some(program) => Self { program, arguments: words.collect() },
            None => Self::default(),
        }
    }

    pub fn of(agent: &dyn Program) -> Self {
        let mut words = agent.command().iter().map(|word| (*word).to_owned());
        Self { program: words.next().unwrap_or_default(), arguments: words.collect() }
    }

    async fn inside(&self, enclosure: &Enclosure) -> Result<Command, String> {
        let mut command = match enclosure {
            Enclosure::None => Command::new(self.find().await?),
            Enclosure::Sandbox(sandbox) => {
                let program = self.find().await?;
                sandbox.prepare().map_err(|error| format!("The sandbox cannot be prepared ({error})."))?;
                // Such as the script that an interpreter is given.
                let named: Vec<_> =
                    self.arguments.iter().map(PathBuf::from).chain([program.clone()]).collect();
                sandbox.command(program.as_os_str(), search_path::get().await.as_ref(), &named)
            }
            // The program need only exist inside.
            Enclosure::Wrapper(words) => {
                let wrapper = Self::new(words.clone());
                let mut command = Command::new(wrapper.find().await?);
                command.args(wrapper.arguments).arg(&self.program);
                command
            }
            Enclosure::Missing(cause) => return Err(cause.clone()),
        };
        command.args(&self.arguments);
        Ok(command)
    }

    /// The program's file. An error has the remedy.
    pub async fn find(&self) -> Result<PathBuf, String> {
        let folder = std::env::current_dir().unwrap_or_default();
        if let Ok(file) = which::which_in(&self.program, Some(search_path::get().await), folder) {
            return Ok(file);
        }
        let program = self.program.as_str();
        let agent = programs::ALL.iter().find(|agent| agent.command().first() == Some(&program));
        Err(match agent.and_then(|agent| Some((agent.title(), agent.install_hint()?))) {
            Some((title, hint)) => format!(
                "{program}, which runs {title}, is not on the PATH. \
                 Install it with {hint}, or choose another agent."
            ),
            None => format!(
                "{program:?} is not a program on the PATH. \
                 Install it, give its whole path, or choose another agent."
            ),
        })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&shell_words::join([&self.program].into_iter().chain(&self.arguments)))
    }
}

/// What a process's owner gives it, besides the owner's own environment.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    pub variables: Vec<(&'static str, String)>,
    /// It is held until the process and all that it started are gone, so its sender can wait for that.
    pub presence: Option<watch::Receiver<()>>,
    pub enclosure: Enclosure,
}

/// A running agent. Dropping it ends the agent, and all that the agent started.
pub(crate) struct Process {
    child: Child,
    last_errors: JoinHandle<Vec<String>>,
    _guard: Guard,
}

impl Process {
    pub(crate) async fn start(
        agent: &CommandLine,
        folder: &Path,
        surroundings: &Surroundings,
    ) -> Result<(Self, ChildStdin, ChildStdout), String> {
        if !folder.is_dir() {
            return Err(format!(
                "There is no folder at {folder:?} any more. Restore it, or start an agent in another."
            ));
        }
        let failed = |error: &dyn fmt::Display| {
            format!("{agent} cannot be started ({error}). Check that it runs in a terminal.")
        };
        let mut command = agent.inside(&surroundings.enclosure).await?;
        command.current_dir(folder).env(UNDER_ACP, "1").env("PATH", search_path::get().await);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        hub_keys::withhold(&mut command);
        command.envs(surroundings.variables.clone());
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().map_err(|error| failed(&error))?;
        let guard = Guard::over(&child, surroundings.presence.clone())
            .map_err(|error| failed(&error))
            .inspect_err(|_| drop(child.start_kill()))?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed(&"it has no pipes"));
        };
        // An agent whose errors nobody reads would block on them.
        let last_errors = tokio::spawn(last_lines(errors));
        let process = Self { child, last_errors, _guard: guard };
        Ok((process, input, output))
    }

    pub(crate) async fn wait(&mut self) -> std::io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// How it ended, the remedy, and the last that it wrote.
    pub(crate) async fn describe_exit(mut self) -> String {
        let ending = match timeout(EXIT_WAIT, self.child.wait()).await {
            Ok(Ok(status)) => format!("ended unexpectedly ({status})"),
            _ => "closed its output".to_owned(),
        };
        let remedy = "Start it again to go on; if it ends again, run it in a terminal to see why.";
        match timeout(EXIT_WAIT, &mut self.last_errors).await {
            Ok(Ok(lines)) if !lines.is_empty() => {
                format!("The agent {ending}. {remedy} Its last output:\n{}", lines.join("\n"))
            }
            _ => format!("The agent {ending}. {remedy}"),
        }
    }
}

/// Reads `errors` to the end, and keeps the last few lines.
async fn last_lines(errors: ChildStderr) -> Vec<String> {
    let mut lines = FramedRead::new(errors, LinesCodec::new_with_max_length(1 << 16));
    let mut last = VecDeque::new();
    let mut is_recovering = false;
    loop {
        match lines.next().await {
            Some(Ok(line)) if line.trim().is_empty() => {}
            Some(Ok(line)) => last.push_back(first_characters(&plain(&line), 300).to_owned()),
            // The reader gives one `None` after a bad line, and then goes on.
            Some(Err(_)) => is_recovering = true,
            None if is_recovering => is_recovering = false,
            None => return last.into(),
        }
        last.drain(..last.len().saturating_sub(KEPT_ERROR_LINES));
    }
}
