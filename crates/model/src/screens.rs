//! What fills the window. Each screen is a module with its own state, its own `Message`, and an `update` that
//! may return an [`Action`] for the application.

pub mod cost;
pub mod inbox;
pub mod replay;
pub mod repository;
pub mod room;
pub mod search;
pub mod settings;
pub mod start;
mod state;
pub mod task;
pub mod tasks;
pub mod timeline;

use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::repo::Target;

use crate::action::Action;
use crate::context::{Context, Shared};
use crate::ids::{ConversationId, ThreadId};
use crate::repository::Repository;
use crate::stores::Stores;
use crate::thread::Thread;
use state::{ScreenState, screens};

screens! {
    Cost(cost::CostScreen, cost::Message),
    Inbox(inbox::InboxScreen, inbox::Message),
    Replay(replay::ReplayScreen, replay::Message),
    Repository(repository::RepositoryScreen, repository::Message),
    Room(room::RoomScreen, room::Message),
    Search(search::SearchScreen, search::Message),
    Settings(settings::SettingsScreen, settings::Message),
    Start(start::StartScreen, start::Message),
    Task(task::TaskScreen, task::Message),
    Tasks(tasks::TasksScreen, tasks::Message),
    Timeline(timeline::TimelineScreen, timeline::Message),
}

/// The state that one variant of [`Screen`] holds.
pub trait Variant: Sized {
    const KIND: ScreenKind;

    fn of(screen: &Screen) -> Option<&Self>;

    fn of_mut(screen: &mut Screen) -> Option<&mut Self>;
}

/// The screen that shows, and the others as they were left.
#[derive(Debug)]
pub struct Screens {
    current: Screen,
    /// At most one of each kind, and never of the current kind.
    parked: Vec<Screen>,
}

impl Default for Screens {
    fn default() -> Self {
        Self { current: Screen::new(ScreenKind::Start), parked: Vec::new() }
    }
}

impl Screens {
    pub fn current(&self) -> &Screen {
        &self.current
    }

    /// A screen's state, showing or not, if it has been used.
    pub fn get<S: Variant>(&self) -> Option<&S> {
        S::of(&self.current).or_else(|| self.parked.iter().find_map(S::of))
    }

    /// The name by which a browser comes back to the current screen, such as `/room/ID`.
    pub fn address(&self) -> String {
        self.current.state().address()
    }

    pub(crate) fn current_mut(&mut self) -> &mut Screen {
        &mut self.current
    }

    /// A screen's state, which is made if this is its first use.
    pub(crate) fn get_mut<S: Variant>(&mut self) -> &mut S {
        if self.current.kind() == S::KIND {
            return S::of_mut(&mut self.current).expect("a kind names one variant");
        }
        S::of_mut(parked_mut(&mut self.parked, S::KIND)).expect("a kind names one variant")
    }

    pub(crate) fn show(&mut self, kind: ScreenKind, cx: &mut Context<'_>) {
        if self.current.kind() != kind {
            self.current.state_mut().leave();
            std::mem::swap(&mut self.current, parked_mut(&mut self.parked, kind));
        }
        self.current.state_mut().enter(cx);
    }

    /// The screen at `address`, if it has anything to show.
    pub(crate) fn at_address(&mut self, address: &str, shared: Shared<'_>) -> Option<ScreenKind> {
        if self.current.state().address() == address {
            return Some(self.current.kind());
        }
        let mut others = ScreenKind::ALL.iter().copied().filter(|kind| *kind != self.current.kind());
        others.find(|kind| {
            let screen = parked_mut(&mut self.parked, *kind).state();
            screen.address() == address && screen.has_content(shared)
        })
    }

    pub(crate) fn focused_conversation(&self, shared: Shared<'_>) -> Option<ConversationId> {
        self.current.state().conversations(shared).into_iter().next()
    }

    /// The task that is on screen.
    pub(crate) fn focused_task(&self, shared: Shared<'_>) -> Option<TaskKey> {
        shared.stores.tasks.key_of_conversation(&self.focused_conversation(shared)?).cloned()
    }

    /// The repository in which a new agent would work.
    pub(crate) fn workplace(&self, shared: Shared<'_>) -> Option<Target> {
        if self.current.kind() == ScreenKind::Repository {
            return Some(shared.repository?.target.clone());
        }
        let id = self.focused_conversation(shared).filter(|id| id.room.backend.is_local())?;
        shared.stores.rooms.get(&id.room)?.repository.as_ref()?.parse().ok()
    }

    /// Finds a thread with whoever owns it.
    pub(crate) fn thread_mut<'a>(
        &'a mut self,
        id: &ThreadId,
        stores: &'a mut Stores,
        repository: &'a mut Option<Repository>,
    ) -> Option<&'a mut Thread> {
        let conversation = match id {
            ThreadId::Conversation(id) => return stores.rooms.thread_mut(id),
            ThreadId::Overlay(_) => &mut repository.as_mut()?.overlay.conversation,
            ThreadId::Replay { index, .. } => {
                let replay = self.get_mut::<replay::ReplayScreen>().replay.as_mut()?;
                &mut replay.threads.get_mut(*index)?.conversation
            }
            ThreadId::Snapshot => {
                &mut self.get_mut::<timeline::TimelineScreen>().snapshot.as_mut()?.conversation
            }
        };
        Some(&mut conversation.thread)
    }
}

fn parked_mut(parked: &mut Vec<Screen>, kind: ScreenKind) -> &mut Screen {
    let index = parked.iter().position(|screen| screen.kind() == kind).unwrap_or_else(|| {
        parked.push(Screen::new(kind));
        parked.len() - 1
    });
    &mut parked[index]
}
