//! A recording, as it stood at its end.

use autopilot_model::replay::Replay;
use wgpui::{Edges, Id, column, list, text};

use super::screen;
use super::status_bar::StatusBar;
use super::thread::ThreadView;
use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Element, Look, notice};

pub(super) fn thread_id(index: usize) -> Id {
    Id::new(("replay", index))
}

pub(super) fn view(replay: &Replay, look: Look) -> Element<'_> {
    let (theme, conversation) = (look.theme, &replay.shown().conversation);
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
    let thread = ThreadView { conversation, clock_offset: 0, can_answer: false, look };
    screen(&replay.shown().title, [text("Replay", theme.metadata())], look)
        .children(status.view())
        .children(replay.warnings.iter().map(warning))
        .child(list(thread_id(replay.shown), thread.list()))
}
