//! Explorations and their conversations, kept between runs.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::explore::{Exploration, Finding, Phase};
use autopilot_protocol::inquiry::InquiryEvent;
use autopilot_protocol::repo::Target;
use serde::{Deserialize, Serialize};

use super::exchange::Exchange;
use super::outdated::Outdated;
use crate::effect::Effect;
use crate::storage::{Register, Stored, Table};

const KEPT_REPOSITORIES: usize = 20;

/// An exploration's findings with their times, from which it can be shown again as it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FindingLog {
    pub target: Target,
    pub user_name: Option<String>,
    pub began_at: Timestamp,
    pub findings: Vec<(Timestamp, Finding)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outdated: Option<Outdated>,
}

impl FindingLog {
    pub(super) fn exploration(&self) -> Exploration {
        let mut exploration = Exploration::default();
        for (_, finding) in &self.findings {
            exploration.absorb(finding.clone());
        }
        exploration
    }

    /// What it has of a phase that did not fail, and when that was read.
    pub(super) fn of_phase(&self, phase: Phase) -> Option<(Timestamp, Vec<Finding>)> {
        let belongs = |finding: &&Finding| match finding {
            Finding::PhaseFailed(..) | Finding::Unavailable(..) => false,
            Finding::ReadmeFolder(_) => phase == Phase::Readme,
            _ => finding.phase() == Some(phase),
        };
        let findings: Vec<_> =
            self.findings.iter().map(|(_, finding)| finding).filter(belongs).cloned().collect();
        let older = self.outdated.as_ref().filter(|outdated| outdated.phases.contains(&phase));
        (!findings.is_empty()).then(|| (older.map_or(self.began_at, |outdated| outdated.found_at), findings))
    }
}

/// All of one repository. Each part is stored by itself, as they change at very different rates.
#[derive(Clone, Debug, Default)]
pub(crate) struct CacheEntry {
    pub findings: Option<FindingLog>,
    pub exchanges: Vec<Exchange>,
    pub draft: String,
}

#[derive(Debug)]
pub(crate) struct ExplorationCache {
    exchanges: Register,
    drafts: Register,
    /// By [`cache_key`].
    entries: BTreeMap<String, CacheEntry>,
}

/// A name of fixed length, since a path can be too long for a file's name.
fn cache_key(target: &Target) -> String {
    let name = match target {
        Target::GitHub(name) if name.other_host().is_some() => name.address(),
        _ => target.to_string(),
    };
    format!("{:016x}", autopilot_protocol::stable_hash(&name))
}

impl ExplorationCache {
    pub(crate) fn load(stored: &Stored<'_>) -> Self {
        let (exchanges, all_exchanges) = Register::load::<Vec<Exchange>>(stored, Table::Exchanges);
        let (drafts, all_drafts) = Register::load(stored, Table::QuestionDraft);
        let mut cache = Self { exchanges, drafts, entries: BTreeMap::new() };
        for (key, findings) in stored.all(Table::Findings) {
            cache.entry(key).findings = Some(findings);
        }
        for (key, mut exchanges) in all_exchanges {
            exchanges.iter_mut().for_each(Exchange::interrupt);
            cache.entry(&key).exchanges = exchanges;
        }
        for (key, draft) in all_drafts {
            cache.entry(&key).draft = draft;
        }
        cache
    }

    pub(crate) fn get(&self, target: &Target) -> CacheEntry {
        self.entries.get(&cache_key(target)).cloned().unwrap_or_default()
    }

    /// The folder with this remote that was explored last.
    pub(crate) fn clone_of(&self, remote: &str) -> Option<String> {
        let has_remote = |log: &&FindingLog| {
            log.findings.iter().any(|(_, finding)| {
                matches!(finding, Finding::Metadata(repo)
                    if repo.remote.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(remote)))
            })
        };
        let logs = self.entries.values().filter_map(|entry| entry.findings.as_ref());
        Some(logs.filter(has_remote).max_by_key(|log| log.began_at)?.target.to_string())
    }

    /// Findings can be read again, so the oldest make room. What was typed stays.
    pub(crate) fn set_findings(&mut self, findings: FindingLog, effects: &mut Vec<Effect>) {
        let key = cache_key(&findings.target);
        effects.push(Table::Findings.store(&key, &findings));
        self.entry(&key).findings = Some(findings);
        let mut explored: Vec<_> =
            self.entries.iter_mut().filter(|(_, entry)| entry.findings.is_some()).collect();
        explored.sort_by_key(|(_, entry)| entry.findings.as_ref().map(|log| log.began_at));
        for (key, entry) in explored.into_iter().rev().skip(KEPT_REPOSITORIES) {
            entry.findings = None;
            effects.push(Table::Findings.remove(key));
        }
    }

    pub(crate) fn set_exchanges(
        &mut self,
        target: &Target,
        exchanges: &[Exchange],
        effects: &mut Vec<Effect>,
    ) {
        let key = cache_key(target);
        self.exchanges.store(&key, (!exchanges.is_empty()).then_some(&exchanges), effects);
        self.entry(&key).exchanges = exchanges.to_vec();
    }

    pub(crate) fn set_draft(&mut self, target: &Target, draft: &str, effects: &mut Vec<Effect>) {
        let key = cache_key(target);
        self.drafts.store(&key, (!draft.is_empty()).then_some(&draft), effects);
        draft.clone_into(&mut self.entry(&key).draft);
    }

    /// An answer is completed here, whichever repository is open by now.
    pub(crate) fn on_inquiry_event(
        &mut self,
        number: u64,
        event: &InquiryEvent,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        for (key, entry) in &mut self.entries {
            let is_taken = entry.exchanges.iter_mut().any(|exchange| exchange.take_event(number, event, now));
            if is_taken && event.is_last() {
                self.exchanges.store(key, Some(&entry.exchanges), effects);
            }
        }
    }

    /// Removes all that was read from a repository, and leaves the questions that no agent has had.
    pub(crate) fn erase_findings(&mut self, effects: &mut Vec<Effect>) {
        for (key, entry) in &mut self.entries {
            effects.extend(entry.findings.take().map(|_| Table::Findings.remove(key)));
            entry.exchanges.retain(|exchange| exchange.is_waiting);
            self.exchanges.store(key, Some(&entry.exchanges).filter(|left| !left.is_empty()), effects);
        }
    }

    fn entry(&mut self, key: &str) -> &mut CacheEntry {
        self.entries.entry(key.to_owned()).or_default()
    }
}
