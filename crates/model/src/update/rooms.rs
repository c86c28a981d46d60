//! Renaming and deleting rooms, and what follows when a room, or the right to see any, is gone.

use std::collections::BTreeSet;

use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::{Connection, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId, TaskKey};
use autopilot_protocol::room::Room;
use autopilot_protocol::task::Task;

use super::Update;
use crate::action::RoomAction;
use crate::modals::room_dialog::{Purpose, RoomDialog};
use crate::modals::{Modal, Modals};
use crate::screens::{Screen, ScreenKind};
use crate::toast::ToastKind;

impl Update<'_> {
    pub(super) fn manage_room(&mut self, room: RoomId, action: RoomAction) {
        let Some(name) = self.cx.stores.rooms.title(&room) else { return };
        let purpose = match action {
            RoomAction::Rename => Purpose::Rename(name.to_owned()),
            RoomAction::Delete => Purpose::Delete,
        };
        self.modals.open(Modal::Room(RoomDialog::new(room, purpose)));
    }

    pub(super) fn on_room_renamed(&mut self, room: &RoomId, result: ApiResult<String>) {
        match result {
            Ok(name) => {
                self.cx.stores.rooms.rename(room, name);
                self.modals.close_room_dialog(room);
            }
            Err(error) => self.on_room_refused(room, error),
        }
    }

    pub(super) fn on_own_deletion(&mut self, room: &RoomId, result: ApiResult<()>) {
        match result {
            Ok(()) => self.on_room_deleted(room, true),
            Err(error) => self.on_room_refused(room, error),
        }
    }

    /// If it was deleted elsewhere, its screen stays and says so, and what was typed there is handed back.
    pub(super) fn on_room_deleted(&mut self, room: &RoomId, is_own: bool) {
        let is_own = is_own || self.modals.room_dialog_mut(room).is_some_and(|dialog| dialog.is_deleting());
        if is_own {
            self.leave_deleted_room(room);
        }
        self.modals.close_room_dialog(room);
        let stores = &mut *self.cx.stores;
        if !is_own {
            stores.hand_back_drafts(room);
        }
        let gone = Connection::Closed(ApiError::new(ErrorKind::NotFound, "This room was deleted."));
        stores.rooms.on_event(room, RoomEvent::Connection(gone), self.cx.effects);
        stores.rooms.forget(|id| id == room, self.cx.effects);
        stores.composers.forget(|id| id.room == *room);
        let is_in_room = |key: &TaskKey, task: &Task| key.backend.room(&task.room_id) == *room;
        let is_gone = |key: &TaskKey| stores.tasks.get(key).is_some_and(|task| is_in_room(key, task));
        stores.reviews.forget(is_gone, self.cx.effects);
        stores.tasks.forget(is_in_room);
        self.sidebar.sort_soon();
    }

    /// `listed` is all that a backend has now. A room may have been deleted while the client was away.
    pub(super) fn hand_back_drafts_of_missing_rooms(&mut self, backend: &BackendId, listed: &[Room]) {
        let listed: BTreeSet<_> = listed.iter().map(|room| backend.room(&room.id)).collect();
        let known = self.cx.stores.rooms.iter().map(|(id, _)| id);
        let missing: Vec<_> =
            known.filter(|id| id.backend == *backend && !listed.contains(id)).cloned().collect();
        missing.iter().for_each(|room| self.cx.stores.hand_back_drafts(room));
    }

    /// Lets a room that is on screen by a name and not by an id become the one room of that name.
    pub(super) fn open_room_by_name(&mut self, backend: &BackendId) {
        let Screen::Room(screen) = self.screens.current() else { return };
        let rooms = &self.cx.stores.rooms;
        let Some(wanted) = screen.room().filter(|id| id.backend == *backend && rooms.get(id).is_none())
        else {
            return;
        };
        let mut named = rooms.iter().filter(|(id, room)| id.backend == *backend && room.name == *wanted.name);
        if let (Some(id), None) = (named.next().map(|(id, _)| id.clone()), named.next()) {
            drop(named);
            self.open_room(id);
        }
    }

    /// The page's key was revoked, so it keeps nothing that the hub told it. What the user typed is their own.
    pub(super) fn sign_out(&mut self) {
        *self.modals = Modals::default();
        *self.cx.repository = None;
        self.show(ScreenKind::Tasks);
        self.show_conversations();
        self.cx.stores.sign_out(self.cx.effects);
    }

    /// The user was told what would go with it.
    fn leave_deleted_room(&mut self, room: &RoomId) {
        self.cx.stores.rooms.discard_unsent(|id| id == room, self.cx.effects);
        if self.cx.stores.rooms.is_visible(room) {
            self.show(if self.home.is_narrow { ScreenKind::Tasks } else { ScreenKind::Start });
            self.show_conversations();
        }
    }

    fn on_room_refused(&mut self, room: &RoomId, error: ApiError) {
        match self.modals.room_dialog_mut(room) {
            Some(dialog) => dialog.on_refused(error),
            None => self.cx.toast(ToastKind::Warning, error.message),
        }
    }
}
