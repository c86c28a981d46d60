//! A report's days, as the bars of a chart.

use autopilot_protocol::usage::{Cost, UsageReport};

use super::Usage;
use crate::calendar::Day;

/// How many models have a colour of their own. The others share one, so no part of a bar is too thin to see.
pub const NAMED_MODELS: usize = 5;
const WEEK: i64 = 7;

/// One day, or some weeks if the days are too many to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub first: Day,
    pub last: Day,
    pub cost: Cost,
    /// The dollars of the report's first models, and then those of all others.
    pub by_model: [f64; NAMED_MODELS + 1],
}

/// The index into [`Bar::by_model`] of a model of `report`.
pub fn series_of(model: Option<&str>, report: &UsageReport) -> usize {
    let mut named = report.models.iter().take(NAMED_MODELS);
    named.position(|other| other.model.as_deref() == model).unwrap_or(NAMED_MODELS)
}

/// At most `most` bars, oldest first, with none missing between them.
pub fn of(Usage { days, report }: &Usage, today: Day, most: usize) -> Vec<Bar> {
    let spent: Vec<_> = report.days.iter().filter_map(|day| Some((Day::parse(&day.day)?, day))).collect();
    let Some(((first_spent, _), (last_spent, _))) = spent.first().zip(spent.last()) else {
        return Vec::new();
    };
    // A hub whose clock or zone differs can have a day beyond the period, which still counts in the total.
    let first = days.first.unwrap_or(*first_spent).min(*first_spent);
    let last = days.last.unwrap_or(today).max(*last_spent);
    let length = last.days_since(first) + 1;
    let most = most.max(1) as i64;
    let step = if length <= most { 1 } else { WEEK * ((length - 1) / (WEEK * most) + 1) };

    // The last bar is whole, so that the present does not look like a fall.
    let empty_bar = |age: i64| Bar {
        first: last.plus(1 - (age + 1) * step).max(first),
        last: last.plus(-age * step),
        cost: Cost::default(),
        by_model: Default::default(),
    };
    let mut bars: Vec<_> = (0..=(length - 1) / step).map(empty_bar).collect();
    for (day, spent) in spent {
        let Some(bar) = bars.get_mut((last.days_since(day) / step) as usize) else { continue };
        bar.cost += spent.cost;
        for model in &spent.models {
            bar.by_model[series_of(model.model.as_deref(), report)] += model.cost.cost_usd;
        }
    }
    bars.reverse();
    bars
}
