//! A stacked bar for each day of the week.

use autopilot_model::screens::cost::{CostScreen, Measure, Message};
use autopilot_model::words;
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::{Certainty, Expense, Spent};
use wgpui::{Color, Edges, Point, Role, column, row, text};

use super::colors::AgentColors;
use crate::theme::{radius, size, space, strength};
use crate::view::{Element, Look, Pixels, ViewContext};
use crate::widgets::{caption, choice_row, empty_state, page_row};

const CHART_HEIGHT: f32 = 180.0;
const BAR_WIDTH: f32 = 32.0;
const FIGURE_HEIGHT: f32 = 20.0;
const MARKS: &str = "An outline is an estimate (~): worked out from tokens at this room's earlier prices, \
    or a session's total shared out over its days. A question mark stands for tokens whose cost nobody has \
    reported.";
const ADVICE: &str =
    "Agents that you start or hook report their tokens by themselves. Others can post a metric event.";

#[derive(Hash)]
pub(super) struct Chart {
    /// `None` until the hub has answered.
    days: Option<Vec<Day>>,
    /// How high the budget's line is, if it is drawn.
    budget: Option<Pixels>,
    chosen_day: Option<Timestamp>,
    width: Pixels,
    look: Look,
}

#[derive(Hash)]
struct Day {
    start: Timestamp,
    /// Over the bar.
    figure: String,
    /// For a screen reader.
    total: String,
    parts: Vec<Part>,
}

/// One agent's share of a bar.
#[derive(Hash)]
struct Part {
    color: Color,
    height: Pixels,
    is_exact: bool,
}

fn sum(expenses: &[&Expense]) -> Spent {
    expenses.iter().map(|expense| expense.spent).sum()
}

impl Chart {
    pub(super) fn new(screen: &CostScreen, colors: &AgentColors<'_>, cx: ViewContext<'_>) -> Self {
        let spending = &cx.model.stores.spending;
        let measure = screen.measure;
        let highest = spending.days().map(|(_, expenses)| measure.of(sum(&expenses))).fold(0.0, f64::max);
        // A budget far above would flatten the bars.
        let budget = spending
            .daily_budget_usd()
            .filter(|budget| measure == Measure::Dollars && *budget <= 2.0 * highest);
        let scale = f64::from(CHART_HEIGHT) / highest.max(budget.unwrap_or(0.0)).max(0.01);

        let part = |expense: &&Expense| Part {
            color: colors.of(expense),
            height: Pixels((measure.of(expense.spent) * scale) as f32),
            is_exact: measure == Measure::Tokens || expense.spent.certainty == Certainty::Reported,
        };
        let day = |(start, expenses): (Timestamp, Vec<&Expense>)| Day {
            start,
            figure: if expenses.is_empty() {
                String::new()
            } else {
                figure(sum(&expenses), measure, cx.look)
            },
            total: words::spent(sum(&expenses)),
            parts: expenses.iter().map(part).collect(),
        };
        Self {
            days: spending.latest().map(|_| spending.days().map(day).collect()),
            budget: budget.map(|budget| Pixels((budget * scale) as f32)),
            chosen_day: screen.day,
            width: Pixels(size::PROSE.min(cx.screen_width() - 2.0 * space::L)),
            look: cx.look,
        }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        page_row(match &self.days {
            None => column(),
            Some(days) if days.iter().all(|day| day.parts.is_empty()) => {
                column().child(empty_state("Nothing spent this week", ADVICE, self.look.theme))
            }
            Some(days) => self.bars(days),
        })
    }

    fn bars(&self, days: &[Day]) -> Element<'static, Message> {
        let theme = self.look.theme;
        let line = self.budget.map(|Pixels(height)| {
            let top = space::XS + FIGURE_HEIGHT + CHART_HEIGHT - height;
            row()
                .at(Point::new(0.0, top))
                .width(self.width.0)
                .height(1.0)
                .background(theme.warning.opacity(strength::GUIDE))
        });
        let marks =
            if line.is_some() { format!("The line is the budget. {MARKS}") } else { MARKS.to_owned() };
        let heading = match self.chosen_day {
            Some(day) => self.look.local(day).format("By agent, %A"),
            None => "By agent, this week".to_owned(),
        };
        let bars = days.iter().map(|day| self.bar(day));
        column()
            .gap(space::S)
            .child(row().align_stretch().role(Role::Group).label("By day").children(bars).children(line))
            .child(text(marks, theme.metadata()))
            .child(
                column()
                    .padding(Edges { top: space::L, bottom: space::XS, ..Edges::ZERO })
                    .child(caption(heading, theme)),
            )
    }

    fn bar(&self, day: &Day) -> Element<'static, Message> {
        let theme = self.look.theme;
        let part = |&Part { color, height: Pixels(height), is_exact }: &Part| {
            let part = row().width(BAR_WIDTH).height(height);
            if is_exact {
                part.background(color).border(Edges { top: 1.0, ..Edges::ZERO }, theme.panel)
            } else {
                part.background(color.opacity(strength::ESTIMATE)).border(Edges::all(1.0), color)
            }
        };
        let stack = column()
            .center()
            .justify_end()
            .height(FIGURE_HEIGHT + CHART_HEIGHT)
            .child(
                row()
                    .height(FIGURE_HEIGHT)
                    .child(text(&day.figure, theme.metadata().color(theme.muted).tabular())),
            )
            .children(day.parts.iter().map(part));
        let local = self.look.local(day.start);
        let name = row()
            .center()
            .height(size::CONTROL)
            .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
            .child(text(local.format("%a"), theme.metadata()));
        let is_chosen = self.chosen_day == Some(day.start);
        let label = format!("{}: {}", local.format("%A %-d %B"), day.total);
        choice_row(label, is_chosen, Message::ChooseDay((!is_chosen).then_some(day.start)), theme)
            .key(day.start)
            .grow()
            .radius(radius::CHIP)
            .child(column().grow().padding(Edges { top: space::XS, ..Edges::ZERO }).child(stack).child(name))
    }
}

fn figure(spent: Spent, measure: Measure, look: Look) -> String {
    let dollars = match spent.cost_usd {
        // Rounding down keeps "at least" true.
        10.0.. if look.is_narrow => format!("${:.0}", spent.cost_usd.floor()),
        1.0.. if look.is_narrow => format!("${:.1}", (spent.cost_usd * 10.0).floor() / 10.0),
        dollars => format!("${dollars:.2}"),
    };
    match (measure, spent.certainty) {
        (Measure::Tokens, _) => words::compact(spent.tokens()),
        (Measure::Dollars, Certainty::Reported) => dollars,
        (Measure::Dollars, Certainty::Estimated) => format!("~{dollars}"),
        (Measure::Dollars, Certainty::Unknown) if spent.cost_usd > 0.0 => format!("{dollars}+?"),
        (Measure::Dollars, Certainty::Unknown) => "?".to_owned(),
    }
}
