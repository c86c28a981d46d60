//! Numbers, lengths of time and long texts, as people read them.

use std::time::Duration;

use autopilot_protocol::fleet::{Certainty, Spent};
use autopilot_text::plain::first_characters;

/// `1,204`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 star`, `1,204 stars`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The start of `text`, with an ellipsis if it has more than `limit` characters.
pub fn abridged(text: &str, limit: usize) -> String {
    let start = first_characters(text, limit);
    if start.len() < text.len() { format!("{}…", start.trim_end()) } else { text.to_owned() }
}

/// `950`, `12.4k`, `3.1M`.
pub fn compact(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        1_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// `$1.20`, `under $0.01`.
pub fn dollars(amount: f64) -> String {
    const HALF_A_CENT: f64 = 0.005;
    if amount > 0.0 && amount < HALF_A_CENT { "under $0.01".to_owned() } else { format!("${amount:.2}") }
}

/// `$1.20`, `about $1.20`, `at least $1.20`, `cost unknown`.
pub fn cost(spent: Spent) -> String {
    match spent.certainty {
        Certainty::Reported => dollars(spent.cost_usd),
        Certainty::Estimated => format!("about ${:.2}", spent.cost_usd),
        Certainty::Unknown if spent.cost_usd > 0.0 => format!("at least ${:.2}", spent.cost_usd),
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

    use super::{compact, count, duration};

    #[test]
    fn rounding_never_shows_a_number_that_the_next_unit_should() {
        let shown = [4, 200, 59_949, 59_950, 65_000, 7_380_000].map(|ms| duration(Duration::from_millis(ms)));
        assert_eq!(shown, ["4ms", "0.2s", "59.9s", "1m 00s", "1m 05s", "2h 03m"]);
        assert_eq!([999, 12_400, 999_950].map(compact), ["999", "12.4k", "1.0M"]);
        assert_eq!([count(1, "star"), count(1_204_000, "star")], ["1 star", "1,204,000 stars"]);
    }
}
