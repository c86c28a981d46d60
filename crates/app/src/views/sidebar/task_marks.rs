//! What git and the checks say of a task, at the end of its row.

use autopilot_protocol::review::{CheckStatus, LineCount, PullRequestSummary};
use autopilot_protocol::task::Task;
use wgpui::{Color, row};

use crate::icon::Icon;
use crate::theme::{Theme, space};
use crate::view::Element;
use crate::views::changes::pull_request_mark;
use crate::widgets::{icon, line_counts};

#[derive(Clone, Copy, Hash)]
pub(super) struct TaskMarks {
    lines: Option<LineCount>,
    has_conflict: bool,
    check: Option<CheckStatus>,
    pull_request: Option<PullRequestSummary>,
    is_merged: bool,
}

impl TaskMarks {
    pub(super) fn new(task: &Task) -> Self {
        let changes = task.changes.as_ref();
        let lines = task.added.zip(task.removed).map(|(added, removed)| LineCount { added, removed });
        let has_conflict = task.conflicts.as_ref().is_some_and(|tasks| !tasks.is_empty())
            || changes.is_some_and(|changes| changes.conflicts_with_base);
        Self {
            lines: lines.filter(|lines| *lines != LineCount::default()),
            has_conflict: has_conflict && !task.is_archived(),
            check: task.check.filter(|_| !task.is_archived()),
            pull_request: changes.and_then(|changes| changes.pull_request),
            is_merged: changes.is_some_and(|changes| changes.is_merged),
        }
    }

    /// For a screen reader.
    pub(super) fn describe(self, theme: &Theme) -> impl Iterator<Item = String> {
        let lines = self.lines.map(|lines| format!("{} added, {} removed", lines.added, lines.removed));
        lines.into_iter().chain(self.marks(theme).map(|(.., words)| words))
    }

    pub(super) fn counts<M>(self, theme: &Theme) -> Option<Element<'static, M>> {
        self.lines.map(|lines| line_counts(lines, theme))
    }

    pub(super) fn icons<M>(self, theme: &Theme) -> Option<Element<'static, M>> {
        let icons: Vec<_> = self.marks(theme).map(|(symbol, color, _)| icon(symbol, color)).collect();
        (!icons.is_empty()).then(|| row().gap(space::XS).children(icons))
    }

    fn marks(self, theme: &Theme) -> impl Iterator<Item = (Icon, Color, String)> {
        let conflict = self.has_conflict.then(|| (Icon::Fork, theme.warning, "conflicts".to_owned()));
        let check = match self.check {
            Some(CheckStatus::Passed) => Some((Icon::CircleCheck, theme.success, "check passed".to_owned())),
            Some(CheckStatus::Failed) => Some((Icon::Warning, theme.danger, "check failed".to_owned())),
            Some(CheckStatus::Stale) => Some((Icon::Clock, theme.faint, "check stale".to_owned())),
            Some(CheckStatus::None) | None => None,
        };
        let shipped = match self.pull_request.map(|request| pull_request_mark(request, theme)) {
            Some((color, words)) => Some((Icon::PullRequest, color, format!("pull request {words}"))),
            None => self.is_merged.then(|| (Icon::Branch, theme.success, "merged".to_owned())),
        };
        [conflict, check, shipped].into_iter().flatten()
    }
}
