//! Decides which frames the page's accessibility mirror follows.
//!
//! Changing the DOM costs several times what a frame does, and nobody can listen to text that is scrolling or
//! streaming. So the mirror follows every frame until it has changed many times in a row, and from then on only
//! now and then, and once more when the frames pause.

use std::time::Duration;

use wgpui::Time;

/// How many changes in a row are followed.
const STREAK: u32 = 8;
/// How often the mirror follows after that.
const INTERVAL: Duration = Duration::from_secs(1);
/// This long with no frame ends a streak.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct MirrorThrottle {
    streak: u32,
    last_frame: Time,
    followed_at: Time,
    is_behind: bool,
}

impl MirrorThrottle {
    /// Notes a frame, and says whether the mirror is to follow it.
    pub(crate) fn admit(&mut self, now: Time) -> bool {
        if now.since(std::mem::replace(&mut self.last_frame, now)) >= PAUSE {
            self.streak = 0;
        }
        self.is_behind = self.streak >= STREAK && now.since(self.followed_at) < INTERVAL;
        !self.is_behind
    }

    pub(crate) fn note_followed(&mut self, has_changed: bool, now: Time) {
        self.streak = if has_changed { self.streak.saturating_add(1) } else { 0 };
        self.followed_at = now;
    }

    /// The user must hear of the next frame at once.
    pub(crate) fn end_streak(&mut self) {
        self.streak = 0;
    }

    /// When a frame is needed only for the mirror to catch up.
    pub(crate) fn due(&self) -> Option<Time> {
        self.is_behind.then(|| self.last_frame + PAUSE)
    }
}

#[cfg(test)]
mod tests {
    use super::{MirrorThrottle, Time};

    /// The times of those of `frames` that the mirror follows.
    fn followed(
        throttle: &mut MirrorThrottle,
        frames: impl Iterator<Item = i64>,
        has_changed: bool,
    ) -> Vec<i64> {
        let follows = |time: &i64| {
            let is_admitted = throttle.admit(Time(*time));
            if is_admitted {
                throttle.note_followed(has_changed, Time(*time));
            }
            is_admitted
        };
        frames.filter(follows).collect()
    }

    #[test]
    fn a_stream_is_followed_once_a_second_and_when_it_pauses() {
        let mut throttle = MirrorThrottle::default();
        let times = followed(&mut throttle, (0..2_500).step_by(20), true);
        assert_eq!(times, [0, 20, 40, 60, 80, 100, 120, 140, 1_140, 2_140]);
        assert_eq!(throttle.due(), Some(Time(2_580)));
        assert!(throttle.admit(Time(2_580)));
        assert_eq!(throttle.due(), None);
    }

    #[test]
    fn what_the_user_does_during_a_stream_is_followed_at_once() {
        let mut throttle = MirrorThrottle::default();
        followed(&mut throttle, (0..500).step_by(20), true);
        throttle.end_streak();
        assert!(throttle.admit(Time(500)));
    }

    #[test]
    fn frames_that_only_animate_hold_nothing_back() {
        let mut throttle = MirrorThrottle::default();
        assert_eq!(followed(&mut throttle, (0..2_000).step_by(20), false).len(), 100);
    }
}
