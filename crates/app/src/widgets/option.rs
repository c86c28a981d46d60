//! One of several things to pick, with words that are never cut short.

use autopilot_model::Message;
use wgpui::{Color, Edges, Role, column, row, text};

use super::{Element, Look, icon};
use crate::icon::Icon;
use crate::theme::{radius, size, space};

pub(crate) fn option(
    symbol: (Icon, Color),
    title: &str,
    detail: Option<&str>,
    message: Message,
    look: Look,
) -> Element<'static> {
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
        .child(row().height(theme.label().line_height).child(icon(symbol.0, symbol.1)))
        .child(words)
}
