//! A recording, as it stood at its end.

use autopilot_model::replay::Replay;
use wgpui::{Edges, Id, column, list, text};

use super::screen;
use super::status_bar::StatusBar;
use super::thread::ThreadView;
use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Element, Look, notice};

pub(super) fn thread_id() -> Id {
    Id::new("replay")
}

pub(super) fn view(replay: &Replay, look: Look) -> Element<'_> {
    let (theme, conversation) = (look.theme, &replay.conversation);
    let status = StatusBar {
        board: &conversation.board,
        now: replay.ended_at,
        clock_offset: None,
        on_agent: None,
        look,
    };
    let warning = |warning: &String| {
        column().padding(Edges::xy(space::L, space::S)).child(notice(
            Icon::Warning,
            warning,
            theme.control().color(theme.warning),
        ))
    };
    // Calls that were still running at the end are shown as cancelled, so nothing here ticks.
    let thread = ThreadView { conversation, clock_offset: 0, look };
    screen(&replay.title, [text("Replay", theme.metadata())], look)
        .children(status.view())
        .children(replay.warnings.iter().map(warning))
        .child(list(thread_id(), thread.list()))
}
