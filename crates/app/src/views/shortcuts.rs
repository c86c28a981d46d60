//! The list of keyboard shortcuts.

use autopilot_model::Message;
use wgpui::{Edges, Id, List, Rows, Size, Time, column, fingerprint, list, row, text};

use crate::theme::{radius, size, space};
use crate::widgets::{Element, Look, dialog};

/// What each does, and its keys. `Ctrl` stands for Command on a Mac.
const SHORTCUTS: [(&str, &str); 19] = [
    ("Commands and rooms", "Ctrl K"),
    ("Inbox", "Ctrl I"),
    ("Find in the thread", "Ctrl F"),
    ("Previous match", "Shift Enter"),
    ("Select the whole thread", "Ctrl A"),
    ("Copy the selection", "Ctrl C"),
    ("Send", "Enter"),
    ("New line", "Shift Enter"),
    ("Your earlier messages", "↑ ↓"),
    ("Scroll", "PgUp PgDn Home End"),
    ("Next or previous control", "Tab"),
    ("Scroll the focused code", "← →"),
    ("Clear an inbox item", "E"),
    ("Pan and zoom the timeline", "← → + −"),
    ("Its next or last call", "J K"),
    ("Its next failure", "F"),
    ("Move its playhead", "[ ]"),
    ("Close", "Esc"),
    ("This list", "?"),
];

pub(super) fn view(viewport: Size, has_command_key: bool, look: Look) -> Element<'static> {
    let rows = List::new(Shortcuts { has_command_key, look }).take_keys();
    let content = column()
        .height(SHORTCUTS.len() as f32 * size::ROW + 2.0 * space::S)
        .shrink()
        .padding(Edges::xy(0.0, space::S))
        .child(list(Id::new("shortcuts"), rows));
    dialog("Keyboard shortcuts", Message::ShowShortcuts(false), [content], viewport, look)
}

struct Shortcuts {
    has_command_key: bool,
    look: Look,
}

impl Rows<Message> for Shortcuts {
    fn item_count(&self) -> usize {
        SHORTCUTS.len()
    }

    fn revision(&self, _: usize, _: usize) -> u64 {
        fingerprint(self.look)
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, (purpose, keys)) = (self.look.theme, SHORTCUTS[index]);
        let cap = |key: &str| {
            row()
                .min_width(space::XL)
                .center()
                .padding(Edges::xy(space::XS + 2.0, 2.0))
                .radius(radius::CHIP)
                .background(theme.raised)
                .border(Edges::all(1.0), theme.hairline)
                .child(text(
                    if key == "Ctrl" && self.has_command_key { "Cmd" } else { key },
                    theme.metadata().color(theme.muted),
                ))
        };
        row()
            .height(size::ROW)
            .gap(space::XS)
            .padding(Edges::xy(space::L, 0.0))
            .child(text(purpose, theme.control()).ellipsis().grow())
            .children(keys.split(' ').map(cap))
    }
}
