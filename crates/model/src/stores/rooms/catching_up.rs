//! When a conversation gets a catch-up, and how long that lasts.
//!
//! A catch-up is stored as the absence that it covers. It outlasts visits and restarts until the user dismisses
//! it or writes to the conversation. A later absence replaces it only if it has been on screen.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::op::{Place, Voice};

use super::absence::{Absence, Progress};
use super::conversation::Purpose;
use super::{ConversationRef, Rooms};
use crate::catch_up::{CatchUp, CatchUpMessage};
use crate::effect::{Effect, Timer};
use crate::ids::ConversationId;
use crate::thread::{Body, Entry};

/// A card is brought up to date at most this often.
const REFRESH_GAP: Duration = Duration::from_secs(2);

impl Rooms {
    /// The user has come to the conversation, or is back at the window.
    pub(super) fn begin_visit(&mut self, id: &ConversationId, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some(conversation) = self.conversation(id) else { return };
        let room = conversation.room;
        let ui = self.ui.get(&id.room);
        let last_seen = ui.last_seen(id);
        let new = room.has_news_after(id, last_seen.unwrap_or_default()).then(|| match last_seen {
            Some(seen) => Absence::after(seen),
            None => last_day(conversation, now),
        });
        let standing = ui.conversation(id).absence.filter(|absence| absence.progress != Progress::Closed);
        let absence = standing.filter(|absence| absence.progress == Progress::Unread).or(new).or(standing);
        // The user was there when it happened, and the hub has no digest of it.
        let absence = absence.filter(|_| !conversation.is_only_imported);

        let Some(visit) = self.visit_mut(id) else { return };
        visit.has_begun = true;
        if let Some(absence) = absence {
            self.show_absence(id, absence, Purpose::Offered, effects);
        }
    }

    pub(crate) fn update_catch_up(
        &mut self,
        id: &ConversationId,
        message: CatchUpMessage,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        match message {
            CatchUpMessage::Open => self.open_catch_up(id, now, effects),
            CatchUpMessage::Dismiss => self.dismiss_catch_up(id),
            CatchUpMessage::Shown => {
                if let Some(visit) = self.visit_mut(id) {
                    visit.was_catch_up_shown = true;
                }
            }
            CatchUpMessage::ToggleFile(index) => {
                if let Some(card) = self.visit_mut(id).and_then(|visit| visit.catch_up.as_mut()) {
                    card.toggle_file(index);
                }
            }
            // This leads out of the conversation, so it is not the store's to handle.
            CatchUpMessage::OpenCall(_) => {}
        }
    }

    pub(crate) fn dismiss_catch_up(&mut self, id: &ConversationId) {
        if let Some(visit) = self.visit_mut(id) {
            visit.catch_up = None;
            visit.awaited_digest = None;
        }
        self.set_progress(id, Progress::Closed);
    }

    /// Whoever writes has caught up. The card stays for this visit, as the thread must not move.
    pub(super) fn close_absence(&mut self, id: &ConversationId) {
        self.set_progress(id, Progress::Closed);
    }

    pub(super) fn mark_catch_up_seen(&mut self, id: &ConversationId) {
        if self.conversation(id).is_some_and(|conversation| conversation.visit.was_catch_up_shown) {
            self.set_progress(id, Progress::Seen);
        }
    }

    /// `digest` is `None` if the hub could not give it. The absence then stands, to be asked about again.
    pub(crate) fn on_digest(
        &mut self,
        room: &RoomId,
        since: Since,
        digest: Option<&Digest>,
        effects: &mut Vec<Effect>,
    ) {
        for id in self.visible.iter().filter(|id| id.room == *room).cloned().collect::<Vec<_>>() {
            let Some(visit) = self.visit_mut(&id) else { continue };
            let awaited = visit.awaited_digest.take_if(|(awaited, _)| *awaited == since);
            let Some(((_, purpose), digest)) = awaited.zip(digest) else { continue };
            let had_card = visit.catch_up.is_some();
            let card = CatchUp::new(digest.clone(), id.agent.as_deref(), visit.catch_up.take());
            if had_card || purpose == Purpose::Requested || card.has_news() {
                visit.catch_up = Some(card);
            } else {
                self.set_progress(&id, Progress::Closed);
            }
            if purpose == Purpose::Requested {
                self.go_to_catch_up(&id, effects);
            }
        }
    }

    /// `agent` has done something that a card may have to tell.
    pub(super) fn outdate_catch_ups(&mut self, room: &RoomId, agent: &str, effects: &mut Vec<Effect>) {
        let Some(room) = self.open.get_mut(room) else { return };
        for conversation in room.conversations_mut().filter(|conversation| conversation.id.includes(agent)) {
            let visit = &mut conversation.visit;
            let has_card = visit.catch_up.is_some() || visit.awaited_digest.is_some();
            if has_card && !std::mem::replace(&mut visit.is_catch_up_stale, true) {
                effects.push(Effect::After(REFRESH_GAP, Timer::RefreshCatchUps));
            }
        }
    }

    pub(crate) fn refresh_catch_ups(&mut self, effects: &mut Vec<Effect>) {
        for id in self.visible.clone() {
            let Some(visit) = self.visit_mut(&id).filter(|visit| visit.is_catch_up_stale) else { continue };
            // Two replies about one absence could not be told apart, so the first is waited for.
            if visit.awaited_digest.is_some() {
                effects.push(Effect::After(REFRESH_GAP, Timer::RefreshCatchUps));
                continue;
            }
            visit.is_catch_up_stale = false;
            if let Some(absence) = visit.absence.filter(|_| visit.catch_up.is_some()) {
                self.show_absence(&id, absence, Purpose::Offered, effects);
            }
        }
    }

    fn open_catch_up(&mut self, id: &ConversationId, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some(conversation) = self.conversation(id) else { return };
        if conversation.visit.catch_up.is_some() {
            return self.go_to_catch_up(id, effects);
        }
        let last = self.ui.get(&id.room).conversation(id).absence;
        let mut absence = last.unwrap_or_else(|| last_day(conversation, now));
        absence.progress = Progress::Seen;
        self.ui.get_mut(&id.room).conversation_mut(id).absence = Some(absence);
        self.show_absence(id, absence, Purpose::Requested, effects);
    }

    fn go_to_catch_up(&mut self, id: &ConversationId, effects: &mut Vec<Effect>) {
        if let Some(room) = self.open.get_mut(&id.room) {
            room.go_to_left_off(id, effects);
        }
    }

    fn show_absence(
        &mut self,
        id: &ConversationId,
        absence: Absence,
        purpose: Purpose,
        effects: &mut Vec<Effect>,
    ) {
        let stored = &mut self.ui.get_mut(&id.room).conversation_mut(id).absence;
        if stored.is_none_or(|stored| stored.since() != absence.since()) {
            *stored = Some(absence);
        }
        let Some(visit) = self.visit_mut(id) else { return };
        if visit.absence.replace(absence).is_none_or(|shown| shown.since() != absence.since()) {
            visit.catch_up = None;
            visit.was_catch_up_shown = false;
        }
        visit.awaited_digest = Some((absence.since(), purpose));
        effects.push(FleetRequest::Digest(id.room.clone(), absence.since()).into());
    }

    /// It never goes back.
    fn set_progress(&mut self, id: &ConversationId, progress: Progress) {
        if self.ui.get(&id.room).conversation(id).absence.is_some_and(|absence| absence.progress < progress)
            && let Some(absence) = &mut self.ui.get_mut(&id.room).conversation_mut(id).absence
        {
            absence.progress = progress;
        }
    }
}

/// Its card goes above the latest reply, which it must not push out of sight.
fn last_day(conversation: ConversationRef<'_>, now: Timestamp) -> Absence {
    let is_reply = |entry: &&Entry| matches!(&entry.body, Body::Said(said) if said.chat_message.voice == Voice::Assistant);
    let reply = conversation.thread.entries().iter().rfind(is_reply).and_then(|entry| entry.key.place());
    let after = reply.map_or(conversation.room.last_seq(), |Place(group, _)| Seq(group.saturating_sub(1)));
    Absence::last_day(after, now)
}
