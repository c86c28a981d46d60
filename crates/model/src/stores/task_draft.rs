//! The task that the user is writing, and the choices that they made for the last one.

use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{AgentChoice, Place, TaskOrder};
use serde::{Deserialize, Serialize};

use crate::effect::Effect;
use crate::storage::{Merge, Register, Stored, Table};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDraft {
    pub prompt: String,
    /// A folder of the hub's machine, or else the name that runners know it by.
    pub repository: Option<String>,
    pub agents: Vec<AgentChoice>,
    #[serde(skip_serializing_if = "Place::is_local")]
    pub place: Place,
    pub context: Option<TaskContext>,
}

/// What a task that starts from a finding is told after its prompt. The user sees all of it first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskContext {
    /// Such as `issue #12`.
    pub subject: String,
    pub text: String,
    pub suggested_prompt: String,
}

impl TaskDraft {
    pub(crate) fn runner_repository(&self) -> Option<&str> {
        self.repository.as_deref().filter(|repository| !repository.contains(['/', '\\']))
    }

    pub(crate) fn folder(&self) -> Option<&str> {
        self.repository.as_deref().filter(|_| self.runner_repository().is_none())
    }

    /// What the agent gets.
    pub(crate) fn whole_prompt(&self) -> String {
        match &self.context {
            Some(context) => format!("{}\n\n{}", self.prompt.trim_end(), context.text),
            None => self.prompt.clone(),
        }
    }

    /// What the user wrote stays, and what was only suggested goes with its context.
    pub(crate) fn set_context(&mut self, context: Option<TaskContext>) {
        let was_suggested =
            self.context.as_ref().is_some_and(|earlier| earlier.suggested_prompt == self.prompt);
        if was_suggested || self.prompt.trim().is_empty() {
            self.prompt =
                context.as_ref().map(|context| context.suggested_prompt.clone()).unwrap_or_default();
        } else if let Some((earlier, later)) = self.context.as_ref().zip(context.as_ref())
            && !earlier.suggested_prompt.is_empty()
        {
            self.prompt = self.prompt.replacen(&earlier.suggested_prompt, &later.suggested_prompt, 1);
        }
        self.context = context;
    }
}

impl Merge for TaskDraft {
    fn merge(&mut self, later: Self) {
        self.prompt.merge(later.prompt);
        self.repository = later.repository;
        self.agents = later.agents;
        self.place = later.place;
        self.context = later.context.or(self.context.take());
    }
}

#[derive(Debug)]
pub struct TaskDraftStore {
    draft: TaskDraft,
    register: Register,
    has_unsaved_changes: bool,
    seed: String,
    /// The last order that was sent and may have arrived, with its idempotency key.
    unanswered: Option<(TaskOrder, String)>,
}

impl TaskDraftStore {
    pub(super) fn load(stored: &Stored<'_>, seed: String) -> Self {
        let (register, mut drafts) = Register::load(stored, Table::NewTask);
        Self {
            draft: drafts.remove("").unwrap_or_default(),
            register,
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
        if self.draft.whole_prompt() == prompt {
            self.get_mut().prompt.clear();
            self.draft.context = None;
        }
    }

    /// Puts the prompt back before whatever has been written in its place, so that neither is lost.
    pub(crate) fn on_refused(&mut self, prompt: &str) {
        if !self.draft.whole_prompt().contains(prompt) {
            let draft = self.get_mut();
            draft.prompt = format!("{prompt}\n{}", draft.prompt).trim_end().to_owned();
        }
    }

    pub(super) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        if std::mem::take(&mut self.has_unsaved_changes) {
            self.register.store("", Some(&self.draft), effects);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{TaskContext, TaskDraft};

    #[test]
    fn a_second_finding_replaces_the_first_ones_words_and_keeps_the_users() {
        let issue = |number| {
            let suggested_prompt = format!("Resolve issue #{number}");
            Some(TaskContext { subject: String::new(), text: String::new(), suggested_prompt })
        };
        let mut draft = TaskDraft::default();
        draft.set_context(issue(3));
        draft.prompt += ", with a test";
        draft.set_context(issue(4));
        assert_eq!(draft.prompt, "Resolve issue #4, with a test");
    }
}
