//! Finding, copying and recalling the text of the thread on screen, and saying what arrives in it.

use std::ops::Range;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::Voice;
use autopilot_text::plain::first_characters;

use super::{Model, Screen};
use crate::find::{Find, FindMessage};
use crate::markdown::{Block, Document};
use crate::room::{Older, RoomMessage};
use crate::thread::{Body, DOCK, Spot};
use crate::{Effect, Message, ScrollTarget};

/// A thread that keeps changing is searched again at most this often.
const RECOUNT_GAP: Duration = Duration::from_millis(400);
const ANNOUNCED_CHARACTERS: usize = 300;

impl Model {
    pub(super) fn find(&mut self, message: FindMessage, now: Timestamp, effects: &mut Vec<Effect>) {
        let mut find = match (self.find.take(), &message) {
            (_, FindMessage::Close) => return,
            (find, FindMessage::Open) => find.unwrap_or_default(),
            (Some(find), _) => find,
            (None, _) => return,
        };
        let Some(thread) = self.conversation_mut().map(|conversation| &mut conversation.thread) else {
            return;
        };
        let had_match = find.current_match().is_some();
        let moves = match message {
            FindMessage::Open | FindMessage::Close => {
                effects.push(Effect::FocusFind);
                false
            }
            FindMessage::QueryChanged(query) => {
                find.query = query;
                find.search(thread);
                true
            }
            FindMessage::Step(step) => {
                let count = find.matches.len().max(1) as isize;
                find.current = (find.current as isize + step).rem_euclid(count) as usize;
                true
            }
            FindMessage::Recount => {
                find.is_recount_due = false;
                find.search(thread);
                !had_match
            }
        };
        if let Some(spot) = find.current_match().filter(|_| moves) {
            find.uncover(spot, thread);
            effects.push(Effect::Scroll(ScrollTarget::Match(spot)));
        }
        self.find = Some(find);
        self.load_history_to_find_in(now, effects);
    }

    pub(super) fn copy_excerpt(&mut self, spots: &Range<Spot>, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some(thread) = self.conversation().map(|conversation| &conversation.thread) else { return };
        let reaches_older =
            self.has_older() && thread.entries().front().is_some_and(|first| spots.start.place < first.place);
        let receipt = if reaches_older {
            "Copied what has loaded. Scroll up to load older messages."
        } else {
            "Copied"
        };
        self.copy(thread.excerpt(spots), receipt, now, effects);
    }

    fn has_older(&self) -> bool {
        self.rooms.open.as_ref().is_some_and(|room| room.older != Older::Nothing)
    }

    pub(super) fn copy(&mut self, text: String, receipt: &str, now: Timestamp, effects: &mut Vec<Effect>) {
        if !text.is_empty() {
            effects.push(Effect::Copy(text));
            self.give_receipt(Ok(receipt.to_owned()), now, effects);
        }
    }

    pub(super) fn give_receipt(
        &mut self,
        outcome: Result<String, String>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let (Ok(words) | Err(words)) = &outcome;
        effects.push(Effect::Announce(words.clone()));
        self.receipt = Some((outcome, now));
    }

    /// Whether a search still waits for pages of older history.
    pub fn is_finding_in_history(&self) -> bool {
        let wants_more =
            |find: &Find| !find.query.is_empty() && find.matches.len() < crate::find::MATCH_LIMIT;
        self.has_older() && self.find.as_ref().is_some_and(wants_more)
    }

    fn load_history_to_find_in(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.is_finding_in_history() {
            self.update_room(RoomMessage::LoadOlder, now, effects);
        }
    }

    /// The thread on screen may have changed.
    pub(super) fn notice_thread(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        if let Some(find) = self.find.as_mut().filter(|find| !find.query.is_empty() && !find.is_recount_due) {
            find.is_recount_due = true;
            effects.push(Effect::After(RECOUNT_GAP, Message::Find(FindMessage::Recount)));
        }
        self.load_history_to_find_in(now, effects);
        self.announce_reply(effects);
    }

    fn announce_reply(&mut self, effects: &mut Vec<Effect>) {
        let is_live = !matches!(self.screen, Screen::Replay | Screen::Timeline)
            && self.rooms.open.as_ref().is_none_or(|room| room.is_loaded);
        let Some(conversation) = self.conversation().filter(|_| is_live) else { return };
        let latest = conversation.thread.entries().iter().rfind(|entry| entry.place.0 < DOCK);
        let Some(latest) = latest else { return self.announced = Some(None) };
        let words = match &latest.body {
            Body::Said(said) if said.is_streaming() => return,
            Body::Said(said) if matches!(said.utterance.voice, Voice::User | Voice::Thinking) => None,
            Body::Said(said) if self.announced.is_some_and(|last| last < Some(latest.place)) => {
                let opening = first_characters(&said.utterance.text, ANNOUNCED_CHARACTERS);
                let text =
                    Document::parse(opening).blocks().flat_map(Block::parts).collect::<Vec<_>>().join(" ");
                let author = latest.author().map(|author| format!("{}: ", author.name)).unwrap_or_default();
                Some(author + &text)
            }
            _ => None,
        };
        self.announced = Some(Some(latest.place));
        effects.extend(words.map(Effect::Announce));
    }

    /// Puts an earlier or a later message of the user's in the composer, unless that holds something new.
    pub(super) fn recall(&mut self, step: isize, now: Timestamp, effects: &mut Vec<Effect>) {
        let is_in_room = self.screen == Screen::Room || self.launcher.workbench.is_visible;
        let draft = if is_in_room {
            self.rooms.open.as_ref().map(|room| &room.desk.draft)
        } else {
            self.repository.as_ref().map(|repository| &repository.draft)
        };
        let recalled = self.conversation().zip(draft).and_then(|(conversation, draft)| {
            conversation.thread.recall(self.user_name(), draft, step).map(str::to_owned)
        });
        match recalled {
            Some(draft) if is_in_room => self.update_room(RoomMessage::DraftChanged(draft), now, effects),
            Some(draft) => self.change_question(draft, effects),
            None => {}
        }
    }
}
