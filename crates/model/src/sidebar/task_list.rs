//! The rows of the task list, and their order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::{BackendId, RoomId, TaskKey};
use autopilot_protocol::inbox::Need;
use rustc_hash::FxHashSet;

use crate::stores::Stores;
use crate::stores::tasks::{Paging, is_over};

/// How many of a room's newly imported tasks show above its fold.
const PREVIEWED: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    /// Heads the rooms of a connection.
    Backend(BackendId),
    /// Heads the tasks of a repository.
    Room(RoomId),
    Task(TaskKey),
    /// Folds away the tasks of a room that are over.
    Earlier {
        room: RoomId,
        /// `None` until all of them have been read.
        count: Option<usize>,
        is_open: bool,
    },
    /// Reads more of them.
    More(RoomId),
    /// Heads what has come while the rows are held in place.
    Newcomers,
}

impl Row {
    pub fn task(&self) -> Option<&TaskKey> {
        if let Self::Task(key) = self { Some(key) } else { None }
    }
}

/// Sorts the tasks of a room: those that wait for the user, the longest first, and then the newest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    WaitingSince(Timestamp),
    CreatedAt(Reverse<Option<Timestamp>>),
}

#[derive(Default)]
struct Group<'a> {
    current: Vec<(Rank, &'a TaskKey)>,
    earlier: Vec<(Rank, &'a TaskKey)>,
    /// When the newest of its imported tasks began.
    last_imported: Option<Timestamp>,
}

impl Group<'_> {
    fn needs_user(&self) -> bool {
        self.current.iter().any(|(rank, _)| matches!(rank, Rank::WaitingSince(_)))
    }

    /// An import makes the oldest repository's room last, so such rooms go by their sessions and not their age.
    fn order(&self) -> impl Ord + use<> {
        let is_quiet = self.current.is_empty();
        (!self.needs_user(), is_quiet, self.last_imported.filter(|_| is_quiet).map(Reverse))
    }
}

#[derive(Debug, Default)]
pub struct TaskList {
    rows: Vec<Row>,
    /// The rooms whose earlier tasks show.
    unfolded: BTreeSet<RoomId>,
    /// The rooms into which something was imported since the program began.
    previewed: BTreeSet<RoomId>,
}

impl TaskList {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn tasks(&self) -> impl Iterator<Item = &TaskKey> {
        self.rows.iter().filter_map(Row::task)
    }

    /// The task that is `step` rows from `from`, round the ends. With no `from`, it is the first or the last.
    pub(crate) fn step(&self, from: Option<&TaskKey>, step: isize) -> Option<&TaskKey> {
        let tasks: Vec<_> = self.tasks().collect();
        let index = match tasks.iter().position(|key| Some(*key) == from) {
            Some(index) => index as isize + step,
            None => step.min(0),
        };
        tasks.get(index.checked_rem_euclid(tasks.len() as isize)? as usize).copied()
    }

    /// Shows the newest of a room's earlier tasks, so that an import is seen to bring something.
    pub(crate) fn preview(&mut self, room: RoomId) {
        self.previewed.insert(room);
    }

    /// Says whether the room's earlier tasks now show.
    pub(super) fn toggle_earlier(&mut self, room: &RoomId) -> bool {
        !self.unfolded.remove(room) && self.unfolded.insert(room.clone())
    }

    /// Puts every row in its place. The task on screen is listed even if it is folded away.
    pub(super) fn sort(&mut self, stores: &Stores, on_screen: Option<&TaskKey>) {
        self.rows = self.sorted_rows(stores, on_screen);
    }

    /// Leaves every row where it is, and adds new tasks and rooms below them all.
    pub(super) fn hold(&mut self, stores: &Stores, on_screen: Option<&TaskKey>) {
        let listed: FxHashSet<_> = self.rows.iter().collect();
        let mut newcomers = self.sorted_rows(stores, on_screen);
        newcomers.retain(|row| matches!(row, Row::Task(_) | Row::Room(_)) && !listed.contains(row));
        if !newcomers.is_empty() && !listed.contains(&Row::Newcomers) {
            self.rows.push(Row::Newcomers);
        }
        self.rows.extend(newcomers);
    }

    fn sorted_rows(&self, stores: &Stores, on_screen: Option<&TaskKey>) -> Vec<Row> {
        let mut groups = groups(stores);
        let mut rows = Vec::new();
        for backend in [&BackendId::Local].into_iter().chain(stores.backends.remotes().map(|(id, _)| id)) {
            if !backend.is_local() {
                rows.push(Row::Backend(backend.clone()));
            }
            let rooms = stores.rooms.iter().filter(|(id, _)| id.backend == *backend);
            let mut rooms: Vec<_> =
                rooms.map(|(id, _)| (id, groups.remove(id).unwrap_or_default())).collect();
            rooms.sort_by_key(|(_, group)| group.order());
            for (room, group) in rooms {
                self.add_group(room, group, stores.tasks.paging(room), on_screen, &mut rows);
            }
        }
        rows
    }

    fn add_group(
        &self,
        room: &RoomId,
        Group { mut current, mut earlier, .. }: Group<'_>,
        paging: &Paging,
        on_screen: Option<&TaskKey>,
        rows: &mut Vec<Row>,
    ) {
        let row = |(_, key): (Rank, &TaskKey)| Row::Task(key.clone());
        current.sort_unstable();
        rows.push(Row::Room(room.clone()));
        rows.extend(current.into_iter().map(row));
        if self.previewed.contains(room) {
            earlier.sort_unstable();
            rows.extend(earlier.drain(..PREVIEWED.min(earlier.len())).map(row));
        }

        let is_complete = *paging == Paging::Complete;
        if earlier.is_empty() && is_complete {
            return;
        }
        let is_open = self.unfolded.contains(room);
        rows.push(Row::Earlier { room: room.clone(), count: is_complete.then_some(earlier.len()), is_open });
        earlier.retain(|(_, key)| is_open || Some(*key) == on_screen);
        earlier.sort_unstable();
        rows.extend(earlier.into_iter().map(row));
        if is_open && !is_complete {
            rows.push(Row::More(room.clone()));
        }
    }
}

fn groups(stores: &Stores) -> BTreeMap<&RoomId, Group<'_>> {
    let mut groups = BTreeMap::<_, Group<'_>>::new();
    for (key, task, room) in stores.tasks.iter_with_rooms() {
        let item = stores.inbox.of_agent(room, &task.agent_name);
        // Finished work is only marked, or reading it would move it.
        let rank = match item.filter(|item| item.need != Need::Finished) {
            Some(item) => Rank::WaitingSince(item.since),
            None => Rank::CreatedAt(Reverse(task.created_at)),
        };
        let group = groups.entry(room).or_default();
        group.last_imported = group.last_imported.max(task.created_at.filter(|_| task.is_only_imported()));
        if item.is_none() && is_over(task) {
            group.earlier.push((rank, key));
        } else {
            group.current.push((rank, key));
        }
    }
    groups
}
