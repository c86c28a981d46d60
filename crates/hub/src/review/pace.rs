//! How long to let a checkout's files settle before the next look.

use std::time::Duration;

use tokio::time::Instant;

/// An editor or an agent often writes several files at once.
const SHORTEST: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(10);
/// A checkout that changes again this soon after a look has not come to rest.
const REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Pace {
    pause: Duration,
    last_look_at: Option<Instant>,
}

impl Pace {
    /// It grows while the files keep changing, as when a log does, since each look stores what has changed.
    pub(super) fn pause(&mut self, now: Instant) -> Duration {
        let is_restless = self.last_look_at.is_some_and(|last| now - last < REST);
        self.pause = if is_restless { (self.pause * 2).clamp(SHORTEST, LONGEST) } else { SHORTEST };
        self.pause
    }

    pub(super) fn note_look(&mut self, now: Instant) {
        self.last_look_at = Some(now);
    }
}

#[cfg(test)]
mod tests {
    use super::{Instant, LONGEST, Pace, REST, SHORTEST};

    #[test]
    fn the_pause_grows_until_the_files_come_to_rest() {
        let (mut pace, mut now) = (Pace::default(), Instant::now());
        assert_eq!(pace.pause(now), SHORTEST);
        for _ in 0..10 {
            pace.note_look(now);
            now += pace.pause(now);
        }
        assert_eq!(pace.pause, LONGEST);
        pace.note_look(now);
        assert_eq!(pace.pause(now + REST), SHORTEST);
    }
}
