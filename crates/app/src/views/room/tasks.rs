//! The tasks that agents reported, unfinished ones first.

use autopilot_model::Message;
use autopilot_protocol::room_state::{RoomState, Todo, known};
use wgpui::{Edges, Id, List, Rows, Time, column, fingerprint, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Element, Look, icon};

/// Half a row shows that there are more.
const ROWS_SHOWN: f32 = 5.5;

/// One agent's tasks, or everyone's.
pub(super) fn of<'a>(board: &'a RoomState, agent: Option<&str>) -> Vec<(&'a String, &'a Todo)> {
    board
        .live_tasks()
        .filter(|(_, task)| agent.is_none_or(|agent| known(&task.agent).is_some_and(|own| own == agent)))
        .collect()
}

pub(super) fn view<'a>(board: &'a RoomState, agent: Option<&str>, id: Id, look: Look) -> Option<Element<'a>> {
    let mut tasks = of(board, agent);
    // One agent's plan reads in its own order.
    tasks.sort_by_key(|(_, task)| agent.is_none() && task.is_over());
    let height = (tasks.len() as f32).min(ROWS_SHOWN) * size::CONTROL + 2.0 * space::S;
    let section = column().key("tasks").height(height).padding(Edges::xy(0.0, space::S));
    let section = match agent {
        Some(_) => section.border(Edges::all(1.0), look.theme.hairline).radius(crate::theme::radius::CONTROL),
        None => section.border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline),
    };
    (!tasks.is_empty()).then(|| section.child(list(id, List::new(Tasks { tasks, look }))))
}

struct Tasks<'a> {
    tasks: Vec<(&'a String, &'a Todo)>,
    look: Look,
}

impl Tasks<'_> {
    /// Its subject, whether it is done, and how it is going.
    fn describe(&self, index: usize) -> (&str, bool, String) {
        let (id, task) = self.tasks[index];
        let state = known(&task.progress)
            .filter(|_| !task.is_over())
            .or(known(&task.status))
            .map(|state| state.replace('_', " "));
        let detail: Vec<_> = known(&task.agent).cloned().into_iter().chain(state).collect();
        (known(&task.subject).unwrap_or(id), task.is_done(), detail.join(" · "))
    }
}

impl Rows<Message> for Tasks<'_> {
    fn item_count(&self) -> usize {
        self.tasks.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((self.look, self.describe(index)))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, (subject, is_done, detail)) = (self.look.theme, self.describe(index));
        row()
            .height(size::CONTROL)
            .padding(Edges::xy(space::L, 0.0))
            .gap(space::S)
            .child(if is_done {
                icon(Icon::SquareCheck, theme.success)
            } else {
                icon(Icon::Square, theme.faint)
            })
            .child(
                text(subject, theme.control().color(if is_done { theme.faint } else { theme.text }))
                    .ellipsis()
                    .grow(),
            )
            .child(text(detail, theme.metadata()).ellipsis().max_width(140.0))
    }
}
