//! The whole client's state.

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Role, User};
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::{LobbyNews, Reply, Request};
use autopilot_protocol::explore::Finding;
use autopilot_protocol::repo::Target;

use crate::conversation::Conversation;
use crate::replay::Replay;
use crate::repository::Repository;
use crate::room::{RoomMessage, Rooms};
use crate::start::Start;
use crate::storage::{Appearance, Key, Settings, Stored};
use crate::{Effect, Message, ScrollTarget};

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
    /// A recording.
    Replay(Box<Replay>),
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
    appearance_for_this_run: Option<Appearance>,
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
            rooms: Rooms::new(stored, launch.seed),
            replay: None,
            user: None,
            is_sidebar_open: false,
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
                Screen::Start => self.start.places.is_some() && self.start.own.is_some(),
                Screen::Repository => {
                    self.repository.as_ref().is_some_and(|repository| !repository.intro.is_working())
                }
                Screen::Room | Screen::Replay => true,
            }
    }

    /// Applies `message` at the time `now`.
    pub fn update(&mut self, message: Message, now: Timestamp) -> Vec<Effect> {
        let settings = self.settings.clone();
        let mut effects = Vec::new();
        self.handle(message, now, &mut effects);
        if self.screen != Screen::Replay {
            self.settings.open_room = self.rooms.open.as_ref().map(|room| room.id.clone());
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
                if let Some(conversation) = self.conversation() {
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
                if let Some(target) = self.start.submit() {
                    self.explore(target, now, effects);
                }
            }
            Message::Explore(target) => self.explore(target, now, effects),
            Message::ShowRepository => self.show(Screen::Repository, effects),
            Message::ShowReplay(index) => {
                if let Some(replay) = self.replay.as_mut().filter(|replay| index < replay.threads.len()) {
                    replay.shown = index;
                    self.show(Screen::Replay, effects);
                }
            }
            Message::OpenFile(name, bytes) => {
                self.replay = Some(Box::new(Replay::of_file(&name, &bytes)));
                self.show(Screen::Replay, effects);
                effects.push(Effect::Scroll(ScrollTarget::Thread(None)));
            }
            Message::ShowOverlay | Message::HideOverlay => {
                let Some(Repository { overlay, .. }) = &mut self.repository else { return };
                if message == Message::ShowOverlay {
                    overlay.show(self.user.as_ref().and_then(User::display_name), now);
                } else {
                    overlay.hide(now);
                }
            }
            Message::Disclose(place, disclosure) => {
                if let Some(conversation) = self.conversation() {
                    conversation.thread.disclose(place, disclosure);
                }
            }
            Message::JumpToLatest => effects.push(Effect::Scroll(ScrollTarget::Thread(None))),
            Message::Copy(text) => effects.push(Effect::Copy(text)),
            Message::SetAppearance(appearance) => {
                (self.settings.appearance, self.appearance_for_this_run) = (Some(appearance), None)
            }
            Message::ShowSidebar(is_open) => self.is_sidebar_open = is_open,
            Message::Room(RoomMessage::Open(id)) => self.open_room(&id, effects),
            Message::Room(message) => {
                let sender = self.user.as_ref().and_then(User::display_name).unwrap_or("me");
                self.rooms.update(message, sender, &mut self.settings, now, effects);
            }
        }
    }

    fn begin(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        self.rooms.begin(effects);
        match (std::mem::take(&mut self.opening), self.settings.open_room.clone()) {
            (Opening::Explore(target), _) => return self.explore(target, now, effects),
            (Opening::Replay(replay), _) => (self.replay, self.screen) = (Some(replay), Screen::Replay),
            (Opening::Room(id), _) => self.open_room(&id, effects),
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
            Reply::Places(places) => self.start.places = Some(places),
            Reply::OwnRepos(repos) => self.start.own = Some(repos),
            Reply::Finding(number, finding) => {
                let Some(repository) =
                    self.repository.as_mut().filter(|repository| repository.number == number)
                else {
                    return;
                };
                repository.absorb(&finding, now);
                if matches!(finding, Finding::Metadata(_)) {
                    effects.push(Request::Remember(repository.target.clone()).into());
                }
            }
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
                self.rooms.hear(reply, &self.settings, effects);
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

    fn show(&mut self, screen: Screen, effects: &mut Vec<Effect>) {
        (self.screen, self.is_sidebar_open) = (screen, false);
        if screen != Screen::Room {
            self.rooms.leave(effects);
        }
    }

    fn show_start(&mut self, effects: &mut Vec<Effect>) {
        self.show(Screen::Start, effects);
        effects.extend([Request::Places.into(), Request::OwnRepos.into()]);
    }

    fn open_room(&mut self, id: &str, effects: &mut Vec<Effect>) {
        self.show(Screen::Room, effects);
        self.rooms.enter(id, &self.settings, effects);
    }

    fn explore(&mut self, target: Target, now: Timestamp, effects: &mut Vec<Effect>) {
        self.show(Screen::Repository, effects);
        self.start.set_query(String::new());
        // The greeting waits for the name. A folder must work with no network, so it asks nobody but the hub.
        effects.push(Request::User { offline: matches!(target, Target::Folder(_)) }.into());
        let mut repository =
            Repository::new(self.repository.as_ref().map_or(1, |last| last.number + 1), target);
        repository.overlay.show(self.user.as_ref().and_then(User::display_name), now);
        self.repository = Some(repository);
    }

    fn greet(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some(repository) = &mut self.repository else { return };
        if repository.greet(self.user.as_ref().and_then(User::display_name), now) {
            effects.push(Request::Explore(repository.number, repository.target.clone()).into());
        }
    }

    fn conversation(&mut self) -> Option<&mut Conversation> {
        match self.screen {
            Screen::Start => None,
            Screen::Repository => {
                self.repository.as_mut().map(|repository| &mut repository.overlay.conversation)
            }
            Screen::Room => self.rooms.open.as_mut().map(|room| &mut room.conversation),
            Screen::Replay => {
                self.replay.as_mut().map(|replay| &mut replay.threads[replay.shown].conversation)
            }
        }
    }
}
