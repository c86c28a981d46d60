//! Explorations and their conversations, kept between runs.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::explore::Finding;
use autopilot_protocol::repo::Target;
use serde::{Deserialize, Serialize};

use super::exchange::Exchange;
use crate::effect::Effect;
use crate::storage::{Stored, Table};

const KEPT_REPOSITORIES: usize = 20;

/// An exploration's findings with their times, from which it can be shown again as it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FindingLog {
    pub target: Target,
    pub user_name: Option<String>,
    pub began_at: Timestamp,
    pub findings: Vec<(Timestamp, Finding)>,
}

/// All of one repository. Each part is stored by itself, as they change at very different rates.
#[derive(Clone, Debug, Default)]
pub(crate) struct CacheEntry {
    pub findings: Option<FindingLog>,
    pub exchanges: Vec<Exchange>,
    pub draft: String,
}

#[derive(Debug, Default)]
pub(crate) struct ExplorationCache {
    /// By [`cache_key`].
    entries: BTreeMap<String, CacheEntry>,
}

/// A name of fixed length, since a path can be too long for a file's name.
fn cache_key(target: &Target) -> String {
    format!("{:016x}", autopilot_protocol::stable_hash(&target.to_string()))
}

impl ExplorationCache {
    pub(crate) fn load(stored: &Stored<'_>) -> Self {
        let mut cache = Self::default();
        for (key, findings) in stored.all(Table::Findings) {
            cache.entry(key).findings = Some(findings);
        }
        for (key, exchanges) in stored.all(Table::Exchanges) {
            cache.entry(key).exchanges = exchanges;
        }
        for (key, draft) in stored.all(Table::QuestionDraft) {
            cache.entry(key).draft = draft;
        }
        cache
    }

    pub(crate) fn get(&self, target: &Target) -> CacheEntry {
        self.entries.get(&cache_key(target)).cloned().unwrap_or_default()
    }

    pub(crate) fn set_findings(&mut self, findings: FindingLog, effects: &mut Vec<Effect>) {
        let key = cache_key(&findings.target);
        effects.push(Table::Findings.store(&key, &findings));
        self.entry(&key).findings = Some(findings);
        while self.entries.len() > KEPT_REPOSITORIES
            && let Some(oldest) = self.oldest()
        {
            effects.extend(
                [Table::Findings, Table::Exchanges, Table::QuestionDraft].map(|table| table.remove(&oldest)),
            );
            self.entries.remove(&oldest);
        }
    }

    pub(crate) fn set_exchanges(
        &mut self,
        target: &Target,
        exchanges: &[Exchange],
        effects: &mut Vec<Effect>,
    ) {
        let key = cache_key(target);
        effects.push(Table::Exchanges.store(&key, &exchanges));
        self.entry(&key).exchanges = exchanges.to_vec();
    }

    pub(crate) fn set_draft(&mut self, target: &Target, draft: &str, effects: &mut Vec<Effect>) {
        let key = cache_key(target);
        effects.push(Table::QuestionDraft.store(&key, &draft));
        draft.clone_into(&mut self.entry(&key).draft);
    }

    fn entry(&mut self, key: &str) -> &mut CacheEntry {
        self.entries.entry(key.to_owned()).or_default()
    }

    fn oldest(&self) -> Option<String> {
        let oldest =
            self.entries.iter().min_by_key(|(_, entry)| entry.findings.as_ref().map(|log| log.began_at));
        oldest.map(|(key, _)| key.clone())
    }
}
