//! Renaming a task, and making sure before its worktree is removed.

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::{TaskChange, TaskRequest};
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::task::Removal;

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    TitleChanged(String),
    Confirm,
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

#[derive(Debug)]
pub struct TaskDialog {
    pub task: TaskKey,
    pub purpose: Purpose,
    /// What is at stake, once the hub has looked.
    pub removal: Option<Removal>,
    /// Whether the hub has been asked to make the change.
    pub is_confirmed: bool,
    pub error: Option<ApiError>,
}

impl TaskDialog {
    pub(crate) fn open(task: TaskKey, purpose: Purpose, effects: &mut Vec<Effect>) -> Self {
        let mut dialog = Self { task, purpose, removal: None, is_confirmed: false, error: None };
        if !matches!(dialog.purpose, Purpose::Rename(_)) {
            dialog.confirm(effects);
        }
        dialog
    }

    /// Whether the user has yet to be told what is at stake.
    pub fn is_looking(&self) -> bool {
        matches!(self.purpose, Purpose::Archive { .. } | Purpose::Delete) && self.removal.is_none()
    }

    pub(super) fn update(&mut self, message: Message, effects: &mut Vec<Effect>) {
        match message {
            _ if self.is_confirmed => {}
            Message::TitleChanged(title) => self.purpose = Purpose::Rename(title),
            Message::Confirm => self.confirm(effects),
        }
    }

    /// Archiving goes ahead by itself if it would lose nothing and stop nothing.
    pub(crate) fn on_removal(&mut self, removal: ApiResult<Removal>, effects: &mut Vec<Effect>) {
        match removal {
            Ok(removal) => {
                let is_harmless =
                    removal.ignored.is_empty() && self.purpose == Purpose::Archive { stops_turn: false };
                self.removal = Some(removal);
                if is_harmless && !self.is_confirmed {
                    self.confirm(effects);
                }
            }
            Err(error) => self.error = Some(error),
        }
    }

    /// What is at stake may have changed, so the next try looks again.
    pub(crate) fn on_refused(&mut self, error: ApiError) {
        self.is_confirmed = false;
        self.removal = None;
        self.error = Some(error);
    }

    fn confirm(&mut self, effects: &mut Vec<Effect>) {
        self.error = None;
        let change = match (&self.purpose, &self.removal) {
            (Purpose::Rename(title), _) => TaskChange::Rename(title.trim().to_owned()),
            (Purpose::Restore, _) => TaskChange::Restore,
            (_, None) => return effects.push(TaskRequest::Removal(self.task.clone()).into()),
            (Purpose::Archive { .. }, Some(_)) => TaskChange::Archive,
            (Purpose::Delete, Some(removal)) => {
                TaskChange::Delete { discards_work: removal.has_unmerged_work() }
            }
        };
        self.is_confirmed = true;
        effects.push(TaskRequest::Change(self.task.clone(), change).into());
    }
}
