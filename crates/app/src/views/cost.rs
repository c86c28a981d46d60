//! Tokens and cost by day and by agent, and the budget.

use std::collections::BTreeMap;

use autopilot_model::cost::{BudgetStatus, Cost, CostMessage};
use autopilot_model::timeline::TimelineMessage;
use autopilot_model::{Message, Model, words};
use autopilot_protocol::fleet::{Certainty, Expense, Spent};
use autopilot_protocol::{Timestamp, access};
use wgpui::{Color, Edges, Field, Id, List, Point, Role, Rows, Time, column, fingerprint, list, row, text};

use super::screen;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{
    Button, Element, Look, caption, choice_row, compact_field, empty_state, notice, page_row, spacer, swatch,
    text_field,
};

const CHART_HEIGHT: f32 = 180.0;
const BAR_WIDTH: f32 = 32.0;
const FIGURE_HEIGHT: f32 = 20.0;
const MARKS: &str = "An outline is an estimate (~): worked out from tokens at this room's earlier prices, or a session's total shared out over its days. \
    A question mark stands for tokens whose cost nobody has reported.";

pub(super) fn view<'a>(model: &'a Model, width: f32, look: Look) -> Element<'a> {
    let measure = |label, tokens| {
        Button::new(label, CostMessage::CountTokens(tokens))
            .selected(model.cost.counts_tokens == tokens)
            .view(look)
    };
    let page = Page {
        model,
        agents: model.cost.by_agent(),
        colors: colors(model, look),
        width: size::PROSE.min(width - 2.0 * space::L),
        look,
    };
    screen(model, "Cost", [spacer(), measure("Dollars", false), measure("Tokens", true)], look)
        .child(list(Id::new("cost"), List::new(page).take_keys()))
}

pub(super) fn strain_color(strain: BudgetStatus, look: Look) -> Color {
    if strain == BudgetStatus::Over { look.theme.danger } else { look.theme.warning }
}

/// By room and agent.
type Colors<'a> = BTreeMap<(&'a str, &'a str), Color>;

/// Each agent has the colour of its name, unless another has that already.
fn colors(model: &Model, Look { theme, .. }: Look) -> Colors<'_> {
    let mut colors = Colors::new();
    for Expense { room_id, agent, .. } in model.cost.spending.iter().flat_map(|spending| &spending.expenses) {
        if !colors.contains_key(&(room_id, agent)) {
            let own = theme.author_color(&model.rooms.author(room_id, agent));
            let is_free = |color: &Color| colors.values().all(|taken| taken != color);
            let color = [own].into_iter().chain(theme.series_colors()).find(is_free).unwrap_or(own);
            colors.insert((room_id, agent), color);
        }
    }
    colors
}

/// The budget, the chart, and then the agents.
struct Page<'a> {
    model: &'a Model,
    agents: Vec<Expense>,
    colors: Colors<'a>,
    width: f32,
    look: Look,
}

const FIRST_AGENT: usize = 2;

impl Page<'_> {
    fn color(&self, expense: &Expense) -> Color {
        self.colors[&(&*expense.room_id, &*expense.agent)]
    }

    fn budget(&self) -> Element<'static> {
        let (cost, look, theme) = (&self.model.cost, self.look, self.look.theme);
        let set = cost
            .spending
            .as_ref()
            .and_then(|spending| spending.daily_budget_usd)
            .map(|dollars| format!("{dollars:.2}"));
        let value = cost.budget_draft.clone().or(set).unwrap_or_default();
        let field = text_field(
            &value,
            "None",
            |draft| CostMessage::BudgetChanged(draft).into(),
            CostMessage::SetBudget.into(),
            theme,
        );
        let editor = row()
            .gap(space::S)
            .child(text("Daily budget, $", theme.control().color(theme.muted)).decorative())
            .child(
                compact_field(
                    Id::new("budget"),
                    "Daily budget in dollars",
                    Field { autofocus: false, ..field },
                    look,
                )
                .width(88.0),
            )
            .children(
                cost.budget_draft
                    .is_some()
                    .then(|| Button::new("Set", CostMessage::SetBudget).outlined().view(look)),
            );
        let today: Spent = cost
            .days()
            .last()
            .into_iter()
            .flat_map(|(_, expenses)| expenses)
            .map(|expense| expense.spent)
            .sum();
        let total = column().child(caption("Today", theme)).child(text(figures(today), theme.title()));
        let warning = cost.strain().map(|(strain, words)| (words, strain_color(strain, look)));
        let remarks = warning.into_iter().chain(cost.trouble.clone().map(|cause| (cause, theme.danger)));
        column()
            .gap(space::S)
            .padding(Edges::xy(0.0, space::L))
            .child(
                row()
                    .wrap()
                    .gap(space::S)
                    .child(total)
                    .child(spacer())
                    .children((self.model.role() == access::Role::Operator).then_some(editor)),
            )
            .children(remarks.map(|(words, color)| {
                notice(Icon::Warning, &words, theme.control().color(color)).role(Role::Alert)
            }))
    }

    fn chart(&self) -> Element<'static> {
        let (cost, theme) = (&self.model.cost, self.look.theme);
        if cost.spending.as_ref().is_none_or(|spending| spending.expenses.is_empty()) {
            let advice = "Agents that you start or hook report their tokens by themselves. Others can post a metric event.";
            return column().children(
                cost.spending.is_some().then(|| empty_state("Nothing spent this week", advice, theme)),
            );
        }
        let budget = cost
            .spending
            .as_ref()
            .and_then(|spending| spending.daily_budget_usd)
            .filter(|_| !cost.counts_tokens);
        let sums =
            cost.days().map(|(_, expenses)| cost.amount(expenses.iter().map(|expense| expense.spent).sum()));
        let highest = sums.fold(0.0, f64::max);
        // A budget far above would flatten the bars.
        let budget = budget.filter(|budget| *budget <= 2.0 * highest);
        let scale = f64::from(CHART_HEIGHT) / highest.max(budget.unwrap_or(0.0)).max(0.01);
        let line = budget.map(|budget| {
            let top = space::XS + FIGURE_HEIGHT + CHART_HEIGHT - (budget * scale) as f32;
            row()
                .at(Point::new(0.0, top))
                .width(self.width)
                .height(1.0)
                .background(theme.warning.opacity(0.6))
        });
        let marks =
            if line.is_some() { format!("The line is the budget. {MARKS}") } else { MARKS.to_owned() };
        let days = cost.days().map(|(day, expenses)| self.day(cost, day, &expenses, scale));
        let heading = cost
            .day
            .map_or("By agent, this week".to_owned(), |day| self.look.local(day).format("By agent, %A"));
        column()
            .gap(space::S)
            .child(row().align_stretch().role(Role::Group).label("By day").children(days).children(line))
            .child(text(marks, theme.metadata()))
            .child(
                column()
                    .padding(Edges { top: space::L, bottom: space::XS, ..Edges::ZERO })
                    .child(caption(heading, theme)),
            )
    }

    fn day(&self, cost: &Cost, day: Timestamp, expenses: &[&Expense], scale: f64) -> Element<'static> {
        let (theme, is_chosen) = (self.look.theme, cost.day == Some(day));
        let sum: Spent = expenses.iter().map(|expense| expense.spent).sum();
        let part = |expense: &&Expense| {
            let (color, is_exact) =
                (self.color(expense), cost.counts_tokens || expense.spent.certainty == Certainty::Reported);
            let part = row().width(BAR_WIDTH).height((cost.amount(expense.spent) * scale) as f32);
            if is_exact {
                part.background(color).border(Edges { top: 1.0, ..Edges::ZERO }, theme.panel)
            } else {
                part.background(color.opacity(0.2)).border(Edges::all(1.0), color)
            }
        };
        let dollars = match sum.cost_usd {
            // Rounding down keeps "at least" true.
            10.0.. if self.look.is_narrow => format!("${:.0}", sum.cost_usd.floor()),
            1.0.. if self.look.is_narrow => format!("${:.1}", (sum.cost_usd * 10.0).floor() / 10.0),
            dollars => format!("${dollars:.2}"),
        };
        let figure = match sum.certainty {
            _ if expenses.is_empty() => String::new(),
            _ if cost.counts_tokens => words::compact(sum.tokens()),
            Certainty::Reported => dollars,
            Certainty::Estimated => format!("~{dollars}"),
            Certainty::Unknown if sum.cost_usd > 0.0 => format!("{dollars}+?"),
            Certainty::Unknown => "?".to_owned(),
        };
        let (local, choose) = (self.look.local(day), CostMessage::ChooseDay((!is_chosen).then_some(day)));
        let stack = column()
            .center()
            .justify_end()
            .height(FIGURE_HEIGHT + CHART_HEIGHT)
            .child(
                row()
                    .height(FIGURE_HEIGHT)
                    .child(text(figure, theme.metadata().color(theme.muted).tabular())),
            )
            .children(expenses.iter().map(part));
        let name = row()
            .center()
            .height(size::CONTROL)
            .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
            .child(text(local.format("%a"), theme.metadata()));
        choice_row(
            format!("{}: {}", local.format("%A %-d %B"), figures(sum)),
            is_chosen,
            choose.into(),
            theme,
        )
        .key(day)
        .grow()
        .radius(radius::CHIP)
        .child(column().grow().padding(Edges { top: space::XS, ..Edges::ZERO }).child(stack).child(name))
    }

    fn agent(&self, expense: &Expense) -> Element<'static> {
        let (theme, Expense { room_id, agent, day, spent }) = (self.look.theme, expense);
        let room = self.model.rooms.summary(room_id).map_or("", |room| &room.name);
        let show = TimelineMessage::ShowDay(room_id.clone(), agent.clone(), *day);
        choice_row(
            format!("{agent} in {room}: {}. Show its calls", figures(*spent)),
            false,
            show.into(),
            theme,
        )
        .height(self.look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .child(swatch(self.color(expense)))
        .child(text(agent, theme.label()).ellipsis())
        .child(
            text(if self.look.is_narrow { "" } else { room }, theme.control().color(theme.faint))
                .ellipsis()
                .grow(),
        )
        .child(text(
            format!("{} tokens", words::compact(spent.tokens())),
            theme.control().color(theme.muted).tabular(),
        ))
        .child(
            row().justify_end().min_width(104.0).child(text(words::cost(*spent), theme.control().tabular())),
        )
    }
}

fn figures(spent: Spent) -> String {
    format!("{}, {} tokens", words::cost(spent), words::compact(spent.tokens()))
}

impl Rows<Message> for Page<'_> {
    fn item_count(&self) -> usize {
        FIRST_AGENT + self.agents.len()
    }

    fn revision(&self, _: usize, _: usize) -> u64 {
        let Cost { counts_tokens, day, budget_draft, trouble, revision, .. } = &self.model.cost;
        fingerprint((
            self.look,
            counts_tokens,
            day,
            budget_draft,
            trouble,
            revision,
            self.model.rooms.list.len(),
            self.model.role() as u8,
        ))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        page_row(match index {
            0 => self.budget(),
            1 => self.chart(),
            _ => self.agent(&self.agents[index - FIRST_AGENT]),
        })
    }
}
