//! The state that does not belong to one screen: what the backends said, by id, and what the user left there.

pub mod backends;
pub mod hub_tie;
pub mod import;
pub mod inbox;
pub mod launcher;
pub mod pictures;
pub mod preferences;
mod presence;
mod presence_reports;
pub mod reviews;
pub mod rooms;
pub mod runners;
pub mod spending;
pub mod task_draft;
pub mod tasks;

use autopilot_protocol::Timestamp;
use autopilot_protocol::about::Capability;
use autopilot_protocol::access::{Role, User};
use autopilot_protocol::backend::Backend;
use autopilot_protocol::ids::{BackendId, RoomId, TaskKey};
use autopilot_protocol::inbox::Standing;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::Task;

use crate::bulletin::{Bulletin, Bulletins};
use crate::calendar::Calendar;
use crate::composer::Composers;
use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::people::UNNAMED_SENDER;
use crate::repository::cache::ExplorationCache;
use crate::storage::{Appearance, Stored};
use crate::toast::Toast;
use backends::Backends;
use hub_tie::HubTie;
use import::ImportStore;
use inbox::{Inbox, InboxItem, ItemId};
use launcher::Launcher;
use pictures::Pictures;
use preferences::Preferences;
use presence::Presence;
use presence_reports::PresenceReports;
use reviews::Reviews;
use rooms::Rooms;
use runners::RunnerRoom;
use spending::SpendingStore;
use task_draft::TaskDraftStore;
use tasks::Tasks;

#[derive(Debug)]
pub struct Stores {
    pub backends: Backends,
    pub rooms: Rooms,
    pub composers: Composers,
    pub pictures: Pictures,
    pub tasks: Tasks,
    pub reviews: Reviews,
    pub task_draft: TaskDraftStore,
    pub inbox: Inbox,
    pub spending: SpendingStore,
    pub import: ImportStore,
    pub launcher: Launcher,
    pub preferences: Preferences,
    pub bulletins: Bulletins,
    pub hub_tie: HubTie,
    /// The latest. Its view decides when it has been up long enough.
    pub toast: Option<Toast>,
    /// `None` until the hub has said.
    pub user: Option<User>,
    /// Whether this is a page whose key was revoked.
    pub is_signed_out: bool,
    pub calendar: Calendar,
    pub(crate) explorations: ExplorationCache,
    pub(crate) presence: Presence,
    pub(crate) presence_reports: PresenceReports,
}

impl Stores {
    pub(crate) fn load(
        stored: &Stored<'_>,
        seed: String,
        appearance: Option<Appearance>,
        calendar: Calendar,
    ) -> Self {
        let preferences = Preferences::load(stored, appearance);
        Self {
            backends: Backends::load(stored),
            task_draft: TaskDraftStore::load(stored, seed.clone()),
            rooms: Rooms::load(stored, seed, preferences.shows_inline_events()),
            tasks: Tasks::load(stored),
            reviews: Reviews::load(stored),
            composers: Composers::load(stored),
            pictures: Pictures::default(),
            inbox: Inbox::default(),
            spending: SpendingStore::new(calendar.clone()),
            import: ImportStore::default(),
            launcher: Launcher::default(),
            preferences,
            bulletins: Bulletins::load(stored),
            hub_tie: HubTie::default(),
            toast: None,
            user: None,
            is_signed_out: false,
            calendar,
            explorations: ExplorationCache::load(stored),
            presence: Presence::default(),
            presence_reports: PresenceReports::default(),
        }
    }

    /// What the user's key may do. Until that is known, nothing is withheld.
    pub fn role(&self) -> Role {
        self.user.as_ref().and_then(|user| user.role).unwrap_or(Role::Operator)
    }

    pub fn is_operator(&self) -> bool {
        self.role() == Role::Operator
    }

    /// The same on a backend, whose connection may have a lesser key.
    pub fn role_on(&self, backend: &BackendId) -> Role {
        self.backends.role(backend).map_or(self.role(), |role| role.min(self.role()))
    }

    pub fn operates(&self, backend: &BackendId) -> bool {
        self.role_on(backend) == Role::Operator
    }

    /// Whether the user may use this part of their own hub, which a team hub may lack.
    pub fn can_use(&self, capability: Capability) -> bool {
        self.is_operator() && self.backends.hub_has(capability)
    }

    /// Those of all backends that take the user's tasks.
    pub fn runner_rooms(&self) -> impl Iterator<Item = RunnerRoom<'_>> {
        self.rooms
            .iter()
            .filter_map(|(id, room)| RunnerRoom::of(id, room))
            .filter(|runner| self.steers(runner.room))
    }

    pub fn can_start_tasks(&self) -> bool {
        self.can_use(Capability::Machine) || self.runner_rooms().next().is_some()
    }

    /// Whether the user may approve and steer in a room.
    pub fn steers(&self, room: &RoomId) -> bool {
        self.operates(&room.backend) && self.steering_refusal(room).is_none()
    }

    pub fn steers_task(&self, key: &TaskKey) -> bool {
        self.tasks.get_with_room(key).is_some_and(|(_, room)| self.steers(room))
    }

    /// What a room's publisher has against that.
    pub fn steering_refusal(&self, id: &RoomId) -> Option<String> {
        self.backends.steering_refusal(&id.backend, self.rooms.get(id)?)
    }

    /// Whether a room on a team hub is the copy of one that the user's own hub has. Only the original is listed.
    pub(crate) fn is_own_copy(&self, backend: &BackendId, room_id: &str) -> bool {
        !backend.is_local()
            && self.backends.has_published_rooms(backend)
            && self.rooms.get(&BackendId::Local.room(room_id)).is_some()
    }

    /// For when a team hub has listed its rooms before the user's own hub.
    pub(crate) fn forget_own_copies(&mut self, effects: &mut Vec<Effect>) {
        let ids = self.rooms.iter().map(|(id, _)| id);
        let copies: Vec<_> = ids.filter(|id| self.is_own_copy(&id.backend, &id.name)).cloned().collect();
        for copy in copies {
            self.rooms.forget(|id| *id == copy, effects);
            self.tasks.forget(|key, task| key.backend.room(&task.room_id) == copy);
        }
    }

    /// A copy follows its original.
    pub fn can_rename(&self, room: &RoomId) -> bool {
        self.managed(room).is_some_and(|room| room.publisher.is_none())
    }

    /// A runner's copy can go while that runner is away.
    pub fn can_delete(&self, room: &RoomId) -> bool {
        let is_left = |publisher: &Publisher| publisher.runner.is_some() && !publisher.is_connected;
        self.managed(room).is_some_and(|room| room.publisher.as_ref().is_none_or(is_left))
    }

    /// Only a hub has routes for renaming and deleting.
    fn managed(&self, room: &RoomId) -> Option<&Room> {
        self.rooms.get(room).filter(|_| self.operates(&room.backend) && self.backends.is_hub(&room.backend))
    }

    /// How many messages, drafts and comments these rooms have that their backend has not.
    pub fn count_unsent(&self, is_counted: impl Fn(&RoomId) -> bool) -> usize {
        let rooms = self.rooms.iter().filter(|(id, _)| is_counted(id));
        rooms.map(|(id, _)| self.drafts_in(id).len()).sum::<usize>() + self.rooms.count_outgoing(&is_counted)
    }

    /// Tells the user of what they had typed for a room that is gone.
    pub(crate) fn hand_back_drafts(&mut self, room: &RoomId) {
        self.drafts_in(room).into_iter().for_each(|draft| self.bulletins.post(Bulletin::Undelivered(draft)));
    }

    fn drafts_in(&self, room: &RoomId) -> Vec<String> {
        let is_there = |key: &TaskKey| self.tasks.get_with_room(key).is_some_and(|(_, own)| own == room);
        let reviews = self.reviews.iter().filter(|review| is_there(&review.task));
        let comments =
            reviews.flat_map(|review| review.drafts().unsaved_comments()).map(|draft| &*draft.comment.text);
        self.rooms.ui_state(room).drafts().chain(comments).map(str::to_owned).collect()
    }

    /// Where an item is answered. An agent that only posts reads its room's channel.
    pub fn conversation_of(&self, item: &InboxItem) -> ConversationId {
        let room = &item.id.room;
        let agent = self.rooms.get(room).and_then(|room| room.agents.get(&item.agent));
        let has_session = agent.is_some_and(|agent| agent.session.is_some());
        ConversationId { room: room.clone(), agent: has_session.then(|| item.agent.clone()) }
    }

    pub fn known_user_name(&self) -> Option<&str> {
        self.user.as_ref().and_then(User::display_name)
    }

    /// Whose hub a room is on, and so who wrote what has no name there.
    pub fn host_of(&self, room: &RoomId) -> Option<&str> {
        match self.rooms.get(room).and_then(|room| room.publisher.as_ref()) {
            Some(publisher) if publisher.runner.is_none() || publisher.member.is_some() => {
                Some(publisher.name())
            }
            _ => self.known_user_name().filter(|_| room.backend.is_local()),
        }
    }

    /// What the user's messages and answers are signed with.
    pub(crate) fn user_name(&self) -> &str {
        self.known_user_name().unwrap_or(UNNAMED_SENDER)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.backends.is_settled() && self.rooms.is_settled()
    }

    pub(crate) fn start(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        self.presence.on_input(now);
        self.inbox.start(now);
        Backends::start(effects);
        self.rooms.start(effects);
    }

    pub(crate) fn set_focused(&mut self, is_focused: bool, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.presence.is_active(now) {
            self.rooms.mark_visible_seen();
        }
        self.presence.set_focused(is_focused);
        self.on_user_input(now, effects);
    }

    /// Input proves that the user is there, so what is on screen counts as seen only now.
    pub(crate) fn on_user_input(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.presence.has_focus() {
            if self.presence.on_input(now) {
                self.rooms.begin_visits_again(now, effects);
            }
            self.rooms.mark_visible_seen();
            let items = self.inbox.items().iter().chain(self.inbox.cleared());
            self.presence_reports.on_input(items.map(|item| item.since).max(), now, effects);
        }
    }

    pub(crate) fn show_inline_events(&mut self, are_shown: bool) {
        self.preferences.set_inline_events(are_shown);
        self.rooms.show_inline_events(are_shown);
    }

    pub(crate) fn set_backends(&mut self, backends: Vec<Backend>, effects: &mut Vec<Effect>) {
        self.backends.replace(backends, effects);
        self.rooms.forget(|id| !self.backends.contains(&id.backend), effects);
        self.tasks.forget(|key, _| !self.backends.contains(&key.backend));
    }

    pub(crate) fn add_backend(&mut self, backend: Backend, effects: &mut Vec<Effect>) {
        // A renewed key brings a room that was refused back.
        self.rooms.follow_again(&BackendId::remote(&backend.id), effects);
        self.backends.upsert(backend, effects);
    }

    pub(crate) fn remove_backend(&mut self, backend: &BackendId, effects: &mut Vec<Effect>) {
        self.backends.remove(backend);
        self.rooms.discard_unsent(|id| id.backend == *backend, effects);
        self.rooms.forget(|id| id.backend == *backend, effects);
        self.composers.forget(|id| id.room.backend == *backend);
        self.reviews.forget(|key| key.backend == *backend, effects);
        self.tasks.forget(|key, _| key.backend == *backend);
        self.presence_reports.set_wanted(backend, false);
    }

    pub(crate) fn sign_out(&mut self, effects: &mut Vec<Effect>) {
        self.is_signed_out = true;
        self.rooms.forget(|_| true, effects);
        self.tasks.forget(|_, _| true);
        self.rooms.save(effects);
        self.tasks.save(effects);
        self.explorations.erase_findings(effects);
    }

    /// The agents of archived and imported tasks have nothing for the inbox, so they are left out.
    pub(crate) fn update_room(&mut self, backend: &BackendId, mut room: Room) -> RoomId {
        let id = backend.room(&room.id);
        room.agents.retain(|name, agent| {
            !(rooms::has_ended(agent) && self.tasks.of_agent(&id, name).is_some_and(tasks::is_shelved))
        });
        self.rooms.upsert(backend, room)
    }

    /// A task keeps its draft when it is resumed under another name.
    pub(crate) fn update_task(&mut self, backend: &BackendId, task: Task) {
        let room = backend.room(&task.room_id);
        let name = task.agent_name.clone();
        if tasks::is_shelved(&task) {
            self.rooms.forget_ended_agents(&room, &task);
        }
        if let Some(before) = self.tasks.upsert(backend, task).filter(|before| before.agent_name != name) {
            let from = ConversationId::with_agent(room.clone(), before.agent_name);
            let to = ConversationId::with_agent(room, name);
            self.rooms.move_draft(&from, &to);
            self.composers.move_images(&from, &to);
        }
    }

    pub(crate) fn forget_task(&mut self, key: &TaskKey) {
        if let Some((task, room)) = self.tasks.get_with_room(key) {
            self.rooms.forget_ended_agents(room, task);
            self.tasks.forget(|other, _| other == key);
        }
    }

    /// Lets go of earlier tasks that nothing shows, once there are many.
    pub(crate) fn trim_tasks(&mut self) {
        self.tasks.trim(|room, task| self.rooms.refers_to(room, &task.agent_name));
    }

    /// Finds out whether an import is under way, once the user is known to be one who may ask.
    pub(crate) fn watch_import(&mut self, effects: &mut Vec<Effect>) {
        if self.user.is_some() && self.can_use(Capability::Machine) {
            self.import.watch(effects);
        }
    }

    pub(crate) fn refresh_inbox(&mut self, is_on_screen: bool, now: Timestamp, effects: &mut Vec<Effect>) {
        self.inbox.refresh(&mut self.rooms, &self.tasks, &self.backends, self.presence, now, effects);
        self.inbox.alert(&self.rooms, is_on_screen, self.presence, now, effects);
    }

    pub(crate) fn mark_inbox_item(
        &mut self,
        id: &ItemId,
        standing: Standing,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        self.inbox.mark(id, standing, &mut self.rooms, &self.backends, now, effects);
    }

    pub(crate) fn undo_inbox_mark(&mut self, now: Timestamp, effects: &mut Vec<Effect>) -> Option<InboxItem> {
        self.inbox.undo(&mut self.rooms, &self.backends, now, effects)
    }

    /// Stores whatever the message changed.
    pub(crate) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        self.bulletins.save_changes(effects);
        self.rooms.save_changes(effects);
        self.composers.save_changes(effects);
        self.preferences.save_changes(effects);
        self.task_draft.save_changes(effects);
        self.reviews.save_changes(effects);
    }
}
