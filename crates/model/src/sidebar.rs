//! The sidebar's own state: whether its drawer is out, and the room that is being named in it.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::Request;

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum SidebarMessage {
    SetOpen(bool),
    RoomNameChanged(String),
    CreateRoom,
}

#[derive(Debug, Default)]
pub struct Sidebar {
    /// Whether it covers a narrow screen. On a wide one it always shows.
    pub is_open: bool,
    pub new_room_name: Option<String>,
    pub creation_error: Option<ApiError>,
}

impl Sidebar {
    pub(crate) fn update(&mut self, message: SidebarMessage, effects: &mut Vec<Effect>) {
        match message {
            SidebarMessage::SetOpen(is_open) => self.is_open = is_open,
            SidebarMessage::RoomNameChanged(name) => {
                self.new_room_name = Some(name);
                self.creation_error = None;
            }
            SidebarMessage::CreateRoom => {
                let name = self.new_room_name.take().unwrap_or_default();
                if !name.trim().is_empty() {
                    effects.push(Request::CreateRoom(name.trim().to_owned()).into());
                }
            }
        }
    }

    /// The command can come from the palette, so the drawer opens to show the field.
    pub(crate) fn begin_new_room(&mut self) {
        *self = Self { is_open: true, new_room_name: Some(String::new()), creation_error: None };
    }

    /// Closes the name's field or else the drawer, and says whether either was open.
    pub(crate) fn dismiss(&mut self) -> bool {
        if self.new_room_name.take().is_some() {
            self.creation_error = None;
            return true;
        }
        std::mem::take(&mut self.is_open)
    }
}
