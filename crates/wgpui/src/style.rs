//! How a box looks and moves.

use std::time::Duration;

use crate::color::Color;
use crate::geometry::Edges;
use crate::id::Id;
use crate::time::Time;

/// A soft shadow under a floating box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    /// How far below the box it falls.
    pub drop: f32,
    /// The width of its soft edge.
    pub blur: f32,
    /// Its colour where it is densest.
    pub color: Color,
}

/// An entrance or an exit: a fade with a small shift, easing out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// Whether the box is arriving. A leaving box takes no input.
    pub entering: bool,
    /// When it began.
    pub start: Time,
    /// How long it takes.
    pub duration: Duration,
    /// How far below its place the box is while invisible.
    pub shift: f32,
}

impl Fade {
    /// How present the box is at `now`, from 0 to 1.
    pub(crate) fn presence(self, now: Time) -> f32 {
        let left = 1.0 - now.since(self.start).div_duration_f32(self.duration).min(1.0);
        let eased = 1.0 - left * left * left;
        if self.entering { eased } else { 1.0 - eased }
    }

    pub(crate) fn is_running(self, now: Time) -> bool {
        now < self.start + self.duration
    }
}

/// Whether a box is drawn over what came before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stacking {
    #[default]
    Inline,
    /// Covers text beneath it.
    Floating,
    /// Floats, and keeps all input and focus from what is beneath.
    Modal,
}

/// Everything about a box that does not affect layout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BoxStyle {
    pub background: Color,
    pub hover_background: Option<Color>,
    pub focus_background: Option<Color>,
    pub border: Edges,
    pub border_color: Color,
    /// Replaces `border_color` while a descendant has the focus.
    pub focus_border_color: Option<Color>,
    /// Clockwise from the top left.
    pub radii: [f32; 4],
    pub shadow: Option<Shadow>,
    pub clips: bool,
    /// Whether it is a scroll box.
    pub scrolls: bool,
    pub sideways: Option<Id>,
    pub pulses: bool,
    pub fade: Option<Fade>,
    pub stacking: Stacking,
}

/// The colours of what the toolkit draws by itself.
#[derive(Clone, Copy, Debug)]
pub struct SystemColors {
    /// Behind everything.
    pub background: Color,
    /// The focus ring and the caret.
    pub accent: Color,
    /// Behind selected text.
    pub selection: Color,
    /// Around and behind what a search found.
    pub highlight: Color,
    /// A scrollbar's thumb.
    pub scrollbar: Color,
}
