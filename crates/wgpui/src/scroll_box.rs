//! Where a scroll box stands and how it is moving.

use std::ops::Range;

use crate::environment::Context;
use crate::motion::{Motion, NEGLIGIBLE_DISTANCE, ScrollAnimation};
use crate::scroll::Scroll;

/// A distance this small is left over by arithmetic, and is not handed on.
const ROUNDING_ERROR: f32 = 0.01;

#[derive(Default)]
pub(crate) struct ScrollBoxState {
    /// May be past the end until the next layout, since an update can add content and scroll to it.
    offset: f32,
    /// How much taller the content is than the box.
    range: f32,
    height: f32,
    animation: Option<ScrollAnimation>,
}

impl ScrollBoxState {
    /// How much of the content is above the box.
    pub(crate) fn offset(&self) -> f32 {
        self.offset.min(self.range)
    }

    pub(crate) fn range(&self) -> f32 {
        self.range
    }

    /// The part of the content that shows, in fractions. `None` if that is all of it.
    pub(crate) fn shown(&self) -> Option<Range<f32>> {
        let content = self.height + self.range;
        (self.range > 0.0).then(|| self.offset() / content..(self.offset() + self.height) / content)
    }

    pub(crate) fn resize(&mut self, height: f32, content_height: f32) {
        let overflow = content_height - height;
        self.height = height;
        // Rounding in flexbox must not give a scrollbar to content that fits.
        self.range = if overflow > NEGLIGIBLE_DISTANCE { overflow } else { 0.0 };
        self.offset = self.offset();
    }

    pub(crate) fn set_offset(&mut self, offset: f32) {
        self.stop();
        self.offset = offset.max(0.0);
    }

    pub(crate) fn scroll_to(&mut self, scroll: Scroll) {
        match scroll {
            Scroll::Start => self.set_offset(0.0),
            Scroll::End => self.set_offset(f32::INFINITY),
            Scroll::At(anchor) => self.set_offset(anchor.offset),
            // A box has no items.
            Scroll::Reveal(_) | Scroll::Center(_) => {}
        }
    }

    /// Moves to `fraction` of the way through the content.
    pub(crate) fn seek(&mut self, fraction: f32) {
        self.set_offset((fraction * (self.height + self.range)).min(self.range));
    }

    /// Scrolls by as much of `distance` as there is room for, and returns the rest.
    pub(crate) fn scroll_by(&mut self, distance: f32, motion: Motion) -> f32 {
        if motion == Motion::Instant {
            self.stop();
        }
        self.animation.take_if(|animation| animation.remaining.signum() != distance.signum());
        let destination = self.offset() + self.animation.map_or(0.0, |animation| animation.remaining);
        let used = (destination + distance).clamp(0.0, self.range) - destination;
        if motion == Motion::Instant {
            self.offset = destination + used;
        } else if used != 0.0 {
            self.animation = Some(ScrollAnimation::extend(self.animation, used, motion));
        }
        let rest = distance - used;
        if rest.abs() < ROUNDING_ERROR { 0.0 } else { rest }
    }

    pub(crate) fn stop(&mut self) {
        self.animation = None;
    }

    /// Takes this frame's step, and says whether more will follow.
    pub(crate) fn animate(&mut self, context: Context) -> bool {
        if self.animation.is_some() {
            let step = ScrollAnimation::step(&mut self.animation, context);
            self.offset = (self.offset() + step).clamp(0.0, self.range);
        }
        self.animation.is_some()
    }
}
