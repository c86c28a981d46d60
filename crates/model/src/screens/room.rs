//! A room: its chosen conversation, and the activity panel beside it.

use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::room::EventKind;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::{Effect, ScrollTarget};
use crate::ids::ConversationId;
use crate::stores::Stores;
use crate::stores::rooms::ActivityLog;

const ADDRESS_PREFIX: &str = "/room/";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    ShowActivity(bool),
    /// Open the panel at this agent's latest event.
    RevealAgent(String),
    ToggleAgentFilter(String),
    ToggleKindFilter(EventKind),
    ShowInlineEvents(bool),
    /// The panel is near its oldest loaded event.
    LoadOlder,
}

#[derive(Debug, Default)]
pub struct RoomScreen {
    room: Option<RoomId>,
    pub is_activity_open: bool,
    /// Whether the room was only remembered from the last run, and its backend has yet to confirm it.
    is_unconfirmed: bool,
}

impl RoomScreen {
    pub fn room(&self) -> Option<&RoomId> {
        self.room.as_ref()
    }

    pub(crate) fn room_at(address: &str) -> Option<RoomId> {
        address.strip_prefix(ADDRESS_PREFIX).filter(|id| !id.is_empty()).map(RoomId::from)
    }

    pub(crate) fn open(&mut self, room: RoomId) {
        if self.room.as_ref() != Some(&room) {
            *self = Self { room: Some(room), ..Self::default() };
        }
    }

    pub(crate) fn resume(&mut self, room: RoomId) {
        self.open(room);
        self.is_unconfirmed = true;
    }

    /// Whether the room from the last run turns out to be gone. `is_known` says of a backend whether its
    /// rooms are now all in the store.
    pub(crate) fn has_lost_resumed_room(
        &mut self,
        is_known: impl Fn(&BackendId) -> bool,
        stores: &Stores,
    ) -> bool {
        let Some(room) = self.room.as_ref().filter(|room| is_known(&room.backend)) else { return false };
        std::mem::take(&mut self.is_unconfirmed) && stores.rooms.get(room).is_none()
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        let room = self.room.as_ref()?;
        match message {
            Message::ShowActivity(is_open) => self.is_activity_open = is_open,
            Message::RevealAgent(name) => {
                self.is_activity_open = true;
                let seq = activity(room, cx)?.highlight_latest(&name)?;
                cx.emit(Effect::Scroll(ScrollTarget::Activity(room.clone(), seq)));
            }
            Message::ToggleAgentFilter(name) => activity(room, cx)?.toggle_agent(name),
            Message::ToggleKindFilter(kind) => activity(room, cx)?.toggle_kind(kind),
            Message::ShowInlineEvents(are_shown) => cx.stores.show_inline_events(are_shown),
            Message::LoadOlder => cx.stores.rooms.load_older(room, cx.effects),
        }
        None
    }
}

fn activity<'a>(room: &RoomId, cx: &'a mut Context<'_>) -> Option<&'a mut ActivityLog> {
    cx.stores.rooms.activity_mut(room)
}

impl ScreenState for RoomScreen {
    fn address(&self) -> String {
        self.room.as_ref().map_or_else(|| ADDRESS_PREFIX.to_owned(), |room| format!("{ADDRESS_PREFIX}{room}"))
    }

    fn title(&self, shared: Shared<'_>) -> Option<String> {
        shared.stores.rooms.label(self.room.as_ref()?, &shared.stores.backends)
    }

    fn has_content(&self, _: Shared<'_>) -> bool {
        self.room.is_some()
    }

    fn conversations(&self, shared: Shared<'_>) -> Vec<ConversationId> {
        self.room.iter().map(|room| shared.stores.rooms.chosen_conversation(room)).collect()
    }

    fn leave(&mut self) {
        *self = Self::default();
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        if self.is_activity_open {
            self.is_activity_open = false;
        } else if let Some(room) = &self.room {
            cx.stores.rooms.dismiss_catch_up(&cx.stores.rooms.chosen_conversation(room));
        }
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        if let Some(room) = self.room.as_ref().filter(|_| self.is_activity_open) {
            cx.stores.rooms.mark_events_seen(room);
        }
    }
}
