//! What each agent did while the user was away, as rows for a card or for a report.

mod markdown;
mod wording;

use std::collections::BTreeSet;

use autopilot_protocol::digest::Digest;

pub use markdown::markdown;
pub use wording::{Fact, Topic};

use crate::call::BodyRow;
use wording::{diff_rows, extent, facts, one_line, totals};

/// One row of an agent's card.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    /// The first row of each card.
    Agent {
        name: String,
        totals: String,
        first_call: Option<u64>,
    },
    Fact(Fact),
    /// A file that changed.
    File {
        /// The indices of its agent and of itself.
        index: (usize, usize),
        path: String,
        extent: String,
        /// Whether its diffs follow, if it has any.
        is_open: Option<bool>,
        /// The last call that changed it.
        call: Option<u64>,
    },
    /// A row of its diffs.
    Diff(BodyRow),
}

/// The cards over a thread.
#[derive(Debug)]
pub struct CatchUp {
    pub digest: Digest,
    pub rows: Vec<Row>,
    open_files: BTreeSet<(usize, usize)>,
}

impl CatchUp {
    /// The cards of `agent`, or of everyone, unless nothing happened.
    pub(crate) fn new(mut digest: Digest, agent: Option<&str>) -> Option<Self> {
        digest.agents.retain(|account| agent.is_none_or(|agent| agent == account.agent));
        digest.agents.sort_by_key(|account| account.unfixed.is_empty());
        let mut cards = Self { digest, rows: Vec::new(), open_files: BTreeSet::new() };
        cards.make_rows();
        (!cards.rows.is_empty()).then_some(cards)
    }

    pub(crate) fn toggle_file(&mut self, index: (usize, usize)) {
        if !self.open_files.remove(&index) {
            self.open_files.insert(index);
        }
        self.make_rows();
    }

    fn make_rows(&mut self) {
        self.rows.clear();
        for (agent, account) in self.digest.agents.iter().enumerate() {
            self.rows.push(Row::Agent {
                name: account.agent.clone(),
                totals: totals(account),
                first_call: account.first_call,
            });
            self.rows.extend(facts(account).into_iter().map(Row::Fact));
            for (position, file) in account.files.iter().enumerate() {
                let index = (agent, position);
                let lines = diff_rows(file);
                let is_open = (!lines.is_empty()).then(|| self.open_files.contains(&index));
                let path = one_line(&file.path);
                let extent = extent(file, &lines);
                let call = file.calls.last().copied();
                self.rows.push(Row::File { index, path, extent, is_open, call });
                if is_open == Some(true) {
                    self.rows.extend(lines.into_iter().map(Row::Diff));
                }
            }
        }
    }
}
