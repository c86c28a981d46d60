//! The rooms that runners publish to this hub, and the way to each one's socket.

use std::collections::{HashMap, HashSet};

use autopilot_hub_api::askers::Askers;
use autopilot_hub_core::RoomNumber;
use parking_lot::{Mutex, RwLock};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

pub(crate) struct Copies {
    pub askers: Askers,
    /// In memory, since every request about a room is checked against them. Some may have been deleted.
    room_ids: RwLock<HashSet<String>>,
    sockets: Mutex<HashMap<RoomNumber, UnboundedSender<String>>>,
}

impl Copies {
    pub(crate) fn new(room_ids: HashSet<String>) -> Self {
        Self { askers: Askers::default(), room_ids: room_ids.into(), sockets: Mutex::default() }
    }

    pub(crate) fn add(&self, room_id: String) {
        self.room_ids.write().insert(room_id);
    }

    pub(crate) fn contains(&self, room_id: &str) -> bool {
        self.room_ids.read().contains(room_id)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.room_ids.read().is_empty()
    }

    /// Gives the frames for the room's new socket. Those of the one before, which may be half open, end.
    pub(crate) fn attach(&self, room: RoomNumber) -> UnboundedReceiver<String> {
        let (sender, frames) = mpsc::unbounded_channel();
        if self.sockets.lock().insert(room, sender).is_some() {
            self.askers.dismiss(room);
        }
        frames
    }

    /// Says whether the room is now without a socket, as it is unless another has taken this one's place.
    pub(crate) fn detach(&self, room: RoomNumber, frames: &UnboundedReceiver<String>) -> bool {
        let mut sockets = self.sockets.lock();
        if frames.is_closed() {
            return false;
        }
        sockets.remove(&room);
        self.askers.dismiss(room);
        true
    }

    pub(crate) fn send(&self, room: RoomNumber, frame: String) -> bool {
        self.sockets.lock().get(&room).is_some_and(|socket| socket.send(frame).is_ok())
    }
}
