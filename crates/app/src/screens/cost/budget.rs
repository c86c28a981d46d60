//! What today has cost, and the daily budget.

use autopilot_model::screens::cost::{CostScreen, Message};
use autopilot_model::stores::spending::BudgetWarning;
use autopilot_model::words;
use autopilot_protocol::Timestamp;
use wgpui::{Edges, Field, Id, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, compact_field, error_notice, notice, page_row, spacer, text_field};

const BUDGET_FIELD_WIDTH: f32 = 88.0;

#[derive(Hash)]
pub(super) struct Budget<'a> {
    today: String,
    /// What is in the field, for a user who may set the budget.
    field: Option<String>,
    is_edited: bool,
    warning: Option<BudgetWarning>,
    error: Option<&'a str>,
    look: Look,
}

impl<'a> Budget<'a> {
    pub(super) fn new(screen: &'a CostScreen, cx: ViewContext<'_>) -> Self {
        let stores = &cx.model.stores;
        let now = Timestamp(cx.now.0);
        let saved = stores.spending.daily_budget_usd().map(words::exact_amount);
        Self {
            today: words::spent(stores.spending.today(now)),
            field: stores.is_operator().then(|| screen.budget_draft.clone().or(saved).unwrap_or_default()),
            is_edited: screen.budget_draft.is_some(),
            warning: stores.spending.warning(now),
            error: screen.budget_error.as_ref().map(|error| error.message.as_str()),
            look: cx.look,
        }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        let theme = self.look.theme;
        let today = row()
            .gap(space::S)
            .child(text("Spent today", theme.control().color(theme.muted)))
            .child(text(&self.today, theme.label().tabular()));
        let editor = self.field.as_deref().map(|value| self.editor(value));
        let warning = self.warning.map(|BudgetWarning { status, text }| {
            notice(Icon::Warning, &text, theme.control().color(theme.budget_color(status))).role(Role::Alert)
        });
        page_row(
            column()
                .gap(space::S)
                .padding(Edges::xy(0.0, space::M))
                .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
                .child(row().wrap().gap(space::S).child(today).child(spacer()).children(editor))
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
