//! What waits for the user in any room, and when to tell them of it.

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_domain::attention::{self, Absence, Cause, Need};
use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::RoomId;

use super::backends::Backends;
use super::rooms::Rooms;
use crate::effect::{Effect, Notification, Timer};

/// How long a window with the focus holds an alert back, if nobody touches it.
const HOLD: Duration = Duration::from_secs(30);
/// An item can drop out while its connection is down, so alerts are forgotten only once this many are spare.
const SPARE_ALERTS: usize = 1_000;

/// Names an item for good.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId {
    pub room: RoomId,
    pub cause: Cause,
}

impl ItemId {
    /// The id as a notification's tag.
    pub fn tag(&self) -> String {
        format!("{}#{}", self.room, self.cause.storage_key())
    }

    /// The room that a tag names, even if its item is gone.
    pub(crate) fn room_of_tag(tag: &str) -> Option<RoomId> {
        tag.rsplit_once('#').map(|(room, _)| room.into())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InboxItem {
    pub id: ItemId,
    pub room_title: String,
    pub agent: String,
    pub need: Need,
    pub absence: Option<Absence>,
    pub summary: String,
    /// On the client's clock.
    pub since: Timestamp,
    /// The id by which a request is answered.
    pub approval: Option<String>,
}

impl InboxItem {
    /// Who needs what.
    pub fn title(&self) -> String {
        format!("{} in {} {}", self.agent, self.room_title, self.describe())
    }

    /// As the rest of a sentence about the agent.
    pub fn describe(&self) -> &'static str {
        self.absence.map_or(self.need.describe(), Absence::describe)
    }
}

/// How far telling the user of an item has got.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Alert {
    HeldSince(Timestamp),
    Done,
}

#[derive(Debug, Default)]
pub struct Inbox {
    items: Vec<InboxItem>,
    alerts: BTreeMap<ItemId, Alert>,
    started_at: Timestamp,
    is_user_away: bool,
    last_input_at: Timestamp,
    /// When the timer for the next stall goes off.
    check_at: Option<Timestamp>,
}

impl Inbox {
    /// What waits, longest first.
    pub fn items(&self) -> &[InboxItem] {
        &self.items
    }

    pub(crate) fn get(&self, id: &ItemId) -> Option<&InboxItem> {
        self.items.iter().find(|item| item.id == *id)
    }

    pub(crate) fn is_user_away(&self) -> bool {
        self.is_user_away
    }

    pub(crate) fn on_user_input(&mut self, now: Timestamp) {
        self.last_input_at = now;
    }

    pub(super) fn start(&mut self, now: Timestamp) {
        self.started_at = now;
    }

    pub(super) fn set_focused(&mut self, is_focused: bool) {
        self.is_user_away = !is_focused;
    }

    /// Works the items out from the room list, and alerts where that is due.
    pub(super) fn refresh(
        &mut self,
        rooms: &mut Rooms,
        backends: &Backends,
        is_inbox_on_screen: bool,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let mut items = collect_items(rooms, backends, now);
        if !self.is_user_away {
            // Work that ends before the user's eyes needs nothing more.
            let is_seen =
                |item: &mut InboxItem| item.need == Need::Finished && is_in_visible_thread(item, rooms);
            for seen in items.extract_if(.., is_seen).collect::<Vec<_>>() {
                clear(&seen.id, rooms, backends, now);
            }
        }
        let is_new = |item: &&InboxItem| item.since >= self.started_at && self.get(&item.id).is_none();
        if let Some(item) = items.iter().rfind(is_new) {
            effects.push(Effect::Announce(item.title()));
        }
        self.items = items;
        self.schedule_stall_check(rooms, backends, now, effects);
        self.alert(|item| is_inbox_on_screen || is_in_visible_thread(item, rooms), now, effects);
    }

    /// Silence sends no message, so a timer is set for when the first silent agent will count as stuck.
    fn schedule_stall_check(
        &mut self,
        rooms: &Rooms,
        backends: &Backends,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        self.check_at.take_if(|due| *due <= now);
        let stalls = rooms.iter().filter_map(|(id, room)| {
            let offset = backends.clock_offset(&id.backend);
            Some(attention::next_stall(room, now.shifted(offset))?.shifted(offset.saturating_neg()))
        });
        if let Some(due) = stalls.min()
            && self.check_at.is_none_or(|set| due < set)
        {
            self.check_at = Some(due);
            effects.push(Effect::After(due.since(now), Timer::CheckInbox));
        }
    }

    /// Notifies once for each new item, unless the user does something while it is before their eyes.
    fn alert(
        &mut self,
        is_on_screen: impl Fn(&InboxItem) -> bool,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let mut is_newly_held = false;
        for item in &self.items {
            let alert = self.alerts.entry(item.id.clone()).or_insert_with(|| {
                if item.since < self.started_at {
                    return Alert::Done;
                }
                is_newly_held |= !self.is_user_away;
                Alert::HeldSince(now)
            });
            let Alert::HeldSince(since) = *alert else { continue };
            if is_on_screen(item) && self.last_input_at > since {
                *alert = Alert::Done;
            } else if self.is_user_away || now.since(since) >= HOLD {
                *alert = Alert::Done;
                let body = item.summary.clone();
                effects.push(Effect::Notify(Notification { tag: item.id.tag(), title: item.title(), body }));
            }
        }
        if is_newly_held {
            effects.push(Effect::After(HOLD, Timer::CheckInbox));
        }
        if self.alerts.len() > self.items.len() + SPARE_ALERTS {
            self.alerts.retain(|id, _| self.items.iter().any(|item| item.id == *id));
        }
    }
}

/// Takes an item out of the inbox for good.
pub(super) fn clear(id: &ItemId, rooms: &mut Rooms, backends: &Backends, now: Timestamp) {
    let now = backends.time_on(&id.room.backend, now);
    let items = rooms.get(&id.room).into_iter().flat_map(|room| attention::of_room(room, now));
    let present: Vec<_> = items.map(|item| item.cause.storage_key()).collect();
    let cleared = &mut rooms.ui_state_mut(&id.room).cleared;
    // An item that has gone never comes back, so its key need not be kept.
    cleared.retain(|key| present.contains(key));
    cleared.push(id.cause.storage_key());
}

fn is_in_visible_thread(item: &InboxItem, rooms: &Rooms) -> bool {
    rooms.visible().iter().any(|id| id.room == item.id.room && id.includes(&item.agent))
}

fn collect_items(rooms: &Rooms, backends: &Backends, now: Timestamp) -> Vec<InboxItem> {
    let mut items = Vec::new();
    for (id, room) in rooms.iter() {
        let offset = backends.clock_offset(&id.backend);
        let cleared = &rooms.ui_state(id).cleared;
        for item in attention::of_room(room, now.shifted(offset)) {
            if !cleared.contains(&item.cause.storage_key()) {
                items.push(InboxItem {
                    id: ItemId { room: id.clone(), cause: item.cause },
                    room_title: room.name.clone(),
                    agent: item.agent,
                    need: item.need,
                    absence: item.absence,
                    summary: item.summary,
                    since: item.since.shifted(offset.saturating_neg()),
                    approval: item.approval,
                });
            }
        }
    }
    items.sort_by_key(|item| (item.since, item.id.cause));
    items
}
