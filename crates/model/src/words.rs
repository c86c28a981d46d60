//! Numbers, lengths of time and long texts, as people read them.

use std::time::Duration;

use autopilot_protocol::fleet::{Certainty, Spent};
use autopilot_protocol::usage::Cost;
pub use autopilot_text::numbers::{count, dollars, grouped};
pub use autopilot_text::plain::abridged;

/// `$1.20`, or `$1.20+` if some tokens have no price.
pub fn known_dollars(cost: Cost) -> String {
    match cost.known_usd() {
        None => "no price".to_owned(),
        Some(known) if cost.unpriced_tokens > 0 => format!("{}+", dollars(known)),
        Some(known) => dollars(known),
    }
}

/// `950`, `12.4k`, `3.1M`, `2.4B`.
pub fn compact(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        1_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", number as f64 / 1e6),
        _ => format!("{:.1}B", number as f64 / 1e9),
    }
}

/// `950 bytes`, `12 kB`, `4.2 MB`, `486 MB`, `1.3 GB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => count(bytes, "byte"),
        1_000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..9_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        9_950_000..999_500_000 => format!("{:.0} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// A sum that the user gave, with every digit that they gave: `10.00`, `0.125`.
pub fn exact_amount(amount: f64) -> String {
    let in_cents = format!("{amount:.2}");
    if in_cents.parse() == Ok(amount) { in_cents } else { amount.to_string() }
}

/// `$1.20`, `about $1.20`, `at least $1.20`, `cost unknown`.
pub fn cost(spent: Spent) -> String {
    match spent.certainty {
        Certainty::Estimated => format!("about {}", dollars(spent.cost_usd)),
        certainty => price(spent.cost_usd, certainty),
    }
}

/// The same where nothing nearby explains an estimate: `$1.20 at list prices`.
pub fn price(amount: f64, certainty: Certainty) -> String {
    match certainty {
        Certainty::Reported => dollars(amount),
        Certainty::Estimated => format!("{} at list prices", dollars(amount)),
        Certainty::Unknown if amount > 0.0 => format!("at least {}", dollars(amount)),
        Certainty::Unknown => "cost unknown".to_owned(),
    }
}

/// `$1.20, 12.4k tokens`.
pub fn spent(spent: Spent) -> String {
    format!("{}, {} tokens", cost(spent), compact(spent.tokens()))
}

/// `just now`, `5 min ago`, `3 h ago`, `2 days ago`, and how long until that changes.
pub fn age(age: Duration) -> (String, Duration) {
    let (unit, name) = match age.as_secs() {
        ..3_600 => (60, "min"),
        3_600..172_800 => (3_600, "h"),
        _ => (86_400, "days"),
    };
    let number = age.as_secs() / unit;
    (
        if number == 0 { "just now".to_owned() } else { format!("{number} {name} ago") },
        Duration::from_secs((number + 1) * unit).saturating_sub(age),
    )
}

/// `4ms`, `0.2s`, `1m 05s`, `2h 03m`.
pub fn duration(length: Duration) -> String {
    let seconds = length.as_secs();
    match length.as_millis() {
        milliseconds @ ..100 => format!("{milliseconds}ms"),
        100..59_950 => format!("{:.1}s", length.as_secs_f64()),
        59_950..3_600_000 => format!("{}m {:02}s", seconds.max(60) / 60, seconds.max(60) % 60),
        _ => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{compact, count, dollars, duration, exact_amount, size};

    #[test]
    fn no_sum_reads_as_nothing_or_as_another() {
        let shown = [0.0, 0.001, 0.004_24, 0.004_99, 0.005, 2_053.37].map(dollars);
        assert_eq!(shown, ["$0.00", "$0.001", "$0.0042", "$0.005", "$0.01", "$2,053.37"]);
        assert_eq!([10.0, 7.5, 0.125, 0.001].map(exact_amount), ["10.00", "7.50", "0.125", "0.001"]);
    }

    #[test]
    fn rounding_never_shows_a_number_that_the_next_unit_should() {
        let shown = [4, 200, 59_949, 59_950, 65_000, 7_380_000].map(|ms| duration(Duration::from_millis(ms)));
        assert_eq!(shown, ["4ms", "0.2s", "59.9s", "1m 00s", "1m 05s", "2h 03m"]);
        assert_eq!([999, 12_400, 999_950].map(compact), ["999", "12.4k", "1.0M"]);
        assert_eq!([999_949_999, 999_950_000].map(compact), ["999.9M", "1.0B"]);
        assert_eq!([999_499, 999_500, 486_000_000].map(size), ["999 kB", "1.0 MB", "486 MB"]);
        assert_eq!([count(1, "star"), count(1_204_000, "star")], ["1 star", "1,204,000 stars"]);
    }
}
