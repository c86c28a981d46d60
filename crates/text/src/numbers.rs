//! Counts and sums, as people read them.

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

/// `$2,053.37`, `$0.0042`. Only nothing reads as `$0.00`.
pub fn dollars(amount: f64) -> String {
    const HALF_A_CENT: f64 = 0.005;
    if amount > 0.0 && amount < HALF_A_CENT {
        let two_digits = (1.0 - amount.log10().floor()) as usize;
        return format!("${}", format!("{amount:.two_digits$}").trim_end_matches('0'));
    }
    let cents = (amount * 100.0).round() as u64;
    format!("${}.{:02}", grouped(cents / 100), cents % 100)
}
