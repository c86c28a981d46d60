//! The list of what waits for the user.

use std::time::Duration;

use autopilot_protocol::inbox::Standing;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::stores::Stores;
use crate::stores::backends::Unheard;
use crate::stores::inbox::{InboxItem, ItemId};
use crate::toast::ToastKind;

/// The name of its list, for scrolling.
pub const LIST: &str = "inbox";
pub const SNOOZE: Duration = Duration::from_secs(15 * 60);

/// What the user can do about an item without opening it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handling {
    Clear,
    Snooze,
    Restore,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    MoveSelection(isize),
    Open(ItemId),
    OpenSelected,
    Handle(ItemId, Handling),
    HandleSelected(Handling),
    Undo,
    ShowCleared(bool),
    /// A browser must be asked before it shows notifications.
    AllowNotifications,
}

/// One row of the list.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Row<'a> {
    Unheard(Unheard<'a>),
    Item(&'a InboxItem),
    SnoozedHeading,
    ClearedHeading { count: usize, is_expanded: bool },
}

impl<'a> Row<'a> {
    pub fn item(&self) -> Option<&'a InboxItem> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }
}

#[derive(Debug, Default)]
pub struct InboxScreen {
    /// Among the items that are listed.
    selected_index: usize,
    /// Keeps the selection on its item while others come and go.
    selected: Option<ItemId>,
    shows_cleared: bool,
}

impl InboxScreen {
    pub fn is_selected(&self, item: &InboxItem) -> bool {
        self.selected.as_ref() == Some(&item.id)
    }

    /// What is snoozed always shows, since its agent may still be waiting.
    pub fn rows<'a>(&self, stores: &'a Stores) -> Vec<Row<'a>> {
        let (snoozed, cleared) = (stores.inbox.snoozed(), stores.inbox.cleared());
        let mut rows: Vec<_> = stores.backends.unheard().map(Row::Unheard).collect();
        rows.extend(stores.inbox.items().iter().map(Row::Item));
        rows.extend((!snoozed.is_empty()).then_some(Row::SnoozedHeading));
        rows.extend(snoozed.iter().map(Row::Item));
        if !cleared.is_empty() {
            rows.push(Row::ClearedHeading { count: cleared.len(), is_expanded: self.shows_cleared });
        }
        if self.shows_cleared {
            rows.extend(cleared.iter().map(Row::Item));
        }
        rows
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::MoveSelection(step) => self.move_to(self.selected_index.saturating_add_signed(step), cx),
            Message::Open(id) => return Some(Action::OpenInboxItem(id)),
            Message::OpenSelected => return self.selected.clone().map(Action::OpenInboxItem),
            Message::Handle(id, handling) => self.handle(&id, handling, cx),
            Message::HandleSelected(handling) => self.handle(&self.selected.clone()?, handling, cx),
            Message::Undo => {
                let item = cx.stores.undo_inbox_mark(cx.now, cx.effects)?;
                cx.emit(Effect::Announce(format!("Undone: {}", item.title())));
                self.selected = Some(item.id);
            }
            Message::ShowCleared(shows_cleared) => self.shows_cleared = shows_cleared,
            Message::AllowNotifications => cx.emit(Effect::AskToNotify),
        }
        None
    }

    fn handle(&mut self, id: &ItemId, handling: Handling, cx: &mut Context<'_>) {
        let Some(item) = cx.stores.inbox.get(id).cloned() else { return };
        let (standing, word) = match handling {
            Handling::Clear if item.need.is_request() => {
                let words = "Its agent is waiting, so it cannot be cleared. Answer it, or snooze it.";
                return cx.toast(ToastKind::Warning, words.to_owned());
            }
            Handling::Clear => (Standing::Cleared, "Cleared"),
            Handling::Snooze => (Standing::Snoozed { until: cx.now + SNOOZE }, "Snoozed"),
            Handling::Restore => (Standing::Open, "Restored"),
        };
        cx.stores.mark_inbox_item(id, standing, cx.now, cx.effects);
        cx.emit(Effect::Announce(format!("{word}: {}", item.title())));
        // The selection stays where it is, on the item that moves up.
        self.selected.take_if(|selected| selected == id);
    }

    fn move_to(&mut self, index: usize, cx: &mut Context<'_>) {
        let rows = self.rows(cx.stores);
        self.select(index, &rows);
        let row = rows.iter().position(|row| row.item().is_some_and(|item| self.is_selected(item)));
        // What stands above the first item shows with it.
        let row = row.filter(|_| self.selected_index > 0).unwrap_or(0);
        cx.emit(Effect::reveal_row(LIST, row));
    }

    fn select(&mut self, index: usize, rows: &[Row<'_>]) {
        let items: Vec<_> = rows.iter().filter_map(Row::item).collect();
        self.selected_index = index.min(items.len().saturating_sub(1));
        self.selected = items.get(self.selected_index).map(|item| item.id.clone());
    }
}

impl ScreenState for InboxScreen {
    fn address(&self) -> String {
        "/inbox".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Inbox".to_owned())
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        self.shows_cleared = false;
        self.move_to(0, cx);
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        let rows = self.rows(cx.stores);
        let index = rows.iter().filter_map(Row::item).position(|item| self.is_selected(item));
        self.select(index.unwrap_or(self.selected_index), &rows);
    }
}
