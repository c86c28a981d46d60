//! A repository's pages, and its two overlays: the exploration's chat, and the workbench where its agents work.

use autopilot_protocol::client::Request;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::repo::Target;

use super::state::ScreenState;
use crate::action::Action;
use crate::browser::{Address, Browser, Location, PageMessage};
use crate::context::{Context, Shared};
use crate::cycle;
use crate::effect::Effect;
use crate::exploring::{begin, save_exchanges, set_overlay_visible, set_question};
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
    Open(Location),
    Back,
    Page(PageMessage),
}

#[derive(Debug, Default)]
pub struct RepositoryScreen {
    pub workbench: Visibility,
    pub withholds_findings: bool,
    /// The room in the workbench, once there is one.
    room: Option<RoomId>,
    pub browser: Browser,
    /// The repository as the user named it, which keeps its address the same when its real name becomes known.
    named: Option<Target>,
    /// What was on screen when a link led to the first page of the browser's trail.
    departure: Option<Departure>,
}

#[derive(Debug)]
enum Departure {
    Overlay,
    /// The link may have led to another repository than this one.
    Workbench(RoomId, Target),
    /// With its address.
    Screen(String),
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
                let mut cached = cx.stores.explorations.get(&target);
                let earlier = cached.findings.take();
                self.enter(cx);
                begin(target, cached, cx).earlier = earlier;
                set_overlay_visible(true, cx);
            }
            Message::QuestionChanged(draft) => set_question(draft, cx),
            Message::RecallQuestion(step) => {
                let repository = cx.repository.as_mut()?;
                let offered = exchange::suggestions(&repository.draft).count();
                if offered > 1 {
                    repository.selected_command = cycle::step(repository.selected_command, step, offered);
                    return None;
                }
                let recalled =
                    repository.overlay.thread().recall(cx.stores.user_name(), &repository.draft, step)?;
                set_question(recalled.to_owned(), cx);
            }
            Message::Ask => self.ask(cx),
            Message::OpenWorkbench => self.open_workbench(None, cx),
            Message::CloseWorkbench => self.close_workbench(cx),
            Message::BackToOverlay => {
                self.close_workbench(cx);
                set_overlay_visible(true, cx);
            }
            Message::ShareFindings(is_shared) => self.withholds_findings = !is_shared,
            Message::Open(location) => self.browser.open(location, cx),
            Message::Back => return self.go_back(cx),
            Message::Page(message) => return self.browser.update(message, cx),
        }
        None
    }

    pub fn can_go_back(&self) -> bool {
        self.browser.previous().is_some() || self.departure.is_some()
    }

    /// Whether a page has the keys, with no overlay before it.
    pub(crate) fn shows_page(&self, shared: Shared<'_>) -> bool {
        !self.workbench.is_visible && shared.repository.is_some_and(|shown| !shown.overlay.is_visible())
    }

    pub(crate) fn explore(&mut self, target: Target, cx: &mut Context<'_>) {
        let cached = cx.stores.explorations.get(&target);
        if cached.findings.is_some() {
            cx.emit(Request::Remember(target.clone()));
        }
        self.switch_to(target, cached, cx);
        set_overlay_visible(true, cx);
    }

    /// Goes to an address that the user's browser or a link gave.
    pub(crate) fn visit(&mut self, Address { repository, location }: Address, cx: &mut Context<'_>) {
        let is_open = |target: &Target| {
            cx.repository
                .as_ref()
                .is_some_and(|open| open.target == *target || self.named.as_ref() == Some(target))
        };
        match repository.filter(|target| !is_open(target)) {
            Some(target) if location == Location::Overview => return self.explore(target, cx),
            Some(target) => {
                let cached = cx.stores.explorations.get(&target);
                self.switch_to(target, cached, cx);
                self.browser.open(location, cx);
                self.browser.forget_trail();
            }
            None if location == self.browser.page().location => {}
            None if self.browser.previous() == Some(&location) => _ = self.browser.go_back(cx),
            None if location == Location::Overview && matches!(self.departure, Some(Departure::Overlay)) => {
                self.browser.forget_trail();
                self.go_back(cx);
            }
            None => self.browser.open(location, cx),
        }
        if self.browser.page().location != Location::Overview {
            self.close_overlay(cx);
        }
    }

    /// `from` is the address of the screen that had the link, if that was another one.
    pub(crate) fn follow_link(&mut self, address: Address, from: Option<String>, cx: &mut Context<'_>) {
        let is_in_overlay = cx.repository.as_ref().is_some_and(|open| open.overlay.is_visible());
        let departure = from
            .map(Departure::Screen)
            .or(self
                .room
                .clone()
                .zip(self.named.clone())
                .map(|(room, target)| Departure::Workbench(room, target)))
            .or(is_in_overlay.then_some(Departure::Overlay));
        if departure.is_none() && address.repository.is_none() {
            return self.browser.open(address.location, cx);
        }
        self.browser.reset();
        self.visit(address, cx);
        self.browser.forget_trail();
        self.departure = departure;
    }

    fn go_back(&mut self, cx: &mut Context<'_>) -> Option<Action> {
        if self.browser.go_back(cx) {
            return None;
        }
        let departure = self.departure.take()?;
        self.browser.reset();
        match departure {
            Departure::Overlay => set_overlay_visible(true, cx),
            Departure::Workbench(room, target) => {
                self.visit(Address { repository: Some(target), location: Location::Overview }, cx);
                self.resume_workbench(room, cx);
            }
            Departure::Screen(address) => return Some(Action::GoTo(address)),
        }
        None
    }

    fn switch_to(&mut self, target: Target, cached: CacheEntry, cx: &mut Context<'_>) {
        self.named = Some(target.clone());
        self.departure = None;
        self.browser.reset();
        begin(target, cached, cx);
    }

    fn ask(&mut self, cx: &mut Context<'_>) {
        let Some(repository) =
            cx.repository.as_mut().filter(|repository| !repository.draft.trim().is_empty())
        else {
            return;
        };
        let offered: Vec<_> = exchange::suggestions(&repository.draft).collect();
        if let Some((name, ..)) = offered.get(repository.selected_command) {
            repository.draft = (*name).to_owned();
        }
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
                if cx.stores.rooms.connected_agent(&repository.target).is_some() {
                    let question = repository.draft.clone();
                    self.open_workbench(Some(question), cx);
                    return set_question(String::new(), cx);
                }
                repository.ask(None, cx.now);
            }
        }
        cx.effects.push(Effect::scroll_thread(ThreadId::Overlay(repository.number), None));
        save_exchanges(cx);
        set_question(String::new(), cx);
    }

    fn open_workbench(&mut self, question: Option<String>, cx: &mut Context<'_>) {
        let Some(repository) = &cx.repository else { return };
        let Some(id) = cx.stores.rooms.latest_conversation(&repository.target) else { return };
        cx.stores.launcher.reset();
        self.show_workbench(cx);
        self.work_with(&id, question, cx);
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

    /// Shows a conversation in the workbench, and sends it what the user asked before it existed, and then `question`.
    pub(crate) fn work_with(&mut self, id: &ConversationId, question: Option<String>, cx: &mut Context<'_>) {
        self.room = Some(id.room.clone());
        cx.stores.rooms.choose(id);
        let waiting = cx.repository.as_mut().map(Repository::take_waiting_questions).unwrap_or_default();
        if let Some(text) = waiting.into_iter().chain(question).reduce(|all, next| format!("{all}\n\n{next}"))
        {
            // Whether the findings go with it depends on the thread, so that is opened first.
            cx.stores.rooms.set_visible(std::slice::from_ref(id), &cx.stores.tasks, cx.now, cx.effects);
            let findings = self.findings_to_send(cx.shared());
            let sender = cx.stores.user_name().to_owned();
            let prompt = Prompt { text, context: findings, ..Prompt::default() };
            cx.stores.rooms.send(id, &sender, prompt, cx.now, cx.effects);
            save_exchanges(cx);
        }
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
        Address { repository: self.named.clone(), location: self.browser.page().location.clone() }.to_string()
    }

    fn title(&self, shared: Shared<'_>) -> Option<String> {
        let name = shared.repository?.title();
        Some(
            self.browser
                .page()
                .location
                .title()
                .map_or_else(|| name.clone(), |page| format!("{page} – {name}")),
        )
    }

    fn has_content(&self, shared: Shared<'_>) -> bool {
        shared.repository.is_some()
    }

    fn is_settled(&self, shared: Shared<'_>) -> bool {
        shared.repository.is_some_and(|repository| !repository.is_working())
            && !shared.stores.launcher.is_starting()
            && !self.browser.page().is_loading()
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

    fn enter(&mut self, cx: &mut Context<'_>) {
        self.workbench = Visibility::default();
        self.room = None;
        self.browser.refresh(cx);
    }

    fn dismiss(&mut self, _: &mut Context<'_>) {
        self.browser.dismiss();
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        self.browser.follow(cx);
    }
}
