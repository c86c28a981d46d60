//! Carries out commands, and passes messages to the modals.

use autopilot_protocol::session::Steering;

use super::Update;
use crate::catch_up::CatchUpMessage;
use crate::command::{Command, Situation};
use crate::find::FindMessage;
use crate::message::{Message, ThreadMessage};
use crate::modals::connections::ConnectionsDialog;
use crate::modals::palette::Palette;
use crate::modals::quit::QuitDialog;
use crate::modals::share::ShareDialog;
use crate::modals::stop_all::StopAll;
use crate::modals::{Modal, ModalMessage, review_dialog};
use crate::screens::Screen;
use crate::stores::preferences::Pane;
use crate::stores::rooms::ConversationMessage;

impl Update<'_> {
    pub(super) fn run_command(&mut self, command: Command) {
        match command {
            Command::Show(kind) => self.show(kind),
            Command::Screen(message) => self.handle(Message::Screen(message)),
            Command::Perform(action) => self.perform(action),
            Command::ConfirmReviewDialog => {
                self.update_modal(ModalMessage::Review(review_dialog::Message::Confirm))
            }
            Command::Dismiss => self.dismiss(),
            Command::TogglePalette => {
                self.modals.close_picker();
                self.modals.toggle(Modal::Palette(Palette::default()));
            }
            Command::ToggleShortcuts => self.modals.toggle(Modal::Shortcuts),
            Command::ToggleFrameTimes => self.cx.stores.preferences.toggle_frame_times(),
            Command::SetAppearance(appearance) => self.cx.stores.preferences.set_appearance(appearance),
            Command::ShowOverlay => self.handle(Message::ShowOverlay),
            Command::ShowConnections => self.modals.open(Modal::Connections(ConnectionsDialog::default())),
            Command::StopAllAgents => self.modals.open(Modal::StopAll(StopAll::Proposed)),
            Command::NewRoom => {
                self.cx.stores.preferences.pane_mut(Pane::Sidebar).is_collapsed = false;
                self.sidebar.begin_new_room();
            }
            Command::ManageRoom(action) => {
                if let Some(id) = self.screens.focused_conversation(self.cx.shared()) {
                    self.manage_room(id.room, action);
                }
            }
            Command::NewTask => self.begin_new_task(),
            Command::NextWaitingTask => self.open_next_waiting_task(),
            Command::StepTask(step) => self.step_task(step),
            Command::ManageTask(action) => {
                if let Some(task) = self.screens.focused_task(self.cx.shared()) {
                    self.manage_task(task, action);
                }
            }
            Command::Review(message) => self.run_review_command(message),
            Command::TogglePane(pane) => self.cx.stores.preferences.pane_mut(pane).is_collapsed ^= true,
            Command::Quit(occasion) => self.modals.open(Modal::Quit(QuitDialog::new(occasion))),
            Command::Find => self.update_find(FindMessage::Open),
            Command::JumpToLatest => {
                if let Some(id) = self.screens.current().state().focused_thread(self.cx.shared()) {
                    self.update_thread(id, ThreadMessage::JumpToLatest);
                }
            }
            Command::CatchUp => {
                if let Some(id) = self.screens.focused_conversation(self.cx.shared()) {
                    self.update_thread(id.into(), ThreadMessage::CatchUp(CatchUpMessage::Open));
                }
            }
            Command::StopAgent => {
                if let Some(id) = self.screens.focused_conversation(self.cx.shared()) {
                    self.update_conversation(&id, ConversationMessage::Steer(Steering::Pause));
                }
            }
            Command::ShareRoom => {
                if self.modals.share_mut().is_none()
                    && let Some(id) = self.screens.focused_conversation(self.cx.shared())
                {
                    self.modals.open(Modal::Share(ShareDialog::open(id.room, self.cx.effects)));
                }
            }
        }
    }

    /// Closes one thing, from the top down.
    fn dismiss(&mut self) {
        if self.modals.dismiss() || self.find.take().is_some() {
            return;
        }
        // The repository's overlays cover the sidebar. On every other screen the sidebar is on top.
        if let Screen::Repository(screen) = self.screens.current_mut()
            && screen.close_overlay(&mut self.cx)
        {
            return;
        }
        if !self.sidebar.dismiss() {
            self.screens.current_mut().state_mut().dismiss(&mut self.cx);
        }
    }

    pub(super) fn update_modal(&mut self, message: ModalMessage) {
        let situation = Situation::new(self.screens, self.cx.shared());
        if let Some(command) = self.modals.update(message, &situation, &mut self.cx) {
            self.run_command(command);
        }
    }
}
