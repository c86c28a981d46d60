//! Tokens and cost by agent and by day, and the budget.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::fleet::{Expense, Spent};
use autopilot_protocol::ids::RoomId;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::stores::spending::SpendingStore;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    SetMeasure(Measure),
    /// Choose the day that begins then, or else all days.
    ChooseDay(Option<Timestamp>),
    BudgetChanged(String),
    SetBudget,
    ShowCalls {
        room: RoomId,
        agent: String,
        day: Timestamp,
    },
}

/// What the chart is of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Measure {
    #[default]
    Dollars,
    Tokens,
}

impl Measure {
    pub fn of(self, spent: Spent) -> f64 {
        match self {
            Self::Dollars => spent.cost_usd,
            Self::Tokens => spent.tokens() as f64,
        }
    }
}

#[derive(Debug, Default)]
pub struct CostScreen {
    pub measure: Measure,
    /// The day whose agents are listed. `None` is all days.
    pub day: Option<Timestamp>,
    /// The budget's field, while it differs from the budget.
    pub budget_draft: Option<String>,
    pub error: Option<ApiError>,
}

impl CostScreen {
    /// Each agent's sum over the chosen days, largest first. Its `day` is the last of them on which it spent.
    pub fn by_agent(&self, spending: &SpendingStore) -> Vec<Expense> {
        let chosen_days = spending.days().filter(|(day, _)| self.day.is_none_or(|chosen| chosen == *day));
        let mut sums = BTreeMap::<_, Expense>::new();
        for expense in chosen_days.flat_map(|(_, expenses)| expenses) {
            sums.entry((&expense.room_id, &expense.agent))
                .and_modify(|sum| {
                    sum.spent = [sum.spent, expense.spent].into_iter().sum();
                    sum.day = expense.day;
                })
                .or_insert_with(|| expense.clone());
        }
        let mut sums: Vec<_> = sums.into_values().collect();
        sums.sort_by(|one, other| self.measure.of(other.spent).total_cmp(&self.measure.of(one.spent)));
        sums
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::SetMeasure(measure) => self.measure = measure,
            Message::ChooseDay(day) => self.day = day,
            Message::BudgetChanged(draft) => {
                self.budget_draft = Some(draft);
                self.error = None;
            }
            Message::SetBudget => match parse_budget(self.budget_draft.as_deref()?) {
                Ok(dollars) => cx.emit(FleetRequest::Budget(dollars)),
                Err(error) => self.error = Some(error),
            },
            Message::ShowCalls { room, agent, day } => {
                return Some(Action::ShowAgentDay { room, agent, day });
            }
        }
        None
    }

    pub(crate) fn on_budget_set(&mut self, result: ApiResult<()>, cx: &mut Context<'_>) {
        match result {
            Ok(()) => {
                self.budget_draft = None;
                cx.stores.spending.refresh(cx.effects);
            }
            Err(error) => self.error = Some(error),
        }
    }

    /// A complaint about the budget's field stays until the field changes.
    pub(crate) fn on_spending(&mut self, error: Option<&ApiError>) {
        if error.is_some() || self.budget_draft.is_none() {
            self.error = error.cloned();
        }
    }
}

impl ScreenState for CostScreen {
    fn address(&self) -> String {
        "/cost".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Cost".to_owned())
    }

    fn is_settled(&self, shared: Shared<'_>) -> bool {
        shared.stores.spending.latest().is_some() || self.error.is_some()
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        cx.stores.spending.refresh(cx.effects);
    }
}

/// An empty field means no budget.
fn parse_budget(text: &str) -> ApiResult<Option<f64>> {
    let text = text.trim().trim_start_matches('$');
    match text.parse::<f64>() {
        _ if text.is_empty() => Ok(None),
        Ok(dollars) if dollars > 0.0 && dollars.is_finite() => Ok(Some(dollars)),
        _ => Err(ApiError::new(
            ErrorKind::InvalidInput,
            "Give dollars, such as 25 or 7.50, or nothing for no budget.",
        )),
    }
}
