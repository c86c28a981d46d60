//! The real program, in a window and in Chromium: starting, and then doing nothing.

mod browser;
mod desktop;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use web_time::Instant;

use crate::Result;
use crate::measured::{Measured, Times};

/// The caret blinks for ten seconds.
const SETTLING: Duration = Duration::from_secs(11);

/// A window and a tab that were left open.
pub(crate) struct Open {
    window: desktop::Window,
    tab: browser::Tab,
    since: Instant,
    _home: tempfile::TempDir,
}

/// A program with an empty environment, whose GitHub is a port that has just been closed.
fn sandboxed(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Result<Command> {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", home).env("XDG_RUNTIME_DIR", home).env("GITHUB_API_URL", format!("http://{closed}"));
    command.current_dir(home).stdin(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

/// Starts each program `turns` times, in turn, and compares the medians.
fn race(place: &str, turns: usize, mut start: impl FnMut(bool) -> Result<Duration>) -> Result<Measured> {
    let (mut bare, mut own) = (Vec::new(), Vec::new());
    for _ in 0..turns {
        bare.push(start(true)?);
        own.push(start(false)?);
    }
    let [bare, own] = [bare, own].map(|times| Times::of(times).median);
    let name = format!("start to first frame, {place}: over a bare program's");
    Ok(Measured::at_most(name, own / bare, 1.5, format!("{own:.0} ms and {bare:.0} ms, medians of {turns}")))
}

pub(crate) fn measure(is_quick: bool, frames: usize, results: &mut Vec<Measured>) -> Result<Open> {
    let home = tempfile::tempdir()?;
    let window = desktop::measure(home.path(), if is_quick { 3 } else { 15 }, results)?;
    let tab = browser::measure(home.path(), if is_quick { 1 } else { 9 }, frames, results)?;
    Ok(Open { window, tab, since: Instant::now(), _home: home })
}

impl Open {
    pub(crate) fn idle(self, is_quick: bool) -> Result<[Measured; 3]> {
        std::thread::sleep(SETTLING.saturating_sub(self.since.elapsed()));
        let length = Duration::from_secs(if is_quick { 1 } else { 20 });
        let read = || {
            Ok::<_, crate::Error>([self.window.cpu_seconds()?, self.tab.cpu_seconds()?, self.tab.frames()?])
        };
        let before = read()?;
        std::thread::sleep(length);
        let after = read()?;
        let [window, tab, frames] = std::array::from_fn(|index| after[index] - before[index]);
        let share = |name, seconds| {
            Measured::at_most(name, 100.0 * seconds / length.as_secs_f64(), 0.5, format!("over {length:?}"))
        };
        Ok([
            share("idle window, with its hub: percent of a core", window),
            share("idle tab: percent of a core", tab),
            Measured::at_most("idle tab: frames", frames, 0.0, format!("over {length:?}")),
        ])
    }
}
