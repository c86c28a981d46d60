//! Rows that stand for one of several things to pick.

use wgpui::{Color, Edges, Id, List, Role, column, list, row, text};

use super::label::icon;
use crate::icon::Icon;
use crate::theme::{Theme, radius, size, space};
use crate::view::{Element, Look};

/// The box above a composer that lists `count` completions.
pub(crate) fn completions<M>(
    id: Id,
    count: usize,
    rows: List<'static, M>,
    look: Look,
) -> Element<'static, M> {
    const VISIBLE_ROWS: usize = 6;
    const VISIBLE_ROWS_ON_A_PHONE: usize = 4;
    let visible = count.min(if look.is_narrow { VISIBLE_ROWS_ON_A_PHONE } else { VISIBLE_ROWS });
    column()
        .padding(Edges::all(space::XS))
        .background(look.theme.raised)
        .border(Edges::all(1.0), look.theme.hairline)
        .radius(radius::CONTROL)
        .child(column().height(visible as f32 * look.target(size::ROW)).child(list(id, rows)))
}

/// Lit while it is the selected one. The caller gives it its size and content.
pub(crate) fn choice_row<M>(
    label: impl Into<String>,
    is_selected: bool,
    message: M,
    theme: &Theme,
) -> Element<'static, M> {
    row()
        .radius(radius::CONTROL)
        .background(if is_selected { theme.hover } else { Color::TRANSPARENT })
        .hover(theme.hover)
        .role(Role::Button)
        .label(label)
        .selected(is_selected)
        .on_activate(message)
}

/// A place to go, in the sidebar.
pub(crate) fn nav_link<M>(
    symbol: Icon,
    label: &str,
    is_current: bool,
    message: M,
    look: Look,
) -> Element<'static, M> {
    let theme = look.theme;
    let color = if is_current { theme.text } else { theme.muted };
    choice_row(label, is_current, message, theme)
        .key(symbol)
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .child(icon(symbol, color))
        .child(text(label, theme.label().color(color)).ellipsis().grow())
}

/// Its words wrap, and are never cut short.
pub(crate) fn option<M>(
    (symbol, color): (Icon, Color),
    title: &str,
    detail: Option<&str>,
    message: M,
    look: Look,
) -> Element<'static, M> {
    let theme = look.theme;
    let words = column()
        .grow()
        .child(text(title, theme.label()))
        .children(detail.map(|detail| text(detail, theme.metadata().color(theme.muted))));
    row()
        .key(title)
        .align_start()
        .gap(space::S)
        .padding(Edges::xy(space::S, (look.target(size::ROW) - theme.label().line_height) / 2.0))
        .radius(radius::CONTROL)
        .hover(theme.hover)
        .role(Role::Button)
        .label(detail.map_or_else(|| title.to_owned(), |detail| format!("{title}, {detail}")))
        .on_activate(message)
        .child(row().height(theme.label().line_height).child(icon(symbol, color)))
        .child(words)
}
