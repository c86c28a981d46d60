//! A commit, or what a pull request would change, as a document of the kind that a task's review has.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::browse::Change;
use autopilot_protocol::review::{DiffQuery, FileDiff, Side};

use crate::changes::{Document, Layout, RowKey};
use crate::location::{LineRange, Location};
use crate::stores::reviews::{ReviewMessage, RowAction};

const DIFFS_IN_FLIGHT: usize = 4;
const NO_LINES: &str =
    "GitHub left out this file's lines, since its diff is too large. Read it with git diff.";

#[derive(Debug)]
pub struct ChangePage {
    pub title: String,
    pub body: String,
    pub author: Option<String>,
    pub at: Option<Timestamp>,
    pub document: Document,
    /// See [`Change::diffs`].
    diffs: Option<BTreeMap<String, FileDiff>>,
    /// By ticket.
    asked: BTreeMap<u64, DiffQuery>,
}

impl ChangePage {
    pub(super) fn new(Change { title, body, author, at, changes, diffs }: Change) -> Self {
        let document = Document::new(changes, Layout::Unified);
        Self { title, body, author, at, document, diffs, asked: BTreeMap::new() }
    }

    /// Gives the file to open, if that is what the message comes to.
    pub(super) fn update(&mut self, message: &ReviewMessage) -> Option<Location> {
        match *message {
            ReviewMessage::Shown(viewport) => self.document.set_viewport(viewport),
            ReviewMessage::Retry => self.document.retry(),
            ReviewMessage::Next(stride) => self.document.step(stride, true),
            ReviewMessage::Previous(stride) => self.document.step(stride, false),
            ReviewMessage::SetAllOpen(is_open) => self.document.set_all_open(is_open),
            ReviewMessage::Act(key, action) => return self.act(key.or(self.document.current_key())?, action),
            _ => {}
        }
        None
    }

    fn act(&mut self, key: RowKey, action: RowAction) -> Option<Location> {
        match action {
            RowAction::ToggleOpen => {
                self.document.set_open(key, !self.document.section(key)?.is_open());
                self.document.go_to_header(key);
            }
            RowAction::ShowMoreContext if self.diffs.is_none() => self.document.show_more_context(key),
            // GitHub sends no more lines around a hunk, so the whole file stands in for them.
            RowAction::ShowMoreContext => {
                return self.file(key, Side::New, Some(self.document.hunk_at(key)?.new.start));
            }
            RowAction::Comment(side) => {
                let line = self.document.line_at(key, side)?;
                return self.file(key, line.side(), line.number(line.side()));
            }
            // Nothing here can be commented on, marked or undone.
            RowAction::ToggleViewed | RowAction::DeleteComment | RowAction::ShowOrigin | RowAction::Undo => {}
        }
        None
    }

    /// Fills in the lines near the reader. `ask` requests a file's, and gives the ticket.
    pub(super) fn load(&mut self, mut ask: impl FnMut(DiffQuery) -> Option<u64>) {
        let Some(diffs) = &self.diffs else {
            let queries = self.document.load(DIFFS_IN_FLIGHT.saturating_sub(self.asked.len()));
            return self
                .asked
                .extend(queries.into_iter().filter_map(|query| Some((ask(query.clone())?, query))));
        };
        // Each file's real length decides which others are near.
        while let Some(query) = self.document.load(1).pop() {
            let diff = diffs.get(&query.path).cloned();
            self.document.on_diff(query, diff.ok_or_else(|| ApiError::new(ErrorKind::Refused, NO_LINES)));
        }
    }

    pub(super) fn awaits(&self, ticket: u64) -> bool {
        self.asked.contains_key(&ticket)
    }

    pub(super) fn on_diff(&mut self, ticket: u64, diff: ApiResult<FileDiff>) {
        if let Some(query) = self.asked.remove(&ticket) {
            self.document.on_diff(query, diff);
        }
    }

    fn file(&self, key: RowKey, side: Side, line: Option<u32>) -> Option<Location> {
        let change = &self.document.section(key)?.change;
        let path = change.old_path.as_ref().filter(|_| side == Side::Old).unwrap_or(&change.path).clone();
        let at = Some(self.document.span.tree(side).as_str().to_owned());
        Some(Location::Path { path, at, lines: line.map(LineRange::one) })
    }
}
