//! Panes that the user resizes and collapses, and that stay so.

use autopilot_model::Message;
use autopilot_model::stores::preferences::{Pane, PaneState};
use wgpui::{PaneSize, Side, Split};

use crate::theme::size;
use crate::view::ViewContext;

/// Until the user chooses a width, the pane beside a conversation has this share of the screen.
const DETAILS_SHARE: f32 = 0.5;

pub(crate) fn divider(pane: Pane, cx: ViewContext<'_>) -> Split<Message> {
    let (label, side, default_width) = match pane {
        Pane::Sidebar => ("Sidebar", Side::Left, size::SIDEBAR),
        Pane::TaskDetails => {
            ("Changes and activity", Side::Right, (DETAILS_SHARE * cx.screen_width()).round())
        }
    };
    let PaneState { width, is_collapsed } = cx.model.stores.preferences.pane(pane);
    let on_resize = move |PaneSize { length, is_collapsed }| {
        Message::PaneResized(pane, PaneState { width: Some(length), is_collapsed })
    };
    let size = PaneSize { length: width.unwrap_or(default_width), is_collapsed };
    Split::new(format!("Width of the {}", label.to_lowercase()), side, size, on_resize)
        .collapsible()
        .divider_color(cx.look.theme.hairline)
}
