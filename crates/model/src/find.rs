//! Finding text in a thread, in any case, and inside collapsed cards and folds too.

use std::ops::Range;
use std::time::Duration;

use serde_json::Value;

use crate::call::{Call, Disclosure};
use crate::cycle;
use crate::effect::{Effect, ScrollTarget, Timer};
use crate::ids::ThreadId;
use crate::thread::{Body, Entry, EntryKey, Spot, Thread};

/// Counting stops here, from the newest backwards, so that one letter in a huge thread costs little.
pub const MATCH_LIMIT: usize = 1_000;
/// A thread that keeps changing is searched again at most this often.
const RECOUNT_GAP: Duration = Duration::from_millis(400);

#[derive(Clone, Debug, PartialEq)]
pub enum FindMessage {
    /// Open the bar, or go back to it.
    Open,
    Close,
    QueryChanged(String),
    /// Go on by this many matches.
    Step(isize),
    /// Search again, as the thread has changed.
    Recount,
}

/// A search and what it found.
#[derive(Clone, Debug)]
pub struct Find {
    pub thread: ThreadId,
    pub query: String,
    /// In reading order. Those in a card name its rows as they are when it shows whole.
    pub matches: Vec<Spot>,
    /// The index of the one that the user is at.
    pub current: usize,
    is_recount_due: bool,
    /// The card that it opened, and how that was before.
    opened: Option<(EntryKey, Disclosure)>,
    /// The entry that a hit led to. Until the user goes on from there, nothing before it is loaded or counted.
    start: Option<EntryKey>,
}

impl Find {
    pub(crate) fn new(thread: ThreadId) -> Self {
        Self {
            thread,
            query: String::new(),
            matches: Vec::new(),
            current: 0,
            is_recount_due: false,
            opened: None,
            start: None,
        }
    }

    /// A search that stands at the first match in the entry at `key` or in the calls under it, if there is one.
    pub(crate) fn in_entry_at(
        id: ThreadId,
        query: String,
        key: EntryKey,
        thread: &mut Thread,
        effects: &mut Vec<Effect>,
    ) -> Option<Self> {
        let mut find = Self { query, start: Some(key), ..Self::new(id) };
        find.search(thread);
        find.current = 0;
        let group = |key: EntryKey| key.place().map(|place| place.0);
        find.current_match().filter(|spot| group(spot.key) == group(key))?;
        find.go_to_current(thread, effects);
        Some(find)
    }

    /// Whether it only marks a hit, and the user has yet to use it.
    pub fn is_at_hit(&self) -> bool {
        self.start.is_some()
    }

    /// Whether older history is worth loading for it.
    pub fn wants_more(&self) -> bool {
        !self.query.is_empty() && !self.is_at_hit() && self.matches.len() < MATCH_LIMIT
    }

    pub(crate) fn update(&mut self, message: FindMessage, thread: &mut Thread, effects: &mut Vec<Effect>) {
        if message != FindMessage::Recount && self.start.take().is_some() {
            self.search(thread);
        }
        match message {
            FindMessage::Open => return effects.push(Effect::FocusFind),
            FindMessage::Close => return,
            FindMessage::QueryChanged(query) => {
                self.query = query;
                self.search(thread);
            }
            FindMessage::Step(step) => {
                let count = self.matches.len();
                self.current = cycle::step(self.current, step, count);
            }
            FindMessage::Recount => {
                let had_match = self.current_match().is_some();
                self.is_recount_due = false;
                self.search(thread);
                // The reader stays where they are, unless this is the first match.
                if had_match {
                    return;
                }
            }
        }
        self.go_to_current(thread, effects);
    }

    fn go_to_current(&mut self, thread: &mut Thread, effects: &mut Vec<Effect>) {
        if let Some(spot) = self.current_match() {
            self.uncover(spot, thread);
            effects.push(Effect::Scroll(ScrollTarget::Match(self.thread.clone(), spot)));
        }
    }

    pub(crate) fn on_thread_changed(&mut self, effects: &mut Vec<Effect>) {
        if !self.query.is_empty() && !self.is_recount_due {
            self.is_recount_due = true;
            effects.push(Effect::After(RECOUNT_GAP, Timer::RecountMatches));
        }
    }

    /// Where the user is.
    pub fn current_match(&self) -> Option<Spot> {
        self.matches.get(self.current).copied()
    }

    /// Each match in `text`.
    pub fn within(&self, text: &str) -> Vec<Range<usize>> {
        occurrences(&self.query, text)
    }

    /// Searches again, and stays at the same match, else goes to the next, else to the last.
    fn search(&mut self, thread: &Thread) {
        let before = self.current_match();
        let needle = Needle::of(&self.query);
        let is_candidate = |entry: &&Entry| !self.query.is_empty() && needle.is_in(entry);
        let entries = thread.entries().iter();
        let mut matches: Vec<_> = match self.start {
            Some(start) => {
                let later = entries.skip_while(|entry| entry.key < start).filter(is_candidate);
                later.flat_map(|entry| self.in_entry(entry).into_iter().rev()).take(MATCH_LIMIT).collect()
            }
            None => {
                let newest_first = entries.rev().filter(is_candidate);
                newest_first.flat_map(|entry| self.in_entry(entry)).take(MATCH_LIMIT).collect()
            }
        };
        matches.sort_unstable();
        let next = before.map_or(usize::MAX, |before| matches.partition_point(|spot| *spot < before));
        self.current = next.min(matches.len().saturating_sub(1));
        self.matches = matches;
    }

    /// Opens the card that holds `spot`, and closes the one that was opened for the match before.
    fn uncover(&mut self, spot: Spot, thread: &mut Thread) {
        if let Some((key, before)) = self.opened.take_if(|(key, _)| *key != spot.key) {
            thread.disclose(key, before);
        }
        if (spot.row > 0 || thread.is_key_folded(spot.key))
            && let Some(before) = thread.disclose(spot.key, Disclosure::Whole)
        {
            self.opened.get_or_insert((spot.key, before));
        }
    }

    /// The last ones first.
    fn in_entry(&self, entry: &Entry) -> Vec<Spot> {
        let body;
        let rows: Vec<_> = match &entry.body {
            Body::Said(said) => said.document().blocks().map(|block| block.parts()).collect(),
            Body::Call(call) => {
                body = call.rows(Disclosure::Whole);
                [vec![call.title()]].into_iter().chain(body.iter().map(|row| row.parts())).collect()
            }
        };
        let parts = rows.into_iter().enumerate().flat_map(|(row, parts)| {
            parts
                .into_iter()
                .enumerate()
                .map(move |(part, text)| (Spot { key: entry.key, row, part, byte: 0 }, text))
        });
        let spots = parts.flat_map(|(start, text)| {
            self.within(text).into_iter().map(move |bytes| Spot { byte: bytes.start, ..start })
        });
        spots.rev().take(MATCH_LIMIT).collect()
    }
}

/// Where `text` holds `query`, in any case.
pub(crate) fn occurrences(query: &str, text: &str) -> Vec<Range<usize>> {
    if query.is_empty() {
        return Vec::new();
    }
    fold(text).match_indices(&fold(query)).map(|(start, found)| start..start + found.len()).collect()
}

/// In lower case, byte for byte.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |letter: char| letter.to_lowercase().find(|lower| lower.len_utf8() == letter.len_utf8());
    text.chars().map(|letter| if letter == 'ς' { 'σ' } else { lower(letter).unwrap_or(letter) }).collect()
}

/// A word that an entry's source must hold for the entry to be worth setting in rows.
struct Needle(String);

impl Needle {
    fn of(query: &str) -> Self {
        let words = query.split(|letter: char| !letter.is_alphanumeric());
        Self(fold(words.max_by_key(|word| word.len()).unwrap_or_default()))
    }

    fn is_in(&self, entry: &Entry) -> bool {
        match &entry.body {
            Body::Said(said) => self.is_in_text(&said.chat_message.text.replace(['*', '~', '`'], "")),
            Body::Call(call) => self.is_in_call(call),
        }
    }

    fn is_in_call(&self, call: &Call) -> bool {
        let diffs = call
            .diffs()
            .iter()
            .chain(call.pending_approval().into_iter().flat_map(|approval| &approval.diffs));
        let mut texts =
            [Some(call.title()), call.error.as_deref()]
                .into_iter()
                .chain(diffs.flat_map(|diff| {
                    [Some(diff.path.as_str()), Some(diff.new.as_str()), diff.old.as_deref()]
                }))
                .flatten()
                .chain(call.logs().map(|line| line.message.as_str()));
        texts.any(|text| self.is_in_text(text))
            || call.input().into_iter().chain(&call.result).any(|value| self.is_in_value(value))
    }

    fn is_in_value(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.is_in_text(text),
            Value::Array(items) => items.iter().any(|item| self.is_in_value(item)),
            Value::Object(fields) => {
                fields.iter().any(|(name, value)| self.is_in_text(name) || self.is_in_value(value))
            }
            other => self.is_in_text(&other.to_string()),
        }
    }

    /// A change of colour can fall within a word.
    fn is_in_text(&self, text: &str) -> bool {
        fold(&autopilot_text::plain::plain(text)).contains(&self.0)
    }
}
