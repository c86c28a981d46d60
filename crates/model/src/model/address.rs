//! Names for screens, by which a browser goes back and links lead to a room.

use super::{Model, Screen};
use crate::Message;
use crate::inbox::InboxMessage;
use crate::room::RoomMessage;

impl Model {
    /// The screen's name, such as `/room/ID`.
    pub fn address(&self) -> String {
        match (self.screen, &self.rooms.open) {
            (Screen::Room, Some(room)) => format!("/room/{}", room.id),
            (Screen::Inbox, _) => "/inbox".to_owned(),
            (Screen::Repository, _) => "/repository".to_owned(),
            (Screen::Replay, _) => "/replay".to_owned(),
            (Screen::Start | Screen::Room, _) => "/".to_owned(),
        }
    }

    /// What leads to `address`. Anything that is not there leads to the start view.
    pub fn way_to(&self, address: &str) -> Message {
        match (address, address.strip_prefix("/room/"), &self.replay) {
            (_, Some(id), _) if !id.is_empty() => RoomMessage::Open(id.to_owned()).into(),
            ("/inbox", ..) => InboxMessage::Show.into(),
            ("/repository", ..) if self.repository.is_some() => Message::ShowRepository,
            ("/replay", _, Some(replay)) => Message::ShowReplay(replay.shown),
            _ => Message::ShowStart,
        }
    }
}
