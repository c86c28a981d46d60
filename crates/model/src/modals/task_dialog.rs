//! Renaming a task, and making sure before its worktree is removed.

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::{TaskChange, TaskRequest};
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::{Discard, Removal, Task};

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    TitleChanged(String),
    Confirm,
    /// Deletes a task that the hub could not look at.
    DeleteBlindly,
}

#[derive(Debug, PartialEq)]
pub enum Purpose {
    Rename(String),
    Archive {
        /// Whether that cuts a turn short.
        stops_turn: bool,
    },
    Restore,
    Delete,
}

/// What archiving or deleting would remove.
#[derive(Debug, PartialEq)]
pub enum Stakes {
    Awaited,
    Known(Removal),
    /// The hub could not look.
    Unknown,
}

#[derive(Debug)]
pub struct TaskDialog {
    pub task: TaskKey,
    pub purpose: Purpose,
    /// `None` for a purpose that removes nothing.
    pub stakes: Option<Stakes>,
    /// Whether the hub has been asked to make the change.
    pub is_confirmed: bool,
    pub error: Option<ApiError>,
}

/// Whether ending the task's agent would cut a turn short.
pub fn is_in_turn(task: &Task) -> bool {
    !matches!(task.status, Status::Idle | Status::Offline)
}

impl TaskDialog {
    pub(crate) fn open(task: TaskKey, purpose: Purpose, effects: &mut Vec<Effect>) -> Self {
        let mut dialog = Self { task, purpose, stakes: None, is_confirmed: false, error: None };
        if !matches!(dialog.purpose, Purpose::Rename(_)) {
            dialog.confirm(effects);
        }
        dialog
    }

    /// Whether the user may delete the task without being told what it holds.
    pub fn offers_blind_deletion(&self) -> bool {
        self.purpose == Purpose::Delete && self.stakes == Some(Stakes::Unknown) && !self.is_confirmed
    }

    pub(super) fn update(&mut self, message: Message, effects: &mut Vec<Effect>) {
        match message {
            _ if self.is_confirmed => {}
            Message::TitleChanged(title) => self.purpose = Purpose::Rename(title),
            Message::Confirm => self.confirm(effects),
            Message::DeleteBlindly if self.offers_blind_deletion() => {
                self.request(TaskChange::Delete(Discard::Everything), effects);
            }
            Message::DeleteBlindly => {}
        }
    }

    /// Archiving goes ahead by itself if it would lose nothing and stop nothing, unless it was just refused.
    pub(crate) fn on_removal(&mut self, removal: ApiResult<Removal>, effects: &mut Vec<Effect>) {
        if self.stakes != Some(Stakes::Awaited) {
            return;
        }
        match removal {
            Ok(removal) => {
                let is_harmless =
                    removal.ignored.is_empty() && self.purpose == Purpose::Archive { stops_turn: false };
                self.stakes = Some(Stakes::Known(removal));
                if is_harmless && self.error.is_none() {
                    self.confirm(effects);
                }
            }
            Err(error) => {
                self.stakes = Some(Stakes::Unknown);
                self.error.get_or_insert(error);
            }
        }
    }

    /// What is at stake may have changed, so the dialog looks again.
    pub(crate) fn on_refused(&mut self, error: ApiError, effects: &mut Vec<Effect>) {
        self.is_confirmed = false;
        self.error = Some(error);
        if self.stakes.is_some() {
            self.look(effects);
        }
    }

    fn confirm(&mut self, effects: &mut Vec<Effect>) {
        let change = match (&self.purpose, &self.stakes) {
            (Purpose::Rename(title), _) => TaskChange::Rename(title.trim().to_owned()),
            (Purpose::Restore, _) => TaskChange::Restore,
            (Purpose::Archive { .. }, Some(Stakes::Known(shown))) => TaskChange::Archive(shown.clone()),
            (Purpose::Delete, Some(Stakes::Known(shown))) => {
                TaskChange::Delete(Discard::Shown(shown.clone()))
            }
            (Purpose::Archive { .. } | Purpose::Delete, _) => {
                self.error = None;
                return self.look(effects);
            }
        };
        self.request(change, effects);
    }

    fn look(&mut self, effects: &mut Vec<Effect>) {
        self.stakes = Some(Stakes::Awaited);
        effects.push(TaskRequest::Removal(self.task.clone()).into());
    }

    fn request(&mut self, change: TaskChange, effects: &mut Vec<Effect>) {
        self.error = None;
        self.is_confirmed = true;
        effects.push(TaskRequest::Change(self.task.clone(), change).into());
    }
}
