//! Every room by its id, and the conversations that are open in them.
//!
//! A conversation is *open* while its thread is in memory and its room is followed live. It is *visible* while
//! a screen draws it. Only a visible one counts as read or seen.

mod absence;
mod activity;
mod catching_up;
mod conversation;
mod conversation_ref;
mod ended_agents;
mod lifecycle;
mod older;
mod open_room;
mod outbox;
mod sending;
mod slash_commands;
mod ui_state;

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId, Seq};
use autopilot_protocol::op::Author;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{Page, Record, Room};
use autopilot_protocol::room_state::Latest;
use autopilot_protocol::room_state::RoomState;
use autopilot_protocol::session::{Link, Origin, Session};
use autopilot_protocol::task::Task;
use indexmap::IndexMap;

use super::backends::Backends;
use crate::effect::{Effect, Timer};
use crate::ids::ConversationId;
use crate::storage::{Key, Stored, Table};
use crate::thread::{Bookmark, Thread};
pub use absence::Absence;
pub use activity::ActivityLog;
pub use conversation::{ConversationMessage, Visit};
pub use conversation_ref::ConversationRef;
pub(crate) use ended_agents::has_ended;
pub use older::Older;
pub use open_room::OpenRoom;
use outbox::Outbox;
pub use sending::COMMAND_LIST;
pub(crate) use sending::Enclosures;
pub(crate) use ui_state::RoomUiState;
use ui_state::UiStates;

/// Past this many, the conversation that was on screen longest ago is closed. Each room with an open
/// conversation holds one socket. A closed one keeps its draft and its place.
pub const MAX_OPEN_CONVERSATIONS: usize = 16;
/// History is stored at most this often. Drafts and unsent messages are stored at once.
const SAVE_DELAY: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub struct Rooms {
    /// Newest first. Each room's `id` holds the text form of its key, which is how the list is stored.
    list: IndexMap<RoomId, Room>,
    open: BTreeMap<RoomId, OpenRoom>,
    /// The open conversations, the one that was on screen longest ago first.
    recent: Vec<ConversationId>,
    visible: Vec<ConversationId>,
    /// Whether only pieces of those show.
    is_glimpsing: bool,
    ui: UiStates,
    outbox: Outbox,
    /// The stored ends of the rooms that are not open.
    histories: BTreeMap<RoomId, Page>,
    shows_inline_events: bool,
    has_unsaved_changes: bool,
    is_save_scheduled: bool,
}

impl Rooms {
    pub(super) fn load(stored: &Stored<'_>, seed: String, shows_inline_events: bool) -> Self {
        let list: Vec<Room> = stored.get(Key::Rooms).unwrap_or_default();
        Self {
            list: list.into_iter().map(|room| (room.id.as_str().into(), room)).collect(),
            open: BTreeMap::new(),
            recent: Vec::new(),
            visible: Vec::new(),
            is_glimpsing: false,
            ui: UiStates::load(stored),
            outbox: Outbox::load(stored, seed),
            histories: stored.all(Table::History).map(|(id, page)| (id.into(), page)).collect(),
            shows_inline_events,
            has_unsaved_changes: false,
            is_save_scheduled: false,
        }
    }

    /// Newest first.
    pub fn iter(&self) -> impl Iterator<Item = (&RoomId, &Room)> {
        self.list.iter()
    }

    /// A room as its backend lists it.
    pub fn get(&self, id: &RoomId) -> Option<&Room> {
        self.list.get(id)
    }

    /// What people call a room.
    pub fn title(&self, id: &RoomId) -> Option<&str> {
        self.get(id).map(|room| room.name.as_str())
    }

    /// The same, with its connection's name where a room on another backend is called alike.
    pub fn label(&self, id: &RoomId, backends: &Backends) -> Option<String> {
        let name = self.title(id)?;
        let has_namesake =
            || self.iter().any(|(other, room)| other.backend != id.backend && room.name == name);
        Some(match backends.name(&id.backend).filter(|_| has_namesake()) {
            Some(backend) => format!("{name} on {backend}"),
            None => name.to_owned(),
        })
    }

    pub fn open_room(&self, id: &RoomId) -> Option<&OpenRoom> {
        self.open.get(id)
    }

    /// All that a view needs of a conversation, while it is open.
    pub fn conversation(&self, id: &ConversationId) -> Option<ConversationRef<'_>> {
        let room = self.open.get(&id.room)?;
        Some(ConversationRef::new(room, room.conversation(id)?, self.ui.get(&id.room)))
    }

    /// The conversation that shows when the user goes to this room.
    pub fn chosen_conversation(&self, room: &RoomId) -> ConversationId {
        ConversationId { room: room.clone(), agent: self.ui.get(room).chosen_agent.clone() }
    }

    /// The conversations on screen.
    pub fn visible(&self) -> &[ConversationId] {
        &self.visible
    }

    /// The conversations that are on screen whole, and so can count as seen.
    pub(crate) fn watched(&self) -> &[ConversationId] {
        if self.is_glimpsing { &[] } else { &self.visible }
    }

    pub fn is_visible(&self, room: &RoomId) -> bool {
        self.visible.iter().any(|id| id.room == *room)
    }

    /// An agent with its colour, in a room that need not be open.
    pub fn author(&self, room: &RoomId, agent: &str) -> Author {
        // The list does not have the colours that senders gave their messages.
        let state = self.open.get(room).map(|open| &open.state).filter(|state| !state.agents.is_empty());
        let stored = self.histories.get(room).map(|page| &page.board);
        let chosen = |state: &&RoomState| state.chat_colors.contains_key(agent);
        match (state.or(stored.filter(chosen)), self.get(room)) {
            (Some(state), _) => state.author(agent),
            (None, Some(listed)) => listed.author(agent),
            (None, None) => Author::named(agent),
        }
    }

    /// How many of a room's messages the user has not had on screen.
    pub fn unread(&self, id: &RoomId) -> u64 {
        self.get(id).map_or(0, |room| room.message_count.saturating_sub(self.ui.get(id).read_messages))
    }

    /// The rooms whose folders are on the machine of the user's own hub, which those of a runner are not.
    pub(crate) fn of_this_machine(&self) -> impl Iterator<Item = (&RoomId, &Room)> {
        self.iter().filter(|(id, room)| id.backend.is_local() && room.publisher.is_none())
    }

    /// The room of a repository's agents on the user's own hub, once it has had any.
    pub fn of_repository(&self, target: &Target) -> Option<(&RoomId, &Room)> {
        let name = target.to_string();
        // A linked worktree or a subfolder has its agents in the room of the whole repository.
        let works_there = |(_, room): &(_, &Room)| {
            sessions(room).any(|(_, session)| session.value.folder.as_ref() == Some(&name))
        };
        self.of_this_machine()
            .find(|(_, room)| room.repository.as_ref() == Some(&name))
            .or_else(|| self.of_this_machine().find(works_there))
    }

    /// The repository's agent that takes messages and was heard from last, unless it has ended.
    pub fn connected_agent(&self, target: &Target) -> Option<&str> {
        let (name, link) = latest_agent(self.of_repository(target)?.1, target)?;
        (link != Link::Ended).then_some(name)
    }

    /// The conversation of the repository's latest agent, ended or not, or else its room's channel.
    pub(crate) fn latest_conversation(&self, target: &Target) -> Option<ConversationId> {
        let (id, room) = self.of_repository(target)?;
        Some(ConversationId {
            room: id.clone(),
            agent: latest_agent(room, target).map(|(name, _)| name.to_owned()),
        })
    }

    pub(crate) fn ui_state(&self, id: &RoomId) -> &RoomUiState {
        self.ui.get(id)
    }

    pub(crate) fn ui_state_mut(&mut self, id: &RoomId) -> &mut RoomUiState {
        self.ui.get_mut(id)
    }

    pub(crate) fn thread_mut(&mut self, id: &ConversationId) -> Option<&mut Thread> {
        Some(&mut self.open.get_mut(&id.room)?.conversation_mut(id)?.thread)
    }

    pub(crate) fn activity_mut(&mut self, id: &RoomId) -> Option<&mut ActivityLog> {
        Some(&mut self.open.get_mut(id)?.activity)
    }

    pub(crate) fn choose(&mut self, id: &ConversationId) {
        self.ui.get_mut(&id.room).chosen_agent.clone_from(&id.agent);
    }

    /// Adds a room to the list, or updates it unless the list knows a later state.
    pub(crate) fn upsert(&mut self, backend: &BackendId, room: Room) -> RoomId {
        let (id, room) = with_id(backend, room);
        match self.list.get_mut(&id) {
            Some(known) if known.version() <= room.version() => {
                let before = std::mem::replace(known, room);
                ended_agents::carry_over(before.agents, &mut known.agents);
            }
            Some(_) => {}
            None => _ = self.list.shift_insert(0, id.clone(), room),
        }
        self.has_unsaved_changes = true;
        id
    }

    pub(crate) fn rename(&mut self, id: &RoomId, name: String) {
        if let Some(room) = self.list.get_mut(id) {
            room.name = name;
            self.has_unsaved_changes = true;
        }
    }

    /// Takes a task's agents off its room's summary, unless they still run.
    pub(super) fn forget_ended_agents(&mut self, id: &RoomId, task: &Task) {
        let Some(room) = self.list.get_mut(id) else { return };
        for name in task.earlier_names.iter().chain([&task.agent_name]) {
            if room.agents.get(name).is_some_and(has_ended) {
                room.agents.remove(name);
                self.has_unsaved_changes = true;
            }
        }
    }

    /// Whether an agent is in its room's summary, or has its conversation open.
    pub(super) fn refers_to(&self, room: &RoomId, agent: &str) -> bool {
        self.get(room).is_some_and(|room| room.agents.contains_key(agent))
            || self.recent.iter().any(|id| id.room == *room && id.agent.as_deref() == Some(agent))
    }

    /// Takes a backend's whole list in place of what was known of it.
    pub(crate) fn replace(&mut self, backend: &BackendId, rooms: Vec<Room>, effects: &mut Vec<Effect>) {
        let rooms: IndexMap<_, _> = rooms.into_iter().map(|room| with_id(backend, room)).collect();
        self.forget(|id| id.backend == *backend && !rooms.contains_key(id), effects);
        self.list.retain(|id, _| id.backend != *backend);
        self.list.extend(rooms);
    }

    /// Takes rooms off the list, with their stored history. Drafts are kept, and so is whatever is on screen.
    pub(crate) fn forget(&mut self, is_gone: impl Fn(&RoomId) -> bool, effects: &mut Vec<Effect>) {
        self.list.retain(|id, _| !is_gone(id));
        self.close_hidden(&is_gone, effects);
        for (id, _) in self.histories.extract_if(.., |id, _| is_gone(id)) {
            effects.push(Table::History.remove(id));
        }
        self.has_unsaved_changes = true;
    }

    /// An event from the room's own socket, which shows that the socket is alive.
    pub(crate) fn on_socket_event(
        &mut self,
        id: &RoomId,
        event: RoomEvent,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        if let Some(room) = self.open.get_mut(id) {
            room.active_at = now;
        }
        self.on_event(id, event, effects);
    }

    pub(crate) fn on_event(&mut self, id: &RoomId, event: RoomEvent, effects: &mut Vec<Effect>) {
        if !self.open.contains_key(id) {
            return;
        }
        match &event {
            RoomEvent::Record(record) => self.settle_echoes(std::slice::from_ref(record), effects),
            RoomEvent::Latest(page) => self.settle_echoes(&page.records, effects),
            RoomEvent::Run(Some(run)) => self.ui.get_mut(id).remember_run(*run),
            _ => {}
        }
        if let RoomEvent::Record(record @ (Record::ToolCall { .. } | Record::AgentEvent { .. })) = &event {
            self.outdate_catch_ups(id, record.agent(), effects);
        }
        let rebuilds_threads = matches!(event, RoomEvent::Latest(_) | RoomEvent::OlderOfTask(..));
        if let Some(room) = self.open.get_mut(id) {
            room.on_event(event, self.ui.get(id), effects);
        }
        if rebuilds_threads {
            self.show_unsent(id);
        }
        self.has_unsaved_changes |= self.is_visible(id);
        self.close_if_not_worth_following(id, effects);
    }

    pub(crate) fn load_older(&mut self, id: &RoomId, effects: &mut Vec<Effect>) {
        if let Some(room) = self.open.get_mut(id) {
            room.load_older(effects);
        }
    }

    pub(crate) fn load_older_of(&mut self, id: &ConversationId, effects: &mut Vec<Effect>) {
        if let Some(room) = self.open.get_mut(&id.room) {
            room.load_older_of(id, effects);
        }
    }

    /// Scrolls to a bookmark, or else to the end, now and again once the history has arrived.
    pub(crate) fn scroll_to(
        &mut self,
        id: &ConversationId,
        bookmark: Option<Bookmark>,
        effects: &mut Vec<Effect>,
    ) {
        if let Some(room) = self.open.get_mut(&id.room) {
            room.scroll_to(id, bookmark, effects);
        }
    }

    /// Scrolls to a record, and loads the history as far back as that takes.
    pub(crate) fn go_to_record(&mut self, id: &ConversationId, seq: Seq, effects: &mut Vec<Effect>) {
        if let Some(room) = self.open.get_mut(&id.room) {
            room.go_to_record(id, seq, effects);
        }
    }

    /// Whether history has yet to come for the place that a conversation is going to.
    pub(crate) fn is_seeking(&self, id: &ConversationId) -> bool {
        let room = self.open.get(&id.room).filter(|room| !matches!(room.connection, Connection::Closed(_)));
        room.and_then(|room| room.conversation(id)).is_some_and(|open| open.scroll_goal.is_some())
    }

    /// Notes where the user is reading. While history loads for an earlier bookmark, the list is not there yet.
    pub(crate) fn set_bookmark(
        &mut self,
        id: &ConversationId,
        bookmark: Option<Bookmark>,
        effects: &mut Vec<Effect>,
    ) {
        let conversation = self.open.get(&id.room).and_then(|room| room.conversation(id));
        if conversation.is_some_and(|conversation| conversation.scroll_goal.is_none()) {
            self.ui.set_bookmark(id, bookmark, effects);
        }
    }

    pub(crate) fn on_bookmark_timer(&mut self, effects: &mut Vec<Effect>) {
        self.ui.on_bookmark_timer(effects);
    }

    /// Notes that the activity panel has shown every event so far.
    pub(crate) fn mark_events_seen(&mut self, id: &RoomId) {
        let seen = self.ui.get(id).seen_seq;
        if let Some(latest) = self.open.get(id).and_then(|room| room.activity.after(seen).next()) {
            self.ui.get_mut(id).seen_seq = latest;
        }
    }

    pub(super) fn show_inline_events(&mut self, are_shown: bool) {
        self.shows_inline_events = are_shown;
        for room in self.open.values_mut() {
            room.show_inline_events(are_shown);
        }
    }

    /// Stores drafts and places now, and sets a timer for the rest.
    pub(super) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        self.ui.save_changes(effects);
        if self.has_unsaved_changes && !self.is_save_scheduled {
            self.is_save_scheduled = true;
            effects.push(Effect::After(SAVE_DELAY, Timer::SaveRooms));
        }
    }

    /// Stores the room list, and the history of each room on screen. Any other is stored when it closes.
    pub(crate) fn save(&mut self, effects: &mut Vec<Effect>) {
        self.has_unsaved_changes = false;
        self.is_save_scheduled = false;
        effects.push(Key::Rooms.store(&self.list.values().collect::<Vec<_>>()));
        for id in &self.visible {
            if let Some(room) = self.open.get_mut(&id.room) {
                room.save_history(effects);
            }
        }
    }
}

fn with_id(backend: &BackendId, room: Room) -> (RoomId, Room) {
    let id = backend.room(&room.id);
    let room = Room { id: id.to_string(), ..room };
    (id, room)
}

fn sessions(room: &Room) -> impl Iterator<Item = (&String, &Latest<Session>)> {
    room.agents.iter().filter_map(|(name, agent)| Some((name, agent.session.as_ref()?)))
}

/// Of the agents that can be steered, the one that was heard from last. One that has ended comes after all others.
/// One that the hub runs in another folder has a task of its own, and is not the one to ask about `target`.
fn latest_agent<'a>(room: &'a Room, target: &Target) -> Option<(&'a str, Link)> {
    let is_elsewhere = |session: &Session| {
        session.origin == Origin::Local
            && session.folder.as_ref().is_some_and(|folder| *folder != target.to_string())
    };
    let candidates =
        sessions(room).filter(|(_, session)| session.value.is_steerable() && !is_elsewhere(&session.value));
    let (name, session) =
        candidates.max_by_key(|(_, session)| (session.value.link != Link::Ended, session.seq))?;
    Some((name, session.value.link))
}
