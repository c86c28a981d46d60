//! Handing out a task: its prompt, its repository, its agents and where they work.

mod chooser;
mod runners;

use std::collections::BTreeMap;

use autopilot_protocol::about::Capability;
use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::{Request, TaskRequest};
use autopilot_protocol::explore::RepoSuggestions;
use autopilot_protocol::files::FileSource;
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::repo::Target;
use autopilot_protocol::task::{AgentChoice, Place, RepositoryInfo, RepositoryName, TaskOrder, Workplace};
use indexmap::IndexSet;

use crate::composer::{ComposerId, ComposerMessage};
use crate::context::Context;
use crate::cycle;
use crate::effect::Effect;
use crate::stores::Stores;
use crate::stores::task_draft::TaskDraft;
pub use chooser::{Choice, Chooser, LIST, Subject};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    PromptChanged(String),
    Composer(ComposerMessage),
    /// Add the agent program of this name, or take it out.
    ToggleAgent(String),
    SetWorkplace(Workplace),
    SetPlace(Place),
    AskLess(bool),
    SkipSetUp(bool),
    RemoveContext,
    Start,
    OpenChooser(Subject),
    CloseChooser,
    QueryChanged(String),
    MoveSelection(isize),
    PickSelected,
    /// `None` leaves the subject to its default.
    Pick(Option<String>),
}

/// The prompt, the repository and the agents are in [`Stores::task_draft`], so they outlast the dialog.
#[derive(Debug, Default)]
pub struct NewTaskDialog {
    /// By default it is the checkout's own branch.
    pub base: Option<String>,
    /// Working in the user's own checkout is asked for each time.
    workplace: Workplace,
    pub skips_set_up: bool,
    /// This too is asked for each time.
    pub asks_less: bool,
    /// What the hub says of the chosen repository, once it has.
    own_repository: Option<ApiResult<RepositoryInfo>>,
    /// The room of the runner that was last asked the same, and its answer.
    asked_runner: Option<RoomId>,
    runner_repository: Option<ApiResult<RepositoryInfo>>,
    /// The list that shows in place of the form.
    pub chooser: Option<Chooser>,
    /// The prompt of the order that the hub has yet to answer.
    pub starting: Option<String>,
    pub error: Option<ApiError>,
    /// By program.
    models: BTreeMap<String, ApiResult<Vec<SettingChoice>>>,
    suggested_folders: Vec<String>,
}

impl NewTaskDialog {
    /// It starts in the repository on screen, or else in the one that was used last.
    pub(crate) fn open(on_screen: Option<Target>, room: Option<&RoomId>, cx: &mut Context<'_>) -> Self {
        let mut dialog = Self::default();
        let draft = cx.stores.task_draft.get();
        // A prompt that was left unsent was written for the repository beside it.
        let is_free = draft.prompt.is_empty() || draft.repository.is_none();
        let runner = cx.stores.runner_rooms().find(|runner| Some(runner.room) == room);
        let mut place = None;
        let repository = match (on_screen, runner) {
            (Some(Target::Folder(folder)), _) if is_free => Some(folder),
            // What is from GitHub must not go to whichever repository happens to be first.
            _ if draft.context.is_some() => draft.repository.clone(),
            (_, Some(runner)) if is_free => {
                place =
                    Some(Place::Named(runner.name.to_owned())).filter(|_| draft.place != Place::AnyRunner);
                Some(runner.offer.repository.name.clone())
            }
            _ => {
                draft.repository.clone().or_else(|| dialog.repositories(cx.stores).into_iter().next()?.value)
            }
        };
        if let Some(place) = place {
            cx.stores.task_draft.get_mut().place = place;
        }
        dialog.set_repository(repository, cx);
        if cx.stores.backends.hub_has(Capability::Machine) {
            cx.emit(Request::Programs);
            cx.emit(Request::RepoSuggestions);
        }
        dialog
    }

    /// The names of the agent programs that the chosen place has.
    pub fn programs<'a>(&self, stores: &'a Stores) -> IndexSet<&'a str> {
        let runners = self.chosen_runners(stores);
        if runners.is_empty() {
            let installed = stores.launcher.programs.iter().filter(|program| program.is_installed);
            return installed.map(|program| &*program.name).collect();
        }
        runners.iter().flat_map(|runner| &runner.offer.agents).map(String::as_str).collect()
    }

    /// The agents that would start: those that were chosen and are there, or else the first that is.
    pub fn agents(&self, stores: &Stores) -> Vec<AgentChoice> {
        let programs = self.programs(stores);
        let mut agents = stores.task_draft.get().agents.clone();
        agents.retain(|chosen| programs.contains(&*chosen.agent));
        if agents.is_empty() {
            agents.extend(
                programs.first().map(|first| AgentChoice { agent: (*first).to_owned(), model: None }),
            );
        }
        agents
    }

    /// A runner works only in new worktrees.
    pub fn workplace(&self) -> Workplace {
        if self.asked_runner.is_some() { Workplace::Worktree } else { self.workplace }
    }

    /// What to call the model that `agent` was given.
    pub fn model_name<'a>(&'a self, agent: &'a AgentChoice) -> Option<&'a str> {
        let value = agent.model.as_deref()?;
        let mut offered = self.models.get(&agent.agent).into_iter().flatten().flatten();
        Some(offered.find(|model| model.value == value).map_or(value, |model| &model.name))
    }

    pub(super) fn update(&mut self, message: Message, cx: &mut Context<'_>) {
        match message {
            _ if self.starting.is_some() => {}
            Message::PromptChanged(prompt) => {
                let draft = cx.stores.task_draft.get_mut();
                let source = draft.folder().map(|folder| FileSource::Folder(folder.to_owned()));
                cx.stores.composers.on_edit(
                    &ComposerId::NewTask,
                    (&draft.prompt, &prompt),
                    source,
                    cx.effects,
                );
                draft.prompt = prompt;
            }
            Message::Composer(message) => {
                let prompt = &mut cx.stores.task_draft.get_mut().prompt;
                cx.stores.composers.update(&ComposerId::NewTask, message, prompt, cx.effects);
            }
            Message::ToggleAgent(agent) => toggle_agent(agent, self.agents(cx.stores), cx.stores),
            Message::SetWorkplace(workplace) => {
                self.workplace = workplace;
                self.error = None;
            }
            Message::SetPlace(place) => {
                cx.stores.task_draft.get_mut().place = place;
                self.error = None;
            }
            Message::AskLess(asks_less) => self.asks_less = asks_less,
            Message::SkipSetUp(skips) => {
                self.skips_set_up = skips;
                self.error = None;
            }
            Message::RemoveContext => cx.stores.task_draft.get_mut().set_context(None),
            Message::Start => self.start(cx),
            Message::OpenChooser(subject) => {
                if let Subject::Model(program) = &subject {
                    let runner = self
                        .chosen_runners(cx.stores)
                        .into_iter()
                        .find(|runner| runner.offer.agents.contains(program));
                    cx.emit(match runner {
                        Some(runner) => TaskRequest::RunnerModels(runner.room.clone(), program.clone()),
                        None => TaskRequest::Models(program.clone()),
                    });
                }
                self.chooser = Some(Chooser::new(subject));
            }
            Message::CloseChooser => self.chooser = None,
            Message::QueryChanged(query) => {
                if let Some(chooser) = &mut self.chooser {
                    chooser.query = query;
                    chooser.selected = 0;
                    cx.emit(Effect::reveal_row(LIST, 0));
                }
            }
            Message::MoveSelection(step) => {
                let count = self.choices(cx.stores).len();
                if let Some(chooser) = &mut self.chooser {
                    chooser.selected = cycle::step(chooser.selected, step, count);
                    cx.emit(Effect::reveal_row(LIST, chooser.selected));
                }
            }
            Message::PickSelected => {
                let selected = self.chooser.as_ref().map_or(0, |chooser| chooser.selected);
                if let Some(choice) = self.choices(cx.stores).into_iter().nth(selected) {
                    self.pick(choice.value, cx);
                }
            }
            Message::Pick(value) => self.pick(value, cx),
        }
        self.follow_runner(cx);
    }

    pub(crate) fn on_suggestions(&mut self, suggestions: &RepoSuggestions, cx: &mut Context<'_>) {
        let targets = suggestions.current.iter().chain(&suggestions.recent);
        let folder =
            |target: &Target| if let Target::Folder(folder) = target { Some(folder.clone()) } else { None };
        self.suggested_folders = targets.filter_map(folder).collect();
        if let TaskDraft { repository: None, context: None, .. } = cx.stores.task_draft.get() {
            self.set_repository(self.suggested_folders.first().cloned(), cx);
        }
    }

    pub(crate) fn on_repository(
        &mut self,
        folder: &str,
        info: ApiResult<RepositoryInfo>,
        cx: &mut Context<'_>,
    ) {
        if cx.stores.task_draft.get().folder() == Some(folder) {
            self.own_repository = Some(info);
            self.follow_runner(cx);
        }
    }

    pub(crate) fn on_models(&mut self, program: String, models: ApiResult<Vec<SettingChoice>>) {
        self.models.insert(program, models);
    }

    pub(crate) fn on_refused(&mut self, error: ApiError) {
        self.starting = None;
        self.error = Some(error);
    }

    fn pick(&mut self, value: Option<String>, cx: &mut Context<'_>) {
        self.error = None;
        match self.chooser.take().map(|chooser| chooser.subject) {
            Some(Subject::Repository) => self.set_repository(value, cx),
            Some(Subject::Base) => self.base = value,
            Some(Subject::Model(program)) => {
                let mut agents = self.agents(cx.stores);
                if let Some(chosen) = agents.iter_mut().find(|chosen| chosen.agent == program) {
                    chosen.model = value;
                }
                cx.stores.task_draft.get_mut().agents = agents;
            }
            None => {}
        }
    }

    fn set_repository(&mut self, repository: Option<String>, cx: &mut Context<'_>) {
        self.base = None;
        self.skips_set_up = false;
        self.own_repository = None;
        cx.stores.composers.forget_mention();
        let draft = cx.stores.task_draft.get_mut();
        draft.repository = repository;
        cx.effects.extend(draft.folder().map(|folder| TaskRequest::Repository(folder.to_owned()).into()));
        self.follow_runner(cx);
    }

    fn start(&mut self, cx: &mut Context<'_>) {
        let draft = cx.stores.task_draft.get();
        if draft.prompt.trim().is_empty() {
            self.error =
                Some(ApiError::new(ErrorKind::InvalidInput, "Write what the agent should do first."));
            return;
        }
        let Some(repository) = draft.repository.clone() else {
            self.chooser = Some(Chooser::new(Subject::Repository));
            return;
        };
        let backend = self.chosen_runners(cx.stores).first().map(|runner| runner.room.backend.clone());
        let by_name = backend.as_ref().and_then(|_| self.repository_name(cx.stores));
        let RepositoryName { name: repository, first_commit } =
            by_name.unwrap_or(RepositoryName { name: repository, first_commit: None });
        let workplace = self.workplace();
        let order = TaskOrder {
            prompt: draft.whole_prompt(),
            images: cx.stores.composers.attachments_mut(&ComposerId::NewTask).to_images(),
            repository,
            first_commit,
            agents: self.agents(cx.stores),
            workplace,
            place: self.place(cx.stores),
            asks_less: self.asks_less && self.may_ask_less(cx.stores),
            skips_set_up: self.skips_set_up,
            base: self.base.clone().filter(|_| workplace == Workplace::Worktree),
            ..TaskOrder::default()
        };
        self.starting = Some(order.prompt.clone());
        self.error = None;
        let key = cx.stores.task_draft.key_for(&order, cx.now);
        cx.emit(TaskRequest::Start {
            backend: backend.unwrap_or(BackendId::Local),
            order: Box::new(order),
            key,
        });
    }
}

/// The last agent stays, since a task needs one.
fn toggle_agent(agent: String, mut agents: Vec<AgentChoice>, stores: &mut Stores) {
    match agents.iter().position(|chosen| chosen.agent == agent) {
        Some(_) if agents.len() == 1 => {}
        Some(index) => _ = agents.remove(index),
        None => agents.push(AgentChoice { agent, model: None }),
    }
    stores.task_draft.get_mut().agents = agents;
}
