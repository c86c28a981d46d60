//! Takes the user's marks to the hub.
//!
//! A mark is stored on the device first, so it holds at once and outlasts a restart. It is dropped there once the
//! hub has it. One that the backend does not take, as from a viewer or on a worker, simply stays.

use autopilot_domain::attention;
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::inbox::{Mark, Standing};
use autopilot_protocol::room::Room;

use super::item::{InboxItem, ItemId, shifted};
use crate::effect::Effect;
use crate::stores::backends::Backends;
use crate::stores::rooms::Rooms;

#[derive(Debug, Default)]
pub(crate) struct MarkSender {
    /// An item has one mark on its way at a time, so that an undo cannot overtake what it undoes.
    in_flight: Vec<(RoomId, Mark)>,
}

impl MarkSender {
    pub(super) fn is_sending(&self, item: &InboxItem) -> bool {
        self.is_in_flight(&item.id.room, &mark_of(item, item.standing))
    }

    pub(super) fn set(
        &mut self,
        item: &InboxItem,
        standing: Standing,
        rooms: &mut Rooms,
        backends: &Backends,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let room = &item.id.room;
        let mark = mark_of(item, shifted(standing, backends.clock_offset(&room.backend)));
        let present = items_of(room, rooms, backends, now);
        attention::add_mark(&mut rooms.ui_state_mut(room).marks, mark, &present);
        self.send(room, mark, effects);
    }

    /// Sends the marks that were set while `backend` could not be reached.
    pub(crate) fn send_kept(&mut self, backend: &BackendId, rooms: &Rooms, effects: &mut Vec<Effect>) {
        for (id, _) in rooms.iter().filter(|(id, _)| id.backend == *backend) {
            for mark in &rooms.ui_state(id).marks {
                self.send(id, *mark, effects);
            }
        }
    }

    pub(crate) fn on_reply(
        &mut self,
        room: &RoomId,
        sent: Mark,
        result: ApiResult<Option<Room>>,
        rooms: &mut Rooms,
        effects: &mut Vec<Effect>,
    ) {
        self.in_flight.retain(|(other, mark)| (other, mark) != (room, &sent));
        let marks = &mut rooms.ui_state_mut(room).marks;
        if result.is_ok() {
            marks.retain(|mark| *mark != sent);
        }
        if let Some(&later) = marks.iter().find(|mark| mark.is_for_same_item(&sent) && **mark != sent) {
            self.send(room, later, effects);
        }
        // A room that was deleted meanwhile must not come back.
        if let Ok(Some(summary)) = result
            && rooms.get(room).is_some()
        {
            rooms.upsert(&room.backend, summary);
        }
    }

    fn is_in_flight(&self, room: &RoomId, mark: &Mark) -> bool {
        self.in_flight.iter().any(|(other, sent)| other == room && sent.is_for_same_item(mark))
    }

    fn send(&mut self, room: &RoomId, mark: Mark, effects: &mut Vec<Effect>) {
        if !self.is_in_flight(room, &mark) {
            self.in_flight.push((room.clone(), mark));
            effects.push(Request::MarkInboxItem(room.clone(), mark).into());
        }
    }
}

/// Clears an item without the user's asking. The window may be unattended, so no other device is told.
pub(super) fn clear_here(id: &ItemId, rooms: &mut Rooms, backends: &Backends, now: Timestamp) {
    let present = items_of(&id.room, rooms, backends, now);
    let cleared = &mut rooms.ui_state_mut(&id.room).cleared;
    // An item that has gone never comes back, so its key need not be kept.
    cleared.retain(|key| {
        *key != id.cause.storage_key() && present.iter().any(|item| item.cause.storage_key() == *key)
    });
    cleared.push(id.cause.storage_key());
}

fn mark_of(item: &InboxItem, standing: Standing) -> Mark {
    Mark { seq: item.id.cause.seq(), need: item.need, standing }
}

fn items_of(id: &RoomId, rooms: &Rooms, backends: &Backends, now: Timestamp) -> Vec<attention::Item> {
    let now = backends.time_on(&id.backend, now);
    rooms.get(id).into_iter().flat_map(|room| attention::of_room(room, now)).collect()
}
