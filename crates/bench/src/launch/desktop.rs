//! The window under Xvfb. A first frame counts once its pixels are on the screen.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use autopilot_rig::{PATIENCE, Running};
use web_time::Instant;

use super::startup::{self, Program};
use crate::Result;
use crate::artifacts::artifact;
use crate::measured::Measured;
use crate::sandbox::sandboxed;

const TARGET: f64 = 1.5;

pub(super) struct Window {
    program: Running,
    _display: Running,
}

pub(super) fn measure(home: &Path, turns: usize, results: &mut Vec<Measured>) -> Result<Window> {
    let (server, display) = Running::display(&mut sandboxed("Xvfb", home)?);
    let screen = File::open(home.join("Xvfb_screen0"))?;
    let start = |program| -> Result<(Running, Duration)> {
        let path = match program {
            Program::Bare => "examples/bare",
            Program::Autopilot => "autopilot",
        };
        let mut command = sandboxed(artifact(path)?, home)?;
        wait_until_lit(&screen, false)?;
        let started = Instant::now();
        let process =
            Running::start(command.env("DISPLAY", &display).env("AUTOPILOT_HOME", home.join("window")));
        wait_until_lit(&screen, true)?;
        Ok((process, started.elapsed()))
    };
    // The first start of each fills the driver's shader cache, and makes the data folder.
    startup::compare("native", TARGET, 1, |program| Ok(start(program)?.1))?;
    results.push(startup::compare("native", TARGET, turns, |program| Ok(start(program)?.1))?);
    Ok(Window { program: start(Program::Autopilot)?.0, _display: server })
}

/// An empty screen is black, and neither program's background is.
fn wait_until_lit(mut screen: &File, is_lit: bool) -> Result<()> {
    let started = Instant::now();
    let mut pixels = [0; 64];
    while started.elapsed() < PATIENCE {
        screen.seek(SeekFrom::Start(screen.metadata()?.len() / 2))?;
        screen.read_exact(&mut pixels)?;
        if pixels.iter().any(|channel| *channel != 0) == is_lit {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Err("the window never showed".into())
}

impl Window {
    /// The time that all its threads have run, and those of its hub's process.
    pub(super) fn cpu_seconds(&self) -> Result<f64> {
        let id = self.program.id();
        let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children"))?;
        let mut nanoseconds = 0.0;
        for process in children.split_whitespace().chain([id.to_string().as_str()]) {
            for thread in fs::read_dir(format!("/proc/{process}/task"))? {
                let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
                nanoseconds += statistics.split(' ').next().unwrap_or_default().parse::<f64>()?;
            }
        }
        Ok(nanoseconds / 1e9)
    }
}
