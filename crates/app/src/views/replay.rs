//! A recording, as it stood at its end.

use autopilot_model::Model;
use autopilot_model::replay::Replay;
use wgpui::{Edges, Id, column, list, text};

use super::screen;
use super::status_bar::StatusBar;
use super::thread::ThreadView;
use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Element, Look, notice, spacer};

pub(super) fn thread_id(index: usize) -> Id {
    Id::new(("replay", index))
}

pub(super) fn view<'a>(model: &'a Model, replay: &'a Replay, look: Look) -> Element<'a> {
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
    let state = replay
        .progress
        .map_or_else(|| "Replay".to_owned(), |fraction| format!("Reading, {:.0}%", 100.0 * fraction));
    let progress = replay.progress.map(|fraction| {
        let bar = wgpui::row()
            .key("progress")
            .height(2.0)
            .align_stretch()
            .role(wgpui::Role::ProgressIndicator)
            .label(&state);
        bar.child(column().share(fraction).background(theme.accent)).child(column().share(1.0 - fraction))
    });
    let thread = ThreadView::new(conversation, model, look);
    screen(model, &replay.shown().title, [text(state, theme.metadata().tabular()), spacer()], look)
        .children(progress)
        .children(status.view())
        .children(replay.warnings.iter().map(warning))
        .children(super::find::bar(model, look))
        .child(list(thread_id(replay.shown), thread.list()))
}
