//! The list of what waits for the user.

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::stores::inbox::{InboxItem, ItemId};

/// The name of its list, for scrolling.
pub const LIST: &str = "inbox";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    MoveSelection(isize),
    Open(ItemId),
    OpenSelected,
    Clear(ItemId),
    ClearSelected,
    /// A browser must be asked before it shows notifications.
    AllowNotifications,
}

#[derive(Debug, Default)]
pub struct InboxScreen {
    selected_index: usize,
    /// Keeps the selection on its item while others come and go.
    selected: Option<ItemId>,
}

impl InboxScreen {
    pub fn selected_index(&self) -> usize {
        self.selected_index
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::MoveSelection(step) => self.move_to(self.selected_index.saturating_add_signed(step), cx),
            Message::Open(id) => return Some(Action::OpenInboxItem(id)),
            Message::OpenSelected => return self.selected.clone().map(Action::OpenInboxItem),
            Message::Clear(id) => cx.stores.clear_inbox_item(&id, cx.now),
            Message::ClearSelected => cx.stores.clear_inbox_item(self.selected.as_ref()?, cx.now),
            Message::AllowNotifications => cx.emit(Effect::AskToNotify),
        }
        None
    }

    fn move_to(&mut self, index: usize, cx: &mut Context<'_>) {
        self.select(index, cx.stores.inbox.items());
        cx.emit(Effect::reveal_row(LIST, self.selected_index));
    }

    fn select(&mut self, index: usize, items: &[InboxItem]) {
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
        self.move_to(0, cx);
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        let items = cx.stores.inbox.items();
        let index = items.iter().position(|item| Some(&item.id) == self.selected.as_ref());
        self.select(index.unwrap_or(self.selected_index), items);
    }
}
