//! Handing out a task: its prompt, its repository, its agents and where they work.

mod chooser;

use std::collections::BTreeMap;

use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::{Request, TaskRequest};
use autopilot_protocol::explore::RepoSuggestions;
use autopilot_protocol::files::FileSource;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::repo::Target;
use autopilot_protocol::task::{AgentChoice, Place, RepositoryInfo, TaskOrder, Workplace};

use crate::composer::{ComposerId, ComposerMessage};
use crate::context::Context;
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
    pub workplace: Workplace,
    pub skips_set_up: bool,
    /// This too is asked for each time.
    pub asks_less: bool,
    /// What the hub says of the chosen repository, once it has.
    pub repository: Option<ApiResult<RepositoryInfo>>,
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
    pub(crate) fn open(on_screen: Option<Target>, cx: &mut Context<'_>) -> Self {
        let mut dialog = Self::default();
        let draft = cx.stores.task_draft.get();
        let folder = match on_screen {
            // A prompt that was left unsent was written for the repository beside it.
            Some(Target::Folder(folder)) if draft.prompt.is_empty() || draft.repository.is_none() => {
                Some(folder)
            }
            // What is from GitHub must not go to whichever repository happens to be first.
            _ if draft.context.is_some() => draft.repository.clone(),
            _ => draft.repository.clone().or_else(|| dialog.folders(cx.stores).into_iter().next()),
        };
        dialog.set_repository(folder, cx);
        cx.emit(Request::Programs);
        cx.emit(Request::RepoSuggestions);
        dialog
    }

    /// The agents that would start: those that were chosen and are installed, or else the first that is.
    pub fn agents(stores: &Stores) -> Vec<AgentChoice> {
        let installed = || stores.launcher.programs.iter().filter(|program| program.is_installed);
        let mut agents = stores.task_draft.get().agents.clone();
        agents.retain(|chosen| installed().any(|program| program.name == chosen.agent));
        if agents.is_empty() {
            agents.extend(
                installed().next().map(|first| AgentChoice { agent: first.name.clone(), model: None }),
            );
        }
        agents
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
                let source = draft.repository.clone().map(FileSource::Folder);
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
            Message::ToggleAgent(agent) => toggle_agent(agent, cx.stores),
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
                    cx.emit(TaskRequest::Models(program.clone()));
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
                let count = self.choices(cx.stores).len().max(1) as isize;
                if let Some(chooser) = &mut self.chooser {
                    chooser.selected = (chooser.selected as isize + step).rem_euclid(count) as usize;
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

    pub(crate) fn on_repository(&mut self, folder: &str, info: ApiResult<RepositoryInfo>, stores: &Stores) {
        if stores.task_draft.get().repository.as_deref() == Some(folder) {
            self.repository = Some(info);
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
                let mut agents = Self::agents(cx.stores);
                if let Some(chosen) = agents.iter_mut().find(|chosen| chosen.agent == program) {
                    chosen.model = value;
                }
                cx.stores.task_draft.get_mut().agents = agents;
            }
            None => {}
        }
    }

    fn set_repository(&mut self, folder: Option<String>, cx: &mut Context<'_>) {
        self.base = None;
        self.skips_set_up = false;
        self.repository = None;
        cx.stores.composers.forget_mention();
        cx.effects.extend(folder.clone().map(|folder| TaskRequest::Repository(folder).into()));
        cx.stores.task_draft.get_mut().repository = folder;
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
        let order = TaskOrder {
            prompt: draft.whole_prompt(),
            images: cx.stores.composers.attachments_mut(&ComposerId::NewTask).to_images(),
            repository,
            agents: Self::agents(cx.stores),
            workplace: self.workplace,
            place: draft.place.clone(),
            asks_less: self.asks_less && draft.place == Place::Sandbox,
            skips_set_up: self.skips_set_up,
            base: self.base.clone().filter(|_| self.workplace == Workplace::Worktree),
            ..TaskOrder::default()
        };
        self.starting = Some(order.prompt.clone());
        self.error = None;
        let key = cx.stores.task_draft.key_for(&order, cx.now);
        cx.emit(TaskRequest::Start { order, key });
    }
}

/// The last agent stays, since a task needs one.
fn toggle_agent(agent: String, stores: &mut Stores) {
    let mut agents = NewTaskDialog::agents(stores);
    match agents.iter().position(|chosen| chosen.agent == agent) {
        Some(_) if agents.len() == 1 => {}
        Some(index) => _ = agents.remove(index),
        None => agents.push(AgentChoice { agent, model: None }),
    }
    stores.task_draft.get_mut().agents = agents;
}
