//! What the agents of the user's own hub spent this week, and the warnings about its budget.

use autopilot_domain::usage::{BudgetStatus, Totals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::fleet::{Spending, Spent};

use super::rooms::Rooms;
use crate::calendar::Calendar;
use crate::effect::{Effect, Notification};
use crate::refresh::Refresh;
use crate::words;

/// The tag of a notification about the budget.
pub(crate) const BUDGET_TAG: &str = "budget";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BudgetWarning {
    pub status: BudgetStatus,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct SpendingStore {
    latest: Option<Spending>,
    calendar: Calendar,
    refresh: Refresh,
    /// The sum of all agents' tokens and dollars when spending was last asked for. Only its changing matters.
    checksum: f64,
    /// It rises whenever more is known to have been spent.
    revision: u64,
    /// The day and the gravest status that the user has been told of.
    warned: Option<(Timestamp, BudgetStatus)>,
}

impl SpendingStore {
    pub(super) fn new(calendar: Calendar) -> Self {
        Self { calendar, ..Self::default() }
    }

    pub fn latest(&self) -> Option<&Spending> {
        self.latest.as_ref()
    }

    pub fn daily_budget_usd(&self) -> Option<f64> {
        self.latest.as_ref()?.daily_budget_usd
    }

    /// After midnight it is nothing, since the hub would have been asked again if more had been spent.
    pub fn today(&self, now: Timestamp) -> Spent {
        let expenses = self
            .latest
            .iter()
            .filter(|week| now < week.today.shifted(Timestamp::DAY))
            .flat_map(|week| week.expenses.iter().filter(|expense| expense.day == week.today));
        expenses.map(|expense| expense.spent).sum()
    }

    pub fn warning(&self, now: Timestamp) -> Option<BudgetWarning> {
        let budget = self.daily_budget_usd()?;
        let today = self.today(now);
        let status = BudgetStatus::of(today, budget)?;
        let word = match status {
            BudgetStatus::Near => "Near",
            BudgetStatus::Over => "Over",
        };
        Some(BudgetWarning {
            status,
            text: format!(
                "{word} today's budget: {} of ${}",
                words::cost(today),
                words::exact_amount(budget)
            ),
        })
    }

    pub(crate) fn refresh(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.refresh.begin() {
            effects.push(FleetRequest::Spending(self.calendar.offset_at(now)).into());
        }
    }

    /// Asks again if any agent's totals have changed.
    pub(crate) fn refresh_if_stale(&mut self, rooms: &Rooms, now: Timestamp, effects: &mut Vec<Effect>) {
        let totals = rooms.iter().flat_map(|(_, room)| room.agents.values()).map(Totals::of);
        let checksum = totals
            .map(|totals| totals.tokens_in as f64 + totals.tokens_out as f64 + totals.cost_usd.unwrap_or(0.0))
            .sum();
        if self.checksum != checksum {
            self.checksum = checksum;
            self.outdate(now, effects);
        }
    }

    /// Notes that more was spent.
    pub(crate) fn outdate(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        self.revision += 1;
        self.refresh(now, effects);
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Takes the hub's answer, if it gave one, and returns a warning that the user has yet to hear.
    pub(crate) fn on_reply(
        &mut self,
        spending: Option<Spending>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) -> Option<Notification> {
        if self.refresh.finish() {
            self.refresh(now, effects);
        }
        let spending = spending?;
        let today = spending.today;
        let is_first = self.latest.replace(spending).is_none();
        let warning = self.warning(now);
        let before =
            std::mem::replace(&mut self.warned, warning.as_ref().map(|warning| (today, warning.status)));
        // What was so before the client started is no news.
        if is_first || self.warned <= before {
            return None;
        }
        Some(Notification {
            tag: BUDGET_TAG.to_owned(),
            title: warning?.text,
            body: "Nothing was stopped.".to_owned(),
        })
    }
}
