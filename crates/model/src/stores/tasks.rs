//! The tasks of every hub: all that are under way, and as many of the others as have been asked for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::TaskRequest;
use autopilot_protocol::fleet::Certainty;
use autopilot_protocol::ids::{BackendId, RoomId, TaskKey};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{Task, TaskId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::storage::{Key, Stored};

/// No task is let go until there are this many.
const TRIM_FROM: usize = 500;
/// How many of a room's earlier tasks then stay. The others can be read again.
const KEPT_EARLIER: usize = 10;

/// How far a room's earlier tasks have been read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Paging {
    /// There may be more: before this task, or anywhere if none have been read.
    Partial(Option<TaskId>),
    Loading,
    Failed(ApiError),
    Complete,
}

#[derive(Debug)]
struct Entry {
    task: Task,
    /// It is kept, since the list looks up each task's room in every frame and every sort.
    room: RoomId,
}

#[derive(Debug, Default)]
pub struct Tasks {
    all: FxHashMap<TaskKey, Entry>,
    /// By each name that a task's agent has had.
    by_agent: BTreeMap<RoomId, FxHashMap<String, TaskKey>>,
    /// The hubs that have listed their tasks, each with whether that list was whole.
    listed: BTreeMap<BackendId, bool>,
    paging: BTreeMap<RoomId, Paging>,
    /// How many the last trim left.
    kept_count: usize,
}

impl Tasks {
    pub(super) fn load(stored: &Stored<'_>) -> Self {
        let mut tasks = Self::default();
        for (key, task) in stored.get::<Vec<(TaskKey, Task)>>(Key::Tasks).unwrap_or_default() {
            tasks.upsert(&key.backend, task);
        }
        tasks
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (&TaskKey, &Task)> {
        self.all.iter().map(|(key, entry)| (key, &entry.task))
    }

    /// In no order.
    pub(crate) fn iter_with_rooms(&self) -> impl Iterator<Item = (&TaskKey, &Task, &RoomId)> {
        self.all.iter().map(|(key, entry)| (key, &entry.task, &entry.room))
    }

    pub fn get(&self, key: &TaskKey) -> Option<&Task> {
        Some(&self.all.get(key)?.task)
    }

    pub fn get_with_room(&self, key: &TaskKey) -> Option<(&Task, &RoomId)> {
        self.all.get(key).map(|entry| (&entry.task, &entry.room))
    }

    pub fn key_of_agent(&self, room: &RoomId, agent: &str) -> Option<&TaskKey> {
        self.by_agent.get(room)?.get(agent)
    }

    pub fn of_agent(&self, room: &RoomId, agent: &str) -> Option<&Task> {
        self.get(self.key_of_agent(room, agent)?)
    }

    /// How far the dollars in an agent's totals can be trusted. With no task, they are the agent's own.
    pub fn cost_certainty(&self, room: &RoomId, agent: &str) -> Certainty {
        self.of_agent(room, agent).map_or(Certainty::Reported, |task| task.cost_certainty)
    }

    pub fn key_of_conversation(&self, id: &ConversationId) -> Option<&TaskKey> {
        self.key_of_agent(&id.room, id.agent.as_deref()?)
    }

    pub fn conversation(&self, key: &TaskKey) -> Option<ConversationId> {
        let (task, room) = self.get_with_room(key)?;
        Some(ConversationId::with_agent(room.clone(), &task.agent_name))
    }

    pub fn has_any_in(&self, room: &RoomId) -> bool {
        self.by_agent.get(room).is_some_and(|agents| !agents.is_empty())
    }

    /// Whether `backend` has said which tasks it has, since the program began.
    pub(crate) fn are_listed(&self, backend: &BackendId) -> bool {
        self.listed.contains_key(backend)
    }

    pub(crate) fn partly_listed_hubs(&self) -> impl Iterator<Item = &BackendId> {
        self.listed.iter().filter(|(_, is_complete)| !**is_complete).map(|(hub, _)| hub)
    }

    pub fn paging(&self, room: &RoomId) -> &Paging {
        match self.listed.get(&room.backend) {
            Some(false) => self.paging.get(room).unwrap_or(&Paging::Partial(None)),
            Some(true) | None => &Paging::Complete,
        }
    }

    /// Gives the task as it was before.
    pub(crate) fn upsert(&mut self, backend: &BackendId, task: Task) -> Option<Task> {
        let key = backend.task(&task.id);
        let room = backend.room(&task.room_id);
        let agents = self.by_agent.entry(room.clone()).or_default();
        for name in task.earlier_names.iter().chain([&task.agent_name]) {
            agents.insert(name.clone(), key.clone());
        }
        self.all.insert(key, Entry { task, room }).map(|before| before.task)
    }

    /// Adds tasks that were asked for. The lobby keeps those that are known up to date, and may be ahead.
    pub(crate) fn add_unknown(&mut self, backend: &BackendId, tasks: impl IntoIterator<Item = Task>) {
        for task in tasks {
            if !self.all.contains_key(&backend.task(&task.id)) {
                self.upsert(backend, task);
            }
        }
    }

    /// Takes a hub's list in place of what was known of it.
    pub(crate) fn replace(&mut self, backend: &BackendId, tasks: Vec<Task>, is_complete: bool) {
        self.forget(|key, _| key.backend == *backend);
        self.paging.retain(|room, _| room.backend != *backend);
        self.listed.insert(backend.clone(), is_complete);
        self.add_unknown(backend, tasks);
    }

    pub(crate) fn forget(&mut self, is_gone: impl Fn(&TaskKey, &Task) -> bool) {
        self.all.retain(|key, entry| !is_gone(key, &entry.task));
        for agents in self.by_agent.values_mut() {
            agents.retain(|_, key| self.all.contains_key(key));
        }
    }

    /// Lets go of the older tasks that are over, except those that are in use and those of rooms in which the
    /// user has asked for more. It waits until their number has doubled, so a burst costs the same for each.
    pub(super) fn trim(&mut self, is_in_use: impl Fn(&RoomId, &Task) -> bool) {
        if self.all.len() < TRIM_FROM.max(2 * self.kept_count) {
            return;
        }
        let mut spare = BTreeMap::<_, Vec<_>>::new();
        for (key, task, room) in self.iter_with_rooms() {
            if is_over(task) && !self.paging.contains_key(room) && !is_in_use(room, task) {
                spare.entry(room).or_default().push((Reverse(task.created_at), key));
            }
        }
        let mut gone = FxHashSet::default();
        for mut tasks in spare.into_values() {
            tasks.sort_unstable();
            gone.extend(tasks.into_iter().skip(KEPT_EARLIER).map(|(_, key)| key.clone()));
        }
        for (hub, is_complete) in &mut self.listed {
            *is_complete &= gone.iter().all(|key| key.backend != *hub);
        }
        self.forget(|key, _| gone.contains(key));
        self.kept_count = self.all.len();
    }

    pub(crate) fn load_earlier(&mut self, room: &RoomId, effects: &mut Vec<Effect>) {
        let before = match self.paging(room) {
            Paging::Partial(before) => before.clone(),
            Paging::Failed(_) => None,
            Paging::Loading | Paging::Complete => return,
        };
        self.paging.insert(room.clone(), Paging::Loading);
        effects.push(TaskRequest::Earlier(room.clone(), before).into());
    }

    pub(crate) fn on_earlier(&mut self, room: RoomId, page: ApiResult<Vec<Task>>) {
        let paging = match page {
            Ok(tasks) => {
                let last_of_full_page = tasks.get(TaskRequest::PAGE - 1).map(|task| task.id.clone());
                self.add_unknown(&room.backend, tasks);
                last_of_full_page.map_or(Paging::Complete, |last| Paging::Partial(Some(last)))
            }
            Err(error) => Paging::Failed(error),
        };
        self.paging.insert(room, paging);
    }

    /// Stores the tasks that the next start shows before the network answers.
    pub(crate) fn save(&self, effects: &mut Vec<Effect>) {
        let current: Vec<_> = self.iter().filter(|(_, task)| !is_over(task)).collect();
        effects.push(Key::Tasks.store(&current));
    }
}

/// Whether a task can have nothing to tell the user.
pub(super) fn is_shelved(task: &Task) -> bool {
    task.is_archived() || task.is_only_imported()
}

/// Whether a task belongs among the earlier ones. Work in a worktree of its own is unfinished until it is
/// archived, even when its agent has ended, as they all do when the hub stops.
pub fn is_over(task: &Task) -> bool {
    let has_ended = match task.link {
        Some(Link::Ended) => true,
        Some(Link::Awaited | Link::Live | Link::Lost) => false,
        Some(Link::Unknown) | None => task.status == Status::Offline,
    };
    task.is_archived() || has_ended && task.worktree.is_none()
}
