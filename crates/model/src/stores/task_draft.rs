//! The task that the user is writing, and the choices that they made for the last one.

use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{AgentChoice, TaskOrder};
use serde::{Deserialize, Serialize};

use crate::effect::Effect;
use crate::storage::{Key, Stored};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDraft {
    pub prompt: String,
    pub repository: Option<String>,
    pub agents: Vec<AgentChoice>,
}

#[derive(Debug)]
pub struct TaskDraftStore {
    draft: TaskDraft,
    has_unsaved_changes: bool,
    seed: String,
    /// The last order that was sent and may have arrived, with its idempotency key.
    unanswered: Option<(TaskOrder, String)>,
}

impl TaskDraftStore {
    pub(super) fn load(stored: &Stored<'_>, seed: String) -> Self {
        Self {
            draft: stored.get(Key::NewTask).unwrap_or_default(),
            has_unsaved_changes: false,
            seed,
            unanswered: None,
        }
    }

    pub fn get(&self) -> &TaskDraft {
        &self.draft
    }

    pub(crate) fn get_mut(&mut self) -> &mut TaskDraft {
        self.has_unsaved_changes = true;
        &mut self.draft
    }

    /// An order whose answer was lost gets the same key when it is sent again, and so starts nothing twice.
    pub(crate) fn key_for(&mut self, order: &TaskOrder, now: Timestamp) -> String {
        self.unanswered.take_if(|(sent, _)| sent != order);
        let (_, key) =
            self.unanswered.get_or_insert_with(|| (order.clone(), format!("{}-task-{}", self.seed, now.0)));
        key.clone()
    }

    /// Clears the prompt, unless the user has written another meanwhile.
    pub(crate) fn on_started(&mut self, prompt: &str) {
        self.unanswered = None;
        if self.draft.prompt == prompt {
            self.get_mut().prompt.clear();
        }
    }

    /// Puts the prompt back before whatever has been written in its place, so that neither is lost.
    pub(crate) fn on_refused(&mut self, prompt: &str) {
        if !self.draft.prompt.contains(prompt) {
            let draft = self.get_mut();
            draft.prompt = format!("{prompt}\n{}", draft.prompt).trim_end().to_owned();
        }
    }

    pub(super) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        if std::mem::take(&mut self.has_unsaved_changes) {
            effects.push(Key::NewTask.store(&self.draft));
        }
    }
}
