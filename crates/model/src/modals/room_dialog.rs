//! Renaming a room, and making sure before it is deleted.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::RoomId;

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    NameChanged(String),
    Confirm,
}

#[derive(Debug, PartialEq)]
pub enum Purpose {
    Rename(String),
    Delete,
}

#[derive(Debug)]
pub struct RoomDialog {
    pub room: RoomId,
    pub purpose: Purpose,
    /// Whether the backend has been asked to make the change.
    pub is_confirmed: bool,
    pub error: Option<ApiError>,
}

impl RoomDialog {
    pub(crate) fn new(room: RoomId, purpose: Purpose) -> Self {
        Self { room, purpose, is_confirmed: false, error: None }
    }

    pub(crate) fn is_deleting(&self) -> bool {
        self.is_confirmed && self.purpose == Purpose::Delete
    }

    pub(super) fn update(&mut self, message: Message, effects: &mut Vec<Effect>) {
        let request = match (message, &self.purpose) {
            _ if self.is_confirmed => return,
            (Message::NameChanged(name), _) => return self.purpose = Purpose::Rename(name),
            (Message::Confirm, Purpose::Rename(name)) => {
                Request::RenameRoom(self.room.clone(), name.trim().to_owned())
            }
            (Message::Confirm, Purpose::Delete) => Request::DeleteRoom(self.room.clone()),
        };
        self.is_confirmed = true;
        self.error = None;
        effects.push(request.into());
    }

    pub(crate) fn on_refused(&mut self, error: ApiError) {
        self.is_confirmed = false;
        self.error = Some(error);
    }
}
