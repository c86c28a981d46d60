//! Messages and tool calls, in order.

mod entry;
mod excerpt;
mod fold;
mod images;
mod position;
mod turns;

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use autopilot_protocol::approval::Approval;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::{Author, CallUpdate, ChatMessage, Place, Voice};
use rustc_hash::{FxHashMap, FxHashSet};

pub use entry::{Body, Delivery, Entry, Said};
pub use fold::Fold;
pub use position::{Bookmark, EntryKey, Spot};
pub use turns::{Ending, TurnEnd, Turns};

use crate::call::{Call, Disclosure};
use crate::people;
use entry::index_of;

#[derive(Clone, Debug)]
enum Run {
    /// With the places of its calls.
    Open(Vec<Place>),
    Ended,
}

/// How many of the user's messages the composer goes back through.
const RECALLED: usize = 200;

/// A quiet conversation in a busy room keeps this many entries, however old.
const ALWAYS_KEPT: usize = 1_000;

/// Entries sorted by key. Adding at either end is cheap, and so is finding one.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    entries: VecDeque<Entry>,
    /// The keys of those that no fold hides.
    shown: VecDeque<EntryKey>,
    pub turns: Turns,
    /// Where each agent works, by name.
    folders: FxHashMap<String, Arc<str>>,
    runs: FxHashMap<String, Run>,
    /// Where each entry is that is not at its own place, by that place.
    moved: FxHashMap<Place, EntryKey>,
    /// A stored history may still have these messages, and give them after their withdrawal.
    withdrawn: FxHashSet<Place>,
    /// Most threads have none, and need not be searched for them after each message.
    has_had_images: bool,
}

impl Thread {
    pub fn entries(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    /// The message of `user`'s that is `step` places from `draft`, where an empty draft comes after them all.
    pub(crate) fn recall(&self, user: &str, draft: &str, step: isize) -> Option<&str> {
        let sent = self.entries.iter().rev().filter_map(|entry| match &entry.body {
            Body::Said(Said { chat_message, .. }) if chat_message.voice == Voice::User => chat_message
                .author
                .as_ref()
                .is_none_or(|author| author.name == user || people::is_stand_in(&author.name))
                .then_some(chat_message.text.as_str()),
            _ => None,
        });
        let mut seen = FxHashSet::default();
        let mut history = [""].into_iter().chain(sent).filter(|text| seen.insert(*text)).take(RECALLED);
        let later: Vec<_> = history.by_ref().take_while(|text| *text != draft).collect();
        if step < 0 { history.next() } else { later.last().copied().filter(|_| seen.contains(draft)) }
    }

    /// Adds a message, or replaces the one with this key.
    pub fn say(&mut self, key: EntryKey, chat_message: ChatMessage, delivery: Delivery) {
        if key.place().is_some_and(|place| self.withdrawn.contains(&place)) {
            return;
        }
        let key = self.resolve(key);
        self.has_had_images |= !chat_message.images.is_empty();
        let body = Said::whole(chat_message, delivery);
        match index_of(&self.entries, key) {
            Ok(index) => self.entries[index].body = body,
            Err(index) => self.entries.insert(index, Entry { key, body }),
        }
        self.refold(key);
    }

    pub(crate) fn withdraw(&mut self, place: Place) {
        self.withdrawn.insert(place);
        self.remove(place.into());
    }

    /// Appends whatever part of `text`, which starts at byte `offset` of its message, is new.
    pub fn stream(&mut self, place: Place, sender: String, voice: Voice, offset: usize, text: &str) {
        let key = self.resolve(place.into());
        let index = index_of(&self.entries, key).unwrap_or_else(|index| {
            let chat_message =
                ChatMessage { author: Some(Author::named(sender)), ..ChatMessage::new(voice, "") };
            let said = Said {
                chat_message,
                delivery: Delivery::Stored,
                is_streaming: true,
                document: OnceCell::new(),
            };
            self.entries.insert(index, Entry { key, body: Body::Said(said) });
            self.refold(key);
            index
        });
        let Body::Said(said @ Said { is_streaming: true, .. }) = &mut self.entries[index].body else {
            return;
        };
        // After a gap the text would be wrong. The whole message follows anyway.
        let Some(new) = said.chat_message.text.len().checked_sub(offset).and_then(|known| text.get(known..))
        else {
            return;
        };
        said.chat_message.text.push_str(new);
        if let Some(document) = said.document.get_mut() {
            document.grow(&said.chat_message.text);
        }
    }

    /// Applies a report to the call at `place`, which it may be the first to mention.
    pub fn report(&mut self, place: Place, update: CallUpdate) {
        let key = self.resolve(place.into());
        self.has_had_images |= !update.report.images.is_empty();
        let run = self.runs.entry(update.report.run_id.clone()).or_insert_with(|| Run::Open(Vec::new()));
        let found = index_of(&self.entries, key);
        let index = found.unwrap_or_else(|index| {
            if let Run::Open(places) = run {
                places.push(place);
            }
            let mut call = Box::new(Call::new(&update));
            call.set_folder(
                update.author.as_ref().and_then(|author| self.folders.get(&author.name)).cloned(),
            );
            self.entries.insert(index, Entry { key, body: Body::Call(call) });
            index
        });
        if let Body::Call(call) = &mut self.entries[index].body {
            call.apply(update);
            if matches!(run, Run::Ended) {
                call.end_with_run();
            }
        }
        if found.is_err() {
            self.inherit_unfolding(index);
        }
        self.refold(key);
        self.dock_if_asking(place);
    }

    /// Has the cards of `agent` show paths as seen from `folder`.
    pub(crate) fn set_folder(&mut self, agent: &str, folder: &str) {
        if self.folders.get(agent).is_some_and(|known| **known == *folder) {
            return;
        }
        let folder = Arc::<str>::from(folder);
        for entry in &mut self.entries {
            if let Body::Call(call) = &mut entry.body
                && call.author.as_ref().is_some_and(|author| author.name == agent)
            {
                call.set_folder(Some(folder.clone()));
            }
        }
        self.folders.insert(agent.to_owned(), folder);
    }

    fn dock_if_asking(&mut self, place: Place) {
        let asked_in = self.call_mut(place.into()).and_then(|call| call.asked_in());
        self.move_entry(place, asked_in.map(|order| EntryKey::Docked(Seq(order))));
    }

    /// Shows the entry of `place` elsewhere, or else at its own place again. It need not be there yet.
    pub fn move_entry(&mut self, place: Place, elsewhere: Option<EntryKey>) {
        if elsewhere == self.moved.get(&place).copied() {
            return;
        }
        let entry = self.remove(place.into());
        match elsewhere {
            Some(key) => self.moved.insert(place, key),
            None => self.moved.remove(&place),
        };
        if let Some(Entry { body, .. }) = entry {
            let key = self.resolve(place.into());
            self.entries.insert(self.entries.partition_point(|other| other.key < key), Entry { key, body });
            self.refold(key);
        }
    }

    /// The calls that wait for an answer, oldest first, each with the record that asked.
    pub fn asking(&self) -> impl Iterator<Item = (Seq, &Call)> {
        let first_docked = self.entries.partition_point(|entry| entry.key.place().is_some());
        self.entries.range(first_docked..).filter_map(|entry| match (entry.key, &entry.body) {
            (EntryKey::Docked(seq), Body::Call(call)) => Some((seq, &**call)),
            _ => None,
        })
    }

    /// The request with this id, while it waits.
    pub(crate) fn pending_approval(&self, id: &str) -> Option<&Approval> {
        self.asking().filter_map(|(_, call)| call.pending_approval()).find(|approval| approval.id == id)
    }

    /// The call whose request has this id, while it waits.
    pub(crate) fn asking_mut(&mut self, id: &str) -> Option<&mut Call> {
        let is_meant = |call: &Call| call.pending_approval().is_some_and(|approval| approval.id == id);
        let (seq, _) = self.asking().find(|(_, call)| is_meant(call))?;
        self.call_mut(EntryKey::Docked(seq))
    }

    /// Takes a run's open calls for lost, and any that turn up later.
    pub fn end_run(&mut self, run: String) {
        let Some(Run::Open(places)) = self.runs.insert(run, Run::Ended) else { return };
        for place in places {
            if let Some(call) = self.call_mut(place.into()) {
                call.end_with_run();
            }
            self.dock_if_asking(place);
        }
    }

    /// Opens or closes a card, and gives how it was before.
    pub fn disclose(&mut self, key: EntryKey, disclosure: Disclosure) -> Option<Disclosure> {
        let before = self.call_mut(key)?.disclose(disclosure);
        self.refold(self.resolve(key));
        Some(before)
    }

    /// Opens the card of the call whose first record is `seq`, and gives where it is.
    pub(crate) fn open_card(&mut self, Seq(seq): Seq) -> Option<Bookmark> {
        // A subagent's call is a slot in the group of the call that started the subagent.
        let is_own = |&Place(group, slot): &Place| (group, slot) == (seq, 0) || (slot == seq && group < seq);
        let unmoved = self.entries.iter().rev().filter_map(|entry| entry.key.place());
        let place = self.moved.keys().copied().chain(unmoved).find(is_own)?;
        self.disclose(place.into(), Disclosure::Expanded)?;
        Some(Bookmark::at(self.resolve(place.into())))
    }

    /// Uncovers the message or the card whose first record is `seq`, and gives where that is now.
    pub(crate) fn open_entry(&mut self, Seq(seq): Seq) -> EntryKey {
        let key = self.resolve(Place(seq, 0).into());
        self.reveal(key);
        self.disclose(key, Disclosure::Expanded);
        key
    }

    /// Adds or removes many messages at scattered places, in one pass.
    pub fn set_lines(&mut self, lines: BTreeMap<EntryKey, ChatMessage>, are_present: bool) {
        self.entries.retain(|entry| !lines.contains_key(&entry.key));
        if are_present {
            let entry = |(key, line)| Entry { key, body: Said::whole(line, Delivery::Stored) };
            self.entries.extend(lines.into_iter().map(entry));
            self.entries.make_contiguous().sort_by_key(|entry| entry.key);
        }
        self.refold_all();
    }

    /// Lets go of what is over in the groups before the record `seq`, unless the thread is short.
    pub(crate) fn forget_before(&mut self, Seq(seq): Seq) {
        let Some(oldest_kept) = self.entries.iter().nth_back(ALWAYS_KEPT) else { return };
        let group = oldest_kept.key.place().map_or(seq, |Place(group, _)| group.min(seq));
        let limit = EntryKey::from(Place(group, 0));

        let old = self.entries.drain(..self.entries.partition_point(|entry| entry.key < limit));
        for entry in old.filter(Entry::is_in_progress).rev().collect::<Vec<_>>() {
            self.entries.push_front(entry);
        }
        self.refold_before(limit);
        self.turns.forget_before(group);
        self.moved.retain(|_, key| *key >= limit);
        self.runs.retain(|_, run| {
            let Run::Open(places) = run else { return true };
            places.retain(|place| {
                let key = || self.moved.get(place).copied().unwrap_or((*place).into());
                place.0 >= group || index_of(&self.entries, key()).is_ok()
            });
            !places.is_empty()
        });
    }

    pub fn remove(&mut self, key: EntryKey) -> Option<Entry> {
        let key = self.resolve(key);
        let entry = self.entries.remove(index_of(&self.entries, key).ok()?);
        self.refold(key);
        entry
    }

    /// Where the entry that `key` names is now.
    fn resolve(&self, key: EntryKey) -> EntryKey {
        key.place().and_then(|place| self.moved.get(&place)).copied().unwrap_or(key)
    }

    fn call_mut(&mut self, key: EntryKey) -> Option<&mut Call> {
        let index = index_of(&self.entries, self.resolve(key)).ok()?;
        match &mut self.entries[index].body {
            Body::Call(call) => Some(call),
            Body::Said(_) => None,
        }
    }
}
