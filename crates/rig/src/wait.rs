//! Waiting with a deadline.

use std::time::Duration;

/// Not a measure of speed: only what keeps a broken test from hanging.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = web_time::Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
