//! Explorations and their conversations, kept between runs.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::explore::Finding;
use autopilot_protocol::repo::Target;
use serde::{Deserialize, Serialize};

use super::talk::Exchange;
use crate::Effect;
use crate::storage::Key;

const KEPT: usize = 20;

/// An exploration as it was told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Told {
    pub target: Target,
    pub user_name: Option<String>,
    pub began_at: Timestamp,
    pub findings: Vec<(Timestamp, Finding)>,
}

/// All of one repository. Each part has a key of its own, as they change at very different rates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shelved {
    pub told: Option<Told>,
    pub exchanges: Vec<Exchange>,
    pub draft: String,
}

/// By [`label`].
#[derive(Clone, Debug, Default)]
pub(crate) struct ExplorationCache(pub BTreeMap<String, Shelved>);

/// A name of fixed length, since a path can be too long for a file's name.
fn label(target: &Target) -> String {
    format!("{:016x}", autopilot_protocol::stable_hash(&target.to_string()))
}

impl ExplorationCache {
    pub(crate) fn get(&self, target: &Target) -> Shelved {
        self.0.get(&label(target)).cloned().unwrap_or_default()
    }

    pub(crate) fn keep_told(&mut self, told: Told, effects: &mut Vec<Effect>) {
        let own = label(&told.target);
        effects.push(Key::Exploration(&own).store(&told));
        self.0.entry(own).or_default().told = Some(told);
        while self.0.len() > KEPT {
            let oldest =
                self.0.iter().min_by_key(|(_, shelved)| shelved.told.as_ref().map(|told| told.began_at));
            let Some(label) = oldest.map(|(label, _)| label.clone()) else { break };
            effects.extend(
                [Key::Exploration(&label), Key::Talk(&label), Key::TalkDraft(&label)].map(Key::remove),
            );
            self.0.remove(&label);
        }
    }

    pub(crate) fn keep_exchanges(
        &mut self,
        target: &Target,
        exchanges: &[Exchange],
        effects: &mut Vec<Effect>,
    ) {
        effects.push(Key::Talk(&label(target)).store(&exchanges));
        self.0.entry(label(target)).or_default().exchanges = exchanges.to_vec();
    }

    pub(crate) fn keep_draft(&mut self, target: &Target, draft: &str, effects: &mut Vec<Effect>) {
        effects.push(Key::TalkDraft(&label(target)).store(&draft));
        draft.clone_into(&mut self.0.entry(label(target)).or_default().draft);
    }
}
