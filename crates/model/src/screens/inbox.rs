//! The list of what waits for the user, and the answer to its selected item.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::inbox::Standing;

use super::state::ScreenState;
use crate::action::Action;
use crate::call::{Call, FormMessage};
use crate::composer::ComposerId;
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::ids::{ConversationId, ThreadId};
use crate::stores::Stores;
use crate::stores::backends::Unheard;
use crate::stores::inbox::{InboxItem, ItemId};
use crate::stores::rooms::ConversationMessage;
use crate::stores::rooms::Enclosures;
use crate::toast::ToastKind;

/// The name of its list, for scrolling.
pub const LIST: &str = "inbox";
/// A chord answers only a request that has shown for this long, so it cannot be one that was meant for another.
const SETTLING: Duration = Duration::from_millis(500);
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
    Select(ItemId),
    Open(ItemId),
    /// Allow the selected request, or send what was written for the selected item.
    Accept,
    /// Deny or skip the selected request.
    Refuse,
    FocusAnswer,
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
    /// The request that shows beside the list, and since when.
    shown_request: Option<(String, Timestamp)>,
}

impl InboxScreen {
    pub fn is_selected(&self, item: &InboxItem) -> bool {
        self.selected.as_ref() == Some(&item.id)
    }

    pub fn selected<'a>(&self, stores: &'a Stores) -> Option<&'a InboxItem> {
        stores.inbox.get(self.selected.as_ref()?)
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
            Message::Select(id) => self.selected = Some(id),
            Message::Accept => self.answer(ChoiceKind::AllowOnce, cx),
            Message::Refuse => self.answer(ChoiceKind::Deny, cx),
            Message::FocusAnswer => {
                let item = self.selected(cx.stores)?;
                let reply = || Effect::FocusReply(cx.stores.conversation_of(item));
                let focus = item.approval.clone().map_or_else(reply, Effect::FocusRequest);
                cx.emit(focus);
            }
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

    fn answer(&self, wanted: ChoiceKind, cx: &mut Context<'_>) {
        let Some(item) = self.selected(cx.stores).filter(|_| cx.stores.is_operator()) else { return };
        let id = cx.stores.conversation_of(item);
        let user = cx.stores.user_name().to_owned();
        let Some(approval) = item.approval.clone() else {
            if wanted == ChoiceKind::AllowOnce {
                let attachments = cx.stores.composers.attachments_mut(&ComposerId::Conversation(id.clone()));
                let enclosures = Enclosures { context: None, attachments };
                cx.stores.rooms.update(&id, ConversationMessage::Send, &user, enclosures, cx.now, cx.effects);
            }
            return;
        };
        let has_settled =
            |(shown, since): &(String, Timestamp)| *shown == approval && cx.now.since(*since) >= SETTLING;
        let call =
            self.selected_request(cx.stores).filter(|_| self.shown_request.as_ref().is_some_and(has_settled));
        let Some((call, request)) = call.and_then(|call| Some((call, call.pending_approval()?))) else {
            return;
        };
        // Whoever has written a reason to deny does not mean to allow.
        let kind = if call.form.verdict.reason.trim().is_empty() { wanted } else { ChoiceKind::Deny };
        if let Some(choice) = request.choices.iter().find(|choice| choice.kind == kind) {
            let choose = FormMessage::Choose(choice.id.clone());
            cx.stores.rooms.answer(&id, approval, choose, user, cx.effects);
        }
    }

    /// The selected item's call, once its conversation has loaded.
    fn selected_request<'a>(&self, stores: &'a Stores) -> Option<&'a Call> {
        let item = self.selected(stores)?;
        let thread = stores.rooms.conversation(&stores.conversation_of(item))?.thread;
        let is_meant =
            |call: &&Call| call.pending_approval().map(|request| &request.id) == item.approval.as_ref();
        thread.asking().map(|(_, call)| call).find(is_meant)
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

        let item = self.selected(cx.stores);
        let request = self.selected_request(cx.stores).and(item).and_then(|item| item.approval.clone());
        if request.as_ref() != self.shown_request.as_ref().map(|(shown, _)| shown) {
            self.shown_request = request.map(|request| (request, cx.now));
        }
    }

    fn leave(&mut self) {
        self.shown_request = None;
    }

    fn conversations(&self, shared: Shared<'_>) -> Vec<ConversationId> {
        Vec::from_iter(self.selected(shared.stores).map(|item| shared.stores.conversation_of(item)))
    }

    fn shows_whole_threads(&self) -> bool {
        false
    }

    fn focused_thread(&self, _: Shared<'_>) -> Option<ThreadId> {
        None
    }
}
