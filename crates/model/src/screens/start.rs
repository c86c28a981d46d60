//! The start screen: repositories to pick from, and a field to filter them or name another.

use autopilot_protocol::about::Capability;
use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::{RecordingSource, Request};
use autopilot_protocol::explore::{OwnRepo, RepoSuggestions};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::repo::{NotARepo, Target};
use autopilot_protocol::terminal::{Terminals, Transcript};

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::filter::Filter;
use crate::location::Location;
use crate::stores::Stores;
use crate::stores::import::ImportMessage;

/// The name of its list, for scrolling.
pub const LIST: &str = "choices";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    QueryChanged(String),
    MoveSelection(isize),
    PickSelected,
    Pick(Choice),
    InstallHooks,
    Import,
}

/// Anything that the start screen lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// To explore.
    Repository(RepoChoice),
    /// To replay.
    Transcript(Transcript),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RepoChoice {
    pub source: Source,
    pub target: Target,
    /// Its description, or a folder's path.
    pub detail: String,
    pub is_private: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Typed,
    /// The folder that the program was started in.
    CurrentFolder,
    Recent,
    /// The user's GitHub account.
    Own,
}

/// How far installing the hooks has got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Installation {
    Pending,
    Done,
    /// The settings were left as they are.
    Failed(ApiError),
}

/// Each list is `None` until the hub has answered.
#[derive(Debug, Default)]
pub struct StartScreen {
    pub query: String,
    /// The index of the choice that Enter picks.
    pub selected: usize,
    /// Why the last Enter picked nothing.
    pub error: Option<NotARepo>,
    pub suggestions: Option<ApiResult<RepoSuggestions>>,
    pub own_repos: Option<ApiResult<Vec<OwnRepo>>>,
    pub terminals: Option<ApiResult<Terminals>>,
    pub installation: Option<Installation>,
    /// Whether the hub has yet to be asked, on this visit, what it could import.
    wants_offer: bool,
}

impl RepoChoice {
    fn new(source: Source, target: Target) -> Self {
        let detail = if let Target::Folder(path) = &target { path.clone() } else { String::new() };
        Self { source, target, detail, is_private: false }
    }

    fn from_own_repo(repo: &OwnRepo) -> Option<Self> {
        Some(Self {
            source: Source::Own,
            target: Target::GitHub(repo.full_name.parse().ok()?),
            detail: repo.description.clone().unwrap_or_default(),
            is_private: repo.private,
        })
    }
}

impl StartScreen {
    /// Everything to pick from, in order. The user's own past work comes before their long list on GitHub.
    pub fn choices(&self, stores: &Stores) -> Vec<Choice> {
        let filter = Filter::new(&self.query);
        let repositories = self.repositories(&filter);
        let first_own = repositories.iter().position(|choice| choice.source == Source::Own);
        let first_own = first_own.unwrap_or(repositories.len());
        // While the hub imports them, each of these is a task, which a replay would only stand beside.
        let terminals = self.terminals.iter().flatten().filter(|_| !stores.import.is_following());
        let transcripts = terminals.flat_map(|terminals| &terminals.transcripts).filter(|transcript| {
            filter.matches(&format!(
                "{} {}",
                transcript.title,
                transcript.folder.as_deref().unwrap_or_default()
            ))
        });
        let mut choices: Vec<_> = repositories.into_iter().map(Choice::Repository).collect();
        choices.splice(first_own..first_own, transcripts.cloned().map(Choice::Transcript));
        choices
    }

    /// What matches the field, and what was typed if that names a repository.
    fn repositories(&self, filter: &Filter) -> Vec<RepoChoice> {
        let mut choices = Vec::new();
        if let Some(Ok(RepoSuggestions { current, recent })) = &self.suggestions {
            choices
                .extend(current.iter().map(|target| RepoChoice::new(Source::CurrentFolder, target.clone())));
            let others = recent.iter().filter(|target| Some(*target) != current.as_ref());
            choices.extend(others.map(|target| RepoChoice::new(Source::Recent, target.clone())));
        }
        if let Some(Ok(repos)) = &self.own_repos {
            choices.extend(repos.iter().filter_map(RepoChoice::from_own_repo));
        }
        choices.retain(|choice| filter.matches(&format!("{} {}", choice.target, choice.detail)));

        if let Ok(typed) = self.query.parse::<Target>() {
            // Half of a listed name is a filter, so the listed one is what Enter picks.
            let is_listed = choices.extract_if(.., |choice| choice.target == typed).count() > 0;
            let index = if is_listed || matches!(typed, Target::Folder(_)) { 0 } else { choices.len() };
            choices.insert(index, RepoChoice::new(Source::Typed, typed));
        }
        choices
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::QueryChanged(query) => {
                self.set_query(query);
                cx.emit(Effect::reveal_row(LIST, 0));
            }
            Message::MoveSelection(step) => {
                let last = self.choices(cx.stores).len().saturating_sub(1);
                self.selected = self.selected.saturating_add_signed(step).min(last);
                cx.emit(Effect::reveal_row(LIST, self.selected));
            }
            Message::PickSelected => match self.choices(cx.stores).into_iter().nth(self.selected) {
                Some(choice) => return Some(self.pick(choice)),
                None if self.query.trim().is_empty() => {}
                None => self.error = self.query.parse::<Target>().err(),
            },
            Message::Pick(choice) => return Some(self.pick(choice)),
            Message::Import => return Some(Action::Import(ImportMessage::Start)),
            Message::InstallHooks => {
                self.installation = Some(Installation::Pending);
                cx.emit(Request::InstallHooks);
            }
        }
        None
    }

    pub(crate) fn on_terminals(&mut self, result: ApiResult<Terminals>) {
        if self.installation == Some(Installation::Pending) {
            self.installation =
                Some(result.clone().map_or_else(Installation::Failed, |_| Installation::Done));
        }
        // A failed installation leaves the list as it was.
        if result.is_ok() || self.terminals.is_none() {
            self.terminals = Some(result);
        }
    }

    fn pick(&mut self, choice: Choice) -> Action {
        match choice {
            Choice::Repository(choice) => {
                let is_address = choice.source == Source::Typed && matches!(choice.target, Target::GitHub(_));
                let page = Location::of_github_url(&self.query).filter(|_| is_address);
                self.set_query(String::new());
                match page {
                    Some(location) => Action::ExploreAt(choice.target, location),
                    None => Action::Explore(choice.target),
                }
            }
            Choice::Transcript(Transcript { title, program, id, .. }) => {
                Action::OpenRecording(title, Ok(RecordingSource::Transcript { program, id }))
            }
        }
    }

    fn set_query(&mut self, query: String) {
        self.query = query;
        self.selected = 0;
        self.error = None;
    }
}

impl ScreenState for StartScreen {
    fn address(&self) -> String {
        "/".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        None
    }

    fn is_settled(&self, shared: Shared<'_>) -> bool {
        self.suggestions.is_some()
            && self.own_repos.is_some()
            && self.terminals.is_some()
            && shared.stores.import.is_settled()
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        cx.emit(Request::RepoSuggestions);
        cx.emit(Request::OwnRepos);
        cx.emit(Request::Terminals);
        self.wants_offer = true;
    }

    /// Until the hub has listed its tasks, this screen may only stand in for one of them.
    fn after_update(&mut self, cx: &mut Context<'_>) {
        if !cx.stores.tasks.are_listed(&BackendId::Local) || !cx.stores.can_use(Capability::Machine) {
            return;
        }
        if std::mem::take(&mut self.wants_offer) {
            cx.stores.import.load_offer(cx.effects);
        } else {
            cx.stores.import.load_offer_if_outdated(cx.effects);
        }
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        self.update(Message::QueryChanged(String::new()), cx);
    }
}
