//! A short word that something was copied or saved.

use std::time::Duration;

use autopilot_model::toast::{Toast, ToastKind};
use wgpui::{Edges, Time, column, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, ViewContext};
use crate::widgets::icon;

const GLANCE: Duration = Duration::from_millis(1_200);
const READING_TIME_PER_BYTE: Duration = Duration::from_millis(60);

pub(crate) fn view(cx: ViewContext<'_>) -> Option<Element<'static>> {
    let theme = cx.look.theme;
    let Toast { kind, text: message, shown_at } = cx.model.stores.toast.as_ref()?;
    let (symbol, color) = match kind {
        ToastKind::Success => (Icon::Check, theme.success),
        ToastKind::Warning => (Icon::Warning, theme.danger),
    };
    let gone_at = Time(shown_at.0) + GLANCE + READING_TIME_PER_BYTE * message.len() as u32;
    let chip = row()
        .shrink()
        .floating()
        .gap(space::S)
        .padding(Edges::xy(space::M, space::S))
        .radius(radius::CONTROL)
        .background(theme.raised)
        .border(Edges::all(1.0), theme.hairline)
        .shadow(theme.shadow())
        .child(icon(symbol, color))
        .child(text(message, theme.label()).shrink());
    // A screen reader is told by an announcement.
    let layer = column().key("toast").cover().decorative().expires(gone_at);
    (cx.now < gone_at).then(|| {
        layer
            .padding(Edges { top: size::TOUCH + space::S, ..Edges::all(space::L) })
            .child(row().center().child(chip))
    })
}
