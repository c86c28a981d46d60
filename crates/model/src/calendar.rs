//! The user's days.

use std::fmt;

use autopilot_protocol::Timestamp;

/// The user's time zone, as the platform knows it.
#[derive(Clone, Debug)]
pub struct TimeZone {
    /// Its IANA name.
    pub name: String,
    /// How many milliseconds it is ahead of UTC at a moment. The platform has the rules already, so the page
    /// need not carry them.
    pub offset_at: fn(Timestamp) -> i64,
}

/// A date, counted from the epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(i64);

impl Day {
    /// Reads `2026-02-09`.
    pub fn parse(text: &str) -> Option<Self> {
        let day = Self::in_utc(format!("{text}T00:00:00Z").parse().ok()?);
        // The parser takes other spellings too, in which a date that is half typed could pass for another.
        (day.to_string() == text).then_some(day)
    }

    #[must_use]
    pub fn plus(self, days: i64) -> Self {
        Self(self.0 + days)
    }

    pub fn days_since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// `Feb 9, 2026`.
    pub fn describe(self) -> String {
        self.format("%b %-d, %Y")
    }

    /// Laid out by a `strftime` pattern.
    pub fn format(self, pattern: &str) -> String {
        self.start_in_utc().format(pattern)
    }

    pub(crate) fn first_of_month(self) -> Self {
        Self::parse(&self.format("%Y-%m-01")).unwrap_or(self)
    }

    fn in_utc(moment: Timestamp) -> Self {
        Self(moment.0.div_euclid(Timestamp::DAY))
    }

    fn start_in_utc(self) -> Timestamp {
        Timestamp(self.0 * Timestamp::DAY)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format("%Y-%m-%d"))
    }
}

/// Says when the user's days begin.
#[derive(Clone, Debug, Default)]
pub struct Calendar {
    zone: Option<TimeZone>,
    /// In milliseconds. It holds for all time if the zone is unknown.
    utc_offset: i64,
}

impl Calendar {
    pub(crate) fn new(zone: Option<TimeZone>, utc_offset: i64) -> Self {
        Self { zone, utc_offset }
    }

    pub fn day_of(&self, moment: Timestamp) -> Day {
        Day::in_utc(moment.shifted(self.offset_at(moment)))
    }

    pub(crate) fn start_of(&self, day: Day) -> Timestamp {
        let midnight = day.start_in_utc();
        // The offset that counts is the one at the local midnight, which is found by way of a guess.
        let guess = midnight.shifted(-self.offset_at(midnight));
        let start = midnight.shifted(-self.offset_at(guess));
        // Where the clocks skip midnight, the day begins at the later of the two.
        if self.day_of(start) == day { start } else { start.max(guess) }
    }

    pub(crate) fn zone_name(&self) -> Option<&str> {
        self.zone.as_ref().map(|zone| zone.name.as_str())
    }

    pub fn offset_at(&self, moment: Timestamp) -> i64 {
        self.zone.as_ref().map_or(self.utc_offset, |zone| (zone.offset_at)(moment))
    }
}

#[cfg(test)]
mod tests {
    use super::{Calendar, Day, TimeZone, Timestamp};

    const HOUR: i64 = 3_600_000;

    #[test]
    fn only_a_whole_and_real_date_is_read() {
        assert_eq!(Day::parse("2024-02-29").unwrap().first_of_month().to_string(), "2024-02-01");
        for text in ["2026-02-30", "2026-02-1", "20260209", "", "yesterday", "2026-02-09T10"] {
            assert_eq!(Day::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_day_begins_by_the_offset_that_held_then() {
        let offset_at = |moment| {
            if moment < "2026-03-29T01:00:00Z".parse::<Timestamp>().unwrap() { HOUR } else { 2 * HOUR }
        };
        let berlin = Calendar::new(Some(TimeZone { name: "Europe/Berlin".to_owned(), offset_at }), 2 * HOUR);
        let start = |day| berlin.start_of(Day::parse(day).unwrap()).to_string();
        assert_eq!(start("2026-03-29"), "2026-03-28T23:00:00.000Z");
        assert_eq!(start("2026-03-30"), "2026-03-29T22:00:00.000Z");
    }
}
