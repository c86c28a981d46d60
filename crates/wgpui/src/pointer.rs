//! What the mouse or a finger is in the middle of.

use std::time::Duration;

use crate::geometry::Point;
use crate::id::Id;
use crate::splitter::Divider;
use crate::target::{Scrollbar, Targets};
use crate::time::Time;

pub(crate) const LONG_PRESS: Duration = Duration::from_millis(500);
const MULTI_CLICK_GAP: Duration = Duration::from_millis(400);
const MULTI_CLICK_SLOP: f32 = 4.0;

#[derive(Default)]
pub(crate) struct Pointer {
    /// Where a mouse is. A finger hovers over nothing.
    pub position: Option<Point>,
    /// Whether a finger made the last press.
    pub is_touch: bool,
    pub drag: Option<Drag>,
    /// The plot that was last told where the mouse is.
    pub hovered_plot: Option<Id>,
    last_click: Option<Click>,
}

#[derive(Clone, Copy)]
struct Click {
    point: Point,
    at: Time,
    count: u8,
}

/// A button or a finger that is down and has not become a drag.
#[derive(Clone, Copy)]
pub(crate) struct Press {
    /// What a click activates.
    pub target: Option<Id>,
    pub at: Time,
    pub start: Point,
    /// What a finger scrolls if it moves.
    pub scroller: Option<Id>,
    /// The divider that a finger takes if it moves across it.
    pub splitter: Option<Id>,
    /// The element whose context menu a finger opens if it rests.
    pub menu_owner: Option<Id>,
}

impl Press {
    /// A press on nothing.
    pub(crate) fn new(start: Point, at: Time) -> Self {
        Self { target: None, at, start, scroller: None, splitter: None, menu_owner: None }
    }

    /// Whether moving or resting would make anything else of it. Never so for a mouse.
    pub(crate) fn is_undecided(self) -> bool {
        self.scroller.is_some() || self.splitter.is_some() || self.menu_owner.is_some()
    }
}

/// What a button or a finger does while it is down.
#[derive(Clone, Copy)]
pub(crate) enum Drag {
    /// Becomes a click if it ends on the same element, or a pan if a finger moves.
    Press(Press),
    /// A finger scrolls. `velocity` is in logical pixels a second.
    Pan {
        scroller: Id,
        y: f32,
        at: Time,
        velocity: f32,
    },
    /// `grip` is the distance from the thumb's top to the pointer.
    Thumb {
        scrollbar: Scrollbar,
        id: Id,
        grip: f32,
    },
    /// Moves a sideways area `gain` times as far as the pointer.
    Slide {
        area: Id,
        x: f32,
        gain: f32,
    },
    /// On a plot: a tap, until it has moved. A finger that moves up or down pans `scroller` instead.
    Plot {
        id: Id,
        last: Point,
        has_moved: bool,
        scroller: Option<Id>,
    },
    /// `divider` is as it was when the pointer took it at `start`.
    Resize {
        id: Id,
        divider: Divider,
        start: Point,
    },
    SelectInField,
    SelectInList(Point),
    /// A finger has rested on an item, which is copied when it lifts: a page may copy only then.
    LongPress,
}

impl Pointer {
    pub(crate) fn hovered<Message>(&self, targets: &Targets<Message>) -> Option<Id> {
        match self.drag {
            Some(Drag::Thumb { id, .. } | Drag::Resize { id, .. }) => Some(id),
            _ => targets.at(self.position?).map(|target| target.id),
        }
    }

    /// When a resting finger becomes a long press.
    pub(crate) fn long_press_due(&self) -> Option<Time> {
        match self.drag {
            Some(Drag::Press(press)) if press.scroller.is_some() || press.menu_owner.is_some() => {
                Some(press.at + LONG_PRESS)
            }
            _ => None,
        }
    }

    pub(crate) fn selecting_at(&self) -> Option<Point> {
        match self.drag {
            Some(Drag::SelectInList(point)) => Some(point),
            _ => None,
        }
    }

    /// Counts presses in quick succession at one spot.
    pub(crate) fn count_click(&mut self, point: Point, now: Time) -> u8 {
        let is_repeat = |last: Click| {
            last.point.distance(point) < MULTI_CLICK_SLOP && now.since(last.at) < MULTI_CLICK_GAP
        };
        let count = match self.last_click {
            Some(last) if is_repeat(last) => last.count.saturating_add(1),
            _ => 1,
        };
        self.last_click = Some(Click { point, at: now, count });
        count
    }
}
