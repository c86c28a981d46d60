//! The builder methods that size and place an element.

use taffy::style_helpers::{auto, length, percent};
use taffy::{AlignContent, AlignItems, FlexWrap, Position};

use super::Element;
use crate::geometry::{Edges, Point};

/// Layout, as in CSS flexbox. Nothing shrinks unless it is told to.
impl<Message> Element<'_, Message> {
    /// A fixed width.
    pub fn width(mut self, width: f32) -> Self {
        self.0.layout.size.width = length(width);
        self
    }

    /// A fixed height.
    pub fn height(mut self, height: f32) -> Self {
        self.0.layout.size.height = length(height);
        self
    }

    /// A fixed width and height.
    pub fn square(self, side: f32) -> Self {
        self.width(side).height(side)
    }

    /// A least width.
    pub fn min_width(mut self, width: f32) -> Self {
        self.0.layout.min_size.width = length(width);
        self
    }

    /// A least height.
    pub fn min_height(mut self, height: f32) -> Self {
        self.0.layout.min_size.height = length(height);
        self
    }

    /// A greatest width.
    pub fn max_width(mut self, width: f32) -> Self {
        self.0.layout.max_size.width = length(width);
        self
    }

    /// Stops the element from growing past `height`. A [`scroll_box`](crate::scroll_box) then scrolls.
    pub fn max_height(mut self, height: f32) -> Self {
        self.0.layout.max_size.height = length(height);
        self
    }

    /// The parent's width, but at most `width`, centred in a column.
    pub fn centered_within(mut self, width: f32) -> Self {
        self.0.layout.size.width = percent(1.0);
        self.0.layout.align_self = Some(AlignItems::CENTER);
        self.max_width(width)
    }

    /// Takes an equal share of the parent's free space, whatever the content's size.
    pub fn grow(self) -> Self {
        self.share(1.0)
    }

    /// Takes `weight` shares of the parent's free space.
    pub fn share(mut self, weight: f32) -> Self {
        self.0.layout.flex_grow = weight;
        self.0.layout.flex_basis = length(0.0);
        self.shrink()
    }

    /// Gives way when the parent is too small.
    pub fn shrink(mut self) -> Self {
        self.0.layout.flex_shrink = 1.0;
        self
    }

    /// Space between children.
    pub fn gap(mut self, gap: f32) -> Self {
        self.0.layout.gap = length(gap);
        self
    }

    /// Space inside a box's edges.
    pub fn padding(mut self, edges: Edges) -> Self {
        let Edges { top, right, bottom, left } = edges;
        self.0.layout.padding = taffy::Rect {
            top: length(top),
            right: length(right),
            bottom: length(bottom),
            left: length(left),
        };
        self
    }

    /// Lets a row's children flow onto more lines.
    pub fn wrap(mut self) -> Self {
        self.0.layout.flex_wrap = FlexWrap::Wrap;
        self
    }

    /// Puts children at the start of the cross axis.
    pub fn align_start(mut self) -> Self {
        self.0.layout.align_items = AlignItems::FLEX_START;
        self
    }

    /// Puts children at the end of the cross axis.
    pub fn align_end(mut self) -> Self {
        self.0.layout.align_items = AlignItems::FLEX_END;
        self
    }

    /// Stretches children over the cross axis.
    pub fn align_stretch(mut self) -> Self {
        self.0.layout.align_items = AlignItems::STRETCH;
        self
    }

    /// Puts children at the end of the main axis.
    pub fn justify_end(mut self) -> Self {
        self.0.layout.justify_content = AlignContent::FLEX_END;
        self
    }

    /// Centres children on both axes.
    pub fn center(mut self) -> Self {
        self.0.layout.align_items = AlignItems::CENTER;
        self.0.layout.justify_content = AlignContent::CENTER;
        self
    }

    /// Leaves the flow and covers the whole parent.
    pub fn cover(mut self) -> Self {
        self.0.layout.position = Position::Absolute;
        self.0.layout.inset = length(0.0);
        self
    }

    /// Leaves the flow and sits at `origin` in the parent.
    pub fn at(mut self, origin: Point) -> Self {
        self.0.layout.position = Position::Absolute;
        self.0.layout.inset =
            taffy::Rect { left: length(origin.x), top: length(origin.y), right: auto(), bottom: auto() };
        self
    }
}
