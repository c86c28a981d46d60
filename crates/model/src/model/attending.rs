//! The inbox, and alerts for a user who is not looking.

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::Place;

use super::{Model, Screen};
use crate::cost::{self, CostMessage};
use crate::inbox::{self, HOLD, InboxMessage, Item, Need};
use crate::room::RoomMessage;
use crate::storage::Bookmark;
use crate::thread::DOCK;
use crate::{Effect, Notification, ScrollTarget};

impl Model {
    pub(super) fn attend(&mut self, message: InboxMessage, now: Timestamp, effects: &mut Vec<Effect>) {
        match message {
            InboxMessage::Show => {
                self.show(Screen::Inbox, effects);
                self.inbox.select(0);
                effects.push(Effect::Scroll(ScrollTarget::Item(0)));
            }
            InboxMessage::Move(step) => {
                self.inbox.select(self.inbox.selected().saturating_add_signed(step));
                effects.push(Effect::Scroll(ScrollTarget::Item(self.inbox.selected())));
            }
            InboxMessage::Open(Some(tag)) if tag == cost::TAG => self.use_cost(CostMessage::Show, effects),
            InboxMessage::Open(id) => match self.inbox.find(id.as_deref()).cloned() {
                Some(item) => self.open_item(&item, now, effects),
                // A notification can outlast its item.
                None => id
                    .iter()
                    .filter_map(|id| id.rsplit_once('#'))
                    .for_each(|(room, _)| self.open_room(room, effects)),
            },
            InboxMessage::Clear(id) => {
                if let Some(item) = self.inbox.find(id.as_deref()).cloned() {
                    self.rooms.clear(&item, now, effects);
                }
            }
            InboxMessage::AllowNotifications => effects.push(Effect::AskToNotify),
            InboxMessage::Check => {}
        }
    }

    fn open_item(&mut self, item: &Item, now: Timestamp, effects: &mut Vec<Effect>) {
        let has_session = self.rooms.list.iter().any(|room| {
            room.id == item.room && room.agents.get(&item.agent).is_some_and(|agent| agent.session.is_some())
        });
        self.open_room(&item.room, effects);
        self.update_room(RoomMessage::ChooseAgent(has_session.then(|| item.agent.clone())), now, effects);
        let request =
            item.approval.as_ref().map(|_| Bookmark { place: Place(DOCK, item.seq), row: 0, offset: 0.0 });
        self.rooms.open.iter_mut().for_each(|room| room.go_to(request, effects));
        effects.extend(item.approval.clone().map(Effect::FocusRequest));
        if !item.need.is_request() {
            self.rooms.clear(item, now, effects);
        }
    }

    /// Brings the inbox up to date, and alerts where that is due.
    pub(super) fn review_inbox(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let open = self.rooms.open.as_ref().map(|room| (room.id.clone(), room.desk.agent.clone()));
        let is_in_thread = |item: &Item| {
            open.as_ref().is_some_and(|(room, agent)| {
                *room == item.room && agent.as_ref().is_none_or(|agent| *agent == item.agent)
            })
        };
        let mut items = inbox::items(&self.rooms, now);
        // Work that ends before the user's eyes needs nothing more.
        for seen in items.extract_if(.., |item| {
            item.need == Need::Finished && !self.attention.is_away && is_in_thread(item)
        }) {
            self.rooms.clear(&seen, now, effects);
        }
        let is_news = |item: &&Item| {
            item.since >= self.attention.began_at
                && self.inbox.items.iter().all(|known| (known.seq, &known.room) != (item.seq, &item.room))
        };
        effects.extend(items.iter().rfind(is_news).map(|item| Effect::Announce(item.title())));
        self.attention.check_at.take_if(|due| *due <= now);
        if let Some(due) = inbox::next_stall(&self.rooms, now)
            .filter(|due| self.attention.check_at.is_none_or(|set| *due < set))
        {
            self.attention.check_at = Some(due);
            effects.push(Effect::After(due.since(now), InboxMessage::Check.into()));
        }
        let is_in_inbox = self.screen == Screen::Inbox;
        let (due, is_newly_held) =
            self.inbox.refresh(items, self.attention, |item| is_in_inbox || is_in_thread(item), now);
        effects.extend(is_newly_held.then(|| Effect::After(HOLD, InboxMessage::Check.into())));
        effects.extend(due.into_iter().map(|item| {
            Effect::Notify(Notification { tag: item.id(), title: item.title(), body: item.summary })
        }));
    }
}
