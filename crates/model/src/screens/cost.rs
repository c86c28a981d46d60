//! Tokens and cost by day, model, repository and task, and the budget.

pub mod bars;

use std::time::Duration;

use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::{FleetRequest, HistoryRequest};
use autopilot_protocol::ids::{RoomId, TaskKey};
use autopilot_protocol::usage::{Cost, UsageQuery, UsageReport};

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::Timer;
use crate::period::{Days, Period, PeriodChoice, PeriodMessage};
use crate::refresh::Refresh;
use crate::throttle::Throttle;

/// While agents work, the report is read again at most this often.
const REFRESH_GAP: Duration = Duration::from_secs(2);
const MINUTE_MS: i64 = 60_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    SetMeasure(Measure),
    SetGrouping(Grouping),
    Period(PeriodMessage),
    Retry,
    BudgetChanged(String),
    SetBudget,
    OpenRoom(RoomId),
    OpenTask(TaskKey),
}

/// What the chart and the table are of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Measure {
    #[default]
    Dollars,
    Tokens,
}

impl Measure {
    pub fn of(self, cost: &Cost) -> f64 {
        match self {
            Self::Dollars => cost.cost_usd,
            Self::Tokens => cost.tokens.total() as f64,
        }
    }
}

/// What each row of the table stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Grouping {
    #[default]
    Model,
    Repository,
    Task,
    Day,
}

/// A report, and the days that it is of.
#[derive(Debug)]
pub struct Usage {
    pub days: Days,
    pub report: UsageReport,
}

#[derive(Debug)]
pub struct CostScreen {
    pub measure: Measure,
    pub grouping: Grouping,
    pub period: PeriodChoice,
    /// It stays while the next one loads.
    pub usage: Option<Usage>,
    /// Why the last request for one failed.
    pub usage_error: Option<ApiError>,
    /// The budget's field, while it differs from the budget.
    pub budget_draft: Option<String>,
    pub budget_error: Option<ApiError>,
    refresh: Refresh,
    throttle: Throttle,
    /// The revision of the spending store that was last acted on.
    seen_revision: u64,
}

impl Default for CostScreen {
    fn default() -> Self {
        Self {
            measure: Measure::default(),
            grouping: Grouping::default(),
            period: PeriodChoice::new(Period::ThirtyDays),
            usage: None,
            usage_error: None,
            budget_draft: None,
            budget_error: None,
            refresh: Refresh::default(),
            throttle: Throttle::default(),
            seen_revision: 0,
        }
    }
}

impl CostScreen {
    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::SetMeasure(measure) => self.measure = measure,
            Message::SetGrouping(grouping) => self.grouping = grouping,
            Message::Period(message) => {
                let before = self.period.days(cx.today());
                self.period.update(message, cx.today());
                if self.period.days(cx.today()) != before {
                    self.load(cx);
                }
            }
            Message::Retry => self.load(cx),
            Message::BudgetChanged(draft) => {
                self.budget_draft = Some(draft);
                self.budget_error = None;
            }
            Message::SetBudget => match parse_budget(self.budget_draft.as_deref()?) {
                Ok(dollars) => cx.emit(FleetRequest::Budget(dollars)),
                Err(error) => self.budget_error = Some(error),
            },
            Message::OpenRoom(room) => return Some(Action::OpenRoom(room)),
            Message::OpenTask(task) => return Some(Action::OpenTask(task)),
        }
        None
    }

    pub(crate) fn on_usage(
        &mut self,
        query: &UsageQuery,
        report: ApiResult<Box<UsageReport>>,
        cx: &mut Context<'_>,
    ) {
        let is_wanted = *query == self.query(cx);
        if self.refresh.finish() || !is_wanted {
            self.load(cx);
        }
        if !is_wanted {
            return;
        }
        let days = self.period.days(cx.today());
        match report {
            Ok(report) => {
                self.usage = Some(Usage { days, report: *report });
                self.usage_error = None;
            }
            Err(error) => {
                // Another period's figures must not pass for this one's.
                self.usage.take_if(|usage| usage.days != days);
                self.usage_error = Some(error);
            }
        }
    }

    pub(crate) fn on_timer(&mut self, is_on_screen: bool, cx: &mut Context<'_>) {
        if self.throttle.wake() && is_on_screen {
            self.load_soon(cx);
        }
    }

    fn load_soon(&mut self, cx: &mut Context<'_>) {
        if self.throttle.admit(REFRESH_GAP, Timer::RefreshCost, cx.effects) {
            self.load(cx);
        }
    }

    fn load(&mut self, cx: &mut Context<'_>) {
        if self.refresh.begin() {
            cx.emit(HistoryRequest::Usage(self.query(cx)));
        }
    }

    fn query(&self, cx: &Context<'_>) -> UsageQuery {
        let calendar = &cx.stores.calendar;
        let days = self.period.days(cx.today());
        UsageQuery {
            since: days.since(calendar),
            until: days.until(calendar),
            time_zone: calendar.zone_name().map(str::to_owned),
            utc_offset_min: (calendar.offset_at(cx.now) / MINUTE_MS) as i16,
        }
    }

    pub(crate) fn on_budget_set(&mut self, result: ApiResult<()>, cx: &mut Context<'_>) {
        match result {
            Ok(()) => {
                self.budget_draft = None;
                cx.stores.spending.refresh(cx.now, cx.effects);
            }
            Err(error) => self.budget_error = Some(error),
        }
    }

    /// A complaint about the budget's field stays until the field changes.
    pub(crate) fn on_spending(&mut self, error: Option<&ApiError>) {
        if error.is_some() || self.budget_draft.is_none() {
            self.budget_error = error.cloned();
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
        self.refresh.is_idle() && (shared.stores.spending.latest().is_some() || self.budget_error.is_some())
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        cx.stores.spending.refresh(cx.now, cx.effects);
        self.seen_revision = cx.stores.spending.revision();
        self.load(cx);
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        let revision = cx.stores.spending.revision();
        if std::mem::replace(&mut self.seen_revision, revision) != revision {
            self.load_soon(cx);
        }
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
