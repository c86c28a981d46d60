//! Two panes with a divider that the user can move.

use std::rc::Rc;

use accesskit::Role;
use taffy::AlignItems;
use taffy::style_helpers::length;

use super::{Element, Kind, column, row};
use crate::color::Color;
use crate::id::Id;
use crate::splitter::{DIVIDER_WIDTH, Divider, PaneSize, Side, Splitter};

/// So much larger than the other pane's that the sized pane reaches its minimum before that one shrinks.
const SHRINKS_FIRST: f32 = 1e6;

/// Longer than any screen. Flexbox would lose the window's size in the rounding of a much larger number.
const LONGEST_PANE: f32 = 16_384.0;

/// How a [`split`] is divided.
#[must_use]
pub struct Split<Message> {
    splitter: Splitter<Message>,
    label: String,
    color: Color,
}

impl<Message> Split<Message> {
    /// A pane of `size` against `side`. The pane stays as it is until the application applies the size
    /// that `on_resize` gives it. `label` is what a screen reader calls the divider, usually the pane's name.
    pub fn new(
        label: impl Into<String>,
        side: Side,
        size: PaneSize,
        on_resize: impl Fn(PaneSize) -> Message + 'static,
    ) -> Self {
        let divider = Divider {
            side,
            size,
            min: 0.0,
            max: LONGEST_PANE,
            rest_min: 0.0,
            is_collapsible: false,
            shown: 0.0,
        };
        let splitter = Splitter { divider, on_resize: Rc::new(on_resize) };
        Self { splitter, label: label.into(), color: Color::TRANSPARENT }
    }

    /// The least length of the sized pane while it is open.
    pub fn min(mut self, length: f32) -> Self {
        self.splitter.divider.min = length;
        self
    }

    /// The greatest length of the sized pane. The minimum wins if the two disagree.
    pub fn max(mut self, length: f32) -> Self {
        self.splitter.divider.max = length.min(LONGEST_PANE);
        self
    }

    /// The least length of the other pane. If that is a split along the same axis, it gets at least what
    /// its own panes need. It is squeezed further only once the sized pane is at its minimum.
    pub fn rest_min(mut self, length: f32) -> Self {
        self.splitter.divider.rest_min = length;
        self
    }

    /// Lets the user collapse the pane: by a drag past half its minimum, a double click, or Enter.
    pub fn collapsible(mut self) -> Self {
        self.splitter.divider.is_collapsible = true;
        self
    }

    /// Draws the divider at rest in `color`, and not in the scrollbars' colour.
    pub fn divider_color(mut self, color: Color) -> Self {
        self.color = color;
        self
    }
}

/// Fills its parent with `pane`, which has the size that `split` gives, and `rest`, which has what is left.
/// Nest splits for more panes. `id` names the divider, for [`Command::Focus`](crate::Command::Focus).
///
/// ```
/// use wgpui::{Element, Id, PaneSize, Side, Split, column, split};
///
/// enum Message {
///     SidebarResized(PaneSize),
/// }
///
/// let sidebar = Split::new("Sidebar", Side::Left, PaneSize::new(240.0), Message::SidebarResized);
/// let screen: Element<Message> = split(Id::new("sidebar"), sidebar.min(160.0), column(), column());
/// ```
pub fn split<'a, Message>(
    id: Id,
    split: Split<Message>,
    pane: Element<'a, Message>,
    rest: Element<'a, Message>,
) -> Element<'a, Message> {
    let Split { mut splitter, label, color } = split;
    let divider = &mut splitter.divider;
    let side = divider.side;
    divider.min = divider.min.max(nested_min(&pane, side));
    divider.rest_min = divider.rest_min.max(nested_min(&rest, side));

    let sized = (!divider.size.is_collapsed).then(|| {
        let mut sized = pane_box(id.child("pane"), pane, divider.clamp(divider.size.length));
        sized.0.layout.flex_shrink = SHRINKS_FIRST;
        if side.is_horizontal() { sized.min_width(divider.min) } else { sized.min_height(divider.min) }
    });
    let mut rest = pane_box(id.child("rest"), rest, divider.rest_min).shrink();
    rest.0.layout.flex_grow = 1.0;

    let mut line = column().id(id).role(Role::Splitter).label(label).background(color);
    line.0.layout.flex_basis = length(DIVIDER_WIDTH);
    line.0.semantics.splitter = Some(Box::new(splitter));

    let mut container = if side.is_horizontal() { row().align_stretch() } else { column() };
    container.0.layout.align_self = Some(AlignItems::STRETCH);
    let container = container.grow().clip();
    if side.is_leading() {
        container.children(sized).child(line).child(rest)
    } else {
        container.child(rest).child(line).children(sized)
    }
}

fn pane_box<Message>(id: Id, content: Element<'_, Message>, basis: f32) -> Element<'_, Message> {
    let mut pane = column().id(id).clip().child(content.grow());
    pane.0.layout.flex_basis = length(basis);
    pane
}

/// What `element` needs along the axis of `side`, if it is a split along that axis too.
fn nested_min<Message>(element: &Element<Message>, side: Side) -> f32 {
    let Kind::Box(children) = &element.0.kind else { return 0.0 };
    match children.iter().find_map(|child| child.0.semantics.splitter.as_ref()) {
        Some(nested) if nested.divider.side.is_horizontal() == side.is_horizontal() => {
            nested.divider.split_min()
        }
        _ => 0.0,
    }
}
