//! Surfaces that float over the screen.

use wgpui::{Edges, Id, Role, Size, Weight, column, scroll_box, text};

use super::button::Button;
use super::layout::{header, spacer};
use crate::icon::Icon;
use crate::theme::{Theme, radius, space};
use crate::view::{Element, Look};

const DIALOG_WIDTH: f32 = 400.0;
const TALLEST_DIALOG: f32 = 600.0;

pub(crate) fn pane<'a, M>(label: &str, theme: &Theme) -> Element<'a, M> {
    column()
        .role(Role::Dialog)
        .label(label)
        .block_pointer()
        .background(theme.panel)
        .border(Edges::all(1.0), theme.hairline)
        .radius(radius::OVERLAY)
        .shadow(theme.shadow())
}

/// Dims and blocks all beneath it. A click on it sends `dismiss`.
pub(crate) fn backdrop<'a, M>(dismiss: M, theme: &Theme) -> Element<'a, M> {
    column().cover().modal().background(theme.backdrop()).on_activate(dismiss)
}

/// A titled pane over everything, anchored at its top so that nothing moves when it grows.
pub(crate) fn dialog<'a, M: Clone + 'static>(
    title: &str,
    close: impl Into<M>,
    content: impl IntoIterator<Item = Element<'a, M>>,
    viewport: Size,
    look: Look,
) -> Element<'a, M> {
    dialog_within(DIALOG_WIDTH, title, close, content, viewport, look)
}

/// A [`dialog`] whose content scrolls where the window is too low for it.
pub(crate) fn scrolling_dialog<'a, M: Clone + 'static>(
    title: &str,
    close: impl Into<M>,
    content: impl IntoIterator<Item = Element<'a, M>>,
    viewport: Size,
    look: Look,
) -> Element<'a, M> {
    dialog(title, close, [scroll_box(Id::new(("dialog", title)), column().children(content))], viewport, look)
}

/// A [`dialog`] that is at most `width` wide.
pub(crate) fn dialog_within<'a, M: Clone + 'static>(
    width: f32,
    title: &str,
    close: impl Into<M>,
    content: impl IntoIterator<Item = Element<'a, M>>,
    viewport: Size,
    look: Look,
) -> Element<'a, M> {
    let theme = look.theme;
    let close: M = close.into();
    let bar = header(look)
        .child(text(title, theme.prose().weight(Weight::Semibold)).main_heading())
        .child(spacer())
        .child(Button::new("Close", close.clone()).icon_only(Icon::Cross).view(look));
    let pane = pane(title, theme).centered_within(width).shrink().clip().child(bar).children(content);
    let top = ((viewport.height - TALLEST_DIALOG) / 2.0).max(space::S).round();
    backdrop(close, theme).key(title).padding(Edges { top, ..Edges::all(space::S) }).child(pane)
}
