//! Tokens and cost by agent and by day, and the budget.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetRequest, Sentence};
use autopilot_protocol::fleet::{Expense, Spending, Spent};
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::known;

use crate::refresh::Refresh;
use crate::{Effect, Notification, words};

/// The share of the budget at which the first warning comes.
const NEAR: f64 = 0.8;
/// A [`Notification::tag`] that leads here.
pub(crate) const TAG: &str = "budget";

/// Something that the user did about cost.
#[derive(Clone, Debug, PartialEq)]
pub enum CostMessage {
    /// They went to it.
    Show,
    /// They chose to see tokens, or else dollars.
    CountTokens(bool),
    /// They chose the day that begins then, or else all days.
    ChooseDay(Option<Timestamp>),
    /// The budget's field changed.
    BudgetChanged(String),
    /// They confirmed it.
    SetBudget,
}

/// How today stands against the budget, when that is worth a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum BudgetStatus {
    Near,
    Over,
}

/// What was spent, and how it shows.
#[derive(Debug, Default)]
pub struct Cost {
    /// As the hub last said.
    pub spending: Option<Spending>,
    /// Whether the chart is of tokens rather than dollars.
    pub counts_tokens: bool,
    /// The day whose agents are listed. `None` is all days.
    pub day: Option<Timestamp>,
    /// The budget's field, while it differs from the budget.
    pub budget_draft: Option<String>,
    /// What went wrong last.
    pub trouble: Option<Sentence>,
    /// It changes whenever `spending` does.
    pub revision: u64,
    refresh: Refresh,
    /// The sum of the agents' totals when it was last asked for.
    asked_at_total: f64,
    warned: Option<(Timestamp, BudgetStatus)>,
}

impl Cost {
    /// Each day's first moment and its expenses, oldest first.
    pub fn days(&self) -> impl Iterator<Item = (Timestamp, Vec<&Expense>)> {
        self.spending.iter().flat_map(|spending| {
            let days = (1 - Spending::DAYS..=0).map(|ago| spending.today.shifted(ago * Timestamp::DAY));
            days.map(|day| (day, spending.expenses.iter().filter(|expense| expense.day == day).collect()))
        })
    }

    /// Each agent's sum over the chosen days, largest first. Its `day` is the last of them on which it spent.
    pub fn by_agent(&self) -> Vec<Expense> {
        let mut sums = BTreeMap::<_, Expense>::new();
        for expense in self
            .days()
            .filter(|(day, _)| self.day.is_none_or(|chosen| chosen == *day))
            .flat_map(|(_, expenses)| expenses)
        {
            let add = |sum: &mut Expense| {
                (sum.spent, sum.day) = ([sum.spent, expense.spent].into_iter().sum(), expense.day)
            };
            sums.entry((&expense.room_id, &expense.agent)).and_modify(add).or_insert_with(|| expense.clone());
        }
        let mut sums: Vec<_> = sums.into_values().collect();
        sums.sort_by(|one, other| self.amount(other.spent).total_cmp(&self.amount(one.spent)));
        sums
    }

    /// What the chart measures.
    pub fn amount(&self, spent: Spent) -> f64 {
        if self.counts_tokens { spent.tokens() as f64 } else { spent.cost_usd }
    }

    /// The warning, and its words.
    pub fn strain(&self) -> Option<(BudgetStatus, String)> {
        let budget = self.spending.as_ref()?.daily_budget_usd?;
        let today: Spent = self.days().last()?.1.iter().map(|expense| expense.spent).sum();
        let strain = [(1.0, BudgetStatus::Over), (NEAR, BudgetStatus::Near)]
            .into_iter()
            .find(|(share, _)| today.cost_usd >= share * budget)?
            .1;
        let how = if strain == BudgetStatus::Over { "Over" } else { "Near" };
        Some((strain, format!("{how} today's budget: {} of ${budget:.2}", words::cost(today))))
    }

    pub(crate) fn refresh(&mut self, utc_offset: i64, effects: &mut Vec<Effect>) {
        effects.extend(self.refresh.ask().then(|| FleetRequest::Spending(utc_offset).into()));
    }

    /// Asks again if any agent's total has changed.
    pub(crate) fn notice(&mut self, rooms: &[Room], utc_offset: i64, effects: &mut Vec<Effect>) {
        let total = rooms.iter().flat_map(|room| room.agents.values()).map(|agent| {
            let tokens = [&agent.tokens_in, &agent.tokens_out]
                .into_iter()
                .filter_map(known)
                .map(|count| *count as f64);
            tokens.chain(known(&agent.cost_usd).copied()).sum::<f64>()
        });
        if std::mem::replace(&mut self.asked_at_total, total.sum()) != self.asked_at_total {
            self.refresh(utc_offset, effects);
        }
    }

    pub(crate) fn update(&mut self, message: CostMessage, effects: &mut Vec<Effect>) {
        match message {
            CostMessage::Show => {}
            CostMessage::CountTokens(counts_tokens) => self.counts_tokens = counts_tokens,
            CostMessage::ChooseDay(day) => self.day = day,
            CostMessage::BudgetChanged(draft) => (self.budget_draft, self.trouble) = (Some(draft), None),
            CostMessage::SetBudget => {
                match self.budget_draft.as_deref().map(|draft| draft.trim().trim_start_matches('$')) {
                    None => {}
                    Some("") => effects.push(FleetRequest::Budget(None).into()),
                    Some(draft) => match draft
                        .parse::<f64>()
                        .ok()
                        .filter(|dollars| *dollars > 0.0 && dollars.is_finite())
                    {
                        Some(dollars) => effects.push(FleetRequest::Budget(Some(dollars)).into()),
                        None => {
                            self.trouble =
                                Some("Give dollars, such as 25 or 7.50, or nothing for no budget.".to_owned())
                        }
                    },
                }
            }
        }
    }

    /// Takes spending in, and gives a warning if there is a new one.
    pub(crate) fn hear(
        &mut self,
        outcome: Result<Spending, Sentence>,
        utc_offset: i64,
        effects: &mut Vec<Effect>,
    ) -> Option<Notification> {
        if self.refresh.answered() {
            self.refresh(utc_offset, effects);
        }
        let spending = outcome.map_err(|cause| self.trouble = Some(cause)).ok()?;
        let today = spending.today;
        self.revision += 1;
        self.trouble.take_if(|_| self.budget_draft.is_none());
        // What was so before the client started is no news.
        let is_first = self.spending.replace(spending).is_none();
        let strain = self.strain();
        let before = std::mem::replace(&mut self.warned, strain.as_ref().map(|(strain, _)| (today, *strain)));
        let (_, title) = strain.filter(|_| self.warned > before && !is_first)?;
        Some(Notification { tag: TAG.to_owned(), title, body: "Nothing was stopped.".to_owned() })
    }
}
