//! Which stretch of time shows, and how it glides to another.

use std::ops::Range;

use autopilot_protocol::Timestamp;

/// In milliseconds.
const SHORTEST: f64 = 1.0;
const LONGEST: f64 = 7.5 * Timestamp::DAY as f64;
const GLIDE_MS: f64 = 150.0;
/// How much of the view lies after the present, while that is followed.
const LEAD: f64 = 0.04;

/// Milliseconds since the epoch.
pub type Window = Range<f64>;

/// A length of time to show, up to the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    Minute = 60_000,
    Hour = 3_600_000,
    Day = 86_400_000,
    Week = 604_800_000,
}

impl Period {
    /// Shortest first.
    pub const ALL: [Self; 4] = [Self::Minute, Self::Hour, Self::Day, Self::Week];
}

#[derive(Clone, Debug)]
enum Aim {
    Present(Period),
    Fixed(Window),
}

/// What the timeline looks at. All times are on the hub's clock.
#[derive(Clone, Debug)]
pub struct Camera {
    aim: Aim,
    /// Where its glide began, and when.
    glide: Option<(Window, Timestamp)>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { aim: Aim::Present(Period::Hour), glide: None }
    }
}

impl Camera {
    /// What shows at `now`.
    pub fn window(&self, now: Timestamp) -> Window {
        let target = self.target(now);
        let Some((from, began)) = self.glide.as_ref().filter(|_| self.is_gliding(now)) else { return target };
        let left = (1.0 - (now.0 - began.0) as f64 / GLIDE_MS).powi(3);
        // The scale changes by equal factors, or a long way in would seem to happen all at the end.
        let before = from.end - from.start;
        let after = target.end - target.start;
        let left = if (before / after - 1.0).abs() < 0.01 {
            left
        } else {
            (after * (before / after).powf(left) - after) / (before - after)
        };
        target.start + (from.start - target.start) * left..target.end + (from.end - target.end) * left
    }

    /// Where it comes to rest.
    pub fn target(&self, now: Timestamp) -> Window {
        match &self.aim {
            Aim::Fixed(window) => window.clone(),
            Aim::Present(period) => {
                let length = f64::from(*period as u32);
                now.0 as f64 - length..now.0 as f64 + LEAD * length
            }
        }
    }

    /// Whether it is on its way.
    pub fn is_gliding(&self, now: Timestamp) -> bool {
        self.glide.as_ref().is_some_and(|(_, began)| (0.0..GLIDE_MS).contains(&((now.0 - began.0) as f64)))
    }

    /// How far back it looks, while it follows the present.
    pub fn period(&self) -> Option<Period> {
        if let Aim::Present(period) = self.aim { Some(period) } else { None }
    }

    pub(super) fn follow(&mut self, period: Period, glides: bool, now: Timestamp) {
        self.aim_at(Aim::Present(period), glides, now);
    }

    /// Scales what is `fraction` of the way across by `factor`, and keeps it there.
    pub(super) fn zoom(&mut self, fraction: f64, factor: f64, glides: bool, now: Timestamp) {
        let Window { start, end } = self.target(now);
        let pivot = start + fraction * (end - start);
        let length = ((end - start) / factor).clamp(SHORTEST, LONGEST);
        self.show(pivot - fraction * length..pivot + (1.0 - fraction) * length, glides, now);
    }

    /// Moves by `fraction` of what shows.
    pub(super) fn pan(&mut self, fraction: f64, glides: bool, now: Timestamp) {
        let Window { start, end } = self.target(now);
        let distance = fraction * (end - start);
        self.show(start + distance..end + distance, glides, now);
    }

    /// It stops where half the view would be in the future, or before all that is kept.
    pub(super) fn show(&mut self, window: Window, glides: bool, now: Timestamp) {
        let half = (window.end - window.start).clamp(SHORTEST, LONGEST) / 2.0;
        let middle = window.start.midpoint(window.end).clamp(now.0 as f64 - LONGEST, now.0 as f64);
        if middle.is_finite() && half.is_finite() {
            self.aim_at(Aim::Fixed(middle - half..middle + half), glides, now);
        }
    }

    fn aim_at(&mut self, aim: Aim, glides: bool, now: Timestamp) {
        *self = Self { glide: glides.then(|| (self.window(now), now)), aim };
    }
}
