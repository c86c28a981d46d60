//! The items of every room, each with where it stands with the user.

use autopilot_domain::attention::{self, Absence, Cause, Item, Need};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Connection;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::inbox::Standing;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::Task;

use crate::stores::backends::Backends;
use crate::stores::rooms::{RoomUiState, Rooms};
use crate::stores::tasks::{Tasks, is_shelved};

/// Names an item for good.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId {
    pub room: RoomId,
    pub cause: Cause,
}

impl ItemId {
    /// The id as a notification's tag.
    pub fn tag(&self) -> String {
        format!("{}#{}", self.room, self.cause.storage_key())
    }

    /// The room that a tag names, even if its item is gone.
    pub(crate) fn room_of_tag(tag: &str) -> Option<RoomId> {
        tag.rsplit_once('#').map(|(room, _)| room.into())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InboxItem {
    pub id: ItemId,
    pub room_title: String,
    /// The agent's name in its room.
    pub agent: String,
    /// The title of the agent's task, if that has one.
    pub task_title: Option<String>,
    pub need: Need,
    pub absence: Option<Absence>,
    pub summary: String,
    /// On the client's clock.
    pub since: Timestamp,
    /// The id by which a request is answered.
    pub approval: Option<String>,
    /// Its time too is on the client's clock.
    pub standing: Standing,
    /// Whether its standing is one that the user's other devices do not have.
    pub is_marked_here_only: bool,
}

impl InboxItem {
    /// Who needs what.
    pub fn title(&self) -> String {
        match &self.task_title {
            Some(title) => format!("“{title}” in {} {}", self.room_title, self.describe()),
            None => format!("{} in {} {}", self.agent, self.room_title, self.describe()),
        }
    }

    /// Its task's title, or else its agent's name.
    pub fn subject(&self) -> &str {
        self.task_title.as_deref().unwrap_or(&self.agent)
    }

    /// As the rest of a sentence about the agent.
    pub fn describe(&self) -> &'static str {
        self.absence.map_or(self.need.describe(), Absence::describe)
    }
}

/// The same standing, on a clock that is `milliseconds` ahead.
pub(super) fn shifted(standing: Standing, milliseconds: i64) -> Standing {
    match standing {
        Standing::Snoozed { until } => Standing::Snoozed { until: until.shifted(milliseconds) },
        Standing::Open | Standing::Cleared => standing,
    }
}

/// Every item, whatever its standing, the one that has waited longest first.
pub(super) fn collect(rooms: &Rooms, tasks: &Tasks, backends: &Backends, now: Timestamp) -> Vec<InboxItem> {
    let mut items = Vec::new();
    // What a teammate's agents need is theirs to see to, unless they let the team steer.
    for (id, room) in rooms.iter().filter(|(id, room)| backends.steering_refusal(&id.backend, room).is_none())
    {
        let offset = backends.clock_offset(&id.backend);
        let now = now.shifted(offset);
        // With no connection, the silence may be the backend's and not the agent's.
        let can_tell_stalls = *backends.connection(&id.backend) == Connection::Live;
        for item in attention::of_room(room, now) {
            if matches!(item.cause, Cause::Stall(_)) && !can_tell_stalls {
                continue;
            }
            let task = tasks.of_agent(id, &item.agent);
            if task.is_some_and(is_shelved) {
                continue;
            }
            let (standing, is_marked_here_only) = standing(&item, room, rooms.ui_state(id), now);
            items.push(InboxItem {
                id: ItemId { room: id.clone(), cause: item.cause },
                room_title: rooms.label(id, backends).unwrap_or_default(),
                task_title: task.and_then(distinct_title),
                agent: item.agent,
                need: item.need,
                absence: item.absence,
                summary: item.summary,
                since: item.since.shifted(offset.saturating_neg()),
                approval: item.approval,
                standing: shifted(standing, offset.saturating_neg()),
                is_marked_here_only,
            });
        }
    }
    items.sort_by_key(|item| (item.since, item.id.cause));
    items
}

/// Siblings often have one title.
fn distinct_title(task: &Task) -> Option<String> {
    let title = task.title.as_ref()?;
    Some(if task.sibling_group.is_some() { format!("{}: {title}", task.agent) } else { title.clone() })
}

/// The item's standing, and whether that is this device's own.
fn standing(item: &Item, room: &Room, device: &RoomUiState, now: Timestamp) -> (Standing, bool) {
    if let Some(standing) = item.standing(&device.marks, now) {
        return (standing, true);
    }
    match item.standing(&room.inbox.marks, now) {
        Some(standing) => (standing, false),
        // The first release listed requests there too, and those still wait.
        None if !item.need.is_request() && device.cleared.contains(&item.cause.storage_key()) => {
            (Standing::Cleared, true)
        }
        None => (Standing::Open, false),
    }
}
