//! A recording, as it stood at its end.

use autopilot_model::Message;
use autopilot_model::screens::replay::{self, ReplayScreen};
use autopilot_protocol::recording::Masking;
use wgpui::{Edges, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::ViewContext;
use crate::views::find;
use crate::views::page::Page;
use crate::views::status_bar::StatusBar;
use crate::views::thread::ThreadView;
use crate::widgets::{Button, notice, spacer};

const PROGRESS_HEIGHT: f32 = 2.0;

pub(super) fn view<'a>(screen: &'a ReplayScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let Some((replay, id)) = screen.replay.as_ref().zip(screen.thread_id()) else {
        return Page::new("Replay");
    };
    let theme = cx.look.theme;
    let conversation = &replay.shown().conversation;
    let state = match replay.progress {
        Some(fraction) => format!("Reading, {:.0}%", 100.0 * fraction),
        None => "Replay".to_owned(),
    };
    let progress = replay.progress.map(|fraction| {
        row()
            .key("progress")
            .height(PROGRESS_HEIGHT)
            .align_stretch()
            .role(Role::ProgressIndicator)
            .label(&state)
            .child(column().share(fraction).background(theme.accent))
            .child(column().share(1.0 - fraction))
    });
    let warnings = replay.warnings.iter().map(|warning| {
        let warning = notice(Icon::Warning, warning, theme.control().color(theme.warning));
        column().padding(Edges::xy(space::L, space::S)).child(warning)
    });
    let masking = replay.source.as_ref().map(|_| {
        let (label, masking) = match replay.masking {
            Masking::On => ("Show original", Masking::Off),
            Masking::Off => ("Mask secrets", Masking::On),
        };
        Button::new(label, replay::Message::SetMasking(masking)).view(cx.look)
    });
    Page::new(&replay.shown().title)
        .controls([text(state, theme.metadata().tabular()), spacer()].into_iter().chain(masking))
        .children(progress)
        .children(StatusBar::frozen(&conversation.state, replay.ended_at, cx.look).view())
        .children(warnings)
        .children(find::bar(&id, cx))
        .child(ThreadView::new(id, &conversation.thread, &conversation.state, cx).view())
}
