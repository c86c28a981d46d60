//! What waits for the user in any room, and when to tell them of it.

mod item;
mod marks;

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_domain::attention::{self, Need};
use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::inbox::Standing;

pub use item::{InboxItem, ItemId};

use super::backends::Backends;
use super::presence::Presence;
use super::rooms::Rooms;
use super::tasks::Tasks;
use crate::effect::{Effect, Notification, Timer};
use marks::MarkSender;

/// How long a window with the focus holds an alert back, if nobody touches it.
const HOLD: Duration = Duration::from_secs(30);
/// An item can drop out while its connection is down, so alerts are forgotten only once this many are spare.
const SPARE_ALERTS: usize = 1_000;
const UNDO_LIMIT: usize = 100;

/// How far telling the user of an item has got.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Alert {
    HeldSince(Timestamp),
    /// It starts anew if the snooze runs out, and not if the user ends it.
    SnoozedUntil(Timestamp),
    Done,
}

#[derive(Debug, Default)]
pub struct Inbox {
    items: Vec<InboxItem>,
    snoozed: Vec<InboxItem>,
    cleared: Vec<InboxItem>,
    pub(crate) sender: MarkSender,
    /// The items that were marked here, each with its standing before, the latest last.
    undo_stack: Vec<(ItemId, Standing)>,
    alerts: BTreeMap<ItemId, Alert>,
    started_at: Timestamp,
    /// When the timer for the next stall or the end of a snooze goes off.
    check_at: Option<Timestamp>,
}

impl Inbox {
    /// What waits and is neither snoozed nor cleared, longest first.
    pub fn items(&self) -> &[InboxItem] {
        &self.items
    }

    pub fn snoozed(&self) -> &[InboxItem] {
        &self.snoozed
    }

    pub fn cleared(&self) -> &[InboxItem] {
        &self.cleared
    }

    pub fn can_undo(&self) -> bool {
        self.undo_stack.iter().any(|(id, _)| self.get(id).is_some())
    }

    /// The open item that matters most of those of one agent: a request, or else the oldest.
    pub fn of_agent(&self, room: &RoomId, agent: &str) -> Option<&InboxItem> {
        let own = self.items.iter().filter(|item| item.agent == agent && item.id.room == *room);
        own.min_by_key(|item| !item.need.is_request())
    }

    /// An item of any standing.
    pub(crate) fn get(&self, id: &ItemId) -> Option<&InboxItem> {
        self.items.iter().chain(&self.snoozed).chain(&self.cleared).find(|item| item.id == *id)
    }

    /// Gives an item a standing whose time is on the client's clock.
    pub(super) fn mark(
        &mut self,
        id: &ItemId,
        standing: Standing,
        rooms: &mut Rooms,
        backends: &Backends,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let Some(item) = self.get(id).filter(|item| item.standing != standing).cloned() else { return };
        self.sender.set(&item, standing, rooms, backends, now, effects);
        self.undo_stack.push((item.id, item.standing));
        self.undo_stack.drain(..self.undo_stack.len().saturating_sub(UNDO_LIMIT));
    }

    /// Takes back the last mark whose item is still there, and gives that item.
    pub(super) fn undo(
        &mut self,
        rooms: &mut Rooms,
        backends: &Backends,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) -> Option<InboxItem> {
        while let Some((id, before)) = self.undo_stack.pop() {
            if let Some(item) = self.get(&id).cloned() {
                self.sender.set(&item, before, rooms, backends, now, effects);
                return Some(item);
            }
        }
        None
    }

    /// Whether an item would be cleared if the user proved to be there.
    pub(crate) fn has_finished_on_screen(&self, rooms: &Rooms) -> bool {
        self.items.iter().any(|item| is_finished_on_screen(item, rooms))
    }

    pub(super) fn start(&mut self, now: Timestamp) {
        self.started_at = now;
    }

    /// Works the items out from the room list.
    pub(super) fn refresh(
        &mut self,
        rooms: &mut Rooms,
        tasks: &Tasks,
        backends: &Backends,
        presence: Presence,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let mut items = item::collect(rooms, tasks, backends, now);
        for item in &mut items {
            item.is_marked_here_only &= !self.sender.is_sending(item);
            // Work that ends before the user's eyes needs nothing more.
            let is_seen = presence.is_active(now) && is_finished_on_screen(item, rooms);
            if is_seen && item.standing == Standing::Open {
                marks::clear_here(&item.id, rooms, backends, now);
                item.standing = Standing::Cleared;
            }
        }
        let cleared = items.extract_if(.., |item| item.standing == Standing::Cleared).collect();
        let snoozed = items.extract_if(.., |item| item.standing != Standing::Open).collect();
        let is_new = |item: &&InboxItem| item.since >= self.started_at && self.get(&item.id).is_none();
        if let Some(item) = items.iter().rfind(is_new) {
            effects.push(Effect::Announce(item.title()));
        }
        (self.items, self.snoozed, self.cleared) = (items, snoozed, cleared);
        self.schedule_check(rooms, backends, now, effects);
    }

    /// No message says that a silent agent now counts as stuck, or that a snooze is over, so a timer is set.
    fn schedule_check(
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
        if let Some(due) = stalls.chain(self.snoozed.iter().filter_map(snoozed_until)).min()
            && self.check_at.is_none_or(|set| due < set)
        {
            self.check_at = Some(due);
            effects.push(Effect::After(due.since(now), Timer::CheckInbox));
        }
    }

    /// Notifies once for each new item, unless the user does something while it is before their eyes.
    pub(super) fn alert(
        &mut self,
        rooms: &Rooms,
        is_inbox_on_screen: bool,
        presence: Presence,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        for item in self.snoozed.iter().chain(&self.cleared) {
            self.alerts.insert(item.id.clone(), snoozed_until(item).map_or(Alert::Done, Alert::SnoozedUntil));
        }
        let mut is_newly_held = false;
        for item in &self.items {
            let is_due = match self.alerts.get(&item.id) {
                None => item.since >= self.started_at,
                Some(Alert::SnoozedUntil(until)) => now >= *until,
                Some(Alert::HeldSince(_) | Alert::Done) => false,
            };
            let alert = self.alerts.entry(item.id.clone()).or_insert(Alert::Done);
            if is_due {
                is_newly_held |= presence.is_active(now);
                *alert = Alert::HeldSince(now);
            } else if matches!(alert, Alert::SnoozedUntil(_)) {
                *alert = Alert::Done;
            }
            let Alert::HeldSince(since) = *alert else { continue };
            let is_on_screen = is_inbox_on_screen || is_in_visible_thread(item, rooms);
            if is_on_screen && presence.active_at() > since {
                *alert = Alert::Done;
            } else if !presence.is_active(now) || now.since(since) >= HOLD {
                *alert = Alert::Done;
                let body = item.summary.clone();
                effects.push(Effect::Notify(Notification { tag: item.id.tag(), title: item.title(), body }));
            }
        }
        if is_newly_held {
            effects.push(Effect::After(HOLD, Timer::CheckInbox));
        }
        if self.alerts.len() > self.items.len() + self.snoozed.len() + self.cleared.len() + SPARE_ALERTS {
            self.alerts.retain(|id, _| self.items.iter().any(|item| item.id == *id));
        }
    }
}

fn snoozed_until(item: &InboxItem) -> Option<Timestamp> {
    if let Standing::Snoozed { until } = item.standing { Some(until) } else { None }
}

fn is_in_visible_thread(item: &InboxItem, rooms: &Rooms) -> bool {
    rooms.watched().iter().any(|id| id.room == item.id.room && id.includes(&item.agent))
}

fn is_finished_on_screen(item: &InboxItem, rooms: &Rooms) -> bool {
    item.need == Need::Finished && item.absence.is_none() && rooms.shows_last_of(&item.id.room, &item.agent)
}
