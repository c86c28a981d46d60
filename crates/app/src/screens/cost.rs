//! Tokens and cost by day and by agent, and the budget.

mod chart;
mod colors;

use autopilot_model::screens::cost::{CostScreen, Measure, Message};
use autopilot_model::stores::spending::BudgetWarning;
use autopilot_model::words;
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::Expense;
use autopilot_protocol::ids::RoomId;
use wgpui::{Color, Edges, Field, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::widgets::{
    Button, caption, choice_row, compact_field, error_notice, notice, page_row, spacer, swatch, text_field,
};
use chart::Chart;
use colors::AgentColors;

const BUDGET_FIELD_WIDTH: f32 = 88.0;
const COST_WIDTH: f32 = 104.0;
/// The budget and the chart come before the agents.
const FIRST_AGENT_ROW: usize = 2;

pub(super) fn view<'a>(screen: &'a CostScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let measure = |label, measure| {
        Button::new(label, Message::SetMeasure(measure)).selected(screen.measure == measure).view(cx.look)
    };
    let agents = screen.by_agent(&cx.model.stores.spending);
    let colors = AgentColors::new(&cx.model.stores, cx.look.theme);
    let rows = List::from_fn(FIRST_AGENT_ROW + agents.len(), move |index| match index {
        0 => LazyRow::new(Budget::new(screen, cx), Budget::view),
        1 => LazyRow::new(Chart::new(screen, &colors, cx), Chart::view),
        _ => LazyRow::new(AgentRow::new(&agents[index - FIRST_AGENT_ROW], &colors, cx), AgentRow::view),
    });
    Page::new("Cost")
        .controls([spacer(), measure("Dollars", Measure::Dollars), measure("Tokens", Measure::Tokens)])
        .child(list(Id::new("cost"), rows.take_keys()))
}

#[derive(Hash)]
struct Budget<'a> {
    today: String,
    /// What is in the field, for a user who may set the budget.
    field: Option<String>,
    is_edited: bool,
    warning: Option<BudgetWarning>,
    error: Option<&'a str>,
    look: Look,
}

impl<'a> Budget<'a> {
    fn new(screen: &'a CostScreen, cx: ViewContext<'_>) -> Self {
        let stores = &cx.model.stores;
        let saved = stores.spending.daily_budget_usd().map(|dollars| format!("{dollars:.2}"));
        Self {
            today: words::spent(stores.spending.today()),
            field: stores.is_operator().then(|| screen.budget_draft.clone().or(saved).unwrap_or_default()),
            is_edited: screen.budget_draft.is_some(),
            warning: stores.spending.warning(),
            error: screen.error.as_ref().map(|error| error.message.as_str()),
            look: cx.look,
        }
    }

    fn view(self) -> Element<'static, Message> {
        let theme = self.look.theme;
        let total = column().child(caption("Today", theme)).child(text(&self.today, theme.title()));
        let editor = self.field.as_deref().map(|value| self.editor(value));
        let warning = self.warning.map(|BudgetWarning { status, text }| {
            notice(Icon::Warning, &text, theme.control().color(theme.budget_color(status))).role(Role::Alert)
        });
        page_row(
            column()
                .gap(space::S)
                .padding(Edges::xy(0.0, space::L))
                .child(row().wrap().gap(space::S).child(total).child(spacer()).children(editor))
                .children(warning)
                .children(self.error.map(|error| error_notice(error, theme.control(), theme))),
        )
    }

    fn editor(&self, value: &str) -> Element<'static, Message> {
        let theme = self.look.theme;
        let field = Field {
            autofocus: false,
            ..text_field(value, "None", Message::BudgetChanged, Message::SetBudget, theme)
        };
        row()
            .gap(space::S)
            .child(text("Daily budget, $", theme.control().color(theme.muted)).decorative())
            .child(
                compact_field(Id::new("budget"), "Daily budget in dollars", field, self.look)
                    .width(BUDGET_FIELD_WIDTH),
            )
            .children(
                self.is_edited.then(|| Button::new("Set", Message::SetBudget).outlined().view(self.look)),
            )
    }
}

#[derive(Hash)]
struct AgentRow<'a> {
    room: RoomId,
    room_title: &'a str,
    agent: String,
    /// The last day on which it spent.
    day: Timestamp,
    color: Color,
    tokens: String,
    cost: String,
    look: Look,
}

impl<'a> AgentRow<'a> {
    fn new(expense: &Expense, colors: &AgentColors<'_>, cx: ViewContext<'a>) -> Self {
        let room = RoomId::local(&expense.room_id);
        Self {
            room_title: cx.model.stores.rooms.title(&room).unwrap_or_default(),
            room,
            agent: expense.agent.clone(),
            day: expense.day,
            color: colors.of(expense),
            tokens: format!("{} tokens", words::compact(expense.spent.tokens())),
            cost: words::cost(expense.spent),
            look: cx.look,
        }
    }

    fn view(self) -> Element<'static, Message> {
        let Self { room, room_title, agent, day, color, tokens, cost, look } = self;
        let theme = look.theme;
        let label = format!("{agent} in {room_title}: {cost}, {tokens}. Show its calls");
        let shown_room = if look.is_narrow { "" } else { room_title };
        let line = choice_row(label, false, Message::ShowCalls { room, agent: agent.clone(), day }, theme)
            .height(look.target(size::ROW))
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
            .child(swatch(color))
            .child(text(agent, theme.label()).ellipsis())
            .child(text(shown_room, theme.control().color(theme.faint)).ellipsis().grow())
            .child(text(tokens, theme.control().color(theme.muted).tabular()))
            .child(row().justify_end().min_width(COST_WIDTH).child(text(cost, theme.control().tabular())));
        page_row(line)
    }
}
