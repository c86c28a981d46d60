//! The divider between two panes: its limits, and the size that each drag or key asks for.

use std::rc::Rc;

use crate::geometry::{Point, Rect, Size};
use crate::input::{Key, KeyPress};

/// The width of the line between two panes.
pub(crate) const DIVIDER_WIDTH: f32 = 1.0;
const ARROW_STEP: f32 = 16.0;
const SHIFT_ARROW_STEP: f32 = 64.0;

/// The edge of a split that its sized pane lies against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The pane grows towards the right.
    Left,
    /// The pane grows towards the left.
    Right,
    /// The pane grows downwards.
    Top,
    /// The pane grows upwards.
    Bottom,
}

impl Side {
    /// Whether the panes lie side by side.
    pub(crate) fn is_horizontal(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    /// Whether the sized pane comes first.
    pub(crate) fn is_leading(self) -> bool {
        matches!(self, Self::Left | Self::Top)
    }

    /// How much larger the pane gets when its divider moves by `movement`.
    pub(crate) fn growth(self, movement: Point) -> f32 {
        match self {
            Self::Left => movement.x,
            Self::Right => -movement.x,
            Self::Top => movement.y,
            Self::Bottom => -movement.y,
        }
    }
}

/// The size that the user chose for a pane. The application keeps it, and so can store it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaneSize {
    /// The pane's width or height in logical pixels. A window that is too small shows less without
    /// changing this, and a collapsed pane opens to it again.
    pub length: f32,
    /// Whether only the divider shows.
    pub is_collapsed: bool,
}

impl PaneSize {
    /// An open pane.
    pub const fn new(length: f32) -> Self {
        Self { length, is_collapsed: false }
    }

    /// Collapsed if it was open, and open at its old length if it was collapsed.
    #[must_use]
    pub const fn toggled(self) -> Self {
        Self { is_collapsed: !self.is_collapsed, ..self }
    }
}

/// All that decides how a divider can move, in logical pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Divider {
    pub side: Side,
    pub size: PaneSize,
    pub min: f32,
    /// After layout, no more than leaves the other pane its minimum.
    pub max: f32,
    /// The least length of the other pane.
    pub rest_min: f32,
    pub is_collapsible: bool,
    /// The pane's length on screen, known after layout.
    pub shown: f32,
}

impl Divider {
    /// Takes in where layout put the divider, within a split of the size `split`.
    pub(crate) fn place(&mut self, line: Rect, split: Size) {
        let before = if self.side.is_horizontal() { line.x } else { line.y };
        let room = if self.side.is_horizontal() { split.width } else { split.height } - DIVIDER_WIDTH;
        self.shown = if self.side.is_leading() { before } else { room - before }.round();
        self.max = self.max.min(room - self.rest_min).max(self.min);
    }

    /// The least length at which the split gives both panes their minimum.
    pub(crate) fn split_min(self) -> f32 {
        let pane = if self.size.is_collapsed { 0.0 } else { self.min };
        pane + DIVIDER_WIDTH + self.rest_min
    }

    /// The nearest length that the pane can have. Not a number gives the least.
    pub(crate) fn clamp(self, length: f32) -> f32 {
        length.max(self.min).min(self.max.max(self.min))
    }

    /// The size after a drag by `movement` that began with the divider as it is.
    pub(crate) fn dragged(self, movement: Point) -> PaneSize {
        let growth = self.side.growth(movement);
        let length = self.shown + growth;
        if growth == 0.0 {
            self.size
        } else if self.is_collapsible && length < self.min / 2.0 {
            PaneSize { is_collapsed: true, ..self.size }
        } else {
            PaneSize::new(self.clamp(length.round()))
        }
    }

    /// The size after a key, if the key is one of a divider's.
    pub(crate) fn pressed(self, press: KeyPress) -> Option<PaneSize> {
        let step = if press.modifiers.shift { SHIFT_ARROW_STEP } else { ARROW_STEP };
        let movement = match (press.key, self.side.is_horizontal()) {
            (Key::Left, true) => Point::new(-step, 0.0),
            (Key::Right, true) => Point::new(step, 0.0),
            (Key::Up, false) => Point::new(0.0, -step),
            (Key::Down, false) => Point::new(0.0, step),
            (Key::Home, _) => return Some(PaneSize::new(self.min)),
            (Key::End, _) => return Some(PaneSize::new(self.max)),
            _ => return None,
        };
        Some(self.stepped(self.side.growth(movement)))
    }

    /// The size one step of `growth` on. A step past the minimum collapses the pane.
    fn stepped(self, growth: f32) -> PaneSize {
        if self.size.is_collapsed {
            PaneSize { is_collapsed: growth < 0.0, ..self.size }
        } else if self.is_collapsible && growth < 0.0 && self.shown <= self.min {
            self.size.toggled()
        } else {
            PaneSize::new(self.clamp(self.shown + growth))
        }
    }

    pub(crate) fn grown(self) -> PaneSize {
        self.stepped(ARROW_STEP)
    }

    pub(crate) fn shrunk(self) -> PaneSize {
        self.stepped(-ARROW_STEP)
    }

    /// The size after Enter or a double click.
    pub(crate) fn toggled(self) -> PaneSize {
        if self.is_collapsible || self.size.is_collapsed { self.size.toggled() } else { self.size }
    }

    /// The area around `line` that is `reach` wider on both sides.
    pub(crate) fn widen(self, line: Rect, reach: f32) -> Rect {
        if self.side.is_horizontal() {
            Rect { x: line.x - reach, width: line.width + 2.0 * reach, ..line }
        } else {
            Rect { y: line.y - reach, height: line.height + 2.0 * reach, ..line }
        }
    }
}

/// A divider, and the message for a new size.
#[derive(Clone)]
pub(crate) struct Splitter<Message> {
    pub divider: Divider,
    pub on_resize: Rc<dyn Fn(PaneSize) -> Message>,
}
