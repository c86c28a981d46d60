//! A room's events, and the filters over them.

use std::collections::{BTreeSet, VecDeque};

use autopilot_protocol::ids::Seq;
use autopilot_protocol::room::{Activity, EventKind};

/// Events in order, with those that pass the filters kept apart so that a view can index them.
#[derive(Debug, Default)]
pub struct ActivityLog {
    all: VecDeque<Activity>,
    shown_seqs: VecDeque<u64>,
    /// The agents to show. Empty means all.
    pub agents: BTreeSet<String>,
    /// The kinds to show. Empty means all but heartbeats.
    pub kinds: BTreeSet<EventKind>,
    /// The event that a click on an agent's name led to.
    pub highlighted: Option<Seq>,
}

impl ActivityLog {
    pub fn is_filtered(&self) -> bool {
        !self.agents.is_empty() || !self.kinds.is_empty()
    }

    /// How many events pass the filters.
    pub fn shown_count(&self) -> usize {
        self.shown_seqs.len()
    }

    /// One of the events that pass the filters.
    pub fn shown(&self, index: usize) -> &Activity {
        let seq = self.shown_seqs[index];
        &self.all[self.all.partition_point(|activity| activity.seq < seq)]
    }

    /// The events after `seq`, other than heartbeats, latest first.
    pub(super) fn after(&self, Seq(seq): Seq) -> impl Iterator<Item = Seq> {
        self.all
            .iter()
            .rev()
            .take_while(move |activity| activity.seq > seq)
            .filter(|activity| activity.kind != EventKind::Heartbeat)
            .map(|activity| Seq(activity.seq))
    }

    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.shown_seqs.clear();
    }

    pub(super) fn forget_before(&mut self, Seq(seq): Seq) {
        self.all.drain(..self.all.partition_point(|activity| activity.seq < seq));
        self.shown_seqs.drain(..self.shown_seqs.partition_point(|shown| *shown < seq));
    }

    pub(crate) fn toggle_agent(&mut self, name: String) {
        toggle(&mut self.agents, name);
        self.filter_again();
    }

    pub(crate) fn toggle_kind(&mut self, kind: EventKind) {
        toggle(&mut self.kinds, kind);
        self.filter_again();
    }

    pub(crate) fn show_only(&mut self, agent: &str) {
        if !self.kinds.is_empty() || !self.agents.iter().eq([agent]) {
            self.kinds.clear();
            self.agents = [agent.to_owned()].into();
            self.filter_again();
        }
    }

    pub(crate) fn reset_filters(&mut self) {
        self.highlighted = None;
        if self.is_filtered() {
            self.agents.clear();
            self.kinds.clear();
            self.filter_again();
        }
    }

    /// Marks an agent's latest event, lifting any filter that would hide it.
    pub(crate) fn highlight_latest(&mut self, name: &str) -> Option<Seq> {
        let mut events = self.all.iter().rev().filter(|activity| activity.author.name == name);
        let latest = events
            .clone()
            .find(|activity| activity.kind != EventKind::Heartbeat)
            .or_else(|| events.next())?
            .clone();
        if !self.passes(&latest) {
            self.agents.clear();
            self.kinds.clear();
            if latest.kind == EventKind::Heartbeat {
                self.kinds.insert(EventKind::Heartbeat);
            }
            self.filter_again();
        }
        self.highlighted = Some(Seq(latest.seq));
        self.highlighted
    }

    fn passes(&self, activity: &Activity) -> bool {
        let is_kind = if self.kinds.is_empty() {
            activity.kind != EventKind::Heartbeat
        } else {
            self.kinds.contains(&activity.kind)
        };
        is_kind && (self.agents.is_empty() || self.agents.contains(&activity.author.name))
    }

    fn filter_again(&mut self) {
        self.shown_seqs =
            self.all.iter().filter(|activity| self.passes(activity)).map(|activity| activity.seq).collect();
    }
}

impl Extend<Activity> for ActivityLog {
    fn extend<Events: IntoIterator<Item = Activity>>(&mut self, events: Events) {
        for activity in events {
            if self.passes(&activity) {
                insert_in_order(&mut self.shown_seqs, activity.seq, |seq| *seq);
            }
            insert_in_order(&mut self.all, activity, |activity| activity.seq);
        }
    }
}

/// Live events belong at the end, so that is tried before a search.
fn insert_in_order<T>(items: &mut VecDeque<T>, item: T, seq: impl Fn(&T) -> u64) {
    if items.back().is_none_or(|last| seq(last) < seq(&item)) {
        items.push_back(item);
    } else {
        items.insert(items.partition_point(|known| seq(known) < seq(&item)), item);
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}
