//! Opening, showing, hiding and closing conversations, and what counts as seen.

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, Request};
use autopilot_protocol::ids::{BackendId, RoomId, Seq};
use autopilot_protocol::op::Place;
use autopilot_protocol::task::Task;

use super::open_room::OpenRoom;
use super::{MAX_OPEN_CONVERSATIONS, Rooms};
use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::stores::presence::ABSENCE;
use crate::stores::tasks::Tasks;
use crate::thread::Entry;

impl Rooms {
    /// Makes these the conversations on screen, and opens those that are not open yet.
    pub(crate) fn set_visible(
        &mut self,
        visible: &[ConversationId],
        tasks: &Tasks,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        if visible == self.visible {
            return;
        }
        for id in visible.iter().filter(|id| !self.is_visible(&id.room)).collect::<Vec<_>>() {
            self.close_if_silent(&id.room, now, effects);
        }
        let before = std::mem::replace(&mut self.visible, visible.to_vec());
        for id in before.iter().filter(|id| !visible.contains(id)) {
            self.hide(id, now, effects);
            self.close_if_not_worth_following(&id.room, effects);
        }
        for id in visible.iter().filter(|id| !before.contains(id)) {
            self.show(id, tasks.key_of_conversation(id).and_then(|key| tasks.get(key)), effects);
        }
        while self.recent.len() > MAX_OPEN_CONVERSATIONS
            && let Some(oldest) = self.recent.iter().find(|id| !visible.contains(id)).cloned()
        {
            self.close(&oldest, effects);
        }
    }

    /// Has each conversation on screen read its imported records afresh, if they have changed.
    pub(crate) fn follow_imports(&mut self, tasks: &Tasks, effects: &mut Vec<Effect>) {
        for id in &self.visible {
            if let Some(task) = tasks.key_of_conversation(id).and_then(|key| tasks.get(key))
                && let Some(room) = self.open.get_mut(&id.room)
            {
                room.follow_import(id, task.imported, effects);
            }
        }
    }

    pub(crate) fn set_glimpsing(&mut self, is_glimpsing: bool) {
        self.is_glimpsing = is_glimpsing;
    }

    /// A socket that died while the machine slept still reads as live, so a long silence is not trusted.
    fn close_if_silent(&mut self, id: &RoomId, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.open.get(id).is_some_and(|room| now.since(room.active_at) >= ABSENCE) {
            self.close_hidden(|room| room == id, effects);
        }
    }

    pub(super) fn close_if_not_worth_following(&mut self, id: &RoomId, effects: &mut Vec<Effect>) {
        if !self.is_visible(id) && self.open.get(id).is_some_and(|room| !room.can_stay_open()) {
            self.close_hidden(|room| room == id, effects);
        }
    }

    fn show(&mut self, id: &ConversationId, task: Option<&Task>, effects: &mut Vec<Effect>) {
        if !self.open.contains_key(&id.room) {
            effects.push(self.follow_request(&id.room).into());
        }
        let room = self.open.entry(id.room.clone()).or_insert_with(|| {
            OpenRoom::new(id.room.clone(), self.histories.remove(&id.room), self.shows_inline_events)
        });
        room.show(id, task, self.ui.get(&id.room).conversation(id).bookmark, effects);
        self.show_unsent(&id.room);
        self.recent.retain(|recent| recent != id);
        self.recent.push(id.clone());
    }

    fn hide(&mut self, id: &ConversationId, now: Timestamp, effects: &mut Vec<Effect>) {
        let is_room_visible = self.is_visible(&id.room);
        let Some(room) = self.open.get_mut(&id.room) else { return };
        room.hide(id);
        if !is_room_visible {
            room.leave(now);
            room.save_history(effects);
        }
    }

    /// Closes the conversations of these rooms that are not on screen.
    pub(super) fn close_hidden(&mut self, is_chosen: impl Fn(&RoomId) -> bool, effects: &mut Vec<Effect>) {
        let hidden = self.recent.iter().filter(|id| is_chosen(&id.room) && !self.visible.contains(id));
        for id in hidden.cloned().collect::<Vec<_>>() {
            self.close(&id, effects);
        }
    }

    /// A room closes with its last conversation.
    fn close(&mut self, id: &ConversationId, effects: &mut Vec<Effect>) {
        self.recent.retain(|recent| recent != id);
        let Some(room) = self.open.get_mut(&id.room) else { return };
        room.close(id);
        if self.recent.iter().all(|other| other.room != id.room) {
            room.save_history(effects);
            self.histories.insert(id.room.clone(), room.history());
            self.open.remove(&id.room);
            effects.push(Request::UnfollowRoom(id.room.clone()).into());
        }
    }

    fn follow_request(&self, id: &RoomId) -> Request {
        if id.is_supervisor() {
            Request::FollowSupervisor(id.clone(), self.ui.get(id).runs.clone())
        } else {
            Request::FollowRoom(id.clone())
        }
    }

    pub(crate) fn follow_again(&self, backend: &BackendId, effects: &mut Vec<Effect>) {
        for id in self.open.keys().filter(|id| id.backend == *backend) {
            effects.push(self.follow_request(id).into());
        }
    }

    /// Whether every conversation on screen has loaded, with its catch-up.
    pub(crate) fn is_settled(&self) -> bool {
        self.visible.iter().filter_map(|id| self.conversation(id)).all(|conversation| {
            conversation.room.connection != Connection::Connecting
                && conversation.visit.awaited_digest.is_none()
        })
    }

    /// Marks the rooms on screen as read if the user `is_active`, and begins each visit once a hub has said how
    /// its room stands.
    pub(crate) fn track_visible(&mut self, is_active: bool, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.is_glimpsing {
            return;
        }
        for id in self.visible.iter().filter(|_| is_active) {
            if let Some(listed) = self.list.get(&id.room)
                && listed.message_count != self.ui.get(&id.room).read_messages
            {
                self.ui.get_mut(&id.room).read_messages = listed.message_count;
            }
        }
        for id in self.visible_where(OpenRoom::can_begin_visit) {
            self.begin_visit(&id, now, effects);
            if is_active {
                self.mark_seen(&id);
            }
        }
    }

    /// The user is back at the window.
    pub(crate) fn begin_visits_again(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        for id in self.visible_where(OpenRoom::has_begun_visit) {
            self.begin_visit(&id, now, effects);
        }
    }

    /// Notes that what is on screen is before the user's eyes.
    pub(crate) fn mark_visible_seen(&mut self) {
        for id in self.visible_where(OpenRoom::has_begun_visit) {
            self.mark_seen(&id);
        }
    }

    /// Whether the last that `agent` said or did is on screen. In a channel, others may have pushed it out of sight.
    pub(crate) fn shows_last_of(&self, room: &RoomId, agent: &str) -> bool {
        let visible = self.watched().iter().filter(|id| id.room == *room && id.includes(agent));
        visible.filter_map(|id| self.conversation(id)).any(|conversation| {
            let last_author = conversation.thread.entries().iter().rev().find_map(Entry::author);
            conversation.room.is_current()
                && conversation.bookmark().is_none()
                && (conversation.id.agent.is_some() || last_author.is_some_and(|author| author.name == agent))
        })
    }

    /// A reader who has scrolled up has seen only as far as they are.
    fn mark_seen(&mut self, id: &ConversationId) {
        let Some(conversation) = self.conversation(id) else { return };
        let last = conversation.room.last_seq();
        let place = conversation.bookmark().and_then(|bookmark| bookmark.key.place());
        let before = self.ui.get(&id.room).last_seen(id).unwrap_or_default();
        let seen = place.map_or(last, |Place(group, _)| Seq(group).max(before).min(last));
        self.ui.get_mut(&id.room).mark_seen(id, seen);
        self.mark_catch_up_seen(id);
    }

    fn visible_where(&self, holds: impl Fn(&OpenRoom, &ConversationId) -> bool) -> Vec<ConversationId> {
        let is_chosen = |id: &&ConversationId| self.open.get(&id.room).is_some_and(|room| holds(room, id));
        self.watched().iter().filter(is_chosen).cloned().collect()
    }
}
