//! Values that several tabs and windows may write at once, with no lock and with nothing lost.
//!
//! No key is ever written twice. A writer stores each version under a new key, and then removes the versions that it
//! had read or written itself. A version that another writer stored meanwhile stays, and the next start merges them.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::{Stored, Table};
use crate::effect::Effect;

const COUNT_DIGITS: usize = 12;

/// Joins two versions of a value so that nothing typed in either is lost.
pub(crate) trait Merge {
    fn merge(&mut self, later: Self);
}

impl Merge for String {
    fn merge(&mut self, later: Self) {
        if later.contains(self.as_str()) {
            *self = later;
        } else if !self.contains(&later) {
            self.extend(["\n", &later]);
        }
    }
}

impl<T: Merge> Merge for Option<T> {
    fn merge(&mut self, later: Self) {
        match (self.as_mut(), later) {
            (Some(earlier), Some(later)) => earlier.merge(later),
            (None, later) => *self = later,
            (Some(_), None) => {}
        }
    }
}

/// A value with the name of its owner, which is the same in every version.
impl<Owner, T: Merge> Merge for (Owner, T) {
    fn merge(&mut self, later: Self) {
        self.1.merge(later.1);
    }
}

#[derive(Debug)]
pub(crate) struct Register {
    table: Table,
    writer: u64,
    /// Above that of every version that was read, so that keys sort by age.
    next_count: u64,
    /// For each id, the names of the versions that the value in memory includes.
    versions: BTreeMap<String, Vec<String>>,
}

impl Register {
    /// Gives each id's value too.
    pub(crate) fn load<T: DeserializeOwned + Merge>(
        stored: &Stored<'_>,
        table: Table,
    ) -> (Self, BTreeMap<String, T>) {
        let mut register = Self { table, writer: stored.writer, next_count: 0, versions: BTreeMap::new() };
        let mut versions: Vec<(&str, T)> = stored.all(table).collect();
        versions.sort_by_key(|(name, _)| *name);
        let mut values = BTreeMap::<String, T>::new();
        for (name, value) in versions {
            // The first release stored a value under its id alone.
            let (id, count) = split(name).unwrap_or((name, 0));
            register.next_count = register.next_count.max(count + 1);
            register.versions.entry(id.to_owned()).or_default().push(name.to_owned());
            match values.get_mut(id) {
                Some(earlier) => earlier.merge(value),
                None => _ = values.insert(id.to_owned(), value),
            }
        }
        (register, values)
    }

    /// `None` removes it.
    pub(crate) fn store(&mut self, id: &str, value: Option<&impl Serialize>, effects: &mut Vec<Effect>) {
        let replaced = self.versions.remove(id).unwrap_or_default();
        if let Some(value) = value {
            let name = format!("{id}@{:0COUNT_DIGITS$}-{:016x}", self.next_count, self.writer);
            self.next_count += 1;
            effects.push(self.table.store(&name, value));
            self.versions.insert(id.to_owned(), vec![name]);
        }
        effects.extend(replaced.iter().map(|name| self.table.remove(name)));
    }

    pub(crate) fn remove(&mut self, id: &str, effects: &mut Vec<Effect>) {
        self.store(id, None::<&()>, effects);
    }
}

/// A version's id and its count.
fn split(name: &str) -> Option<(&str, u64)> {
    let (id, version) = name.rsplit_once('@')?;
    let (count, _) = version.split_once('-').filter(|(count, _)| count.len() == COUNT_DIGITS)?;
    Some((id, count.parse().ok()?))
}
