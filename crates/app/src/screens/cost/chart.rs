//! A stacked bar for each day of the period, or for each week of a long one.

use autopilot_model::calendar::Day;
use autopilot_model::period::PeriodMessage;
use autopilot_model::screens::cost::bars::{self, Bar, NAMED_MODELS};
use autopilot_model::screens::cost::{Measure, Message, Usage};
use autopilot_model::words;
use autopilot_protocol::usage::{Cost, UsageReport};
use wgpui::{Color, Edges, Point, Role, column, row, text};

use super::series::{self, TOKEN_KINDS};
use crate::theme::{radius, size, space, strength};
use crate::view::{Element, Look, Pixels, ViewContext};
use crate::widgets::{choice_row, legend, page_row};

const CHART_HEIGHT: f32 = 160.0;
const FIGURE_HEIGHT: f32 = 20.0;
const WIDEST_BAR: f32 = 32.0;
/// The least that a bar and its gap take. With more days than fit, a bar stands for weeks.
const NARROWEST_SLOT: f32 = 8.0;
/// From this width on, each bar has its own figure and name.
const LABELLED_SLOT: f32 = 84.0;
/// Whatever was spent shows, however little it is beside the rest.
const LOWEST_BAR: f32 = 2.0;
/// In the legend, in characters.
const LONGEST_NAME: usize = 40;

#[derive(Hash)]
pub(super) struct Chart {
    columns: Vec<Column>,
    legend: Vec<(String, Color)>,
    /// What the full height stands for.
    scale: String,
    /// How high the budget's line is, if it is drawn.
    budget: Option<Pixels>,
    width: Pixels,
    look: Look,
}

#[derive(Hash)]
struct Column {
    first: Day,
    last: Day,
    /// Over the bar.
    figure: String,
    /// For a screen reader.
    total: String,
    /// From the bottom up.
    parts: Vec<(Color, Pixels)>,
}

impl Chart {
    pub(super) fn new(usage: &Usage, measure: Measure, cx: ViewContext<'_>) -> Self {
        let stores = &cx.model.stores;
        let theme = cx.look.theme;
        let width = size::PROSE.min(cx.screen_width() - 2.0 * space::L);
        let bars = bars::of(usage, stores.calendar.day_of(cx.timestamp()), (width / NARROWEST_SLOT) as usize);
        let step = bars.last().map_or(1, |bar| bar.last.days_since(bar.first) + 1);
        let highest = bars.iter().map(|bar| measure.of(&bar.cost)).fold(0.0, f64::max);
        // A budget far above would flatten the bars.
        let is_near = |budget: &f64| measure == Measure::Dollars && step == 1 && *budget <= 2.0 * highest;
        let budget = stores.spending.daily_budget_usd().filter(is_near);
        let top = highest.max(budget.unwrap_or(0.0));
        let pixels_per_unit = if top > 0.0 { f64::from(CHART_HEIGHT) / top } else { 0.0 };

        let column = |bar: &Bar| {
            let values = match measure {
                Measure::Dollars => bar.by_model.to_vec(),
                Measure::Tokens => series::by_kind(bar.cost.tokens).map(|count| count as f64).to_vec(),
            };
            let heights = stack(&values, pixels_per_unit).into_iter().enumerate();
            let mut parts: Vec<_> =
                heights.map(|(index, height)| (series::color(index, theme), Pixels(height))).collect();
            parts.retain(|(_, Pixels(height))| *height > 0.0);
            if parts.is_empty() && bar.cost != Cost::default() {
                parts.push((theme.field_border, Pixels(LOWEST_BAR)));
            }
            let figure = if parts.is_empty() { String::new() } else { figure(bar, measure) };
            Column { first: bar.first, last: bar.last, figure, total: words::spent(bar.cost.into()), parts }
        };
        let top = match measure {
            Measure::Dollars => words::dollars(top),
            Measure::Tokens => format!("{} tokens", words::compact(top as u64)),
        };
        let per = match step {
            1 => "a day".to_owned(),
            7 => "a week".to_owned(),
            days => format!("in {} weeks", days / 7),
        };
        let mut legend: Vec<_> = names(&usage.report, measure)
            .into_iter()
            .map(|(index, name)| (name, series::color(index, theme)))
            .collect();
        legend.extend(budget.map(|_| ("Budget".to_owned(), theme.warning.opacity(strength::GUIDE))));
        Self {
            columns: bars.iter().map(column).collect(),
            legend,
            scale: if pixels_per_unit > 0.0 { format!("Up to {top} {per}") } else { String::new() },
            budget: budget.map(|budget| Pixels((budget * pixels_per_unit) as f32)),
            width: Pixels(width),
            look: cx.look,
        }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        let theme = self.look.theme;
        let rule = |height: f32, color| {
            let origin = Point::new(0.0, FIGURE_HEIGHT + CHART_HEIGHT - height);
            row().at(origin).width(self.width.0).height(1.0).background(color)
        };
        let slot = self.width.0 / self.columns.len().max(1) as f32;
        let is_labelled = slot >= LABELLED_SLOT;
        let scale = (!is_labelled).then(|| {
            let words = text(&self.scale, theme.metadata().tabular()).at(Point::new(0.0, 0.0));
            [words, rule(CHART_HEIGHT, theme.hairline)]
        });
        let plot = row()
            .role(Role::Group)
            .label("Chart")
            .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
            .children(scale.into_iter().flatten())
            .children(self.columns.iter().map(|column| self.bar(column, slot)))
            .children(self.budget.map(|Pixels(height)| rule(height, theme.warning.opacity(strength::GUIDE))));
        let keys = self.legend.iter().map(|(name, color)| {
            legend(&words::abridged(name, LONGEST_NAME), *color, theme)
                .padding(Edges { right: space::M, ..Edges::ZERO })
        });
        let chart = column().padding(Edges { top: space::M, ..Edges::ZERO });
        page_row(chart.children([plot, self.axis(is_labelled), row().wrap().children(keys)]))
    }

    /// Every bar's name if they fit, or else the dates at the ends.
    fn axis(&self, is_labelled: bool) -> Element<'static, Message> {
        let name = |day: Day, pattern| text(day.format(pattern), self.look.theme.metadata());
        let axis = row().height(size::CONTROL).decorative();
        if is_labelled {
            return axis.children(
                self.columns.iter().map(|bar| row().grow().center().child(name(bar.first, "%a %-d"))),
            );
        }
        let first = self.columns.first().map(|bar| name(bar.first, "%b %-d, %Y").grow());
        axis.children(first).children(self.columns.last().map(|bar| name(bar.last, "%b %-d, %Y")))
    }

    fn bar(&self, bar: &Column, slot: f32) -> Element<'static, Message> {
        let theme = self.look.theme;
        let width = (slot - (slot / 4.0).max(2.0)).floor().clamp(1.0, WIDEST_BAR);
        let figure = (slot >= LABELLED_SLOT).then(|| {
            row()
                .height(FIGURE_HEIGHT)
                .child(text(&bar.figure, theme.metadata().color(theme.muted).tabular()))
        });
        let parts = bar
            .parts
            .iter()
            .rev()
            .map(|&(color, Pixels(height))| row().width(width).height(height).background(color));
        let stack = column()
            .grow()
            .center()
            .justify_end()
            .height(FIGURE_HEIGHT + CHART_HEIGHT)
            .children(figure)
            .children(parts);
        let days = if bar.first == bar.last {
            bar.first.format("%A %-d %B")
        } else {
            format!("{} to {}", bar.first.format("%-d %B"), bar.last.format("%-d %B %Y"))
        };
        let label = format!("{days}: {}", bar.total);
        // A bar is too thin for a finger, and there are too many to tab through. The table by day does the same.
        let frame = if self.look.is_narrow {
            row().role(Role::Image).label(label)
        } else {
            let choose = Message::Period(PeriodMessage::ChooseDays(bar.first, bar.last));
            choice_row(label, false, choose, theme).skip_tab().radius(radius::CHIP)
        };
        frame.key(bar.first).grow().child(stack)
    }
}

/// The series that have any part in the chart, by their index.
fn names(report: &UsageReport, measure: Measure) -> Vec<(usize, String)> {
    match measure {
        Measure::Tokens => TOKEN_KINDS.map(str::to_owned).into_iter().enumerate().collect(),
        Measure::Dollars => {
            let priced = report.models.iter().enumerate().filter(|(_, model)| model.cost.cost_usd > 0.0);
            let name = |(rank, model)| match rank {
                ..NAMED_MODELS => (rank, series::model_name(model)),
                _ => (NAMED_MODELS, "Other models".to_owned()),
            };
            priced.take(NAMED_MODELS + 1).map(name).collect()
        }
    }
}

/// Whole pixels for each of `values`. It is their running sum that is rounded, so small parts add up to their
/// true height and do not vanish one by one.
fn stack(values: &[f64], pixels_per_unit: f64) -> Vec<f32> {
    let total: f64 = values.iter().sum();
    let scale = if total > 0.0 { pixels_per_unit.max(f64::from(LOWEST_BAR) / total) } else { 0.0 };
    let mut sum = 0.0_f64;
    let height = |value: &f64| {
        let below = (sum * scale).round();
        sum += value;
        ((sum * scale).round() - below) as f32
    };
    values.iter().map(height).collect()
}

fn figure(bar: &Bar, measure: Measure) -> String {
    match measure {
        Measure::Tokens => words::compact(bar.cost.tokens.total()),
        Measure::Dollars => words::known_dollars(bar.cost),
    }
}

#[cfg(test)]
mod tests {
    use super::{LOWEST_BAR, stack};

    #[test]
    fn a_bar_has_its_height_however_small_its_parts_are() {
        assert_eq!(stack(&[0.1; 300], 1.0).iter().sum::<f32>(), 30.0);
        assert_eq!(stack(&[0.000_1, 0.0], 1.0), [LOWEST_BAR, 0.0]);
        assert_eq!(stack(&[0.0, 0.0], 1.0), [0.0, 0.0]);
    }
}
