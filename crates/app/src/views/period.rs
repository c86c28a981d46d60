//! The fields for a period between two dates.

use autopilot_model::period::{Period, PeriodChoice, PeriodMessage};
use wgpui::{Field, Id, Role, column, row, text};

use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{compact_field, text_field};

const FIELD_WIDTH: f32 = 112.0;

/// `None` for any other period. `owner` tells one screen's fields from another's.
pub(crate) fn date_fields(
    owner: &str,
    choice: &PeriodChoice,
    look: Look,
) -> Option<Element<'static, PeriodMessage>> {
    if choice.period != Period::Dates {
        return None;
    }
    let theme = look.theme;
    let field = |word, label, value: &str, on_change: fn(String) -> PeriodMessage| {
        let field = text_field(value, "YYYY-MM-DD", on_change, on_change(value.to_owned()), theme);
        [
            text(word, theme.control().color(theme.muted)).decorative(),
            compact_field(Id::new((owner, label)), label, Field { autofocus: false, ..field }, look)
                .width(FIELD_WIDTH),
        ]
    };
    let fields = row()
        .gap(space::S)
        .children(field("From", "First day", &choice.first, PeriodMessage::FirstChanged))
        .children(field("to", "Last day", &choice.last, PeriodMessage::LastChanged));
    let problem = choice
        .problem()
        .map(|problem| text(problem.describe(), theme.metadata().color(theme.warning)).role(Role::Status));
    Some(column().key("dates").gap(space::XS).child(fields).children(problem))
}
