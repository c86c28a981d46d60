//! The command palette: whatever can be done from here, by name.

use crate::action::Action;
use crate::command::{self, Command, Situation};
use crate::context::Context;
use crate::effect::Effect;
use crate::filter::Filter;
use crate::stores::Stores;

/// The name of its list, for scrolling.
pub const LIST: &str = "commands";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    QueryChanged(String),
    MoveSelection(isize),
    RunSelected,
    /// Run the item at this index.
    Run(usize),
}

#[derive(Debug, Default)]
pub struct Palette {
    pub query: String,
    /// An index into the items that match the query.
    pub selected: usize,
}

#[derive(Debug)]
pub struct PaletteItem {
    pub label: String,
    command: Command,
}

impl Palette {
    /// The commands and then the rooms whose names hold every word of the query.
    pub(crate) fn items(&self, situation: &Situation, stores: &Stores) -> Vec<PaletteItem> {
        let commands = command::labelled(situation)
            .map(|(label, command)| PaletteItem { label: label.to_owned(), command });
        let rooms = stores.rooms.iter().map(|(id, room)| PaletteItem {
            label: format!("Go to room {}", room.name),
            command: Command::Perform(Action::OpenRoom(id.clone())),
        });
        let filter = Filter::new(&self.query);
        commands.chain(rooms).filter(|item| filter.matches(&item.label)).collect()
    }

    /// Gives the command to run now, if there is one.
    pub(crate) fn update(
        &mut self,
        message: Message,
        situation: &Situation,
        cx: &mut Context<'_>,
    ) -> Option<Command> {
        let items = self.items(situation, cx.stores);
        match message {
            Message::QueryChanged(query) => *self = Self { query, selected: 0 },
            Message::MoveSelection(step) => {
                self.selected =
                    (self.selected as isize + step).rem_euclid(items.len().max(1) as isize) as usize;
            }
            Message::RunSelected => return Some(items.get(self.selected)?.command.clone()),
            Message::Run(index) => return Some(items.get(index)?.command.clone()),
        }
        cx.emit(Effect::reveal_row(LIST, self.selected));
        None
    }
}
