//! Folds each run of finished reads and searches into one line.
//!
//! Whether an entry hides depends only on itself and on the entry before it. So a change is followed by a look
//! at two entries, however long the run or the thread is.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use autopilot_protocol::action::ToolKind;

use super::entry::{Body, Entry, index_of};
use super::{EntryKey, Thread};
use crate::call::{Call, Disclosure};
use crate::words;

/// A longer run is only counted, so that wording its line has a fixed cost.
const MOST_DESCRIBED: usize = 32;

/// The line that stands for a run. It is drawn with the run's first entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    pub summary: String,
    /// The sum of its calls' times, if each has one.
    pub duration: Option<Duration>,
    pub is_open: bool,
}

impl Thread {
    /// The keys of the entries that are not hidden behind the first of their run, in order.
    pub fn shown_keys(&self) -> &VecDeque<EntryKey> {
        &self.shown
    }

    /// The index among all entries of the shown one at `position`.
    pub fn index_of_shown(&self, position: usize) -> usize {
        let key = self.shown[position];
        // Most readers are below the last fold, or above the first.
        let likely = [position + self.entries.len() - self.shown.len(), position];
        let found = likely.into_iter().find(|index| self.entries[*index].key == key);
        found.unwrap_or_else(|| self.entries.partition_point(|entry| entry.key < key))
    }

    /// The line of the run that starts with the entry at `index`, if one does.
    pub fn fold_at(&self, index: usize) -> Option<Fold> {
        if !self.starts_run(index) {
            return None;
        }
        let is_open = is_unfolded(&self.entries[index]);
        let end = self.end_of_run(index, MOST_DESCRIBED + 1);
        if end - index <= MOST_DESCRIBED {
            let calls: Vec<_> = self.entries.range(index..end).filter_map(foldable).collect();
            let duration = calls.iter().map(|call| call.duration()).sum();
            return Some(Fold { summary: summary(&calls), duration, is_open });
        }
        // Only a closed run can be measured without walking it: it ends at the next entry that shows.
        let next = self.shown.partition_point(|key| *key <= self.entries[index].key);
        let end = if next < self.shown.len() { self.index_of_shown(next) } else { self.entries.len() };
        let count =
            if is_open { format!("Over {MOST_DESCRIBED}") } else { words::grouped((end - index) as u64) };
        Some(Fold { summary: format!("{count} reads and searches"), duration: None, is_open })
    }

    /// Whether the card of the entry at `index` is behind a closed fold.
    pub fn is_folded(&self, index: usize) -> bool {
        !is_unfolded(&self.entries[index]) && (self.continues_run(index) || self.continues_run(index + 1))
    }

    /// Opens or closes the run that holds the entry at `key`.
    pub fn unfold(&mut self, key: EntryKey, is_open: bool) {
        let Ok(index) = index_of(&self.entries, key) else { return };
        let run = self.run_around(index);
        for entry in self.entries.range_mut(run.clone()) {
            let Body::Call(call) = &mut entry.body else { continue };
            call.is_unfolded = is_open;
            if !is_open {
                call.disclose(Disclosure::Collapsed);
            }
        }
        // The entry after the run may join it now, or part from it.
        let changed = run.start..self.entries.len().min(run.end + 1);
        let [first, last] = [changed.start, changed.end - 1].map(|index| self.entries[index].key);
        let shown: Vec<_> =
            changed.filter(|index| !self.is_hidden(*index)).map(|index| self.entries[index].key).collect();
        let mut later = self.shown.split_off(self.shown.partition_point(|key| *key <= last));
        self.shown.truncate(self.shown.partition_point(|key| *key < first));
        self.shown.extend(shown);
        self.shown.append(&mut later);
    }

    /// Makes sure that a list can scroll to the entry at `key`.
    pub(crate) fn reveal(&mut self, key: EntryKey) {
        if index_of(&self.entries, key).is_ok_and(|index| self.is_hidden(index)) {
            self.unfold(key, true);
        }
    }

    pub(crate) fn is_key_folded(&self, key: EntryKey) -> bool {
        index_of(&self.entries, key).is_ok_and(|index| self.is_folded(index))
    }

    /// A call that follows an open run joins it once it has finished.
    pub(super) fn inherit_unfolding(&mut self, index: usize) {
        let follows_open = index.checked_sub(1).is_some_and(|before| is_unfolded(&self.entries[before]));
        if let Body::Call(call) = &mut self.entries[index].body {
            call.is_unfolded = follows_open && call.is_lookup();
        }
    }

    /// Follows a change to the entry at `key`, which may have come or gone.
    pub(super) fn refold(&mut self, key: EntryKey) {
        let index = index_of(&self.entries, key).unwrap_or_else(|next| {
            self.set_shown(key, false);
            next
        });
        for index in index..self.entries.len().min(index + 2) {
            self.set_shown(self.entries[index].key, !self.is_hidden(index));
        }
    }

    pub(super) fn refold_all(&mut self) {
        let shown = (0..self.entries.len()).filter(|index| !self.is_hidden(*index));
        self.shown = shown.map(|index| self.entries[index].key).collect();
    }

    /// Follows the loss of entries before `limit`.
    pub(super) fn refold_before(&mut self, limit: EntryKey) {
        self.shown.drain(..self.shown.partition_point(|key| *key < limit));
        for index in (0..self.entries.partition_point(|entry| entry.key < limit)).rev() {
            self.shown.push_front(self.entries[index].key);
        }
        self.refold(limit);
    }

    fn set_shown(&mut self, key: EntryKey, is_shown: bool) {
        let found = match self.shown.back() {
            Some(last) if *last == key => Ok(self.shown.len() - 1),
            Some(last) if *last > key => self.shown.binary_search(&key),
            _ => Err(self.shown.len()),
        };
        match found {
            Ok(position) if !is_shown => _ = self.shown.remove(position),
            Err(position) if is_shown => self.shown.insert(position, key),
            _ => {}
        }
    }

    fn is_hidden(&self, index: usize) -> bool {
        self.continues_run(index) && !is_unfolded(&self.entries[index])
    }

    fn starts_run(&self, index: usize) -> bool {
        self.continues_run(index + 1) && !self.continues_run(index)
    }

    fn continues_run(&self, index: usize) -> bool {
        let call_at = |index| self.entries.get(index).and_then(foldable);
        let Some(call) = call_at(index) else { return false };
        index.checked_sub(1).and_then(call_at).is_some_and(|before| {
            let [one, other] = [before, call].map(|call| call.author.as_ref().map(|author| &author.name));
            one == other && before.parent == call.parent && before.is_unfolded == call.is_unfolded
        })
    }

    /// It looks at no more than `limit` entries.
    fn end_of_run(&self, index: usize, limit: usize) -> usize {
        index + 1 + (index + 1..).take(limit - 1).take_while(|next| self.continues_run(*next)).count()
    }

    fn run_around(&self, index: usize) -> Range<usize> {
        let start = (0..=index).rfind(|index| !self.continues_run(*index)).unwrap_or(0);
        start..self.end_of_run(index, usize::MAX)
    }
}

/// A card that was opened, by the user or to show them something, is never hidden.
fn foldable(entry: &Entry) -> Option<&Call> {
    let Body::Call(call) = &entry.body else { return None };
    let is_at_rest = call.is_unfolded || call.disclosure() == Disclosure::Collapsed;
    (call.is_routine() && is_at_rest && call.is_lookup() && call.images.is_empty()).then_some(call)
}

fn is_unfolded(entry: &Entry) -> bool {
    matches!(&entry.body, Body::Call(call) if call.is_unfolded)
}

/// `Read 4 files, searched twice`. Files are counted only if each read names one.
fn summary(calls: &[&Call]) -> String {
    let reads = calls.iter().map(|call| call.invocation()).filter(|call| call.kind() == ToolKind::Read);
    let mut paths: Vec<_> = reads.map(|read| read.paths().next()).collect();
    let read_count = paths.len();
    paths.sort_unstable();
    paths.dedup();
    let read = match paths.first() {
        None => None,
        Some(None) => Some(format!("Read {}", times(read_count))),
        Some(Some(_)) => Some(format!("Read {}", words::count(paths.len() as u64, "file"))),
    };
    match (read, calls.len() - read_count) {
        (Some(read), 0) => read,
        (Some(read), searches) => format!("{read}, searched {}", times(searches)),
        (None, searches) => format!("Searched {}", times(searches)),
    }
}

fn times(count: usize) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}
