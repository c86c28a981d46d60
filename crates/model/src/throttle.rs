//! Doing something at once, and then at most once in a while, however often it is called for.

use std::time::Duration;

use crate::effect::{Effect, Timer};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Throttle {
    #[default]
    Idle,
    Resting,
    /// It was called for during the rest.
    Due,
}

impl Throttle {
    /// Says whether to act now. If so, `timer` ends a rest of `gap`.
    pub(crate) fn admit(&mut self, gap: Duration, timer: Timer, effects: &mut Vec<Effect>) -> bool {
        let is_idle = *self == Self::Idle;
        if is_idle {
            effects.push(Effect::After(gap, timer));
        }
        *self = if is_idle { Self::Resting } else { Self::Due };
        is_idle
    }

    /// Notes the timer, and says whether a call was held back.
    pub(crate) fn wake(&mut self) -> bool {
        std::mem::take(self) == Self::Due
    }
}
