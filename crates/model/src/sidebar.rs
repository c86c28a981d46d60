//! The sidebar's own state: its task list, whether its drawer is out, and the room that is being named in it.

pub mod task_list;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::{RoomId, TaskKey};

use crate::context::Context;
use crate::stores::Stores;
use task_list::TaskList;

/// The name of its list, for scrolling.
pub const LIST: &str = "tasks";

#[derive(Clone, Debug, PartialEq)]
pub enum SidebarMessage {
    SetOpen(bool),
    RoomNameChanged(String),
    CreateRoom,
    /// The mouse came over it, or left it.
    PointedAt(bool),
    ToggleEarlier(RoomId),
    LoadEarlier(RoomId),
}

#[derive(Debug, Default)]
pub struct Sidebar {
    /// Whether its drawer covers a narrow screen. On a wide one, its `PaneState` says whether it shows.
    pub is_open: bool,
    pub new_room_name: Option<String>,
    pub creation_error: Option<ApiError>,
    /// The name of the room that the hub has been asked to make.
    requested_name: Option<String>,
    pub list: TaskList,
    pub is_pointed_at: bool,
    /// Whether the rows may move this once, because the user has asked for something that moves them.
    is_sort_due: bool,
}

impl Sidebar {
    pub(crate) fn update(&mut self, message: SidebarMessage, cx: &mut Context<'_>) {
        match message {
            SidebarMessage::PointedAt(is_pointed_at) => self.is_pointed_at = is_pointed_at,
            SidebarMessage::ToggleEarlier(room) => {
                self.sort_soon();
                if self.list.toggle_earlier(&room) {
                    cx.stores.tasks.load_earlier(&room, cx.effects);
                }
            }
            SidebarMessage::LoadEarlier(room) => cx.stores.tasks.load_earlier(&room, cx.effects),
            SidebarMessage::SetOpen(is_open) => self.is_open = is_open,
            SidebarMessage::RoomNameChanged(name) => {
                self.new_room_name = Some(name);
                self.creation_error = None;
            }
            SidebarMessage::CreateRoom => {
                self.requested_name = self.new_room_name.take().filter(|name| !name.trim().is_empty());
                if let Some(name) = &self.requested_name {
                    cx.emit(Request::CreateRoom(name.trim().to_owned()));
                }
            }
        }
    }

    /// A name that was refused goes back in its field.
    pub(crate) fn on_room_created(&mut self, result: ApiResult<()>) {
        let name = self.requested_name.take();
        match result {
            Ok(()) => self.sort_soon(),
            Err(error) => {
                self.new_room_name = self.new_room_name.take().or(name);
                self.creation_error = Some(error);
            }
        }
    }

    /// The command can come from the palette, so the drawer opens to show the field.
    pub(crate) fn begin_new_room(&mut self) {
        self.is_open = true;
        self.new_room_name = Some(String::new());
        self.creation_error = None;
    }

    pub(crate) fn sort_soon(&mut self) {
        self.is_sort_due = true;
    }

    /// No row moves under the mouse. A finger cannot be seen coming, so none moves while the list `fills_screen`.
    pub(crate) fn refresh(&mut self, stores: &Stores, on_screen: Option<&TaskKey>, fills_screen: bool) {
        let is_aimed_at = self.is_pointed_at || self.is_open || fills_screen;
        if std::mem::take(&mut self.is_sort_due) || !is_aimed_at {
            self.list.sort(stores, on_screen);
        } else {
            self.list.hold(stores, on_screen);
        }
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
