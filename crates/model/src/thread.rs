//! Messages and tool calls, in order.

mod excerpt;

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{Author, CallUpdate, Place, Utterance, Voice};
use autopilot_text::plain::plain;
use rustc_hash::{FxHashMap, FxHashSet};

pub use excerpt::Spot;

use crate::call::{Call, Disclosure};
use crate::markdown::{Document, escape};
use crate::storage::Bookmark;

/// How far the user's own message has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Delivery {
    /// The backend has it.
    #[default]
    Stored,
    /// On its way.
    Sending,
    /// Kept here until the backend can be reached.
    Unsent,
    /// The backend has it, and its agent has yet to take it.
    Queued,
}

/// A message in a thread.
#[derive(Clone, Debug)]
pub struct Said {
    /// What was said, by whom and when.
    pub utterance: Utterance,
    /// How far it has got.
    pub delivery: Delivery,
    is_streaming: bool,
    /// Parsed on first need, so that history which is never seen costs only its text.
    document: OnceCell<Box<Document>>,
}

impl Said {
    fn whole(utterance: Utterance, delivery: Delivery) -> Body {
        Body::Said(Self { utterance, delivery, is_streaming: false, document: OnceCell::new() })
    }

    /// Whether more of it is to come.
    pub fn is_streaming(&self) -> bool {
        self.is_streaming
    }

    /// The text as blocks.
    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| {
            let Utterance { voice, text, .. } = &self.utterance;
            Box::new(match voice {
                _ if self.is_streaming => {
                    let mut document = Document::default();
                    document.grow(text);
                    document
                }
                Voice::User | Voice::Assistant | Voice::Thinking => Document::parse(text),
                Voice::System | Voice::Error => {
                    Document::parse(&plain(text).lines().map(escape).collect::<Vec<_>>().join("\\\n"))
                }
            })
        })
    }
}

/// What an entry is.
#[derive(Clone, Debug)]
pub enum Body {
    /// A message.
    Said(Said),
    /// A tool call.
    Call(Box<Call>),
}

/// One thing in a thread.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its identity and position.
    pub place: Place,
    /// What it is.
    pub body: Body,
}

impl Entry {
    /// Who it is from.
    pub fn author(&self) -> Option<&Author> {
        match &self.body {
            Body::Said(said) => said.utterance.author.as_ref(),
            Body::Call(call) => call.author.as_ref(),
        }
    }

    /// When it was said.
    pub fn at(&self) -> Option<Timestamp> {
        match &self.body {
            Body::Said(said) => said.utterance.at,
            Body::Call(call) => Some(call.first_reported_at),
        }
        // A recording of hooks has no times.
        .filter(|at| at.0 > UNDATED_BEFORE)
    }
}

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

/// A year after the epoch. Times that count from a recording's start are before it.
const UNDATED_BEFORE: i64 = 365 * 24 * 3600 * 1000;

/// A request waits in this group, at the end of the thread: there it is seen however old its call
/// is, and it stays still while others write. Once it is settled, its card goes back.
pub const DOCK: u64 = u64::MAX - 1;

/// Entries sorted by place. Adding at either end is cheap, and so is finding one.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    entries: VecDeque<Entry>,
    runs: FxHashMap<String, Run>,
    /// Where each entry is that is not at its own place, by that place.
    moved: FxHashMap<Place, Place>,
}

impl Thread {
    /// Every entry, in order.
    pub fn entries(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    /// The message of `user`'s that is `step` places from `draft`, where an empty draft comes after them all.
    pub(crate) fn recall(&self, user: &str, draft: &str, step: isize) -> Option<&str> {
        let own = self.entries.iter().rev().filter_map(|entry| match &entry.body {
            Body::Said(Said { utterance, .. }) if utterance.voice == Voice::User => utterance
                .author
                .as_ref()
                .is_none_or(|author| author.name == user)
                .then_some(utterance.text.as_str()),
            _ => None,
        });
        let mut seen = FxHashSet::default();
        let mut history = [""].into_iter().chain(own).filter(|text| seen.insert(*text)).take(RECALLED);
        let later: Vec<_> = history.by_ref().take_while(|text| *text != draft).collect();
        if step < 0 { history.next() } else { later.last().copied().filter(|_| seen.contains(draft)) }
    }

    /// Adds a message, or replaces the one at `place`.
    pub fn say(&mut self, place: Place, utterance: Utterance, delivery: Delivery) {
        let body = Said::whole(utterance, delivery);
        match self.search(place) {
            Ok(index) => self.entries[index].body = body,
            Err(index) => self
                .entries
                .insert(index, Entry { place: self.moved.get(&place).copied().unwrap_or(place), body }),
        }
    }

    /// Appends whatever part of `text`, which starts at byte `offset` of its message, is new.
    pub fn stream(&mut self, place: Place, sender: String, voice: Voice, offset: usize, text: &str) {
        let index = self.search(place).unwrap_or_else(|index| {
            let utterance = Utterance { author: Some(Author::named(sender)), ..Utterance::new(voice, "") };
            let said =
                Said { utterance, delivery: Delivery::Stored, is_streaming: true, document: OnceCell::new() };
            self.entries.insert(index, Entry { place, body: Body::Said(said) });
            index
        });
        let Body::Said(said @ Said { is_streaming: true, .. }) = &mut self.entries[index].body else {
            return;
        };
        // After a gap the text would be wrong. The whole message follows anyway.
        let Some(new) = said.utterance.text.len().checked_sub(offset).and_then(|known| text.get(known..))
        else {
            return;
        };
        said.utterance.text.push_str(new);
        if let Some(document) = said.document.get_mut() {
            document.grow(&said.utterance.text);
        }
    }

    /// Applies a report to the call at `place`, which it may be the first to mention.
    pub fn report(&mut self, place: Place, update: CallUpdate) {
        let run = self.runs.entry(update.report.run_id.clone()).or_insert_with(|| Run::Open(Vec::new()));
        let shown_at = self.moved.get(&place).copied().unwrap_or(place);
        let index = index_of(&self.entries, shown_at).unwrap_or_else(|index| {
            if let Run::Open(places) = run {
                places.push(place);
            }
            self.entries.insert(index, Entry { place, body: Body::Call(Box::new(Call::new(&update))) });
            index
        });
        if let Body::Call(call) = &mut self.entries[index].body {
            call.apply(update);
            if matches!(run, Run::Ended) {
                call.end_with_run();
            }
        }
        self.dock_if_asking(place);
    }

    fn dock_if_asking(&mut self, place: Place) {
        let dock = self.call_mut(place).and_then(|call| call.asked_in()).map(|order| Place(DOCK, order));
        self.move_entry(place, dock);
    }

    /// Shows the entry of `place` elsewhere, or else at its own place again. It need not be there yet.
    pub fn move_entry(&mut self, place: Place, elsewhere: Option<Place>) {
        if elsewhere == self.moved.get(&place).copied() {
            return;
        }
        let entry = self.search(place).ok().and_then(|index| self.entries.remove(index));
        self.moved.remove(&place);
        self.moved.extend(elsewhere.map(|elsewhere| (place, elsewhere)));
        if let Some(entry) = entry.map(|entry| Entry { place: elsewhere.unwrap_or(place), ..entry }) {
            self.entries.insert(self.entries.partition_point(|other| other.place < entry.place), entry);
        }
    }

    /// The calls that wait for an answer, oldest first.
    pub fn asking(&self) -> impl Iterator<Item = (Place, &Call)> {
        let docked = self.entries.range(self.entries.partition_point(|entry| entry.place.0 < DOCK)..);
        docked.filter_map(|entry| {
            if let Body::Call(call) = &entry.body { Some((entry.place, &**call)) } else { None }
        })
    }

    /// The call whose request has this id, while it waits.
    pub(crate) fn asking_mut(&mut self, approval: &str) -> Option<&mut Call> {
        let (place, _) = self
            .asking()
            .find(|(_, call)| call.pending_approval().is_some_and(|pending| pending.id == approval))?;
        self.call_mut(place)
    }

    /// Cancels a run's open calls, and any that turn up later.
    pub fn end_run(&mut self, run: String) {
        if let Some(Run::Open(places)) = self.runs.insert(run, Run::Ended) {
            for place in places {
                self.call_mut(place).map(Call::end_with_run);
                self.dock_if_asking(place);
            }
        }
    }

    /// Opens or closes a card, and gives how it was before.
    pub fn disclose(&mut self, place: Place, disclosure: Disclosure) -> Option<Disclosure> {
        self.call_mut(place).map(|call| call.disclose(disclosure))
    }

    /// Opens the card of the call whose first record is `seq`, and gives where it is.
    pub(crate) fn open_card(&mut self, seq: u64) -> Option<Bookmark> {
        let is_own = |place: &Place| *place == Place(seq, 0) || (place.1 == seq && place.0 < seq);
        let place = self
            .moved
            .keys()
            .copied()
            .chain(self.entries.iter().rev().map(|entry| entry.place))
            .find(is_own)?;
        self.disclose(place, Disclosure::Expanded)?;
        Some(Bookmark { place: self.moved.get(&place).copied().unwrap_or(place), row: 0, offset: 0.0 })
    }

    /// Adds or removes many messages at scattered places, in one pass.
    pub fn set_lines(&mut self, lines: BTreeMap<Place, Utterance>, are_present: bool) {
        self.entries.retain(|entry| !lines.contains_key(&entry.place));
        if are_present {
            self.entries.extend(
                lines
                    .into_iter()
                    .map(|(place, line)| Entry { place, body: Said::whole(line, Delivery::Stored) }),
            );
            self.entries.make_contiguous().sort_by_key(|entry| entry.place);
        }
    }

    /// Lets go of what is over in the groups before `group`, unless the thread is short.
    pub(crate) fn forget_before(&mut self, group: u64) {
        let Some(last_screens) = self.entries.iter().nth_back(ALWAYS_KEPT) else { return };
        let group = group.min(last_screens.place.0);
        let old = self.entries.drain(..self.entries.partition_point(|entry| entry.place.0 < group));
        let going_on = Vec::from_iter(old.filter(|entry| match &entry.body {
            Body::Said(said) => said.is_streaming,
            Body::Call(call) => call.state().is_open(),
        }));
        going_on.into_iter().rev().for_each(|entry| self.entries.push_front(entry));
        self.moved.retain(|_, shown_at| shown_at.0 >= group);
        self.runs.retain(|_, run| {
            let Run::Open(places) = run else { return true };
            places.retain(|place| {
                place.0 >= group
                    || index_of(&self.entries, self.moved.get(place).copied().unwrap_or(*place)).is_ok()
            });
            !places.is_empty()
        });
    }

    /// Takes an entry out.
    pub fn remove(&mut self, place: Place) {
        if let Ok(index) = self.search(place) {
            self.entries.remove(index);
        }
    }

    fn search(&self, place: Place) -> Result<usize, usize> {
        index_of(&self.entries, self.moved.get(&place).copied().unwrap_or(place))
    }

    fn call_mut(&mut self, place: Place) -> Option<&mut Call> {
        let index = self.search(place).ok()?;
        match &mut self.entries[index].body {
            Body::Call(call) => Some(call),
            Body::Said(_) => None,
        }
    }
}

/// Nearly everything happens at the end, so that is tried before a search through memory that is cold.
fn index_of(entries: &VecDeque<Entry>, place: Place) -> Result<usize, usize> {
    match entries.back().map(|last| last.place.cmp(&place)) {
        None | Some(Ordering::Less) => Err(entries.len()),
        Some(Ordering::Equal) => Ok(entries.len() - 1),
        Some(Ordering::Greater) => entries.binary_search_by_key(&place, |entry| entry.place),
    }
}
