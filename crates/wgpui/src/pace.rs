//! How long the latest frames took.

use std::collections::VecDeque;
use std::time::Duration;

const KEPT_FRAMES: usize = 120;

/// The CPU time of up to 120 frames, as the shell measured them, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Pace(VecDeque<Duration>);

impl Pace {
    pub(crate) fn note(&mut self, time: Duration) {
        if self.0.len() == KEPT_FRAMES {
            self.0.pop_front();
        }
        self.0.push_back(time);
    }

    /// Each frame's time.
    pub fn times(&self) -> impl Iterator<Item = Duration> {
        self.0.iter().copied()
    }

    /// The time that this share of the frames stayed within.
    pub fn percentile(&self, percent: usize) -> Duration {
        let mut times = Vec::from_iter(self.times());
        times.sort_unstable();
        times.get(times.len().saturating_sub(1) * percent / 100).copied().unwrap_or_default()
    }
}
