//! What goes to the agent after the prompt. A stranger may have written it, so all of it shows, with nothing invisible.

use autopilot_model::call::exact;
use autopilot_model::code::split_lines;
use autopilot_model::modals::new_task::Message;
use autopilot_model::stores::task_draft::TaskContext;
use autopilot_model::words;
use wgpui::{Edges, Id, Size, column, row, scroll_box, text};

use crate::icon::Icon;
use crate::theme::{radius, space};
use crate::view::{Element, Look};
use crate::widgets::{Button, code};

/// Of the window's height. The rest of the form still fits on a laptop.
const TALLEST_SHARE: f32 = 0.28;

pub(super) fn view(context: &TaskContext, viewport: Size, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let pieces: Vec<_> = split_lines(&context.text).map(exact::show).collect();
    let hidden: usize = pieces.iter().map(|piece| piece.hidden.len()).sum();
    let mut about = format!(
        "The agent also gets this, from {} ({}).",
        context.subject,
        words::count(context.text.lines().count() as u64, "line")
    );
    if hidden > 0 {
        about += &format!(" It has {}, marked in red.", words::count(hidden as u64, "hidden character"));
    }
    let comments = context.text.matches("<!--").count() as u64;
    if comments > 0 {
        about += &format!(" It has {}, which a page would hide.", words::count(comments, "HTML comment"));
    }
    let remove = Button::new("Leave this out", Message::RemoveContext).icon_only(Icon::Cross).view(look);
    let style = theme.code().color(theme.muted);
    let lines = pieces.iter().map(|piece| code::exact(piece, style, theme).unselectable());
    let whole = scroll_box(
        Id::new(("task context", &context.subject)),
        column().padding(Edges::all(space::S)).children(lines),
    );
    column()
        .key("context")
        .gap(space::XS)
        .padding(Edges { bottom: space::S, ..Edges::ZERO })
        .child(row().child(text(about, theme.metadata().color(theme.muted)).grow()).child(remove))
        .child(
            whole
                .max_height((viewport.height * TALLEST_SHARE).round())
                .radius(radius::CONTROL)
                .background(theme.app),
        )
}
