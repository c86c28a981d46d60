//! The user's approval rules, the history that their hub imports and keeps, its runners, and the devices that it notifies.

pub mod notifications;
pub mod runners;
pub mod storage;

use autopilot_protocol::about::Capability;
use autopilot_protocol::action::ToolKind;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{FleetRequest, PushRequest, Request};
use autopilot_protocol::rule::{Rule, RuleBook};

use super::state::ScreenState;
use crate::action::Action;
pub use crate::action::Section;
use crate::context::{Context, Shared};
use crate::effect::{Effect, SignInFor};
use crate::stores::Stores;
use crate::stores::import::ImportMessage;
use notifications::{NotificationMessage, NotificationSettings};
use runners::{RunnerMessage, RunnerSettings};
use storage::{StorageMessage, StorageSettings};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Show(Section),
    NewRule,
    Remove(Rule),
    /// Bring back the rule that was removed last.
    UndoRemoval,
    Import(ImportMessage),
    Storage(StorageMessage),
    Runners(RunnerMessage),
    Notifications(NotificationMessage),
    /// Get the command with which a computer publishes to this team hub.
    ConnectComputer,
    SignOut,
}

#[derive(Debug, Default)]
pub struct SettingsScreen {
    pub section: Section,
    /// As the hub last said.
    pub rules: Option<ApiResult<RuleBook>>,
    /// The rule that was removed last during this visit.
    pub removed: Option<Rule>,
    pub storage: StorageSettings,
    pub runners: RunnerSettings,
    pub notifications: NotificationSettings,
}

/// The sections that the user's hub has something for.
pub fn sections(stores: &Stores) -> impl Iterator<Item = Section> {
    [Section::Rules, Section::History, Section::Runners, Section::Notifications, Section::Account]
        .into_iter()
        .filter(|section| match section {
            Section::Rules => stores.backends.hub_has(Capability::Rules),
            Section::History => stores.backends.hub_has(Capability::Machine),
            Section::Runners => stores.is_operator(),
            Section::Notifications => true,
            Section::Account => stores.backends.hub_has(Capability::GithubSignIn),
        })
}

impl SettingsScreen {
    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::Show(section) => Some(Action::ShowSettings(section)),
            Message::Import(message) => Some(Action::Import(message)),
            Message::Storage(message) => {
                self.storage.update(message, cx.effects);
                None
            }
            Message::Notifications(message) => {
                self.notifications.update(message, cx.effects);
                None
            }
            Message::Runners(message) => {
                self.runners.update(message, cx);
                None
            }
            Message::ConnectComputer => {
                cx.emit(Effect::SignIn(SignInFor::Command));
                None
            }
            Message::SignOut => {
                cx.emit(Request::SignOut);
                None
            }
            Message::NewRule => {
                let repository =
                    cx.stores.rooms.of_this_machine().find_map(|(_, room)| room.repository.clone());
                let rule = Rule {
                    tool: ToolKind::DEFAULT_RULE_TOOL.to_owned(),
                    repository: repository.unwrap_or_default(),
                    ..Rule::default()
                };
                Some(Action::NewRule(rule))
            }
            Message::Remove(rule) => {
                self.removed = Some(rule.clone());
                cx.emit(FleetRequest::ChangeRules { add: Vec::new(), remove: vec![rule] });
                None
            }
            Message::UndoRemoval => {
                cx.emit(FleetRequest::ChangeRules { add: vec![self.removed.take()?], remove: Vec::new() });
                None
            }
        }
    }
}

impl ScreenState for SettingsScreen {
    fn address(&self) -> String {
        "/settings".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Settings".to_owned())
    }

    fn is_settled(&self, shared: Shared<'_>) -> bool {
        match self.section {
            Section::Rules => self.rules.is_some(),
            Section::History => self.storage.latest.is_some() && shared.stores.import.is_settled(),
            Section::Notifications => self.notifications.is_settled(),
            Section::Runners => self.runners.is_settled(),
            Section::Account => true,
        }
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        match self.section {
            Section::Rules => cx.emit(FleetRequest::Rules),
            Section::Runners => {
                self.runners = RunnerSettings::default();
                self.runners.load_if_outdated(cx.stores, cx.effects);
            }
            Section::Account => {}
            Section::Notifications => cx.emit(Request::Push(PushRequest::Setup)),
            Section::History => {
                self.storage.load(cx.effects);
                cx.stores.import.load_offer(cx.effects);
            }
        }
    }

    fn leave(&mut self) {
        self.section = Section::default();
        self.removed = None;
        self.storage.proposal = None;
        self.storage.refusal = None;
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        self.runners.proposal = None;
        self.storage.update(StorageMessage::Cancel, cx.effects);
    }

    fn on_history_changed(&mut self, cx: &mut Context<'_>) {
        if self.section == Section::History {
            self.storage.load(cx.effects);
        }
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        if sections(cx.stores).all(|section| section != self.section) {
            self.section = Section::Notifications;
            self.enter(cx);
        }
        match self.section {
            Section::History => cx.stores.import.load_offer_if_outdated(cx.effects),
            Section::Runners => self.runners.load_if_outdated(cx.stores, cx.effects),
            Section::Rules | Section::Notifications | Section::Account => {}
        }
    }
}
