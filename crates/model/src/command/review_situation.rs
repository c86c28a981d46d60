//! The facts of the review on screen that decide which of its commands are available.

use autopilot_protocol::review::{Access, CheckStatus, OperationState};

use crate::screens::task::TaskScreen;
use crate::stores::Stores;

/// All are false where there is no review.
#[derive(Debug, Default)]
pub(crate) struct ReviewSituation {
    pub exists: bool,
    /// Whether its pane shows.
    pub is_shown: bool,
    /// Whether that has taken the conversation's place.
    pub is_alone: bool,
    pub has_turns: bool,
    pub has_comments: bool,
    pub can_undo_turn: bool,
    pub can_redo: bool,
    pub is_waiting: bool,
    pub is_checking: bool,
    pub has_failed_check: bool,
    pub has_base: bool,
    pub is_behind: bool,
    pub conflicts_with_base: bool,
    pub has_pull_request: bool,
}

impl ReviewSituation {
    pub(super) fn new(screen: &TaskScreen, stores: &Stores) -> Self {
        let Some(state) = screen.review(stores) else { return Self::default() };
        let is_shown = screen.shows_changes(stores);
        let bare = Self {
            exists: true,
            is_shown,
            is_alone: is_shown && !stores.preferences.has_room_for_details,
            ..Self::default()
        };
        let Some(review) = &state.review else { return bare };
        let base = state.standing().and_then(|standing| standing.base.as_ref());
        let check = review.check.as_ref();
        Self {
            has_turns: !review.turns.is_empty(),
            has_comments: review.comment_count > 0,
            can_undo_turn: state.undoable_turn().is_some(),
            can_redo: review.redo.is_some() && state.allows(Access::Edit),
            is_waiting: state
                .operation()
                .is_some_and(|known| matches!(known.state, OperationState::Waiting { .. })),
            is_checking: check.is_some_and(|run| run.outcome.is_none()),
            has_failed_check: check.is_some_and(|run| run.status() == CheckStatus::Failed),
            has_base: base.is_some(),
            is_behind: base.is_some_and(|base| base.behind > 0),
            conflicts_with_base: review.conflicts.iter().any(|conflict| conflict.task.is_none()),
            has_pull_request: review.pull_request.is_some(),
            ..bare
        }
    }
}
