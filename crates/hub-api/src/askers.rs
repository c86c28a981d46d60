//! Those who wait for a publisher's answer.

use std::collections::HashMap;

use autopilot_hub_core::held_asks::Delivery;
use autopilot_hub_core::{Error, Result, RoomNumber};
use autopilot_protocol::publish::Answer;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::channel::oneshot::{self, Receiver, Sender};
use parking_lot::Mutex;
use serde_json::Value;

/// By room, and by the id of the ask.
#[derive(Default)]
pub struct Askers(Mutex<HashMap<(RoomNumber, String), Waiting>>);

type Waiting = Vec<Sender<Answer>>;

impl Askers {
    pub(crate) fn add(&self, room: RoomNumber, id: String) -> Receiver<Answer> {
        let (sender, answer) = oneshot::channel();
        let mut all = self.0.lock();
        all.retain(|_, waiting| waiting.iter().any(|sender| !sender.is_canceled()));
        all.entry((room, id)).or_default().push(sender);
        answer
    }

    /// What the answer means for its ask, if that was held. With `None` the publisher is shutting down or has a full
    /// disk, and gets it again on its next socket.
    pub fn delivery(&self, room: RoomNumber, answer: &Answer) -> Option<Delivery> {
        let all = self.0.lock();
        let mut waiting = all.get(&(room, answer.id.clone())).into_iter().flatten();
        match answer.status {
            ..400 => Some(Delivery::Taken),
            500.. => None,
            _ if waiting.any(|asker| !asker.is_canceled()) => Some(Delivery::Refused),
            _ => Some(Delivery::RefusedUnheard { cause: cause_in(answer) }),
        }
    }

    pub fn pass_on(&self, room: RoomNumber, answer: Answer) {
        let mut waiting = self.0.lock().remove(&(room, answer.id.clone())).unwrap_or_default();
        let last = waiting.pop();
        // Whoever asked may have left.
        waiting.into_iter().for_each(|other| drop(other.send(answer.clone())));
        drop(last.map(|last| last.send(answer)));
    }

    /// For a publisher that has left.
    pub fn dismiss(&self, room: RoomNumber) {
        self.0.lock().retain(|(own, _), _| *own != room);
    }
}

pub(crate) fn unreadable() -> Error {
    Error::Upstream("The publisher's answer cannot be read.".to_owned())
}

pub(crate) fn body_of(answer: &Answer) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(&answer.body).map_err(|_| unreadable())
}

/// Of a refusal.
pub(crate) fn cause_in(answer: &Answer) -> String {
    let said: Value = serde_json::from_slice(&body_of(answer).unwrap_or_default()).unwrap_or_default();
    said["error"].as_str().unwrap_or_default().to_owned()
}
