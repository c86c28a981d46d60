//! The whole client's state.

use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::repo::Target;

use crate::announcer::Announcer;
use crate::calendar::{Calendar, TimeZone};
use crate::command::{self, Command, Situation};
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::find::Find;
use crate::hit_visit::HitVisit;
use crate::home::Home;
use crate::ids::{ConversationId, ThreadId};
use crate::keys::Keystroke;
use crate::location::{Address, Location};
use crate::message::Message;
use crate::modals::palette::{Palette, PaletteItem};
use crate::modals::{Modal, Modals};
use crate::opening::Opening;
use crate::repository::Repository;
use crate::screens::Screens;
use crate::sidebar::Sidebar;
use crate::storage::{Appearance, Stored};
use crate::stores::Stores;
use crate::update::Update;

/// All that the model needs from the platform, once.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub opening: Opening,
    /// Every value that [`Effect::Store`] kept.
    pub stored: Vec<(String, String)>,
    /// Random text, from which idempotency keys are made.
    pub seed: String,
    /// A theme for this run only.
    pub appearance: Option<Appearance>,
    /// How many milliseconds the user's time zone is ahead of UTC.
    pub utc_offset: i64,
    /// Without it, days are counted as if that offset had always held.
    pub time_zone: Option<TimeZone>,
}

/// The client's state. Views read it, and [`Model::update`] changes it.
#[derive(Debug)]
pub struct Model {
    pub stores: Stores,
    /// The last exploration. It is a store too, and is a field of its own because embedders name it.
    pub repository: Option<Repository>,
    pub screens: Screens,
    pub modals: Modals,
    pub sidebar: Sidebar,
    /// The search in the focused thread, while its bar is open.
    pub find: Option<Find>,
    /// Present while the screen is one that a hit of the search screen led to.
    pub hit_visit: Option<HitVisit>,
    announcer: Announcer,
    opening: Opening,
    home: Home,
}

impl Model {
    /// The state before [`Message::Started`].
    pub fn new(launch: Launch) -> Self {
        let stored = Stored::new(&launch.stored, &launch.seed);
        let calendar = Calendar::new(launch.time_zone, launch.utc_offset);
        Self {
            stores: Stores::load(&stored, launch.seed, launch.appearance, calendar),
            repository: None,
            screens: Screens::default(),
            modals: Modals::default(),
            sidebar: Sidebar::default(),
            find: None,
            hit_visit: None,
            announcer: Announcer::default(),
            opening: launch.opening,
            home: Home::default(),
        }
    }

    /// For a screen that shows one pane at a time, and so opens on the task list.
    #[must_use]
    pub fn with_narrow_screen(self, is_narrow: bool) -> Self {
        Self { home: Home { is_narrow, ..self.home }, ..self }
    }

    /// Applies `message` at the time `now`.
    pub fn update(&mut self, message: Message, now: Timestamp) -> Vec<Effect> {
        let mut effects = Vec::new();
        let cx = Context {
            stores: &mut self.stores,
            repository: &mut self.repository,
            now,
            effects: &mut effects,
        };
        let update = Update {
            cx,
            screens: &mut self.screens,
            modals: &mut self.modals,
            sidebar: &mut self.sidebar,
            find: &mut self.find,
            hit_visit: &mut self.hit_visit,
            announcer: &mut self.announcer,
            opening: &mut self.opening,
            home: &mut self.home,
        };
        update.run(message);
        effects
    }

    /// The chosen theme. `None` follows the system.
    pub fn appearance(&self) -> Option<Appearance> {
        self.stores.preferences.appearance()
    }

    /// The screen's part of the window's title.
    pub fn title(&self) -> Option<String> {
        self.screens.current().state().title(self.shared())
    }

    /// Whether the screen's address only refines `before`, as marking lines or filtering a list does.
    pub fn refines_address(&self, before: &str) -> bool {
        let addresses = Address::parse(before).zip(Address::parse(&self.screens.address()));
        addresses.is_some_and(|(before, now)| {
            // The hub gives a file's path from the top of the repository, where a card gave the whole.
            let was_whole = matches!(&before.location, Location::Path { path, .. } if path.starts_with('/'));
            let is_resolved = was_whole && matches!(now.location, Location::Path { .. });
            before.repository == now.repository
                && (is_resolved || before.location.is_same_page(&now.location))
        })
    }

    /// Whether the screen has all that it asked for.
    pub fn is_settled(&self) -> bool {
        self.stores.is_settled() && self.screens.current().state().is_settled(self.shared())
    }

    /// The thread that finding and copying apply to.
    pub fn focused_thread(&self) -> Option<ThreadId> {
        self.screens.current().state().focused_thread(self.shared())
    }

    /// The conversation that commands apply to.
    pub fn focused_conversation(&self) -> Option<ConversationId> {
        self.screens.focused_conversation(self.shared())
    }

    pub fn focused_task(&self) -> Option<TaskKey> {
        self.screens.focused_task(self.shared())
    }

    /// The repository in which a new agent would work.
    pub fn workplace(&self) -> Option<Target> {
        self.screens.workplace(self.shared())
    }

    /// The command that a key stands for now.
    pub fn command_for(&self, keystroke: Keystroke) -> Option<Command> {
        command::for_keystroke(keystroke, &self.situation())
    }

    /// What `palette` offers now.
    pub fn palette_items(&self, palette: &Palette) -> Vec<PaletteItem> {
        palette.items(&self.situation(), &self.stores)
    }

    fn situation(&self) -> Situation {
        Situation {
            layer: self.modals.layer(),
            is_in_review_dialog: matches!(self.modals.top(), Some(Modal::Review(_))),
            is_finding: self.find.is_some(),
            is_naming_room: self.sidebar.new_room_name.is_some(),
            ..Situation::new(&self.screens, self.shared())
        }
    }

    fn shared(&self) -> Shared<'_> {
        Shared { stores: &self.stores, repository: self.repository.as_ref() }
    }
}
