//! One task: its conversation, and its changes or its activity beside that.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::TaskRequest;
use autopilot_protocol::ids::TaskKey;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::{Effect, FocusTarget};
use crate::ids::ConversationId;
use crate::stores::Stores;
use crate::stores::preferences::Pane;
use crate::stores::reviews::{ReviewMessage, SearchMessage, TaskReview};

const ADDRESS_PREFIX: &str = "/task/";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    ShowTab(Tab),
    HideDetails,
    LoadOlderEvents,
}

/// What the pane beside the conversation shows. In a narrow window it takes the conversation's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Changes,
    Activity,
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
    tab: Tab,
    covers_conversation: bool,
}

impl TaskScreen {
    pub fn task(&self) -> Option<&TaskKey> {
        self.task.as_ref()
    }

    /// `None` while only the conversation shows.
    pub fn shown_tab(&self, stores: &Stores) -> Option<Tab> {
        let preferences = &stores.preferences;
        let is_shown = if preferences.has_room_for_details {
            !preferences.pane(Pane::TaskDetails).is_collapsed
        } else {
            self.covers_conversation
        };
        is_shown.then_some(self.tab)
    }

    /// The task, if it has a checkout and the user may see its changes.
    pub fn reviewed_task(&self, stores: &Stores) -> Option<&TaskKey> {
        let has_checkout = |key: &&TaskKey| stores.tasks.get(key).is_some_and(|task| task.changes.is_some());
        self.task().filter(has_checkout).filter(|task| stores.operates(&task.backend))
    }

    pub fn review<'a>(&self, stores: &'a Stores) -> Option<&'a TaskReview> {
        stores.reviews.get(self.reviewed_task(stores)?)
    }

    pub(crate) fn shows_changes(&self, stores: &Stores) -> bool {
        self.shown_tab(stores) == Some(Tab::Changes) && self.reviewed_task(stores).is_some()
    }

    pub(crate) fn show_tab(&mut self, tab: Tab, cx: &mut Context<'_>) {
        self.tab = tab;
        self.show_details(cx.stores);
        if let Some(task) = self.task().filter(|_| self.shows_changes(cx.stores)) {
            cx.emit(Effect::Focus(FocusTarget::Changes(task.clone())));
        }
    }

    fn show_details(&mut self, stores: &mut Stores) {
        if stores.preferences.has_room_for_details {
            stores.preferences.pane_mut(Pane::TaskDetails).is_collapsed = false;
        } else {
            self.covers_conversation = true;
        }
    }

    /// A comment that is being written stays on screen, or the rest of it would be typed into the composer.
    pub(crate) fn set_room_for_details(&mut self, has_room: bool, stores: &mut Stores) {
        let is_commenting =
            self.shows_changes(stores) && self.review(stores).is_some_and(TaskReview::is_commenting);
        stores.preferences.has_room_for_details = has_room;
        self.uncover_conversation();
        if is_commenting {
            self.show_details(stores);
        }
    }

    pub(crate) fn uncover_conversation(&mut self) {
        self.covers_conversation = false;
    }

    pub(crate) fn task_at(address: &str) -> Option<TaskKey> {
        address.strip_prefix(ADDRESS_PREFIX).filter(|id| !id.is_empty()).map(|id| id.to_owned().into())
    }

    pub(crate) fn open(&mut self, task: TaskKey) {
        *self = Self { task: Some(task), tab: self.tab, ..Self::default() };
    }

    pub(crate) fn on_looked_up(&mut self, task: &TaskKey, failure: Option<ApiError>) {
        if self.task() == Some(task) {
            self.lookup = failure.map_or(Lookup::Idle, Lookup::Failed);
        }
    }

    #[expect(clippy::needless_pass_by_value, reason = "every screen has this method")]
    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::ShowTab(tab) => self.show_tab(tab, cx),
            Message::HideDetails if self.covers_conversation => self.uncover_conversation(),
            Message::HideDetails => {
                let preferences = &mut cx.stores.preferences;
                preferences.pane_mut(Pane::TaskDetails).is_collapsed |= preferences.has_room_for_details;
            }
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

    fn is_settled(&self, shared: Shared<'_>) -> bool {
        self.lookup != Lookup::InFlight && !self.review(shared.stores).is_some_and(TaskReview::is_loading)
    }

    fn conversations(&self, shared: Shared<'_>) -> Vec<ConversationId> {
        Vec::from_iter(self.task().and_then(|task| shared.stores.tasks.conversation(task)))
    }

    fn shows_whole_threads(&self) -> bool {
        !self.covers_conversation
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        let shows_changes = self.shows_changes(cx.stores);
        let is_searching = self.review(cx.stores).is_some_and(|review| review.search.is_some());
        if let Some(task) = self.task().filter(|_| shows_changes && is_searching) {
            cx.stores.reviews.get_mut(task).update(ReviewMessage::Search(SearchMessage::Close), cx.effects);
        } else if !std::mem::take(&mut self.covers_conversation) {
            for id in self.conversations(cx.shared()) {
                cx.stores.rooms.dismiss_catch_up(&id);
                if shows_changes {
                    cx.emit(Effect::Focus(FocusTarget::Composer(id)));
                }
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
