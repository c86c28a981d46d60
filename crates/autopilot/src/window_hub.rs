//! A window's hub runs in a child process, so that it can go on when the window and its terminal have closed.
//!
//! The window holds the child's standard input open. When that closes, however the window ended, the child
//! ends too, unless its hub was told to keep running.

mod child;
mod lines;

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use autopilot_hub::data_dir::DataDir;
use autopilot_model::stores::hub_tie::HubTie;
use tokio::runtime::Runtime;

pub(crate) use child::run as run_child;

use crate::cli::Remote;
use crate::local_hub::{LocalHub, running_hub};
use crate::output;
use lines::{Orders, Report};

/// A hub that keeps ending is started again no faster than this.
const RESTART_PAUSE: Duration = Duration::from_millis(100);

struct Process {
    child: Child,
    reports: BufReader<ChildStdout>,
}

enum State {
    /// Another process runs the hub.
    Visiting,
    Owning(Process),
    Closed,
}

/// Sees to it that a hub runs for as long as the window is open. Dropping it lets go of that hub.
pub(crate) struct WindowHub(Arc<Keeper>);

struct Keeper {
    data_dir: DataDir,
    remote: Remote,
    state: Mutex<State>,
}

impl WindowHub {
    /// Finds the data folder's hub, or else starts one.
    pub(crate) fn open(runtime: &Runtime, data_dir: DataDir, remote: &Remote) -> Result<(Self, LocalHub)> {
        let state = Mutex::new(State::Visiting);
        let this = Self(Arc::new(Keeper { data_dir, remote: remote.clone(), state }));
        loop {
            if let Some(hub) = runtime.block_on(running_hub(&this.0.data_dir))? {
                return Ok((this, hub));
            }
            if matches!(*this.0.state(), State::Owning(_)) {
                return Err(ended_early(&this.0.data_dir));
            }
            this.0.start(None)?;
        }
    }

    pub(crate) fn tie(&self) -> HubTie {
        if matches!(*self.0.state(), State::Owning(_)) { HubTie::Owner } else { HubTie::Visitor }
    }

    /// Starts a hub on the same port whenever the one at `url` has ended, and says who then owns it.
    pub(crate) fn take_over(&self, url: &str, on_change: impl Fn(HubTie) + Send + 'static) -> Result<()> {
        let port = url::Url::parse(url)?.port();
        let keeper = Arc::clone(&self.0);
        let watch = move || -> Result<()> {
            loop {
                drop(keeper.data_dir.wait_for_lock()?);
                let Some(tie) = keeper.start(port)? else { return Ok(()) };
                on_change(tie);
                std::thread::sleep(RESTART_PAUSE);
            }
        };
        std::thread::spawn(move || {
            if let Err(error) = watch() {
                output::note(format_args!("autopilot: {error:#}"));
            }
        });
        Ok(())
    }
}

impl Drop for WindowHub {
    fn drop(&mut self) {
        if let State::Owning(process) = std::mem::replace(&mut *self.0.state(), State::Closed) {
            process.release();
        }
    }
}

impl Keeper {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Another process may be first. Once the window has closed, this starts nothing and gives `None`.
    fn start(&self, port: Option<u16>) -> Result<Option<HubTie>> {
        let mut state = self.state();
        if matches!(*state, State::Closed) {
            return Ok(None);
        }
        if let State::Owning(ended) = std::mem::replace(&mut *state, State::Visiting) {
            ended.release();
        }
        let Remote { url, key } = self.remote.clone();
        let orders = Orders { data_dir: self.data_dir.path().as_os_str().to_owned(), url, key, port };
        let mut process = Process::spawn(&self.data_dir, &orders).context("cannot start the hub")?;
        let report = lines::read(&mut process.reports);
        if let Some(Report::Started) = report {
            *state = State::Owning(process);
            return Ok(Some(HubTie::Owner));
        }
        process.release();
        match report {
            Some(Report::AnotherRuns) => Ok(Some(HubTie::Visitor)),
            Some(Report::Failed(cause)) => bail!(cause),
            _ => Err(ended_early(&self.data_dir)),
        }
    }
}

impl Process {
    fn spawn(data_dir: &DataDir, orders: &Orders) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["hub", "run"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        // It must hold on to nothing of the terminal, and must not write over the window's trace.
        command.stderr(data_dir.log_file()?).env_remove("AUTOPILOT_TRACE");
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        let mut child = command.spawn()?;
        // A key on the command line would show in the process list, and one in a variable would reach agents.
        writeln!(child.stdin.as_mut().context("it has no input")?, "{}", serde_json::to_string(orders)?)?;
        let reports = BufReader::new(child.stdout.take().context("it has no output")?);
        Ok(Self { child, reports })
    }

    /// Waits for the hub to end, so that the data folder is free, unless it stays.
    fn release(mut self) {
        drop(self.child.stdin.take());
        if let Some(Report::Staying) = lines::read(&mut self.reports) {
            output::note("The hub keeps running in the background. `autopilot hub stop` ends it.");
        } else if let Err(error) = self.child.wait() {
            tracing::warn!(%error, "the hub may still be running");
        }
    }
}

fn ended_early(data_dir: &DataDir) -> anyhow::Error {
    anyhow!("the hub ended as it started. See hub.log in {:?}", data_dir.path())
}
