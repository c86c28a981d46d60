//! Hands each reply to its owner. No arm is a wildcard, so a new reply does not compile until it has one.
//! A screen gets its replies whether or not it shows, and a modal only while it is open.

use autopilot_protocol::api_error::{ApiResult, ErrorKind};
use autopilot_protocol::backend::Backend;
use autopilot_protocol::client::{
    Connection, FleetReply, LobbyEvent, PushRequest, Reply, Request, RoomEvent,
};
use autopilot_protocol::fleet::Spending;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room::Record;
use autopilot_protocol::session::Started;
use autopilot_protocol::task::Task;

use super::Update;
use crate::bulletin::Bulletin;
use crate::effect::Effect;
use crate::exploring;
use crate::ids::ConversationId;
use crate::modals::share;
use crate::screens::cost::CostScreen;
use crate::screens::replay::ReplayScreen;
use crate::screens::repository::RepositoryScreen;
use crate::screens::settings::{Section, SettingsScreen};
use crate::screens::start::StartScreen;
use crate::screens::timeline::TimelineScreen;
use crate::screens::{Screen, ScreenKind};
use crate::stores::hub_tie::HubTie;
use crate::toast::ToastKind;

impl Update<'_> {
    pub(super) fn on_reply(&mut self, reply: Reply) {
        let cx = &mut self.cx;
        match reply {
            Reply::User(user) => {
                cx.stores.user = Some(user);
                cx.stores.watch_import(cx.effects);
                exploring::greet(cx);
            }
            Reply::RepoSuggestions(result) => {
                if let Some((dialog, suggestions)) = self.modals.new_task_mut().zip(result.as_ref().ok()) {
                    dialog.on_suggestions(suggestions, cx);
                }
                self.screens.get_mut::<StartScreen>().suggestions = Some(result)
            }
            Reply::OwnRepos(result) => self.screens.get_mut::<StartScreen>().own_repos = Some(result),
            Reply::Terminals(result) => self.screens.get_mut::<StartScreen>().on_terminals(result),
            Reply::HubOrdered(result) => {
                if let Some(dialog) = self.modals.quit_mut() {
                    dialog.on_hub_ordered(result, cx.stores);
                }
            }
            Reply::Finding(number, finding) => exploring::on_finding(number, &finding, cx),
            Reply::Inquiry(number, event) => exploring::on_inquiry_event(number, &event, cx),
            Reply::Browsed(ticket, result) => {
                self.screens.get_mut::<RepositoryScreen>().browser.on_reply(ticket, result, cx)
            }
            Reply::Replay(number, event) => {
                self.screens.get_mut::<ReplayScreen>().on_event(number, event, cx)
            }

            Reply::Backends(backends) => self.on_backends(backends),
            Reply::BackendAdded(Ok(backend)) => {
                cx.stores.add_backend(backend, cx.effects);
                self.modals.close_connections();
                self.sidebar.sort_soon();
            }
            Reply::BackendRemoved(Ok(id)) => self.on_backend_removed(&id),
            Reply::BackendAdded(Err(error)) | Reply::BackendRemoved(Err(error)) => {
                if let Some(dialog) = self.modals.connections_mut() {
                    dialog.on_error(error);
                }
            }
            Reply::Lobby(backend, event) => self.on_lobby_event(&backend, event),
            Reply::SignedOut(Ok(())) => self.sign_out(),
            Reply::SignedOut(Err(error)) => {
                cx.toast(ToastKind::Warning, format!("You are still signed in. {}", error.message));
            }
            Reply::OtherRelease(version) => cx.stores.bulletins.post(Bulletin::OtherRelease(version)),

            Reply::RoomCreated(Ok(room)) => {
                let id = cx.stores.rooms.upsert(&BackendId::Local, room);
                self.sidebar.on_room_created(Ok(()));
                self.open_room(id);
            }
            Reply::RoomCreated(Err(error)) => self.sidebar.on_room_created(Err(error)),
            Reply::RoomRenamed(room, result) => self.on_room_renamed(&room, result),
            Reply::RoomDeleted(room, result) => self.on_own_deletion(&room, result),
            Reply::Room(id, event) => cx.stores.rooms.on_socket_event(&id, event, cx.now, cx.effects),
            Reply::SendDelayed(key) => cx.stores.rooms.on_send_delayed(&key),
            Reply::SendHeld(key) => cx.stores.rooms.on_send_held(&key, cx.effects),
            Reply::Sent(key, result) => self.on_sent(&key, result),

            // Without the list, the default agent and the tunnel are still on offer.
            Reply::Programs(result) => cx.stores.launcher.programs = result.unwrap_or_default(),
            Reply::AgentStarted(backend, result) => self.on_agent_started(&backend, result),
            Reply::TakenBack(room, agent, prompt) => {
                self.take_back(&ConversationId::with_agent(room, agent), &prompt)
            }
            Reply::Files(source, files) => cx.stores.composers.on_files(&source, files),
            Reply::Image(number, bytes) => cx.stores.pictures.on_fetched(number, bytes, cx.effects),
            Reply::Menus(room, agent, menus) => {
                cx.stores.rooms.on_menus(&ConversationId::with_agent(room, agent), menus);
            }
            Reply::PastSessions(program, sessions) => cx.stores.launcher.on_past_sessions(&program, sessions),
            Reply::Marked(room, mark, result) => {
                cx.stores.inbox.sender.on_reply(&room, mark, result, &mut cx.stores.rooms, cx.effects)
            }

            Reply::Shared(role, result) => {
                if let Some(dialog) = self.modals.share_mut() {
                    dialog.on_link_made(role, result, cx.effects);
                }
            }
            Reply::Links(result) => {
                if let Some(dialog) = self.modals.share_mut() {
                    dialog.on_links(result);
                }
            }
            Reply::Revoked(id, result) => match (self.modals.share_mut(), result) {
                (Some(dialog), result) => dialog.on_revoked(&id, result, cx.effects),
                (None, Ok(())) => {}
                (None, Err(error)) => cx.toast(ToastKind::Warning, share::not_revoked(&error)),
            },

            Reply::Fleet(reply) => self.on_fleet_reply(reply),
            Reply::History(reply) => self.on_history_reply(reply),
            Reply::Runners(reply) => self.screens.get_mut::<SettingsScreen>().runners.on_reply(reply),
            Reply::Push(setup) => self.screens.get_mut::<SettingsScreen>().notifications.on_reply(setup),
            Reply::Task(reply) => self.on_task_reply(reply),
            Reply::Review(task, reply) => self.on_review_reply(&task, reply),
        }
    }

    fn on_fleet_reply(&mut self, reply: FleetReply) {
        let cx = &mut self.cx;
        match reply {
            FleetReply::Calls(result) => self.screens.get_mut::<TimelineScreen>().on_calls(result, cx),
            FleetReply::Snapshot(room, when, result) => {
                self.screens.get_mut::<TimelineScreen>().on_snapshot(room, when, result, cx);
            }
            // The thread has it all, so a catch-up that fails is not worth an error.
            FleetReply::Digest(room, since, result) => {
                cx.stores.rooms.on_digest(&room, since, result.as_ref().ok(), cx.effects)
            }
            FleetReply::Spending(result) => self.on_spending(result),
            FleetReply::Budget(result) => self.screens.get_mut::<CostScreen>().on_budget_set(result, cx),
            FleetReply::StopAll(result) => self.modals.on_all_stopped(result, cx),
            FleetReply::Rules(result) => self.screens.get_mut::<SettingsScreen>().rules = Some(result),
            FleetReply::Preview(rules, result) => {
                if let Some(editor) = self.modals.rule_editor_mut() {
                    editor.on_preview(&rules, result);
                }
            }
        }
    }

    /// A refused message goes back to its composer, which the user is told of unless they can see it.
    fn on_sent(&mut self, key: &str, result: ApiResult<Option<Record>>) {
        let is_room_gone = result.as_ref().is_err_and(|error| error.kind == ErrorKind::NotFound);
        let Some((id, prompt)) = self.cx.stores.rooms.on_sent(key, result, self.cx.effects) else { return };
        self.take_back(&id, &prompt);
        if is_room_gone && self.cx.stores.rooms.get(&id.room).is_none() {
            return self.cx.stores.bulletins.post(Bulletin::Undelivered(prompt.text));
        }
        let rooms = &self.cx.stores.rooms;
        if !rooms.visible().contains(&id) {
            let task =
                self.cx.stores.tasks.key_of_conversation(&id).and_then(|key| self.cx.stores.tasks.get(key));
            let recipient = task
                .map(Task::name)
                .or(id.agent.as_deref())
                .or(rooms.title(&id.room))
                .unwrap_or("another room");
            let text = format!("Your message to {recipient} was refused. It is back in that composer.");
            self.cx.toast(ToastKind::Warning, text);
        }
    }

    fn on_spending(&mut self, result: ApiResult<Spending>) {
        self.screens.get_mut::<CostScreen>().on_spending(result.as_ref().err());
        let Some(warning) = self.cx.stores.spending.on_reply(result.ok(), self.cx.now, self.cx.effects)
        else {
            return;
        };
        if self.screens.current().kind() != ScreenKind::Cost {
            self.cx.toast(ToastKind::Warning, warning.title.clone());
        }
        if !self.cx.stores.presence.is_active(self.cx.now) {
            self.cx.emit(Effect::Notify(warning));
        }
    }

    fn on_backends(&mut self, backends: Vec<Backend>) {
        self.cx.stores.set_backends(backends, self.cx.effects);
        self.sidebar.sort_soon();
        if let Screen::Room(screen) = self.screens.current_mut()
            && screen
                .has_lost_resumed_room(|backend| !self.cx.stores.backends.contains(backend), self.cx.stores)
        {
            self.show(ScreenKind::Start);
        }
    }

    fn on_backend_removed(&mut self, backend: &BackendId) {
        let was_on_screen = self.cx.stores.rooms.visible().iter().any(|id| id.room.backend == *backend);
        if was_on_screen {
            self.show(ScreenKind::Start);
            self.show_conversations();
        }
        self.cx.stores.remove_backend(backend, self.cx.effects);
        self.sidebar.sort_soon();
    }

    fn on_lobby_event(&mut self, backend: &BackendId, event: LobbyEvent) {
        let stores = &mut *self.cx.stores;
        match event {
            LobbyEvent::Connection(connection) => {
                if connection == Connection::Live {
                    stores.inbox.sender.send_kept(backend, &stores.rooms, self.cx.effects);
                    stores.reviews.on_reconnected(backend);
                    if backend.is_local() {
                        stores.watch_import(self.cx.effects);
                    }
                }
                let is_refused =
                    matches!(&connection, Connection::Closed(error) if error.kind == ErrorKind::Unauthorized);
                stores.backends.health_mut(backend).connection = connection;
                if is_refused && backend.is_local() && stores.hub_tie == HubTie::Page {
                    self.sign_out();
                }
            }
            LobbyEvent::PushDevices(count) => {
                stores.presence_reports.set_wanted(backend, count > 0);
                if let Screen::Settings(screen) = self.screens.current()
                    && screen.section == Section::Notifications
                {
                    self.cx.emit(Request::Push(PushRequest::Setup));
                }
            }
            LobbyEvent::Terms(terms) => stores.backends.set_terms(backend, terms, self.cx.effects),
            LobbyEvent::Changed(room) if stores.is_own_copy(backend, &room.id) => {}
            LobbyEvent::TaskChanged(task) if stores.is_own_copy(backend, &task.room_id) => {}
            LobbyEvent::ClockOffset(offset) => stores.backends.health_mut(backend).clock_offset = offset,
            LobbyEvent::Deleted(name) => self.on_room_deleted(&backend.room(&name), false),
            LobbyEvent::Tasks { mut tasks, is_complete } => {
                tasks.retain(|task| !stores.is_own_copy(backend, &task.room_id));
                if !stores.tasks.are_listed(backend) {
                    self.sidebar.sort_soon();
                }
                stores.tasks.replace(backend, tasks, is_complete);
                if backend.is_local() && std::mem::take(&mut self.home.is_awaited) {
                    self.go_home();
                }
            }
            LobbyEvent::TaskChanged(task) => self.on_task_updated(backend, *task),
            LobbyEvent::TaskDeleted(id) => {
                self.on_task_deleted(&backend.task(&id));
                self.on_history_changed();
            }
            LobbyEvent::Changed(room) => {
                // A newcomer who makes their first room in a terminal should see it without looking for it.
                let is_awaited = stores.rooms.iter().next().is_none()
                    && !stores.import.is_running()
                    && self.modals.top().is_none()
                    && matches!(self.screens.current(), Screen::Start(screen) if screen.query.is_empty());
                let id = stores.update_room(backend, room);
                self.on_rooms_changed(backend);
                if is_awaited {
                    self.open_room(id);
                }
            }
            LobbyEvent::Rooms(rooms) => {
                self.hand_back_drafts_of_missing_rooms(backend, &rooms);
                let stores = &mut *self.cx.stores;
                if *stores.backends.connection(backend) == Connection::Connecting {
                    self.sidebar.sort_soon();
                }
                stores.rooms.replace(backend, rooms, self.cx.effects);
                stores.forget_own_copies(self.cx.effects);
                stores
                    .composers
                    .forget(|id| id.room.backend == *backend && stores.rooms.get(&id.room).is_none());
                self.on_rooms_changed(backend);
                self.open_room_by_name(backend);
                if let Screen::Room(screen) = self.screens.current_mut()
                    && screen.has_lost_resumed_room(|other| other == backend, self.cx.stores)
                {
                    self.show(ScreenKind::Start);
                }
            }
        }
    }

    fn on_rooms_changed(&mut self, backend: &BackendId) {
        if backend.is_local() {
            self.cx.stores.spending.refresh_if_stale(&self.cx.stores.rooms, self.cx.now, self.cx.effects);
            self.screens.current_mut().state_mut().on_hub_changed(&mut self.cx);
        }
    }

    fn on_agent_started(&mut self, backend: &BackendId, result: ApiResult<Started>) {
        let cx = &mut self.cx;
        match (result, self.screens.current_mut()) {
            (Ok(started), screen) => {
                let id = cx.stores.launcher.on_started(backend, started);
                match screen {
                    Screen::Repository(screen) if screen.workbench.is_visible => {
                        screen.work_with(&id, None, cx)
                    }
                    Screen::Room(screen) if screen.room() == Some(&id.room) => cx.stores.rooms.choose(&id),
                    // The user has gone elsewhere meanwhile.
                    _ => {}
                }
            }
            (Err(error), Screen::Room(screen)) => {
                cx.stores.launcher.reset();
                if let Some(room) = screen.room() {
                    cx.stores.rooms.on_event(room, RoomEvent::Refused(error), cx.effects);
                }
            }
            (Err(error), Screen::Repository(_)) => cx.stores.launcher.on_failed(error),
            (Err(error), _) => {
                cx.stores.launcher.reset();
                cx.toast(ToastKind::Warning, error.message);
            }
        }
    }
}
