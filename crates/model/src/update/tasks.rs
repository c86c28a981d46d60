//! Going to tasks, starting them, and what follows when one is changed or gone.

use autopilot_protocol::about::Capability;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{TaskChange, TaskReply};
use autopilot_protocol::ids::{BackendId, TaskKey};
use autopilot_protocol::repo::Target;
use autopilot_protocol::task::Task;

use super::Update;
use crate::action::TaskAction;
use crate::composer::ComposerId;
use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::modals::Modal;
use crate::modals::new_task::NewTaskDialog;
use crate::modals::task_dialog::{Purpose, TaskDialog, is_in_turn};
use crate::screens::task::TaskScreen;
use crate::screens::{Screen, ScreenKind};
use crate::sidebar;
use crate::stores::task_draft::TaskContext;
use crate::stores::tasks::is_over;
use crate::toast::ToastKind;

const NO_MACHINE: &str =
    "A team hub runs no agents. Pair a runner in Settings, or start the task on your own computer.";

impl Update<'_> {
    pub(super) fn open_task(&mut self, task: TaskKey) {
        if let Some(index) = self.sidebar.list.rows().iter().position(|row| row.task() == Some(&task)) {
            self.cx.emit(Effect::reveal_row(sidebar::LIST, index));
        }
        self.screens.get_mut::<TaskScreen>().open(task);
        self.show(ScreenKind::Task);
    }

    pub(super) fn step_task(&mut self, step: isize) {
        let from = self.screens.focused_task(self.cx.shared());
        if let Some(task) = self.sidebar.list.step(from.as_ref(), step).cloned() {
            self.open_task(task);
        }
    }

    /// Goes round the inbox, so that a request that is left open does not keep the others from coming up.
    pub(super) fn open_next_waiting_task(&mut self) {
        let on_screen = self.screens.focused_conversation(self.cx.shared());
        let on_screen = on_screen.filter(|_| self.screens.current().kind() == ScreenKind::Task);
        let items = self.cx.stores.inbox.items();
        let is_here = |index: &usize| {
            on_screen
                .as_ref()
                .is_some_and(|id| id.room == items[*index].id.room && id.includes(&items[*index].agent))
        };
        let start = (0..items.len()).rfind(is_here).map_or(0, |index| index + 1);
        match (start..items.len()).chain(0..start).find(|index| !is_here(index)) {
            Some(index) => self.open_inbox_item(&items[index].id.clone()),
            None if items.is_empty() => self.cx.toast(ToastKind::Success, "Nothing needs you".to_owned()),
            None => self.cx.toast(ToastKind::Success, "No other task needs you".to_owned()),
        }
    }

    /// A task's screen has no choice of conversation, so the way from there leads through the room.
    pub(super) fn choose_conversation(&mut self, id: &ConversationId) {
        if self.screens.current().kind() == ScreenKind::Task {
            self.open_room(id.room.clone());
        }
        self.cx.stores.rooms.choose(id);
    }

    /// A room shows its channel, so choosing an agent there leads to that agent's task, as soon as it is known.
    pub(super) fn follow_chosen_task(&mut self) {
        let Screen::Room(screen) = self.screens.current() else { return };
        let Some(chosen) = screen.room().map(|room| self.cx.stores.rooms.chosen_conversation(room)) else {
            return;
        };
        if let Some(task) = self.cx.stores.tasks.key_of_conversation(&chosen).cloned() {
            self.cx.stores.rooms.choose(&ConversationId::channel(chosen.room));
            self.open_task(task);
        }
    }

    pub(super) fn refresh_task_list(&mut self) {
        let on_screen = self.screens.focused_task(self.cx.shared());
        let fills_screen = self.screens.current().kind() == ScreenKind::Tasks;
        self.sidebar.refresh(self.cx.stores, on_screen.as_ref(), fills_screen);
    }

    pub(super) fn begin_new_task(&mut self) {
        if !self.cx.stores.backends.hub_has(Capability::Machine) && !self.cx.stores.can_start_tasks() {
            return self.cx.toast(ToastKind::Warning, NO_MACHINE.to_owned());
        }
        if self.modals.new_task_mut().is_none() {
            self.sidebar.is_open = false;
            self.modals.close_lists();
            let room = self.screens.focused_conversation(self.cx.shared()).map(|id| id.room);
            let dialog =
                NewTaskDialog::open(self.screens.workplace(self.cx.shared()), room.as_ref(), &mut self.cx);
            self.modals.open(Modal::NewTask(Box::new(dialog)));
        }
    }

    /// A repository on GitHub is worked on in a clone of it, if one was explored.
    pub(super) fn begin_task_with(&mut self, context: TaskContext) {
        let Some(repository) = &self.cx.repository else { return };
        let folder = match &repository.target {
            Target::Folder(folder) => Some(folder.clone()),
            Target::GitHub(name) => self.cx.stores.explorations.clone_of(&name.to_string()),
        };
        let draft = self.cx.stores.task_draft.get_mut();
        draft.repository = folder;
        draft.set_context(Some(context));
        self.begin_new_task();
    }

    pub(super) fn manage_task(&mut self, key: TaskKey, action: TaskAction) {
        let Some(task) = self.cx.stores.tasks.get(&key) else { return };
        let purpose = match action {
            TaskAction::Rename => Purpose::Rename(task.title.clone().unwrap_or_default()),
            TaskAction::Archive => Purpose::Archive { stops_turn: is_in_turn(task) },
            TaskAction::Restore => Purpose::Restore,
            TaskAction::Delete => Purpose::Delete,
        };
        self.modals.close_picker();
        self.modals.open(Modal::Task(TaskDialog::open(key, purpose, self.cx.effects)));
    }

    pub(super) fn on_task_reply(&mut self, reply: TaskReply) {
        let cx = &mut self.cx;
        match reply {
            TaskReply::Start(backend, prompt, result) => self.on_tasks_started(&backend, &prompt, result),
            TaskReply::RunnerRepository(room, info) => {
                if let Some(dialog) = self.modals.new_task_mut() {
                    dialog.on_runner_repository(&room, info);
                }
            }
            TaskReply::Repository(folder, info) => {
                if let Some(dialog) = self.modals.new_task_mut() {
                    dialog.on_repository(&folder, info, cx);
                }
            }
            TaskReply::Models(program, models) => {
                if let Some(dialog) = self.modals.new_task_mut() {
                    dialog.on_models(program, models);
                }
            }
            TaskReply::Earlier(room, page) => {
                cx.stores.tasks.on_earlier(room, page);
                self.sidebar.sort_soon();
            }
            TaskReply::Search(backend, tasks) => cx.stores.tasks.add_unknown(&backend, tasks),
            TaskReply::Get(key, result) => {
                let failure = result.map(|task| cx.stores.tasks.add_unknown(&key.backend, [*task])).err();
                self.screens.get_mut::<TaskScreen>().on_looked_up(&key, failure);
            }
            TaskReply::Removal(key, removal) => {
                if let Some(dialog) = self.modals.task_dialog_mut(&key) {
                    dialog.on_removal(removal, cx.effects);
                }
            }
            TaskReply::Change(key, change, Ok(task)) => self.on_task_changed(&key, &change, task),
            TaskReply::Change(key, _, Err(error)) => match self.modals.task_dialog_mut(&key) {
                Some(dialog) => dialog.on_refused(error, cx.effects),
                None => cx.toast(ToastKind::Warning, error.message),
            },
        }
    }

    /// The user goes to the new task only if they have waited for it.
    fn on_tasks_started(&mut self, backend: &BackendId, prompt: &str, result: ApiResult<Vec<Task>>) {
        if result.is_err() {
            self.cx.stores.task_draft.on_refused(prompt);
        }
        let dialog = self.modals.new_task_mut().filter(|dialog| dialog.starting.as_deref() == Some(prompt));
        match (result, dialog) {
            (Ok(tasks), dialog) => {
                let awaited = dialog.and(tasks.first()).map(|task| backend.task(&task.id));
                self.cx.stores.task_draft.on_started(prompt);
                if self.cx.stores.task_draft.get().prompt.is_empty() {
                    self.cx.stores.composers.attachments_mut(&ComposerId::NewTask).clear();
                }
                self.cx.stores.tasks.add_unknown(backend, tasks);
                if let Some(task) = awaited {
                    self.sidebar.sort_soon();
                    self.open_task(task);
                }
            }
            (Err(error), Some(dialog)) => dialog.on_refused(error),
            (Err(error), None) => {
                self.cx.toast(
                    ToastKind::Warning,
                    format!("The task did not start, and New task has its prompt. {error}"),
                );
            }
        }
    }

    fn on_task_changed(&mut self, key: &TaskKey, change: &TaskChange, task: Option<Box<Task>>) {
        self.modals.close_task_dialog(key);
        self.sidebar.sort_soon();
        match task {
            Some(task) => self.cx.stores.update_task(&key.backend, *task),
            None => {
                self.move_on_from(key);
                self.on_task_deleted(key);
            }
        }
        if matches!(change, TaskChange::Archive(_)) {
            self.cx.toast(ToastKind::Success, "Archived. It is among the earlier tasks.".to_owned());
            self.move_on_from(key);
        }
    }

    /// If it was deleted elsewhere, its screen stays and says so, or keys meant for it would go to another task.
    pub(super) fn on_task_deleted(&mut self, key: &TaskKey) {
        let conversation = self.cx.stores.tasks.conversation(key);
        self.cx.stores.composers.forget(|id| Some(id) == conversation.as_ref());
        if self.modals.task_dialog_mut(key).is_some_and(|dialog| dialog.is_confirmed) {
            self.move_on_from(key);
        }
        self.modals.close_task_dialog(key);
        if self.modals.review_dialog_mut(key).is_some() {
            self.modals.close_review_dialog();
        }
        self.cx.stores.reviews.forget(|other| other == key, self.cx.effects);
        self.cx.stores.forget_task(key);
        self.sidebar.sort_soon();
    }

    /// Leaves a task that is done with for the next that is not, or else for the list.
    fn move_on_from(&mut self, key: &TaskKey) {
        if !matches!(self.screens.current(), Screen::Task(screen) if screen.task() == Some(key)) {
            return;
        }
        let list = &self.sidebar.list;
        let is_current = |other: &&TaskKey| {
            *other != key && self.cx.stores.tasks.get(other).is_some_and(|task| !is_over(task))
        };
        let next =
            list.tasks().skip_while(|other| *other != key).chain(list.tasks()).find(is_current).cloned();
        match next {
            Some(next) if !self.home.is_narrow => self.open_task(next),
            _ => self.show(ScreenKind::Tasks),
        }
    }
}
