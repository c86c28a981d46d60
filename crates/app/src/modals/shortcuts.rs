//! The list of keyboard shortcuts, from the command table.

use autopilot_model::command::{self, Shortcut};
use autopilot_model::modals::ModalMessage;
use wgpui::{Edges, Id, LazyRow, List, column, list, row, text};

use crate::theme::{radius, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{caption, dialog};

pub(super) fn view(cx: ViewContext<'_>) -> Element<'_> {
    let shortcuts = command::shortcuts();
    let height = shortcuts.len() as f32 * size::ROW + 2.0 * space::S;
    let rows = List::from_fn(shortcuts.len(), move |index| {
        LazyRow::new((shortcuts[index].clone(), cx.environment.has_command_key, cx.look), shortcut)
    });
    let content = column()
        .height(height)
        .shrink()
        .padding(Edges::xy(0.0, space::S))
        .child(list(Id::new("shortcuts"), rows.take_keys()));
    dialog("Keyboard shortcuts", ModalMessage::Close, [content], cx.viewport(), cx.look)
}

fn shortcut((shortcut, has_command_key, look): (Shortcut, bool, Look)) -> Element<'static> {
    let theme = look.theme;
    if shortcut.caps.is_empty() {
        let padding = Edges::xy(space::L, space::XS);
        return row().height(size::ROW).align_end().padding(padding).child(caption(shortcut.purpose, theme));
    }
    let cap = |key: &String| {
        let key = if key == "Ctrl" && has_command_key { "Cmd" } else { key };
        row()
            .min_width(space::XL)
            .center()
            .padding(Edges::xy(space::XS + 2.0, 2.0))
            .radius(radius::CHIP)
            .background(theme.raised)
            .border(Edges::all(1.0), theme.hairline)
            .child(text(key, theme.metadata().color(theme.muted)))
    };
    row()
        .height(size::ROW)
        .gap(space::XS)
        .padding(Edges::xy(space::L, 0.0))
        .child(text(shortcut.purpose, theme.control()).ellipsis().grow())
        .children(shortcut.caps.iter().map(cap))
}
