//! What the whole period came to.

use autopilot_model::calendar::Day;
use autopilot_model::screens::cost::{Measure, Usage};
use autopilot_model::words;
use autopilot_protocol::usage::Cost;
use wgpui::{Role, column, row, text};

use super::series::{TOKEN_KINDS, by_kind};
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::page_row;

/// Sums of floats differ by less than this where no agent reported anything.
const ROUNDING_USD: f64 = 1e-7;

#[derive(Hash)]
pub(super) struct Summary {
    total: String,
    dates: String,
    /// What the total is made of.
    parts: Vec<String>,
    look: Look,
}

impl Summary {
    pub(super) fn new(Usage { days, report }: &Usage, measure: Measure, look: Look) -> Self {
        let total = report.total;
        let date = Day::describe;
        let dates = match (days.first, days.last) {
            (None, None) => "in all".to_owned(),
            (Some(first), None) => format!("since {}", date(first)),
            (None, Some(last)) => format!("through {}", date(last)),
            (Some(first), Some(last)) if first == last => format!("on {}", date(first)),
            (Some(first), Some(last)) => format!("from {} through {}", date(first), date(last)),
        };
        let (total, parts) = match measure {
            Measure::Dollars => (words::cost(total.into()), sources(total)),
            Measure::Tokens => {
                let kinds = TOKEN_KINDS.into_iter().zip(by_kind(total.tokens));
                let parts =
                    kinds.map(|(kind, count)| format!("{} {}", words::compact(count), kind.to_lowercase()));
                (words::count(total.tokens.total(), "token"), parts.collect())
            }
        };
        Self { total, dates, parts, look }
    }

    pub(super) fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        let muted = theme.control().color(theme.muted);
        let total = row()
            .wrap()
            .gap(space::S)
            .child(text(self.total, theme.display().tabular()).role(Role::Heading))
            .child(text(self.dates, muted));
        let parts = self.parts.join(if self.look.is_narrow { "\n" } else { "  ·  " });
        page_row(column().child(total).child(text(parts, muted.tabular())))
    }
}

fn sources(cost: Cost) -> Vec<String> {
    let reported = cost.cost_usd - cost.list_price_usd;
    let parts = [
        (cost.list_price_usd > 0.0)
            .then(|| format!("{} at list prices", words::dollars(cost.list_price_usd))),
        (reported > ROUNDING_USD).then(|| format!("{} reported by agents", words::dollars(reported))),
        (cost.unpriced_tokens > 0)
            .then(|| format!("{} tokens with no price", words::compact(cost.unpriced_tokens))),
    ];
    parts.into_iter().flatten().collect()
}
