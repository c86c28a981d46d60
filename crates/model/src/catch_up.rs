//! What each agent did while the user was away, as rows for a card or for a report.

mod markdown;
mod wording;

use std::collections::BTreeSet;

use autopilot_protocol::digest::{AgentDigest, Digest};
use autopilot_protocol::ids::Seq;

pub use markdown::{markdown, pull_request_text};
pub use wording::{Fact, Topic};

use crate::call::BodyRow;
use wording::{diff_rows, extent, facts, more_files, one_line, totals};

/// For an agent whose Changes pane has them all.
const LISTED_FILES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CatchUpMessage {
    /// Go to the card. If it was dismissed, or there was none, it is made first.
    Open,
    /// The card has come on screen.
    Shown,
    Dismiss,
    /// Open or close a file, by the indices of its agent and of itself.
    ToggleFile((usize, usize)),
    OpenCall(Seq),
}

/// One row of the card.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    /// The first row about each agent.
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

/// The card in a thread.
#[derive(Debug)]
pub struct CatchUp {
    pub digest: Digest,
    pub rows: Vec<Row>,
    /// By agent and path, which outlast a newer digest.
    open_files: BTreeSet<(String, String)>,
}

impl CatchUp {
    /// The card of `agent`, or of everyone, with the files open that are open on the one `before`.
    pub(crate) fn new(mut digest: Digest, agent: Option<&str>, before: Option<Self>) -> Self {
        digest.agents.retain(|account| agent.is_none_or(|agent| agent == account.agent));
        digest.agents.sort_by_key(|account| account.unfixed.is_empty());
        let open_files = before.map(|before| before.open_files).unwrap_or_default();
        let mut card = Self { digest, rows: Vec::new(), open_files };
        card.make_rows();
        card
    }

    /// A count of calls says no more than the thread below it does, and the user knows how long they took to answer.
    pub(crate) fn has_news(&self) -> bool {
        let has_news = |account: &AgentDigest| {
            !account.files.is_empty() || facts(account).iter().any(|fact| fact.topic != Topic::Wait)
        };
        self.digest.agents.iter().any(has_news)
    }

    pub(crate) fn toggle_file(&mut self, (agent, position): (usize, usize)) {
        let Some(account) = self.digest.agents.get(agent) else { return };
        let Some(file) = account.files.get(position) else { return };
        let file = (account.agent.clone(), file.path.clone());
        if !self.open_files.remove(&file) {
            self.open_files.insert(file);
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
            let listed = if account.evidence.is_some() { LISTED_FILES } else { account.files.len() };
            for (position, file) in account.files.iter().enumerate().take(listed) {
                let index = (agent, position);
                let lines = diff_rows(file);
                let is_open = (!lines.is_empty())
                    .then(|| self.open_files.contains(&(account.agent.clone(), file.path.clone())));
                let path = one_line(&file.path);
                let extent = extent(account, file, &lines);
                let call = file.calls.last().copied();
                self.rows.push(Row::File { index, path, extent, is_open, call });
                if is_open == Some(true) {
                    self.rows.extend(lines.into_iter().map(Row::Diff));
                }
            }
            if account.files.len() > listed {
                self.rows.push(Row::Fact(more_files(account.files.len() - listed)));
            }
        }
    }
}
