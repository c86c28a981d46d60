//! The review of each task that has been on screen: what its hub said, the range that shows, and what the user has
//! begun to write.

mod commenting;
mod drafts;
mod editing;
mod fetch;
mod loading;
mod message;
mod search;
mod task_review;

use std::collections::VecDeque;

use autopilot_protocol::ids::{BackendId, TaskKey};
use rustc_hash::FxHashMap;

pub use drafts::{CommentDraft, Delivery, Drafts};
pub(crate) use loading::Attention;
pub use message::{DraftMessage, ReviewMessage, RowAction, SearchMessage, Sheet};
pub use search::Search;
pub use task_review::TaskReview;

use super::tasks::Tasks;
use crate::effect::Effect;
use crate::storage::{Register, Stored, Table};

/// The files and the reader's place are kept for this many tasks.
const KEPT_DOCUMENTS: usize = 16;

#[derive(Debug)]
pub struct Reviews {
    drafts: Register,
    all: FxHashMap<TaskKey, TaskReview>,
    /// The tasks that were on screen, the latest first.
    recent: VecDeque<TaskKey>,
}

impl Reviews {
    pub(super) fn load(stored: &Stored<'_>) -> Self {
        let (drafts, all) = Register::load(stored, Table::ReviewDrafts);
        let review = |(id, drafts): (String, Drafts)| {
            let task = TaskKey::from(id);
            (task.clone(), TaskReview::new(task, drafts))
        };
        Self { drafts, all: all.into_iter().map(review).collect(), recent: VecDeque::new() }
    }

    pub fn get(&self, task: &TaskKey) -> Option<&TaskReview> {
        self.all.get(task)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &TaskReview> {
        self.all.values()
    }

    /// It is made if this is its first use.
    pub(crate) fn get_mut(&mut self, task: &TaskKey) -> &mut TaskReview {
        self.all.entry(task.clone()).or_insert_with(|| TaskReview::new(task.clone(), Drafts::default()))
    }

    /// Asks for whatever the task on screen lacks. No other task causes a request.
    pub(crate) fn follow(
        &mut self,
        shown: Option<(&TaskKey, Attention)>,
        tasks: &Tasks,
        effects: &mut Vec<Effect>,
    ) {
        let latest = self.recent.front();
        if latest != shown.map(|(task, _)| task)
            && let Some(left) = latest.and_then(|task| self.all.get_mut(task))
        {
            left.on_left();
        }
        let Some((task, attention)) = shown else { return };
        if latest != Some(task) {
            self.make_latest(task);
        }
        self.get_mut(task).follow(attention, tasks, effects);
    }

    /// Whatever failed while the backend was away is asked for again.
    pub(crate) fn on_reconnected(&mut self, backend: &BackendId) {
        self.all
            .iter_mut()
            .filter(|(task, _)| task.backend == *backend)
            .for_each(|(_, review)| review.on_reconnected());
    }

    pub(crate) fn forget(&mut self, is_gone: impl Fn(&TaskKey) -> bool, effects: &mut Vec<Effect>) {
        self.recent.retain(|task| !is_gone(task));
        for (task, _) in self.all.extract_if(|task, _| is_gone(task)) {
            self.drafts.remove(&task.to_string(), effects);
        }
    }

    pub(super) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        self.all.values_mut().for_each(|review| review.save(&mut self.drafts, effects));
    }

    fn make_latest(&mut self, task: &TaskKey) {
        self.recent.retain(|other| other != task);
        self.recent.push_front(task.clone());
        if self.recent.len() > KEPT_DOCUMENTS
            && let Some(oldest) = self.recent.pop_back().and_then(|task| self.all.get_mut(&task))
        {
            oldest.close_document();
        }
    }
}
