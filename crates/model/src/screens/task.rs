//! One task: its conversation, and its activity beside that.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::TaskRequest;
use autopilot_protocol::ids::TaskKey;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::ids::ConversationId;

const ADDRESS_PREFIX: &str = "/task/";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// On a narrow screen, where it takes the conversation's place.
    ShowActivity(bool),
    LoadOlderEvents,
}

/// The search for a task that is not among those that its hub listed.
#[derive(Debug, Default, PartialEq)]
pub enum Lookup {
    #[default]
    Idle,
    InFlight,
    Failed(ApiError),
}

#[derive(Debug, Default)]
pub struct TaskScreen {
    task: Option<TaskKey>,
    pub lookup: Lookup,
    pub shows_activity: bool,
}

impl TaskScreen {
    pub fn task(&self) -> Option<&TaskKey> {
        self.task.as_ref()
    }

    pub(crate) fn task_at(address: &str) -> Option<TaskKey> {
        address.strip_prefix(ADDRESS_PREFIX).filter(|id| !id.is_empty()).map(|id| id.to_owned().into())
    }

    pub(crate) fn open(&mut self, task: TaskKey) {
        *self = Self { task: Some(task), ..Self::default() };
    }

    pub(crate) fn on_looked_up(&mut self, task: &TaskKey, failure: Option<ApiError>) {
        if self.task() == Some(task) {
            self.lookup = failure.map_or(Lookup::Idle, Lookup::Failed);
        }
    }

    #[expect(clippy::needless_pass_by_value, reason = "every screen has this method")]
    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::ShowActivity(is_shown) => self.shows_activity = is_shown,
            Message::LoadOlderEvents => {
                let conversation = cx.stores.tasks.conversation(self.task()?)?;
                cx.stores.rooms.load_older(&conversation.room, cx.effects);
            }
        }
        None
    }
}

impl ScreenState for TaskScreen {
    fn address(&self) -> String {
        self.task().map_or_else(|| ADDRESS_PREFIX.to_owned(), |task| format!("{ADDRESS_PREFIX}{task}"))
    }

    fn title(&self, shared: Shared<'_>) -> Option<String> {
        Some(shared.stores.tasks.get(self.task()?)?.name().to_owned())
    }

    fn has_content(&self, _: Shared<'_>) -> bool {
        self.task.is_some()
    }

    fn is_settled(&self, _: Shared<'_>) -> bool {
        self.lookup != Lookup::InFlight
    }

    fn conversations(&self, shared: Shared<'_>) -> Vec<ConversationId> {
        Vec::from_iter(self.task().and_then(|task| shared.stores.tasks.conversation(task)))
    }

    fn shows_whole_threads(&self) -> bool {
        !self.shows_activity
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        if !std::mem::take(&mut self.shows_activity) {
            for id in self.conversations(cx.shared()) {
                cx.stores.rooms.dismiss_catch_up(&id);
            }
        }
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        let Some(key) = &self.task else { return };
        if let Some(task) = cx.stores.tasks.get(key) {
            cx.stores.preferences.set_last_task(key);
            if let Some(activity) = cx.stores.rooms.activity_mut(&key.backend.room(&task.room_id)) {
                activity.show_only(&task.agent_name);
            }
        } else if self.lookup == Lookup::Idle {
            self.lookup = Lookup::InFlight;
            cx.emit(TaskRequest::Get(key.clone()));
        }
    }
}
