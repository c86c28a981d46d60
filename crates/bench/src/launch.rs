//! The real program, in a window and in Chromium: starting, and then doing nothing.

mod browser;
mod desktop;
mod startup;

use std::time::Duration;

use web_time::Instant;

use crate::Result;
use crate::measured::Measured;

/// The caret blinks for ten seconds.
const SETTLING: Duration = Duration::from_secs(11);

/// A window and a tab that were left open.
pub(crate) struct OpenClients {
    window: desktop::Window,
    tab: browser::Tab,
    since: Instant,
    _home: tempfile::TempDir,
}

pub(crate) fn measure(is_quick: bool, frames: usize, results: &mut Vec<Measured>) -> Result<OpenClients> {
    let home = tempfile::tempdir()?;
    let window = desktop::measure(home.path(), if is_quick { 3 } else { 15 }, results)?;
    let tab = browser::measure(home.path(), if is_quick { 1 } else { 9 }, frames, results)?;
    Ok(OpenClients { window, tab, since: Instant::now(), _home: home })
}

impl OpenClients {
    pub(crate) fn measure_idle(self, is_quick: bool) -> Result<[Measured; 3]> {
        std::thread::sleep(SETTLING.saturating_sub(self.since.elapsed()));
        let length = Duration::from_secs(if is_quick { 1 } else { 20 });
        let window_before = self.window.cpu_seconds()?;
        let tab_before = self.tab.cpu_seconds()?;
        let frames_before = self.tab.frames()?;
        std::thread::sleep(length);
        let window = self.window.cpu_seconds()? - window_before;
        let tab = self.tab.cpu_seconds()? - tab_before;
        let frames = self.tab.frames()? - frames_before;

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
