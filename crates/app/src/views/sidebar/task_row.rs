//! One task in the list.

use std::borrow::Cow;

use autopilot_model::{Action, Message, TaskAction};
use autopilot_protocol::ids::{RoomId, TaskKey};
use autopilot_protocol::inbox::Need;
use autopilot_protocol::session::Origin;
use autopilot_protocol::task::Task;
use autopilot_text::plain::plain;
use wgpui::{Edges, MenuItem, Weight, column, row, text};

use super::task_marks::TaskMarks;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::task_state::{Phase, TaskState};
use crate::widgets::choice_row;

/// Every row has two lines, so that none moves when a task begins to wait.
#[derive(Hash)]
pub(super) struct TaskRow<'a> {
    key: &'a TaskKey,
    name: &'a str,
    agent: &'a str,
    /// Its branch, or else how it is reached, or the day of an imported one.
    place: Option<Cow<'a, str>>,
    /// Whether another task got the same prompt, and so may have the same title.
    has_siblings: bool,
    state: TaskState<'a>,
    marks: TaskMarks,
    actions: Option<[TaskAction; 3]>,
    is_current: bool,
    look: Look,
}

impl<'a> TaskRow<'a> {
    pub(super) fn new(
        key: &'a TaskKey,
        task: &'a Task,
        room: &RoomId,
        is_current: bool,
        cx: ViewContext<'a>,
    ) -> Self {
        let place = match task.origin {
            _ if task.is_only_imported() => {
                task.created_at.map(|at| cx.model.stores.calendar.day_of(at).describe().into())
            }
            Some(Origin::Terminal) => Some("in a terminal".into()),
            Some(Origin::Tunnel | Origin::Worker) => Some("through a tunnel".into()),
            Some(Origin::Local) | None => task.branch.as_deref().map(Cow::from),
        };
        Self {
            key,
            name: task.name(),
            agent: &task.agent,
            place,
            has_siblings: task.sibling_group.is_some(),
            state: TaskState::new(task, room, cx),
            marks: TaskMarks::new(task),
            actions: cx.model.stores.steers(room).then(|| TaskAction::offered_for(task)),
            is_current,
            look: cx.look,
        }
    }

    pub(super) fn view(self) -> Element<'static> {
        let Self { key, name, state: TaskState { phase, item, expires }, look, .. } = self;
        let theme = look.theme;
        let is_unread = item.is_some_and(|item| item.need == Need::Finished);
        let wait = item.filter(|_| !is_unread).map(|item| match plain(&item.summary).lines().next() {
            Some(summary) => summary.to_owned(),
            None => item.describe().to_owned(),
        });
        let is_loud = self.is_current || item.is_some();
        let is_over = matches!(phase, Phase::Ended | Phase::Imported | Phase::Archived);
        let color = match (is_loud, is_over) {
            (true, _) => theme.text,
            (false, false) => theme.muted,
            (false, true) => theme.faint,
        };
        let title =
            theme.label().color(color).weight(if item.is_some() { Weight::Semibold } else { Weight::Medium });
        let detail_color = if wait.is_some() { phase.color(theme) } else { theme.faint };

        let label =
            [Some(self.agent), Some(phase.describe()), wait.as_deref(), is_unread.then_some("unread")];
        let label = label.into_iter().flatten().map(str::to_owned).chain(self.marks.describe(theme));
        let label = format!("Task {name}, {}", label.collect::<Vec<_>>().join(", "));
        let menu_item = |action: TaskAction| {
            let item = MenuItem::new(action.verb(), Message::from(Action::ManageTask(key.clone(), action)));
            if action == TaskAction::Delete { item.color(theme.danger).starts_group() } else { item }
        };
        let detail = match wait {
            Some(wait) if self.has_siblings => format!("{} · {wait}", self.agent),
            Some(wait) => wait,
            None => self.facts(),
        };
        // A row with nothing to add has no box for it, since every box costs a little in every frame.
        let line = |words: Element<'static>, end: Option<Element<'static>>| match end {
            Some(end) => row().gap(space::S).child(words.grow()).child(end),
            None => words,
        };
        let words =
            column().grow().child(line(text(plain(name), title).ellipsis(), self.marks.counts(theme))).child(
                line(text(detail, theme.metadata().color(detail_color)).ellipsis(), self.marks.icons(theme)),
            );
        choice_row(label, self.is_current, Action::OpenTask(key.clone()).into(), theme)
            .key(key)
            .height(size::TALL_ROW)
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
            .expires(expires)
            .context_menu(self.actions.into_iter().flatten().map(menu_item))
            .child(phase.mark(theme))
            .child(words)
            .children(is_unread.then(|| row().square(space::S).radius(space::XS).background(theme.accent)))
    }

    fn facts(&self) -> String {
        let phase = self.state.phase;
        let agent = (self.agent != self.name).then_some(self.agent);
        let is_plain =
            matches!(phase, Phase::Working | Phase::Idle) && (agent.is_some() || self.place.is_some());
        let facts = [agent, (!is_plain).then(|| phase.describe()), self.place.as_deref()];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
