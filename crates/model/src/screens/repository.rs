//! A repository with its two overlays: the exploration's chat, and the workbench where its agents work.

use autopilot_protocol::access::User;
use autopilot_protocol::client::Request;
use autopilot_protocol::explore::Finding;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::inquiry::InquiryEvent;
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::repo::Target;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::ids::{ConversationId, ThreadId};
use crate::overlay::Visibility;
use crate::repository::Repository;
use crate::repository::cache::CacheEntry;
use crate::repository::exchange::{self, Question};
use crate::stores::Stores;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// Explore again, whatever is cached.
    Refresh,
    QuestionChanged(String),
    /// Put an earlier (-1) or a later (1) question in the composer.
    RecallQuestion(isize),
    Ask,
    /// Open the workbench on the agents that are there.
    OpenWorkbench,
    CloseWorkbench,
    BackToOverlay,
    /// Choose whether the findings go with the first message to an agent.
    ShareFindings(bool),
}

#[derive(Debug, Default)]
pub struct RepositoryScreen {
    pub workbench: Visibility,
    pub withholds_findings: bool,
    /// The room in the workbench, once there is one.
    room: Option<RoomId>,
    /// What the user asked before there was an agent.
    first_prompt: Option<String>,
}

impl RepositoryScreen {
    /// The conversation in the workbench.
    pub fn conversation(&self, stores: &Stores) -> Option<ConversationId> {
        Some(stores.rooms.chosen_conversation(self.room.as_ref()?))
    }

    /// Whether the next message in the workbench would be its agent's first, and could carry the findings.
    pub fn offers_findings(&self, repository: &Repository, stores: &Stores) -> bool {
        let conversation = self.conversation(stores);
        let conversation = conversation.and_then(|id| stores.rooms.conversation(&id));
        repository.exploration.repo.is_some()
            && conversation.is_some_and(|conversation| conversation.awaits_first_prompt())
    }

    /// What goes to the agent before the next message.
    pub(crate) fn findings_to_send(&self, shared: Shared<'_>) -> Option<String> {
        let repository = shared.repository.filter(|_| !self.withholds_findings)?;
        self.offers_findings(repository, shared.stores).then(|| repository.findings_for_agent())
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::Refresh => {
                let target = cx.repository.as_ref()?.target.clone();
                let cached = CacheEntry { findings: None, ..cx.stores.explorations.get(&target) };
                self.enter(cx);
                self.begin(target, cached, cx);
            }
            Message::QuestionChanged(draft) => set_question(draft, cx),
            Message::RecallQuestion(step) => {
                let repository = cx.repository.as_ref()?;
                let recalled =
                    repository.overlay.thread().recall(cx.stores.user_name(), &repository.draft, step)?;
                set_question(recalled.to_owned(), cx);
            }
            Message::Ask => self.ask(cx),
            Message::OpenWorkbench => self.open_workbench(cx),
            Message::CloseWorkbench => self.close_workbench(cx),
            Message::BackToOverlay => {
                self.close_workbench(cx);
                set_overlay_visible(true, cx);
            }
            Message::ShareFindings(is_shared) => self.withholds_findings = !is_shared,
        }
        None
    }

    pub(crate) fn explore(&mut self, target: Target, cx: &mut Context<'_>) {
        let cached = cx.stores.explorations.get(&target);
        self.begin(target, cached, cx);
    }

    fn begin(&mut self, target: Target, cached: CacheEntry, cx: &mut Context<'_>) {
        // The greeting waits for the name. A folder must work with no network, so it asks nobody but the hub.
        cx.emit(Request::User { offline: matches!(target, Target::Folder(_)) });
        if cached.findings.is_some() {
            cx.emit(Request::Remember(target.clone()));
        }
        let number = cx.repository.as_ref().map_or(1, |last| last.number + 1);
        cx.repository.insert(Repository::new(number, target)).restore(cached);
        set_overlay_visible(true, cx);
        self.first_prompt = None;
    }

    fn ask(&mut self, cx: &mut Context<'_>) {
        let Some(repository) =
            cx.repository.as_mut().filter(|repository| !repository.draft.trim().is_empty())
        else {
            return;
        };
        match exchange::parse(&repository.draft) {
            Question::Incomplete(command) => return set_question(format!("{command} "), cx),
            Question::UnknownCommand(error) => {
                repository.draft_error = Some(error);
                return;
            }
            Question::Inquiry(inquiry) => {
                let number = repository.ask(Some(inquiry.clone()), cx.now);
                cx.effects.push(Request::Inquire(number, repository.target.clone(), inquiry).into());
            }
            Question::FreeText => {
                self.first_prompt = Some(repository.draft.clone());
                if cx.stores.rooms.connected_agent(&repository.target).is_some() {
                    self.open_workbench(cx);
                    return set_question(String::new(), cx);
                }
                repository.ask(None, cx.now);
            }
        }
        cx.stores.explorations.set_exchanges(&repository.target, &repository.exchanges, cx.effects);
        cx.effects.push(Effect::scroll_thread(ThreadId::Overlay(repository.number), None));
        set_question(String::new(), cx);
    }

    fn open_workbench(&mut self, cx: &mut Context<'_>) {
        let Some(repository) = &cx.repository else { return };
        let Some(id) = cx.stores.rooms.latest_conversation(&repository.target) else { return };
        cx.stores.launcher.reset();
        self.show_workbench(cx);
        self.work_with(&id, cx);
    }

    pub(crate) fn resume_workbench(&mut self, room: RoomId, cx: &mut Context<'_>) {
        self.show_workbench(cx);
        self.room = Some(room);
    }

    pub(crate) fn show_workbench(&mut self, cx: &mut Context<'_>) {
        set_overlay_visible(false, cx);
        self.workbench.set(true, cx.now);
        cx.emit(Request::Programs);
    }

    fn close_workbench(&mut self, cx: &Context<'_>) {
        self.workbench.set(false, cx.now);
        self.room = None;
    }

    /// Shows a conversation in the workbench, and sends it what the user asked before it existed.
    pub(crate) fn work_with(&mut self, id: &ConversationId, cx: &mut Context<'_>) {
        self.room = Some(id.room.clone());
        cx.stores.rooms.choose(id);
        if let Some(text) = self.first_prompt.take() {
            // Whether the findings go with it depends on the thread, so that is opened first.
            cx.stores.rooms.set_visible(std::slice::from_ref(id), &cx.stores.tasks, cx.now, cx.effects);
            let findings = self.findings_to_send(cx.shared());
            let sender = cx.stores.user_name().to_owned();
            let prompt = Prompt { text, context: findings, ..Prompt::default() };
            cx.stores.rooms.send(id, &sender, prompt, cx.now, cx.effects);
        }
    }

    /// An agent was started elsewhere, and must not get the question later, unasked.
    pub(crate) fn forget_first_prompt(&mut self) {
        self.first_prompt = None;
    }

    /// Closes whichever overlay is open, and says whether one was.
    pub(crate) fn close_overlay(&mut self, cx: &mut Context<'_>) -> bool {
        let was_open = self.workbench.is_visible
            || cx.repository.as_ref().is_some_and(|repository| repository.overlay.is_visible());
        self.close_workbench(cx);
        set_overlay_visible(false, cx);
        was_open
    }
}

impl ScreenState for RepositoryScreen {
    fn address(&self) -> String {
        "/repository".to_owned()
    }

    fn title(&self, shared: Shared<'_>) -> Option<String> {
        shared.repository.map(Repository::title)
    }

    fn has_content(&self, shared: Shared<'_>) -> bool {
        shared.repository.is_some()
    }

    fn is_settled(&self, shared: Shared<'_>) -> bool {
        shared.repository.is_some_and(|repository| !repository.is_working())
            && !shared.stores.launcher.is_starting()
    }

    fn conversations(&self, shared: Shared<'_>) -> Vec<ConversationId> {
        self.conversation(shared.stores).into_iter().collect()
    }

    fn focused_thread(&self, shared: Shared<'_>) -> Option<ThreadId> {
        if self.workbench.is_visible {
            return self.conversation(shared.stores).map(ThreadId::Conversation);
        }
        let repository = shared.repository.filter(|repository| repository.overlay.is_visible())?;
        Some(ThreadId::Overlay(repository.number))
    }

    fn enter(&mut self, _: &mut Context<'_>) {
        self.workbench = Visibility::default();
        self.room = None;
    }
}

// The exploration goes on while other screens show, so what follows needs none of the screen's state.

pub(crate) fn set_overlay_visible(is_visible: bool, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    if is_visible {
        repository.overlay.show(cx.stores.user.as_ref().and_then(User::display_name), cx.now);
    } else {
        repository.overlay.hide(cx.now);
    }
}

fn set_question(draft: String, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    cx.stores.explorations.set_draft(&repository.target, &draft, cx.effects);
    repository.draft = draft;
    repository.draft_error = None;
}

/// Begins the exploration, now that the user's name is known.
pub(crate) fn greet(cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    if repository.greet(cx.stores.user.as_ref().and_then(User::display_name), cx.now) {
        cx.effects.push(Request::Explore(repository.number, repository.target.clone()).into());
    }
}

pub(crate) fn on_finding(number: u64, finding: &Finding, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository.as_mut().filter(|repository| repository.number == number) else {
        return;
    };
    repository.add_finding(finding, cx.now);
    if matches!(finding, Finding::Metadata(_)) {
        // Only now is it known under the name that its conversation was stored by.
        repository.restore(CacheEntry { findings: None, ..cx.stores.explorations.get(&repository.target) });
        cx.effects.push(Request::Remember(repository.target.clone()).into());
    }
    if let Some(findings) = repository.completed_findings() {
        cx.stores.explorations.set_findings(findings, cx.effects);
    }
}

pub(crate) fn on_inquiry_event(number: u64, event: InquiryEvent, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    let is_last = event.is_last();
    repository.on_inquiry_event(number, event, cx.now);
    if is_last {
        cx.stores.explorations.set_exchanges(&repository.target, &repository.exchanges, cx.effects);
    }
}
