//! Time as a value. Only shells read the clock; everything else is told.

use std::ops::Add;
use std::time::Duration;

use web_time::{SystemTime, UNIX_EPOCH};

/// A moment, in milliseconds since the Unix epoch.
///
/// This is the wall clock, because a monotonic one stands still while a laptop sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// Reads the clock.
    pub fn now() -> Self {
        Self(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64))
    }

    /// The time passed since `earlier`, or zero if that is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0) as u64)
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis() as i64))
    }
}

/// The earlier of two optional deadlines.
pub(crate) fn earliest(first: Option<Time>, second: Option<Time>) -> Option<Time> {
    first.into_iter().chain(second).min()
}
