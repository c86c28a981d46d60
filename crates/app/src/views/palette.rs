//! The command palette.

use autopilot_model::palette::{Command, Palette, PaletteMessage};
use autopilot_model::{Message, Model};
use wgpui::{Edges, Field, Id, List, Role, Rows, Size, Time, column, fingerprint, list, row, text};

use crate::theme::{size, space};
use crate::widgets::{Element, Look, choice_row, compact_field, dialog, text_field};

const VISIBLE_COMMANDS: usize = 9;

pub(crate) fn list_id() -> Id {
    Id::new("commands")
}

pub(super) fn view(model: &Model, palette: &Palette, viewport: Size, look: Look) -> Element<'static> {
    let (theme, commands) = (look.theme, model.commands());
    let changed = |query| Message::Palette(PaletteMessage::QueryChanged(query));
    let field = Field {
        on_recall: Some(|step| Message::Palette(PaletteMessage::Move(step))),
        ..text_field(
            &palette.query,
            "Type a command or a room",
            changed,
            Message::Palette(PaletteMessage::Run(None)),
            theme,
        )
    };
    let height = commands.len().clamp(1, VISIBLE_COMMANDS) as f32 * look.target(size::ROW);
    let choices = if commands.is_empty() {
        row()
            .center()
            .grow()
            .child(text("No command has those words.", theme.control().color(theme.muted)).role(Role::Status))
    } else {
        list(list_id(), List::new(Commands { commands, selected: palette.selected, look }))
    };
    let content = column()
        .shrink()
        .gap(space::S)
        .padding(Edges::all(space::S))
        .child(compact_field(Id::new("palette"), "Command", field, look))
        .child(column().height(height).shrink().child(choices));
    dialog("Commands", Message::Palette(PaletteMessage::Show(false)), [content], viewport, look)
}

struct Commands {
    commands: Vec<Command>,
    selected: usize,
    look: Look,
}

impl Rows<Message> for Commands {
    fn item_count(&self) -> usize {
        self.commands.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((&self.commands[index].0, index == self.selected, self.look))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, name, is_selected) = (self.look.theme, &self.commands[index].0, index == self.selected);
        choice_row(name, is_selected, Message::Palette(PaletteMessage::Run(Some(index))), theme)
            .height(self.look.target(size::ROW))
            .padding(Edges { left: space::S, right: space::L, ..Edges::ZERO })
            .gap(space::S)
            .child(text(name, theme.control()).ellipsis().grow())
            .children((is_selected && !self.look.is_narrow).then(|| text("Enter", theme.metadata())))
    }
}
