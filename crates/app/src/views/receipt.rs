//! A short word that something was copied or saved.

use std::time::Duration;

use autopilot_model::Model;
use wgpui::{Context, Edges, Time, column, row};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{Element, Look, icon};

const GLANCE: Duration = Duration::from_millis(1_200);
const READING_TIME_PER_BYTE: Duration = Duration::from_millis(60);

pub(super) fn view(model: &Model, look: Look, context: &Context) -> Option<Element<'static>> {
    let (theme, (outcome, at)) = (look.theme, model.receipt.as_ref()?);
    let (symbol, color, words) = match outcome {
        Ok(words) => (Icon::Check, theme.success, words),
        Err(words) => (Icon::Warning, theme.danger, words),
    };
    let gone_at = Time(at.0) + GLANCE + READING_TIME_PER_BYTE * words.len() as u32;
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
        .child(wgpui::text(words, theme.label()).shrink());
    // A screen reader is told by an announcement.
    let layer = column().key("receipt").cover().decorative().expires(gone_at);
    (context.now < gone_at).then(|| {
        layer
            .padding(Edges { top: size::TOUCH + space::S, ..Edges::all(space::L) })
            .child(row().center().child(chip))
    })
}
