//! The files that an undo or a commit is to take, each with a tick.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{ReviewRequest, Ticket};
use autopilot_protocol::review::{Changes, FileChange, Range};
use rustc_hash::FxHashSet;

use crate::effect::Effect;
use crate::stores::reviews::TaskReview;

#[derive(Debug)]
pub struct FileChoice {
    /// `None` until the hub has said.
    pub changes: Option<ApiResult<Changes>>,
    /// For each file.
    pub ticks: Vec<bool>,
    ticket: Ticket,
}

impl FileChoice {
    pub(super) fn ask(range: Range, review: &mut TaskReview, effects: &mut Vec<Effect>) -> Self {
        let ticket = review.take_ticket();
        effects.push(review.request(ReviewRequest::Changes(ticket, range)));
        Self { changes: None, ticks: Vec::new(), ticket }
    }

    pub fn loaded(&self) -> Option<&Changes> {
        self.changes.as_ref()?.as_ref().ok()
    }

    pub fn chosen(&self) -> impl Iterator<Item = &FileChange> {
        let files = self.loaded().into_iter().flat_map(|changes| &changes.files);
        files.zip(&self.ticks).filter(|(_, is_ticked)| **is_ticked).map(|(file, _)| file)
    }

    pub fn has_all(&self) -> bool {
        !self.ticks.contains(&false)
    }

    /// With both paths of a rename.
    pub(super) fn paths(&self) -> Vec<String> {
        self.chosen().flat_map(FileChange::paths).cloned().collect()
    }

    pub(super) fn awaits(&self, ticket: Ticket) -> bool {
        self.ticket == ticket
    }

    pub(super) fn unticked(&self) -> Vec<String> {
        let files = self.loaded().into_iter().flat_map(|changes| &changes.files);
        files
            .zip(&self.ticks)
            .filter(|(_, is_ticked)| !**is_ticked)
            .map(|(file, _)| file.path.clone())
            .collect()
    }

    /// What may be someone else's starts with no tick, as does what was `unticked` for a try that failed.
    pub(super) fn on_changes(&mut self, changes: ApiResult<Changes>, unticked: &[String]) {
        if let Ok(Changes { files, unrelated, .. }) = &changes {
            let left_out: FxHashSet<_> = unrelated.iter().chain(unticked).collect();
            self.ticks = files.iter().map(|file| !left_out.contains(&file.path)).collect();
        }
        self.changes = Some(changes);
    }

    pub(super) fn toggle(&mut self, index: usize) {
        if let Some(tick) = self.ticks.get_mut(index) {
            *tick = !*tick;
        }
    }

    pub(super) fn toggle_all(&mut self) {
        let tick = !self.has_all();
        self.ticks.fill(tick);
    }
}
