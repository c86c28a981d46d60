//! Spreads a scroll over several frames.

use crate::environment::Context;
use crate::time::Time;

/// One frame at 60 Hz: the step that an animation takes when it begins.
const FIRST_STEP_SECONDS: f32 = 1.0 / 60.0;
/// An animation with less than this left to go ends at once.
pub(crate) const NEGLIGIBLE_DISTANCE: f32 = 0.5;

/// A way of scrolling by a distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    Instant,
    /// A wheel notch or a key.
    Quick,
    /// A finger let go while moving.
    Fling,
}

impl Motion {
    /// The time in which the remaining distance falls to a third.
    pub(crate) fn decay_seconds(self) -> f32 {
        match self {
            Self::Instant => 0.0,
            Self::Quick => 0.045,
            Self::Fling => 0.325,
        }
    }
}

/// A distance that is covered with exponential decay.
#[derive(Clone, Copy)]
pub(crate) struct ScrollAnimation {
    pub remaining: f32,
    pub motion: Motion,
    pub last_step: Option<Time>,
}

impl ScrollAnimation {
    /// Adds `distance` to what is left of `running`, unless that goes the other way.
    pub(crate) fn extend(running: Option<Self>, distance: f32, motion: Motion) -> Self {
        match running {
            Some(running) if running.remaining.signum() == distance.signum() => {
                Self { remaining: running.remaining + distance, motion, ..running }
            }
            _ => Self { remaining: distance, motion, last_step: None },
        }
    }

    /// The distance to move in this frame. `running` becomes `None` with the last step.
    pub(crate) fn step(running: &mut Option<Self>, context: Context) -> f32 {
        let Some(animation) = running.take() else { return 0.0 };
        let elapsed =
            animation.last_step.map_or(FIRST_STEP_SECONDS, |last| context.now.since(last).as_secs_f32());
        let remaining = animation.remaining * (-elapsed / animation.motion.decay_seconds()).exp();
        if context.environment.reduced_motion || remaining.abs() < NEGLIGIBLE_DISTANCE {
            return animation.remaining;
        }
        *running = Some(Self { remaining, last_step: Some(context.now), ..animation });
        animation.remaining - remaining
    }
}
