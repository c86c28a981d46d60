//! The dialogs over the screen, as one stack. It is drawn from the bottom up and takes keys from the top down,
//! so the two cannot disagree.

pub mod connections;
pub mod image;
pub mod new_task;
pub mod palette;
pub mod picker;
pub mod quit;
pub mod review_dialog;
pub mod room_dialog;
pub mod rule_editor;
pub mod share;
pub mod stop_all;
pub mod task_dialog;

use std::mem::discriminant;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::hub_process::HubOrder;
use autopilot_protocol::ids::{RoomId, TaskKey};

use crate::command::{Command, Layer, Situation};
use crate::context::Context;
use connections::ConnectionsDialog;
use image::ImageViewer;
use new_task::NewTaskDialog;
use palette::Palette;
use picker::Picker;
use quit::QuitDialog;
use review_dialog::ReviewDialog;
use room_dialog::RoomDialog;
use rule_editor::RuleEditor;
use share::ShareDialog;
use stop_all::StopAll;
use task_dialog::TaskDialog;

#[derive(Debug)]
pub enum Modal {
    Connections(ConnectionsDialog),
    Image(ImageViewer),
    NewTask(Box<NewTaskDialog>),
    Palette(Palette),
    Picker(Picker),
    Quit(QuitDialog),
    Review(Box<ReviewDialog>),
    Room(RoomDialog),
    RuleEditor(RuleEditor),
    Share(ShareDialog),
    Shortcuts,
    StopAll(StopAll),
    Task(TaskDialog),
}

/// A message for the modal on top, which is the only one that the user can reach.
#[derive(Clone, Debug, PartialEq)]
pub enum ModalMessage {
    Close,
    Connections(connections::Message),
    NewTask(new_task::Message),
    Palette(palette::Message),
    Quit(HubOrder),
    Review(review_dialog::Message),
    Room(room_dialog::Message),
    RuleEditor(rule_editor::Message),
    Share(share::Message),
    ConfirmStopAll,
    Task(task_dialog::Message),
}

impl Modal {
    fn layer(&self) -> Layer {
        match self {
            Self::Connections(_) | Self::Image(_) | Self::Picker(_) | Self::Share(_) => Layer::Dialog,
            Self::NewTask(_)
            | Self::Quit(_)
            | Self::Review(_)
            | Self::Room(_)
            | Self::RuleEditor(_)
            | Self::StopAll(_)
            | Self::Task(_) => Layer::Prompt,
            Self::Palette(_) => Layer::Palette,
            Self::Shortcuts => Layer::Shortcuts,
        }
    }

    fn outlives_screen(&self) -> bool {
        match self {
            Self::Connections(_) | Self::Palette(_) | Self::Quit(_) | Self::Shortcuts => true,
            Self::Image(_)
            | Self::NewTask(_)
            | Self::Picker(_)
            | Self::Review(_)
            | Self::Room(_)
            | Self::RuleEditor(_)
            | Self::Share(_)
            | Self::StopAll(_)
            | Self::Task(_) => false,
        }
    }
}

/// Holds at most one modal of each kind.
#[derive(Debug, Default)]
pub struct Modals {
    stack: Vec<Modal>,
}

impl Modals {
    /// From the bottom up.
    pub fn iter(&self) -> impl Iterator<Item = &Modal> {
        self.stack.iter()
    }

    pub fn top(&self) -> Option<&Modal> {
        self.stack.last()
    }

    pub(crate) fn layer(&self) -> Layer {
        self.top().map_or(Layer::Screen, Modal::layer)
    }

    /// Puts `modal` on top, in place of any other of its kind.
    pub(crate) fn open(&mut self, modal: Modal) {
        self.stack.retain(|open| discriminant(open) != discriminant(&modal));
        self.stack.push(modal);
    }

    /// Opens `modal`, or closes its kind if that is on top.
    pub(crate) fn toggle(&mut self, modal: Modal) {
        if self.stack.pop_if(|top| discriminant(top) == discriminant(&modal)).is_none() {
            self.open(modal);
        }
    }

    /// Says whether there was one to close.
    pub(crate) fn close_top(&mut self) -> bool {
        self.stack.pop().is_some()
    }

    /// Escape: closes a list that is open inside the top modal, or else the modal. Says whether there was one.
    pub(crate) fn dismiss(&mut self) -> bool {
        if let Some(Modal::NewTask(dialog)) = self.stack.last_mut()
            && dialog.chooser.take().is_some()
        {
            return true;
        }
        self.close_top()
    }

    pub(crate) fn on_screen_changed(&mut self) {
        self.stack.retain(Modal::outlives_screen);
    }

    /// Gives the command that the palette chose, if any.
    pub(crate) fn update(
        &mut self,
        message: ModalMessage,
        situation: &Situation,
        cx: &mut Context<'_>,
    ) -> Option<Command> {
        match (message, self.stack.last_mut()?) {
            (ModalMessage::Close, _) => _ = self.close_top(),
            (ModalMessage::Connections(message), Modal::Connections(dialog)) => {
                dialog.update(message, cx.effects)
            }
            (ModalMessage::Quit(order), Modal::Quit(dialog)) => dialog.choose(order, cx),
            (ModalMessage::Share(message), Modal::Share(dialog)) => dialog.update(message, cx.effects),
            (ModalMessage::NewTask(message), Modal::NewTask(dialog)) => dialog.update(message, cx),
            (ModalMessage::Room(message), Modal::Room(dialog)) => dialog.update(message, cx.effects),
            (ModalMessage::Task(message), Modal::Task(dialog)) => dialog.update(message, cx.effects),
            (ModalMessage::Review(message), Modal::Review(dialog)) => dialog.update(message, cx),
            (ModalMessage::ConfirmStopAll, Modal::StopAll(dialog)) => dialog.confirm(cx.effects),
            (ModalMessage::RuleEditor(message), Modal::RuleEditor(editor)) => {
                let flow = editor.update(message, cx);
                if flow.is_break() {
                    self.close_top();
                }
            }
            (ModalMessage::Palette(message), Modal::Palette(palette)) => {
                let command = palette.update(message, situation, cx)?;
                self.close_top();
                return Some(command);
            }
            // The message's modal closed, or was covered, within the same frame.
            _ => {}
        }
        None
    }

    pub(crate) fn close_connections(&mut self) {
        self.stack.retain(|modal| !matches!(modal, Modal::Connections(_)));
    }

    /// Closes the modals that hold nothing of the user's.
    pub(crate) fn close_lists(&mut self) {
        self.stack.retain(|modal| !matches!(modal, Modal::Palette(_) | Modal::Picker(_) | Modal::Shortcuts));
    }

    pub(crate) fn close_picker(&mut self) {
        self.stack.retain(|modal| !matches!(modal, Modal::Picker(_)));
    }

    pub(crate) fn close_rule_editor(&mut self) {
        self.stack.retain(|modal| !matches!(modal, Modal::RuleEditor(_)));
    }

    pub(crate) fn connections_mut(&mut self) -> Option<&mut ConnectionsDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::Connections(dialog) => Some(dialog),
            _ => None,
        })
    }

    pub(crate) fn close_room_dialog(&mut self, room: &RoomId) {
        self.stack.retain(|modal| !matches!(modal, Modal::Room(dialog) if dialog.room == *room));
    }

    pub(crate) fn room_dialog_mut(&mut self, room: &RoomId) -> Option<&mut RoomDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::Room(dialog) if dialog.room == *room => Some(dialog),
            _ => None,
        })
    }

    pub(crate) fn close_task_dialog(&mut self, task: &TaskKey) {
        self.stack.retain(|modal| !matches!(modal, Modal::Task(dialog) if dialog.task == *task));
    }

    pub(crate) fn new_task_mut(&mut self) -> Option<&mut NewTaskDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::NewTask(dialog) => Some(&mut **dialog),
            _ => None,
        })
    }

    pub(crate) fn task_dialog_mut(&mut self, task: &TaskKey) -> Option<&mut TaskDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::Task(dialog) if dialog.task == *task => Some(dialog),
            _ => None,
        })
    }

    pub(crate) fn close_review_dialog(&mut self) {
        self.stack.retain(|modal| !matches!(modal, Modal::Review(_)));
    }

    pub(crate) fn review_dialog_mut(&mut self, task: &TaskKey) -> Option<&mut ReviewDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::Review(dialog) if dialog.task == *task => Some(&mut **dialog),
            _ => None,
        })
    }

    pub(crate) fn quit_mut(&mut self) -> Option<&mut QuitDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::Quit(dialog) => Some(dialog),
            _ => None,
        })
    }

    pub(crate) fn rule_editor_mut(&mut self) -> Option<&mut RuleEditor> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::RuleEditor(editor) => Some(editor),
            _ => None,
        })
    }

    pub(crate) fn share_mut(&mut self) -> Option<&mut ShareDialog> {
        self.stack.iter_mut().find_map(|modal| match modal {
            Modal::Share(dialog) => Some(dialog),
            _ => None,
        })
    }

    /// The outcome shows even if the dialog was closed meanwhile, since it lists who could not be stopped.
    pub(crate) fn on_all_stopped(&mut self, result: ApiResult<Vec<StopResult>>, cx: &Context<'_>) {
        self.open(Modal::StopAll(StopAll::finished(result, cx.stores, cx.now)));
    }
}
