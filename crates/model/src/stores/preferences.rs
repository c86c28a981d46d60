//! The user's choices, and what to resume at the next start.

use autopilot_protocol::ids::{RoomId, TaskKey};
use autopilot_protocol::repo::Target;
use serde::{Deserialize, Serialize};

use crate::changes::Layout;
use crate::effect::Effect;
use crate::storage::{Appearance, Key, Stored};

/// A pane that the user can resize and put away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Sidebar,
    /// The one beside a task's conversation.
    TaskDetails,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaneState {
    /// `None` until the user has chosen one.
    pub width: Option<f32>,
    pub is_collapsed: bool,
}

/// The part that is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    appearance: Option<Appearance>,
    inline_events: bool,
    pub open_room: Option<RoomId>,
    /// A room that was open with it was in its workbench.
    pub open_repository: Option<Target>,
    /// The task that was on screen last.
    pub last_task: Option<TaskKey>,
    sidebar: PaneState,
    task_details: PaneState,
    diff_layout: Layout,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            appearance: None,
            inline_events: true,
            open_room: None,
            open_repository: None,
            last_task: None,
            sidebar: PaneState { width: None, is_collapsed: false },
            task_details: PaneState { width: None, is_collapsed: true },
            diff_layout: Layout::Unified,
        }
    }
}

#[derive(Debug)]
pub struct Preferences {
    pub shows_frame_times: bool,
    /// Whether the window is wide enough for a pane beside a task's conversation.
    pub has_room_for_details: bool,
    settings: Settings,
    saved: Settings,
    appearance_for_this_run: Option<Appearance>,
}

impl Preferences {
    pub(crate) fn load(stored: &Stored<'_>, appearance_for_this_run: Option<Appearance>) -> Self {
        let settings: Settings = stored.get(Key::Settings).unwrap_or_default();
        Self {
            shows_frame_times: false,
            has_room_for_details: true,
            saved: settings.clone(),
            settings,
            appearance_for_this_run,
        }
    }

    /// `None` follows the system.
    pub fn appearance(&self) -> Option<Appearance> {
        self.appearance_for_this_run.or(self.settings.appearance)
    }

    /// Whether status changes, errors and finished tasks show in the chat.
    pub fn shows_inline_events(&self) -> bool {
        self.settings.inline_events
    }

    pub fn pane(&self, pane: Pane) -> PaneState {
        match pane {
            Pane::Sidebar => self.settings.sidebar,
            Pane::TaskDetails => self.settings.task_details,
        }
    }

    /// Two columns need more room than a window that shows one pane at a time has.
    pub fn diff_layout(&self) -> Layout {
        if self.has_room_for_details { self.settings.diff_layout } else { Layout::Unified }
    }

    pub(crate) fn toggle_diff_layout(&mut self) {
        self.settings.diff_layout = match self.settings.diff_layout {
            Layout::Unified => Layout::SideBySide,
            Layout::SideBySide => Layout::Unified,
        };
    }

    pub(crate) fn pane_mut(&mut self, pane: Pane) -> &mut PaneState {
        match pane {
            Pane::Sidebar => &mut self.settings.sidebar,
            Pane::TaskDetails => &mut self.settings.task_details,
        }
    }

    pub(crate) fn set_last_task(&mut self, task: &TaskKey) {
        self.settings.last_task = Some(task.clone());
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn set_appearance(&mut self, appearance: Appearance) {
        self.settings.appearance = Some(appearance);
        self.appearance_for_this_run = None;
    }

    pub(crate) fn toggle_frame_times(&mut self) {
        self.shows_frame_times = !self.shows_frame_times;
    }

    pub(super) fn set_inline_events(&mut self, are_shown: bool) {
        self.settings.inline_events = are_shown;
    }

    pub(crate) fn set_resumed(&mut self, room: Option<&RoomId>, repository: Option<&Target>) {
        self.settings.open_room = room.cloned();
        self.settings.open_repository = repository.cloned();
    }

    pub(super) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        if self.settings != self.saved {
            self.saved = self.settings.clone();
            effects.push(Key::Settings.store(&self.settings));
        }
    }
}
