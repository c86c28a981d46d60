//! Routes one message to the store, screen or modal that owns it, and carries out the actions they return.

mod commands;
mod composers;
mod history;
mod links;
mod pictures;
mod replies;
mod reviews;
mod rooms;
mod tasks;
mod threads;

use autopilot_protocol::client::Request;
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::inbox::Standing;

use crate::action::Action;
use crate::announcer::Announcer;
use crate::composer::ComposerId;
use crate::context::Context;
use crate::effect::{Effect, SignInFor, Timer};
use crate::exploring;
use crate::find::{Find, FindMessage};
use crate::hit_visit::HitVisit;
use crate::home::{self, Home};
use crate::ids::ConversationId;
use crate::location::Address;
use crate::message::Message;
use crate::modals::picker::Picker;
use crate::modals::rule_editor::RuleEditor;
use crate::modals::{Modal, Modals};
use crate::opening::Opening;
use crate::screens::cost::CostScreen;
use crate::screens::replay::ReplayScreen;
use crate::screens::repository::RepositoryScreen;
use crate::screens::room::RoomScreen;
use crate::screens::search::{Facet, SearchScreen};
use crate::screens::settings::SettingsScreen;
use crate::screens::task::TaskScreen;
use crate::screens::timeline::TimelineScreen;
use crate::screens::{Screen, ScreenKind, Screens};
use crate::sidebar::Sidebar;
use crate::stores::Stores;
use crate::stores::inbox::ItemId;
use crate::stores::launcher::AgentLaunch;
use crate::stores::rooms::{ConversationMessage, Enclosures};
use crate::stores::spending::BUDGET_TAG;
use crate::thread::{Bookmark, EntryKey};
use crate::toast::ToastKind;

/// The parts of the model, borrowed apart so that each can be handed the context.
pub(crate) struct Update<'a> {
    pub cx: Context<'a>,
    pub screens: &'a mut Screens,
    pub modals: &'a mut Modals,
    pub sidebar: &'a mut Sidebar,
    pub find: &'a mut Option<Find>,
    pub hit_visit: &'a mut Option<HitVisit>,
    pub announcer: &'a mut Announcer,
    pub opening: &'a mut Opening,
    pub home: &'a mut Home,
}

impl Update<'_> {
    /// Handles `message`, and then brings up to date all that follows from what is on screen.
    pub(crate) fn run(mut self, message: Message) {
        let may_change_inbox = message.may_change_inbox();
        let may_change_thread =
            matches!(message, Message::Reply(_)) && !message.is_for_hidden_room(self.cx.stores);
        // Records come in floods, and none of them chooses a screen, a conversation or a review.
        let may_navigate = message.record().is_none();
        if message.is_from_user() {
            self.cx.stores.on_user_input(self.cx.now, self.cx.effects);
        }
        if matches!(message, Message::Screen(_) | Message::Command(_) | Message::Conversation(..)) {
            self.home.is_awaited = false;
        }

        self.handle(message);

        if may_navigate {
            self.follow_chosen_task();
            self.show_conversations();
        }
        let is_active = self.cx.stores.presence.is_active(self.cx.now);
        self.cx.stores.rooms.track_visible(is_active, self.cx.now, self.cx.effects);
        self.follow_hit();
        self.track_focused_thread(may_change_thread);
        if may_navigate {
            self.follow_review();
        }
        self.load_pictures();
        if may_change_inbox {
            self.refresh_inbox();
            self.refresh_task_list();
        }
        self.screens.current_mut().state_mut().after_update(&mut self.cx);
        // Following the stores may have brought the screen to another conversation.
        if self.screens.current().state().conversations(self.cx.shared()) != self.cx.stores.rooms.visible() {
            self.show_conversations();
            self.screens.current_mut().state_mut().after_update(&mut self.cx);
        }
        self.remember_screen();
        self.cx.stores.save_changes(self.cx.effects);
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Started => self.start(),
            Message::Reply(reply) => self.on_reply(*reply),
            // The inbox is refreshed after every message that could change it, this one included.
            Message::Timer(Timer::CheckInbox) | Message::Input { .. } => {}
            Message::Timer(Timer::RefreshCatchUps) => self.cx.stores.rooms.refresh_catch_ups(self.cx.effects),
            Message::Timer(Timer::SaveRooms) => {
                self.cx.stores.rooms.save(self.cx.effects);
                self.cx.stores.tasks.save(self.cx.effects);
            }
            Message::Timer(Timer::SaveBookmarks) => self.cx.stores.rooms.on_bookmark_timer(self.cx.effects),
            Message::Timer(Timer::RecountMatches) => self.update_find(FindMessage::Recount),
            Message::Timer(Timer::FollowHistory) => {
                if self.cx.stores.import.bursts.wake() {
                    self.on_history_changed();
                }
            }
            Message::Timer(Timer::RefreshCost) => {
                let is_on_screen = self.screens.current().kind() == ScreenKind::Cost;
                self.screens.get_mut::<CostScreen>().on_timer(is_on_screen, &mut self.cx);
            }
            Message::Timer(Timer::SearchAgain) => {
                let is_on_screen = self.screens.current().kind() == ScreenKind::Search;
                self.screens.get_mut::<SearchScreen>().on_timer(is_on_screen, &mut self.cx);
            }
            Message::Focused(is_focused) => {
                self.cx.stores.set_focused(is_focused, self.cx.now, self.cx.effects)
            }
            Message::SignIn => self.cx.emit(Effect::SignIn(SignInFor::Browser)),
            Message::Navigated(address) => self.go_to_address(&address),
            Message::Link(link) => self.follow_link(link),
            Message::NotificationOpened(tag) => self.open_notification(&tag),
            Message::Saved(Ok(place)) => self.cx.toast(ToastKind::Success, format!("Saved as {place}")),
            Message::Saved(Err(cause)) => self.cx.toast(ToastKind::Warning, format!("Not saved: {cause}")),
            Message::PostBulletin(bulletin) => self.cx.stores.bulletins.post(bulletin),
            Message::DismissBulletin => self.cx.stores.bulletins.dismiss(),
            Message::HubTied(tie) => self.cx.stores.hub_tie = tie,
            Message::Command(command) => self.run_command(command),
            Message::Action(action) => self.perform(action),
            Message::Screen(message) => {
                if let Some(action) = self.screens.update(message, &mut self.cx) {
                    self.perform(action);
                }
            }
            Message::Modal(message) => self.update_modal(message),
            Message::OpenPicker(picker) => self.open_picker(picker),
            Message::Picked(message) => {
                self.modals.close_picker();
                self.handle(Message::Screen(message));
            }
            Message::Sidebar(message) => self.sidebar.update(message, &mut self.cx),
            Message::PaneResized(pane, state) => *self.cx.stores.preferences.pane_mut(pane) = state,
            Message::RoomForDetails(has_room) => {
                self.screens.get_mut::<TaskScreen>().set_room_for_details(has_room, self.cx.stores);
            }
            Message::Conversation(id, message) => self.update_conversation(&id, message),
            Message::Thread(id, message) => self.update_thread(id, message),
            Message::Review(task, message) => self.update_review(&task, message),
            Message::File(message) => self.on_file(message),
            Message::Find(message) => self.update_find(message),
            Message::Copy(text) => {
                self.modals.close_picker();
                self.copy(text.to_string(), "Copied");
            }
            Message::ShowOverlay => exploring::set_overlay_visible(true, &mut self.cx),
            Message::HideOverlay => exploring::set_overlay_visible(false, &mut self.cx),
        }
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::OpenRoom(room) => self.open_room(room),
            Action::ManageRoom(room, action) => self.manage_room(room, action),
            Action::ChooseConversation(id) => {
                self.modals.close_picker();
                self.choose_conversation(&id);
            }
            Action::OpenTask(task) => self.open_task(task),
            Action::ManageTask(task, action) => self.manage_task(task, action),
            Action::OpenInboxItem(id) => self.open_inbox_item(&id),
            Action::OpenCall(room, seq) => self.open_call(room, seq),
            Action::OpenHit(visit) => self.open_hit(visit),
            Action::SearchEverything(text) => {
                self.screens.get_mut::<SearchScreen>().search_everything(text, &mut self.cx);
                self.show(ScreenKind::Search);
            }
            Action::ShowSettings(section) => {
                self.screens.get_mut::<SettingsScreen>().section = section;
                self.show(ScreenKind::Settings);
            }
            Action::Import(message) => {
                self.home.is_awaited = false;
                self.cx.stores.import.update(message, self.cx.effects);
            }
            Action::Explore(target) => {
                self.show(ScreenKind::Repository);
                self.screens.get_mut::<RepositoryScreen>().explore(target, &mut self.cx);
            }
            Action::ExploreAt(target, location) => {
                self.perform(Action::Explore(target));
                self.screens
                    .get_mut::<RepositoryScreen>()
                    .visit(Address { repository: None, location }, &mut self.cx);
            }
            Action::GoTo(address) => self.go_to_address(&address),
            Action::StartTask(context) => self.begin_task_with(context),
            Action::Copy(text) => self.copy(text, "Copied"),
            Action::CopyChanges(excerpt) => self.copy_diff(excerpt),
            Action::OpenRecording(name, source) => {
                self.show(ScreenKind::Replay);
                self.screens.get_mut::<ReplayScreen>().read(name, source, &mut self.cx);
            }
            Action::ShowReplay => self.show(ScreenKind::Replay),
            Action::StartAgent(launch) => self.start_agent(launch),
            Action::NewRule(rule) => self.modals.open(Modal::RuleEditor(RuleEditor::new(rule))),
        }
    }

    /// Goes to a screen, as it was left.
    fn show(&mut self, kind: ScreenKind) {
        self.home.is_awaited = false;
        self.sidebar.is_open = false;
        if kind == ScreenKind::Tasks {
            self.sidebar.sort_soon();
        }
        self.modals.on_screen_changed();
        self.screens.show(kind, &mut self.cx);
    }

    fn open_room(&mut self, room: RoomId) {
        let Stores { rooms, tasks, .. } = &mut *self.cx.stores;
        if tasks.key_of_conversation(&rooms.chosen_conversation(&room)).is_some() {
            rooms.choose(&ConversationId::channel(room.clone()));
        }
        // A task's screen narrows the activity to its own agent.
        if let Some(activity) =
            rooms.activity_mut(&room).filter(|_| self.screens.current().kind() == ScreenKind::Task)
        {
            activity.reset_filters();
        }
        self.screens.get_mut::<RoomScreen>().open(room);
        self.show(ScreenKind::Room);
    }

    /// Tells the store what is on screen, which opens those conversations and lets them count as seen.
    fn show_conversations(&mut self) {
        let screen = self.screens.current().state();
        let visible = screen.conversations(self.cx.shared());
        self.cx.stores.rooms.set_glimpsing(!screen.shows_whole_threads() || self.home.is_awaited);
        self.cx.stores.rooms.set_visible(&visible, &self.cx.stores.tasks, self.cx.now, self.cx.effects);
        self.cx.stores.rooms.follow_imports(&self.cx.stores.tasks, self.cx.effects);
    }

    fn start(&mut self) {
        self.cx.stores.start(self.cx.now, self.cx.effects);
        match std::mem::take(self.opening) {
            Opening::Resume => self.resume(),
            Opening::Explore(target) => self.perform(Action::Explore(target)),
            Opening::Room(id) => {
                self.open_room(id.into());
                self.home.is_awaited = self.home.is_narrow;
            }
            Opening::Address(address) => self.go_to_address(&address),
            Opening::Replay(replay) => {
                self.screens.get_mut::<ReplayScreen>().replay = Some(replay);
                self.show(ScreenKind::Replay);
            }
            Opening::Recording(name, source) => self.perform(Action::OpenRecording(name, Ok(source))),
        }
        // An exploration has asked already, and knows whether that may use the network.
        if self.cx.repository.is_none() {
            self.cx.emit(Request::User { offline: true });
        }
    }

    fn resume(&mut self) {
        let settings = self.cx.stores.preferences.settings().clone();
        match (settings.open_repository, settings.open_room) {
            _ if self.home.is_narrow && self.go_home() => {}
            (Some(target), room) => {
                self.perform(Action::Explore(target));
                if let Some(room) = room {
                    self.screens.get_mut::<RepositoryScreen>().resume_workbench(room, &mut self.cx);
                }
            }
            (None, Some(room)) => {
                self.screens.get_mut::<RoomScreen>().resume(room);
                self.show(ScreenKind::Room);
            }
            (None, None) if self.go_home() => {}
            (None, None) => {
                self.show(ScreenKind::Start);
                self.home.is_awaited = true;
            }
        }
    }

    /// Says whether there is any task to go to.
    fn go_home(&mut self) -> bool {
        match home::last_task(self.cx.stores) {
            Some(_) if self.home.is_narrow => self.show(ScreenKind::Tasks),
            Some(task) => self.open_task(task),
            None => return false,
        }
        true
    }

    /// Notes what the next start is to resume. A recording is only a visit, and leaves that as it was.
    fn remember_screen(&mut self) {
        let repository = match self.screens.current() {
            Screen::Replay(_) => return,
            Screen::Repository(_) => self.cx.repository.as_ref(),
            _ => None,
        };
        let found = repository.filter(|repository| repository.exploration.repo.is_some());
        let is_in_room = matches!(self.screens.current().kind(), ScreenKind::Room | ScreenKind::Repository);
        let room = self.cx.stores.rooms.visible().first().filter(|_| is_in_room).map(|id| &id.room);
        self.cx.stores.preferences.set_resumed(room, found.map(|repository| &repository.target));
    }

    fn open_notification(&mut self, tag: &str) {
        if tag == BUDGET_TAG {
            self.show(ScreenKind::Cost);
        } else if let Some(item) = self.cx.stores.inbox.items().iter().find(|item| item.id.tag() == tag) {
            self.open_inbox_item(&item.id.clone());
        } else if let Some(room) = ItemId::room_of_tag(tag) {
            // A notification can outlast its item.
            self.open_room(room);
        }
    }

    fn open_inbox_item(&mut self, id: &ItemId) {
        let Some(item) = self.cx.stores.inbox.get(id).cloned() else {
            return self.open_room(id.room.clone());
        };
        let conversation = self.cx.stores.conversation_of(&item);
        match self.cx.stores.tasks.key_of_conversation(&conversation).cloned() {
            Some(task) => self.open_task(task),
            None => {
                self.cx.stores.rooms.choose(&conversation);
                self.open_room(id.room.clone());
            }
        }
        self.show_conversations();

        let card = item.approval.as_ref().map(|_| Bookmark::at(EntryKey::Docked(Seq(id.cause.seq()))));
        self.cx.stores.rooms.scroll_to(&conversation, card, self.cx.effects);
        if let Some(approval) = item.approval {
            self.cx.emit(Effect::FocusRequest(approval));
        }
        if !item.need.is_request() {
            self.cx.stores.mark_inbox_item(id, Standing::Cleared, self.cx.now, self.cx.effects);
        }
    }

    fn refresh_inbox(&mut self) {
        let is_on_screen = self.screens.current().kind() == ScreenKind::Inbox;
        self.cx.stores.refresh_inbox(is_on_screen, self.cx.now, self.cx.effects);
    }

    fn open_call(&mut self, room: RoomId, seq: Seq) {
        self.modals.close_rule_editor();
        if let Some(id) = self.screens.focused_conversation(self.cx.shared())
            && id.room == room
            && let Some(card) = self.cx.stores.rooms.thread_mut(&id).and_then(|thread| thread.open_card(seq))
        {
            return self.cx.emit(Effect::scroll_thread(id, Some(card)));
        }
        self.show(ScreenKind::Timeline);
        self.screens.get_mut::<TimelineScreen>().open_call(room, seq, &mut self.cx);
    }

    fn open_picker(&mut self, picker: Picker) {
        match &picker {
            Picker::Agents(_) | Picker::Search(Facet::Agent) => self.cx.emit(Request::Programs),
            Picker::PastSessions => {
                if let Some(target) = self.screens.workplace(self.cx.shared()) {
                    self.cx.stores.launcher.list_past_sessions(&target, self.cx.effects);
                }
            }
            Picker::Model(id) | Picker::Options(id) => self.cx.stores.rooms.load_menus(id, self.cx.effects),
            Picker::Mode(_)
            | Picker::Task(_)
            | Picker::Ranges(_)
            | Picker::ReviewActions(_)
            | Picker::Origins(..)
            | Picker::Search(Facet::Repository | Facet::Period)
            | Picker::CostPeriod => {}
        }
        self.modals.open(Modal::Picker(picker));
    }

    fn start_agent(&mut self, launch: AgentLaunch) {
        let Some(target) = self.screens.workplace(self.cx.shared()) else { return };
        if self.cx.stores.launcher.is_starting() {
            return;
        }
        self.modals.close_picker();
        if let Screen::Repository(screen) = self.screens.current_mut() {
            screen.show_workbench(&mut self.cx);
        }
        self.cx.stores.launcher.start(launch, target, self.cx.effects);
    }

    fn update_conversation(&mut self, id: &ConversationId, message: ConversationMessage) {
        let findings = match (&message, self.screens.current()) {
            (ConversationMessage::Send, Screen::Repository(screen)) => {
                screen.findings_to_send(self.cx.shared())
            }
            _ => None,
        };
        if matches!(message, ConversationMessage::Steer(_)) {
            self.modals.close_picker();
        }
        let sender = self.cx.stores.user_name().to_owned();
        self.update_composer(id, &message);
        let stores = &mut *self.cx.stores;
        let attachments = stores.composers.attachments_mut(&ComposerId::Conversation(id.clone()));
        let enclosures = Enclosures { context: findings, attachments };
        stores.rooms.update(id, message, &sender, enclosures, self.cx.now, self.cx.effects);
    }
}
