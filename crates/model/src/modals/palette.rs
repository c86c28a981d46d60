//! The command palette: whatever can be done from here, by name.

use std::cmp::Reverse;

use autopilot_protocol::client::TaskRequest;
use autopilot_protocol::ids::{BackendId, TaskKey};
use autopilot_protocol::task::Task;

use crate::action::Action;
use crate::command::{self, Command, Situation};
use crate::context::Context;
use crate::cycle;
use crate::effect::Effect;
use crate::filter::Filter;
use crate::stores::Stores;
use crate::stores::tasks::is_over;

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
    /// A task's agent, its repository and its branch.
    pub detail: Option<String>,
    command: Command,
}

impl Palette {
    /// The commands, the rooms and then the tasks that hold every word of the query. The search for it comes last.
    pub(crate) fn items(&self, situation: &Situation, stores: &Stores) -> Vec<PaletteItem> {
        let commands = command::labelled(situation).map(|(label, command)| PaletteItem {
            label: label.to_owned(),
            detail: None,
            command,
        });
        let rooms = stores.rooms.iter().map(|(id, room)| PaletteItem {
            label: format!(
                "Go to room {}",
                stores.rooms.label(id, &stores.backends).unwrap_or_else(|| room.name.clone())
            ),
            detail: None,
            command: Command::Perform(Action::OpenRoom(id.clone())),
        });
        let filter = Filter::new(&self.query);
        let named = commands.chain(rooms).filter(|item| filter.matches(&item.label));
        let text = self.query.trim();
        let search = (!text.is_empty()).then(|| PaletteItem {
            label: format!("Search everything for “{text}”"),
            detail: None,
            command: Command::Perform(Action::SearchEverything(text.to_owned())),
        });
        named.chain(self.tasks(&filter, stores)).chain(search).collect()
    }

    /// Those that are over come last, and only when they are asked for.
    fn tasks(&self, filter: &Filter, stores: &Stores) -> Vec<PaletteItem> {
        let is_found = |task: &Task| {
            filter.matches(&format!("{} {}", task.name(), task.branch.as_deref().unwrap_or_default()))
        };
        let is_offered = |task: &Task| !self.query.trim().is_empty() || !is_over(task);
        let mut tasks: Vec<_> =
            stores.tasks.iter().filter(|(_, task)| is_offered(task) && is_found(task)).collect();
        tasks.sort_by_key(|(key, task)| (is_over(task), Reverse(task.created_at), *key));
        let item = |(key, task): (&TaskKey, &Task)| {
            let room = stores.rooms.label(&key.backend.room(&task.room_id), &stores.backends);
            let facts = [
                Some(&*task.agent),
                room.as_deref(),
                task.branch.as_deref(),
                task.is_archived().then_some("archived"),
            ];
            PaletteItem {
                label: task.name().to_owned(),
                detail: Some(facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
                command: Command::Perform(Action::OpenTask(key.clone())),
            }
        };
        tasks.into_iter().map(item).collect()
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
            Message::QueryChanged(query) => {
                // A hub looks for one stretch of text, and the longest word leaves the fewest to filter here.
                if let Some(word) = query.split_whitespace().max_by_key(|word| word.len()) {
                    let search = |hub: &BackendId| TaskRequest::Search(hub.clone(), word.to_owned()).into();
                    cx.effects.extend(cx.stores.tasks.partly_listed_hubs().map(search));
                }
                *self = Self { query, selected: 0 };
            }
            Message::MoveSelection(step) => {
                self.selected = cycle::step(self.selected, step, items.len());
            }
            Message::RunSelected => return Some(items.get(self.selected)?.command.clone()),
            Message::Run(index) => return Some(items.get(index)?.command.clone()),
        }
        cx.emit(Effect::reveal_row(LIST, self.selected));
        None
    }
}
