//! Boxes that are ticked or not.

use wgpui::{Edges, Role, row};

use super::label::icon;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};

/// A control that starts with its box. The caller adds what the box stands for.
pub(crate) fn tick_row<M>(
    label: impl Into<String>,
    is_ticked: bool,
    message: M,
    look: Look,
) -> Element<'static, M> {
    let theme = look.theme;
    let mark =
        if is_ticked { icon(Icon::SquareCheck, theme.accent) } else { icon(Icon::Square, theme.faint) };
    row()
        .min_height(look.target(size::CONTROL))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .radius(radius::CONTROL)
        .hover(theme.hover)
        .role(Role::Button)
        .label(label)
        .selected(is_ticked)
        .on_activate(message)
        .child(mark)
}
