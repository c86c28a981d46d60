//! The stretch of days that a search or a sum is for.

use autopilot_protocol::Timestamp;

use crate::calendar::{Calendar, Day};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    Today,
    Week,
    ThirtyDays,
    ThisMonth,
    Year,
    All,
    /// Between the two dates that the user types.
    Dates,
}

impl Period {
    pub const ALL: [Self; 7] =
        [Self::Today, Self::Week, Self::ThirtyDays, Self::ThisMonth, Self::Year, Self::All, Self::Dates];

    pub fn name(self) -> &'static str {
        match self {
            Self::Today => "Today",
            Self::Week => "7 days",
            Self::ThirtyDays => "30 days",
            Self::ThisMonth => "This month",
            Self::Year => "A year",
            Self::All => "All time",
            Self::Dates => "Dates",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum PeriodMessage {
    Choose(Period),
    /// From the one day through the other.
    ChooseDays(Day, Day),
    FirstChanged(String),
    LastChanged(String),
}

/// Both ends count, and `None` leaves one open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Days {
    pub first: Option<Day>,
    pub last: Option<Day>,
}

impl Days {
    pub(crate) fn since(self, calendar: &Calendar) -> Option<Timestamp> {
        self.first.map(|day| calendar.start_of(day))
    }

    /// The first moment after them.
    pub(crate) fn until(self, calendar: &Calendar) -> Option<Timestamp> {
        self.last.map(|day| calendar.start_of(day.plus(1)))
    }
}

/// Why the typed dates are not in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DateProblem {
    Malformed,
    Reversed,
}

impl DateProblem {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Malformed => "Write a date as year-month-day, such as 2026-02-09, or leave it empty.",
            Self::Reversed => "The first day is after the last.",
        }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct PeriodChoice {
    pub period: Period,
    /// The fields of [`Period::Dates`].
    pub first: String,
    pub last: String,
    /// The last dates that made sense, which stand while others are being typed.
    typed: Days,
}

impl PeriodChoice {
    pub(crate) fn new(period: Period) -> Self {
        Self { period, first: String::new(), last: String::new(), typed: Days::default() }
    }

    pub fn days(&self, today: Day) -> Days {
        let first = match self.period {
            Period::Today => today,
            Period::Week => today.plus(-6),
            Period::ThirtyDays => today.plus(-29),
            Period::ThisMonth => today.first_of_month(),
            Period::Year => today.plus(-364),
            Period::All => return Days::default(),
            Period::Dates => return self.typed,
        };
        Days { first: Some(first), last: None }
    }

    pub fn problem(&self) -> Option<DateProblem> {
        self.parse().err().filter(|_| self.period == Period::Dates)
    }

    pub(crate) fn update(&mut self, message: PeriodMessage, today: Day) {
        match message {
            // The fields start from what was shown, and so are their own example.
            PeriodMessage::Choose(Period::Dates) => {
                let Days { first, last } = self.days(today);
                self.fill_in(first, last.unwrap_or(today));
            }
            PeriodMessage::Choose(period) => self.period = period,
            PeriodMessage::ChooseDays(first, last) => self.fill_in(Some(first), last),
            PeriodMessage::FirstChanged(text) => self.first = text,
            PeriodMessage::LastChanged(text) => self.last = text,
        }
        self.typed = self.parse().unwrap_or(self.typed);
    }

    fn fill_in(&mut self, first: Option<Day>, last: Day) {
        self.period = Period::Dates;
        self.first = first.map(|day| day.to_string()).unwrap_or_default();
        self.last = last.to_string();
    }

    fn parse(&self) -> Result<Days, DateProblem> {
        let day = |text: &str| match text.trim() {
            "" => Ok(None),
            // The end of that year lies beyond what a timestamp can say.
            text if text.starts_with("9999") => Err(DateProblem::Malformed),
            text => Day::parse(text).map(Some).ok_or(DateProblem::Malformed),
        };
        match (day(&self.first)?, day(&self.last)?) {
            (Some(first), Some(last)) if first > last => Err(DateProblem::Reversed),
            (first, last) => Ok(Days { first, last }),
        }
    }
}
