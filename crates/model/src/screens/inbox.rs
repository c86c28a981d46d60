//! The list of what waits for the user, and the answer to its selected item.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{ChoiceKind, Verdict};
use autopilot_protocol::inbox::Standing;

use super::state::ScreenState;
use crate::action::Action;
use crate::call::{Call, Form, FormMessage};
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::ids::{ConversationId, ThreadId};
use crate::stores::Stores;
use crate::stores::backends::Unheard;
use crate::stores::inbox::{InboxItem, ItemId};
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
    /// Allow the selected request, or send the answer to its question.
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
    typing: Typing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Typing {
    #[default]
    None,
    /// The user is writing something for the selected item.
    Underway,
    /// That item has gone. Nothing is selected until they say so, since their keys were meant for its field.
    CutOff,
}

impl InboxScreen {
    pub fn is_selected(&self, item: &InboxItem) -> bool {
        self.selected.as_ref() == Some(&item.id)
    }

    pub fn selected<'a>(&self, stores: &'a Stores) -> Option<&'a InboxItem> {
        stores.inbox.get(self.selected.as_ref()?)
    }

    /// Whether the item that the user was answering went away while they wrote.
    pub fn is_cut_off(&self) -> bool {
        self.typing == Typing::CutOff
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

    pub(crate) fn on_request_shown(&mut self, request: String, now: Timestamp) {
        self.shown_request.get_or_insert((request, now));
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::MoveSelection(_) | Message::Undo if self.is_cut_off() => {}
            Message::MoveSelection(step) => self.move_to(self.selected_index.saturating_add_signed(step), cx),
            Message::Select(id) => {
                self.selected = Some(id);
                self.typing = Typing::None;
            }
            Message::Accept => self.answer(ChoiceKind::AllowOnce, cx)?,
            Message::Refuse => self.answer(ChoiceKind::Deny, cx)?,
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

    fn answer(&self, wanted: ChoiceKind, cx: &mut Context<'_>) -> Option<()> {
        let id = cx.stores.conversation_of(self.selected(cx.stores)?);
        let call = self.selected_request(cx.stores)?;
        let request = call.pending_approval()?;
        let (shown, since) = self.shown_request.as_ref()?;
        if *shown != request.id || cx.now.since(*since) < SETTLING {
            return None;
        }
        // Whoever has written a reason to deny does not mean to allow.
        let kind = if call.form.verdict.reason.trim().is_empty() { wanted } else { ChoiceKind::Deny };
        if request.is_lasting && kind != ChoiceKind::Deny {
            cx.toast(
                ToastKind::Warning,
                "This holds for later tasks too, so only its button accepts it.".to_owned(),
            );
            return None;
        }
        let choose =
            FormMessage::Choose(request.choices.iter().find(|choice| choice.kind == kind)?.id.clone());
        let (approval, user) = (request.id.clone(), cx.stores.user_name().to_owned());
        cx.stores.rooms.answer(&id, approval, choose, user, cx.effects);
        Some(())
    }

    /// Whether the user has written something for the selected item, and has not sent it.
    fn is_writing(&self, stores: &Stores) -> bool {
        if let Some(Form { verdict, is_sending, .. }) = self.selected_request(stores).map(|call| &*call.form)
        {
            return !is_sending && *verdict != Verdict::default();
        }
        let item = self.selected(stores).filter(|item| !item.need.is_request());
        let shown = item.and_then(|item| stores.rooms.conversation(&stores.conversation_of(item)));
        shown.is_some_and(|shown| !shown.draft().is_empty())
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
        self.typing = Typing::None;
        self.move_to(0, cx);
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        let rows = self.rows(cx.stores);
        let index = rows.iter().filter_map(Row::item).position(|item| self.is_selected(item));
        if self.typing == Typing::Underway && index.is_none() && self.selected.take().is_some() {
            self.typing = Typing::CutOff;
        }
        if self.typing != Typing::CutOff {
            self.select(index.unwrap_or(self.selected_index), &rows);
            self.typing = if self.is_writing(cx.stores) { Typing::Underway } else { Typing::None };
        }
        let selected = self.selected(cx.stores).and_then(|item| item.approval.as_ref());
        self.shown_request.take_if(|(shown, _)| Some(&*shown) != selected);
    }

    fn dismiss(&mut self, _: &mut Context<'_>) {
        self.typing = Typing::None;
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
