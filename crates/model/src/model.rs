//! The whole client's state.

mod attending;
mod exploring;
mod overseeing;
mod reading;
mod screens;
mod working;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Role, User};
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::{LobbyNews, Reply, Request};
use autopilot_protocol::repo::Target;

use crate::bulletin::{Bulletin, Bulletins};
use crate::cost::Cost;
use crate::find::Find;
use crate::inbox::{Attention, Inbox};
use crate::launcher::{Launcher, Progress};
use crate::palette::Palette;
use crate::replay::Replay;
use crate::repository::Repository;
use crate::repository::shelf::ExplorationCache;
use crate::room::{RoomMessage, Rooms};
use crate::rules::Rules;
use crate::start::Installation;
use crate::start::Start;
use crate::stopping::Stopping;
use crate::storage::{Appearance, Bookmark, Key, Settings, Stored};
use crate::timeline::{Timeline, TimelineMessage};
use crate::{Effect, Message, ScrollTarget};
use autopilot_protocol::client::{RecordingSource, ReplayNews};
use autopilot_protocol::op::Place;
use exploring::Findings;

/// What to show first.
#[derive(Clone, Debug, Default)]
pub enum Opening {
    /// The room that was open last time, else the start view.
    #[default]
    Resume,
    /// An exploration.
    Explore(Target),
    /// The room with this id.
    Room(String),
    /// The screen with this [`Model::address`].
    Address(String),
    /// A recording.
    Replay(Box<Replay>),
    /// A recording of this name that has yet to be read.
    Recording(String, RecordingSource),
}

/// All that the model needs from the platform, once.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// What to show first.
    pub opening: Opening,
    /// Every value that [`Effect::Store`] kept.
    pub stored: Vec<(String, String)>,
    /// Random text, from which idempotency keys are made.
    pub seed: String,
    /// A theme for this run only.
    pub appearance: Option<Appearance>,
    /// How many milliseconds the user's time zone is ahead of UTC.
    pub utc_offset: i64,
}

/// Which view fills the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// [`Model::start`].
    Start,
    /// [`Model::repository`].
    Repository,
    /// The open one of [`Model::rooms`].
    Room,
    /// [`Model::replay`].
    Replay,
    /// [`Model::inbox`].
    Inbox,
    /// [`Model::timeline`].
    Timeline,
    /// [`Model::cost`].
    Cost,
    /// [`Model::rules`].
    Settings,
}

/// The client's state. Views read it; only [`Model::update`] changes it.
#[derive(Debug)]
pub struct Model {
    /// Which view shows.
    pub screen: Screen,
    /// The start view.
    pub start: Start,
    /// The last exploration.
    pub repository: Option<Repository>,
    /// What waits for the user.
    pub inbox: Inbox,
    /// Every agent's calls.
    pub timeline: Timeline,
    /// What they spent.
    pub cost: Cost,
    /// The user's rules.
    pub rules: Rules,
    /// "Stop all", while its dialog is open.
    pub stopping: Option<Stopping>,
    /// What is wrong with the client itself.
    pub bulletins: Bulletins,
    /// Starting agents.
    pub launcher: Launcher,
    /// The rooms.
    pub rooms: Rooms,
    /// The recording, if one was opened.
    pub replay: Option<Box<Replay>>,
    /// The user, once known.
    pub user: Option<User>,
    /// The user's choices.
    pub settings: Settings,
    /// Whether the sidebar covers a narrow screen.
    pub is_sidebar_open: bool,
    /// How many milliseconds the user's time zone is ahead of UTC.
    pub utc_offset: i64,
    /// The search in the thread on screen, while its bar is open.
    pub find: Option<Find>,
    /// The command palette, while it is open.
    pub palette: Option<Palette>,
    /// Whether the list of shortcuts is open.
    pub shows_shortcuts: bool,
    /// Whether frame times show.
    pub shows_frame_times: bool,
    /// The last passing word to the user, such as what a copy came to, and when.
    pub receipt: Option<(Result<String, String>, Timestamp)>,
    /// The last entry that a screen reader was told of, once the thread on screen has loaded.
    announced: Option<Option<Place>>,
    appearance_for_this_run: Option<Appearance>,
    attention: Attention,
    shelf: ExplorationCache,
    opening: Opening,
    /// The room that was open last time, until the backend has said whether it still exists.
    resumed_room: Option<String>,
}

impl Model {
    /// The state before [`Message::Started`].
    pub fn new(launch: Launch) -> Self {
        let mut stored = Stored::load(&launch.stored);
        Self {
            screen: Screen::Start,
            start: Start::default(),
            repository: None,
            settings: std::mem::take(&mut stored.settings),
            launcher: Launcher::default(),
            inbox: Inbox::default(),
            timeline: Timeline::default(),
            cost: Cost::default(),
            rules: Rules::default(),
            stopping: None,
            bulletins: Bulletins::default(),
            attention: Attention::default(),
            shelf: std::mem::take(&mut stored.shelf),
            rooms: Rooms::new(stored, launch.seed),
            replay: None,
            user: None,
            is_sidebar_open: false,
            find: None,
            palette: None,
            shows_shortcuts: false,
            shows_frame_times: false,
            receipt: None,
            announced: None,
            utc_offset: launch.utc_offset,
            appearance_for_this_run: launch.appearance,
            opening: launch.opening,
            resumed_room: None,
        }
    }

    /// The chosen theme. `None` follows the system.
    pub fn appearance(&self) -> Option<Appearance> {
        self.appearance_for_this_run.or(self.settings.appearance)
    }

    /// What the user's key may do. Until that is known, nothing is withheld.
    pub fn role(&self) -> Role {
        self.user.as_ref().and_then(|user| user.role).unwrap_or(Role::Operator)
    }

    /// Whether the view on screen has all that it asked for.
    pub fn is_settled(&self) -> bool {
        self.rooms.is_settled()
            && match self.screen {
                Screen::Start => {
                    self.start.places.is_some() && self.start.own.is_some() && self.start.terminals.is_some()
                }
                Screen::Repository => {
                    self.repository.as_ref().is_some_and(|repository| !repository.is_working())
                        && self.launcher.progress != Progress::Starting
                }
                Screen::Replay => self.replay.as_ref().is_none_or(|replay| replay.progress.is_none()),
                Screen::Timeline => self.timeline.is_settled(),
                Screen::Cost => self.cost.spending.is_some() || self.cost.trouble.is_some(),
                Screen::Settings => self.rules.book.is_some(),
                Screen::Room | Screen::Inbox => true,
            }
    }

    /// Applies `message` at the time `now`.
    pub fn update(&mut self, message: Message, now: Timestamp) -> Vec<Effect> {
        let settings = self.settings.clone();
        let mut effects = Vec::new();
        // A flood of one room's records changes nothing in the inbox, which goes by the room list.
        let may_change_inbox = !matches!(
            &message,
            Message::Op(_)
                | Message::Timeline(TimelineMessage::Hover(_))
                | Message::Room(RoomMessage::Scrolled(_))
        ) && !matches!(&message, Message::Reply(reply) if matches!(**reply, Reply::Room(..) | Reply::Replay(..)));
        if message.is_from_user() {
            self.attention.last_input_at = now;
        }
        let (may_change_thread, thread) =
            (matches!(message, Message::Op(_) | Message::Reply(_)), self.thread_name());
        self.handle(message, now, &mut effects);
        if self.thread_name() != thread {
            (self.find, self.announced) = (None, None);
        } else if may_change_thread {
            self.notice_thread(now, &mut effects);
        }
        self.rooms.notice_visit(now, &mut effects);
        if may_change_inbox {
            self.review_inbox(now, &mut effects);
        }
        if self.screen != Screen::Replay {
            self.settings.open_room = self.rooms.open.as_ref().map(|room| room.id.clone());
            let repository = self.repository.as_ref().filter(|repository| {
                self.screen == Screen::Repository && repository.exploration.repo.is_some()
            });
            self.settings.open_repository = repository.map(|repository| repository.target.clone());
        }
        if self.settings != settings {
            effects.push(Key::Settings.store(&self.settings));
        }
        effects
    }

    fn handle(&mut self, message: Message, now: Timestamp, effects: &mut Vec<Effect>) {
        match message {
            Message::Started => self.begin(now, effects),
            Message::Reply(reply) => self.hear(*reply, now, effects),
            Message::Op(op) => {
                if let Some(conversation) = self.conversation_mut() {
                    conversation.apply(op);
                }
            }
            Message::ShowStart => self.show_start(effects),
            Message::QueryChanged(query) => {
                self.start.set_query(query);
                effects.push(Effect::Scroll(ScrollTarget::Choice(0)));
            }
            Message::MoveSelection(step) => {
                self.start.move_selection(step);
                effects.push(Effect::Scroll(ScrollTarget::Choice(self.start.selected)));
            }
            Message::SubmitQuery => {
                if let Some(offer) = self.start.submit() {
                    self.handle(offer.message(), now, effects);
                }
            }
            Message::Explore(target) => self.explore(target, Findings::Stored, now, effects),
            Message::Refresh => {
                if let Some(target) = self.repository.as_ref().map(|repository| repository.target.clone()) {
                    self.explore(target, Findings::Fresh, now, effects);
                }
            }
            Message::QuestionChanged(draft) => self.change_question(draft, effects),
            Message::Ask => self.ask(now, effects),
            Message::Launch(message) => self.launch(message, now, effects),
            Message::ShowRepository => self.show(Screen::Repository, effects),
            Message::ShowReplay(index) => {
                if let Some(replay) = self.replay.as_mut().filter(|replay| index < replay.threads.len()) {
                    replay.shown = index;
                    self.show(Screen::Replay, effects);
                }
            }
            Message::OpenRecording(name, source) => self.open_recording(name, source, effects),
            Message::InstallHooks => {
                self.start.installation = Some(Installation::Asked);
                effects.push(Request::InstallHooks.into());
            }
            Message::Focused(is_focused) => {
                self.attention.is_away = !is_focused;
                self.rooms.attend(is_focused, now, effects);
            }
            Message::Timeline(message) => self.use_timeline(message, now, effects),
            Message::Bulletin(bulletin) => self.bulletins.update(bulletin),
            Message::Cost(message) => self.use_cost(message, effects),
            Message::Rule(message) => self.use_rules(message, now, effects),
            Message::StopAll(stopping) => self.stop_all(stopping, effects),
            Message::Inbox(message) => self.attend(message, now, effects),
            Message::ShowOverlay => self.show_overlay(true, now),
            Message::HideOverlay => self.show_overlay(false, now),
            Message::Disclose(place, disclosure) => {
                if let Some(conversation) = self.conversation_mut() {
                    conversation.thread.disclose(place, disclosure);
                }
            }
            Message::JumpToLatest => effects.push(Effect::Scroll(ScrollTarget::Thread(None))),
            Message::Copy(text) => self.copy(text.to_string(), "Copied", now, effects),
            Message::CopyExcerpt(spots) => self.copy_excerpt(&spots, now, effects),
            Message::Save(text) => effects.push(Effect::Save(text.to_string())),
            Message::Saved(outcome) => self.give_receipt(
                outcome
                    .map(|place| format!("Saved as {place}"))
                    .map_err(|cause| format!("Not saved: {cause}")),
                now,
                effects,
            ),
            Message::Find(message) => self.find(message, now, effects),
            Message::Palette(message) => {
                let command = self.use_palette(message);
                effects.extend(
                    self.palette
                        .as_ref()
                        .map(|palette| Effect::Scroll(ScrollTarget::Command(palette.selected))),
                );
                command.into_iter().for_each(|command| self.handle(command, now, effects));
            }
            Message::ShowShortcuts(is_shown) => self.shows_shortcuts = is_shown,
            Message::ShowFrameTimes(are_shown) => self.shows_frame_times = are_shown,
            Message::Recall(step) => self.recall(step, now, effects),
            Message::SetAppearance(appearance) => {
                (self.settings.appearance, self.appearance_for_this_run) = (Some(appearance), None)
            }
            Message::ShowSidebar(is_open) => self.is_sidebar_open = is_open,
            Message::Room(RoomMessage::Open(id)) => self.open_room(&id, effects),
            Message::Room(message) => self.update_room(message, now, effects),
        }
    }

    fn open_recording(
        &mut self,
        name: String,
        source: Result<RecordingSource, String>,
        effects: &mut Vec<Effect>,
    ) {
        let mut replay = Replay::reading(self.replay.as_ref().map_or(1, |last| last.number + 1), name);
        match source {
            Ok(source) => effects.push(Request::Replay(replay.number, source).into()),
            Err(cause) => replay.hear(ReplayNews::Failed(cause)),
        }
        self.replay = Some(Box::new(replay));
        self.show(Screen::Replay, effects);
        effects.push(Effect::Scroll(ScrollTarget::Thread(None)));
    }

    fn user_name(&self) -> &str {
        self.user.as_ref().and_then(User::display_name).unwrap_or("me")
    }

    fn update_room(&mut self, message: RoomMessage, now: Timestamp, effects: &mut Vec<Effect>) {
        let sender = self.user_name().to_owned();
        if message == RoomMessage::Send {
            let context = self.context();
            return self.rooms.send_draft(&sender, context, now, effects);
        }
        // The field for a room's name is in the sidebar.
        self.is_sidebar_open |= matches!(&message, RoomMessage::Name(Some(name)) if name.is_empty());
        self.rooms.update(message, &sender, &mut self.settings, effects);
    }

    fn show_overlay(&mut self, is_shown: bool, now: Timestamp) {
        match &mut self.repository {
            Some(repository) if is_shown => {
                repository.overlay.show(self.user.as_ref().and_then(User::display_name), now)
            }
            Some(repository) => repository.overlay.hide(now),
            None => {}
        }
    }

    fn begin(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        self.attention.began_at = now;
        self.rooms.begin(effects);
        match (std::mem::take(&mut self.opening), self.settings.open_room.clone()) {
            (Opening::Explore(target), _) => return self.explore(target, Findings::Stored, now, effects),
            (Opening::Replay(replay), _) => (self.replay, self.screen) = (Some(replay), Screen::Replay),
            (Opening::Recording(name, source), _) => self.open_recording(name, Ok(source), effects),
            (Opening::Address(address), _) => self.handle(self.way_to(&address), now, effects),
            (Opening::Room(id), _) => self.open_room(&id, effects),
            (Opening::Resume, room) if let Some(target) = self.settings.open_repository.clone() => {
                self.explore(target, Findings::Stored, now, effects);
                if let Some(room) = room {
                    self.show_workbench(now, effects);
                    self.rooms.enter(&room, &self.settings, effects);
                }
                return;
            }
            (Opening::Resume, Some(id)) => {
                self.resumed_room = Some(id.clone());
                self.open_room(&id, effects);
            }
            (Opening::Resume, None) => self.show_start(effects),
        }
        effects.push(Request::User { offline: true }.into());
    }

    fn hear(&mut self, reply: Reply, now: Timestamp, effects: &mut Vec<Effect>) {
        match reply {
            Reply::User(user) => {
                self.user = Some(user);
                self.greet(now, effects);
            }
            Reply::Fleet(news) => self.hear_fleet(news, now, effects),
            Reply::OtherRelease(version) => self.bulletins.update(Some(Bulletin::OtherRelease(version))),
            Reply::Places(places) => self.start.places = Some(places),
            Reply::OwnRepos(repos) => self.start.own = Some(repos),
            Reply::Finding(number, finding) => self.hear_finding(number, &finding, now, effects),
            Reply::Terminals(outcome) => self.start.hear_terminals(outcome),
            Reply::Replay(number, news) => {
                if let Some(replay) = self.replay.as_mut().filter(|replay| replay.number == number) {
                    // A long one shows from its start, which stands still while the rest is read.
                    let is_long = replay.progress == Some(0.0) && matches!(news, ReplayNews::Piece(_, ..0.5));
                    let start = Bookmark { place: Default::default(), row: 0, offset: 0.0 };
                    effects.extend(
                        (is_long && self.screen == Screen::Replay)
                            .then_some(Effect::Scroll(ScrollTarget::Thread(Some(start)))),
                    );
                    replay.hear(news);
                }
            }
            Reply::Clue(number, clue) => self.hear_clue(number, clue, now, effects),
            // Without the list, the default agent and the tunnel are still on offer.
            Reply::Programs(programs) => self.launcher.programs = programs.unwrap_or_default(),
            Reply::AgentStarted(outcome) => self.agent_started(outcome, now, effects),
            reply => {
                // A newcomer who makes their first room in a terminal should see it without looking for it.
                let is_waiting =
                    self.screen == Screen::Start && self.start.query.is_empty() && self.rooms.list.is_empty();
                let to_open = match &reply {
                    Reply::RoomCreated(Ok(room)) => Some(room.id.clone()),
                    Reply::Lobby(_, LobbyNews::Changed(room)) if is_waiting => Some(room.id.clone()),
                    _ => None,
                };
                let resumed = self.resumed_room.take_if(|room| match (&reply, locate(room).0) {
                    (Reply::Lobby(backend, LobbyNews::Rooms(_)), own) => backend == own,
                    (Reply::Backends(backends), own) => {
                        !own.is_empty() && backends.iter().all(|backend| backend.id != own)
                    }
                    _ => false,
                });
                let leaves = matches!((&reply, &self.rooms.open), (Reply::BackendRemoved(Ok(id)), Some(room)) if locate(&room.id).0 == id);
                let is_of_own_hub = matches!(&reply, Reply::Lobby(backend, LobbyNews::Rooms(_) | LobbyNews::Changed(_)) if backend.is_empty());
                self.rooms.hear(reply, &self.settings, effects);
                if is_of_own_hub {
                    self.notice_fleet(now, effects);
                }
                if leaves
                    || resumed.is_some()
                        && resumed == self.settings.open_room
                        && self.rooms.open_name().is_none()
                {
                    self.show_start(effects);
                }
                if let Some(id) = to_open {
                    self.open_room(&id, effects);
                }
            }
        }
    }
}
