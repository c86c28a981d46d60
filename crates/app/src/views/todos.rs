//! The todos that agents reported, unfinished ones first.

use autopilot_model::Message;
use autopilot_protocol::room_state::{RoomState, Todo, known};
use wgpui::{Edges, Id, LazyRow, List, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};
use crate::widgets::icon;

/// Half a row shows that there are more.
const ROWS_SHOWN: f32 = 5.5;
const DETAIL_WIDTH: f32 = 140.0;

/// One agent's todos, or everyone's, with their ids.
pub(crate) fn of<'a>(state: &'a RoomState, agent: Option<&str>) -> Vec<(&'a String, &'a Todo)> {
    let belongs =
        |todo: &Todo| agent.is_none_or(|agent| known(&todo.agent).is_some_and(|owner| owner == agent));
    let mut todos: Vec<_> = state.live_todos().filter(|(_, todo)| belongs(todo)).collect();
    // An id ends in a number, by which 2 comes before 11.
    todos.sort_by_key(|(id, _)| (id.trim_end_matches(|letter: char| letter.is_ascii_digit()), id.len()));
    todos
}

pub(crate) fn view<'a>(state: &'a RoomState, agent: Option<&str>, id: Id, look: Look) -> Option<Element<'a>> {
    let mut todos = of(state, agent);
    if todos.is_empty() {
        return None;
    }
    // One agent's plan reads in its own order.
    todos.sort_by_key(|(_, todo)| agent.is_none() && todo.is_over());
    let height = (todos.len() as f32).min(ROWS_SHOWN) * size::CONTROL + 2.0 * space::S;
    let section = column().key("tasks").height(height).padding(Edges::xy(0.0, space::S));
    let section = match agent {
        Some(_) => section.border(Edges::all(1.0), look.theme.hairline).radius(radius::CONTROL),
        None => section.border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline),
    };
    let rows = List::from_fn(todos.len(), move |index| {
        LazyRow::new(TodoRow::new(todos[index], look), TodoRow::view)
    });
    Some(section.child(list(id, rows)))
}

#[derive(Hash)]
struct TodoRow<'a> {
    subject: &'a str,
    is_done: bool,
    /// Whose it is, and how it is going.
    detail: String,
    look: Look,
}

impl<'a> TodoRow<'a> {
    fn new((id, todo): (&'a String, &'a Todo), look: Look) -> Self {
        let progress = known(&todo.progress).filter(|_| !todo.is_over()).or(known(&todo.status));
        let progress = progress.map(|progress| progress.replace('_', " "));
        let detail: Vec<_> = known(&todo.agent).cloned().into_iter().chain(progress).collect();
        Self {
            subject: known(&todo.subject).unwrap_or(id),
            is_done: todo.is_done(),
            detail: detail.join(" · "),
            look,
        }
    }

    fn view(self) -> Element<'static, Message> {
        let theme = self.look.theme;
        let (mark, ink) = if self.is_done {
            (icon(Icon::SquareCheck, theme.success), theme.faint)
        } else {
            (icon(Icon::Square, theme.faint), theme.text)
        };
        row()
            .height(size::CONTROL)
            .padding(Edges::xy(space::L, 0.0))
            .gap(space::S)
            .child(mark)
            .child(text(self.subject, theme.control().color(ink)).ellipsis().grow())
            .child(text(self.detail, theme.metadata()).ellipsis().max_width(DETAIL_WIDTH))
    }
}
