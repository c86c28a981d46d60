//! Child processes that never outlive their test.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use crate::wait::{PATIENCE, eventually};

/// A process that is killed when this is dropped.
pub struct Running {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Running {
    /// Starts `command`, and keeps its standard output for [`Self::line`].
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("{command:?}: {error}. Run scripts/test to set up"));
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Starts Xvfb, whose screen is then the file `Xvfb_screen0` in its folder, and gives its `DISPLAY`.
    pub fn display(xvfb: &mut Command) -> (Self, String) {
        let flags = "-displayfd 1 -noreset -nolisten tcp -screen 0 1280x800x24 -fbdir .";
        let server = Self::start(xvfb.args(flags.split(' ')).stderr(Stdio::null()));
        let display = format!(":{}", server.line());
        (server, display)
    }

    /// The id by which `/proc` and `kill` know the process.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the next line of output, for at most [`PATIENCE`].
    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("a line of output")
    }

    /// The lines of output, until that ends or none comes for [`PATIENCE`].
    pub(crate) fn remaining_lines(&self) -> impl Iterator<Item = String> {
        std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok())
    }

    /// Sends Ctrl+C, and waits for the exit code.
    #[track_caller]
    pub fn interrupt(&mut self) -> Option<i32> {
        self.signal("INT");
        self.wait()
    }

    /// `name` has no `SIG`, as in `INT` or `STOP`.
    pub fn signal(&self, name: &str) {
        let mut kill = Command::new("sh");
        kill.args(["-c", "kill -$0 $1", name, &self.id().to_string()]);
        assert!(kill.status().unwrap().success(), "{kill:?} failed");
    }

    /// Waits until the process ends by itself. There is no exit code if a signal ended it.
    #[track_caller]
    pub fn wait(&mut self) -> Option<i32> {
        eventually("the process ends", || self.child.try_wait().unwrap()).code()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}
