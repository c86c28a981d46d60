//! Shares the dollars that an agent reports now and then out over the requests that they are for.

use autopilot_protocol::usage::Tokens;

/// Sums of floats differ by less than this.
const ROUNDING_USD: f64 = 1e-9;

/// What a conversation had cost by some moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunningTotal {
    pub cost_usd: f64,
    /// The output that it covers, where the agent says.
    pub output_tokens: Option<u64>,
}

/// A line of a conversation's bill.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line {
    pub tokens: Tokens,
    pub list_usd: Option<f64>,
    /// What an agent has reported for just this line, here or in the conversation that it was forked from.
    pub reported_usd: Option<f64>,
    /// It covers this line and all before it.
    pub total: Option<RunningTotal>,
}

/// Each line's share of what the totals add to `earlier`, the highest total before these lines.
///
/// A line gets none if it has a reported cost of its own, or if no total covers it. A total that is too low to hold
/// what was reported before is of some other count, and is passed over.
pub fn share_out(lines: &[Line], mut earlier: RunningTotal) -> Vec<Option<f64>> {
    let mut shares = Vec::with_capacity(lines.len());
    for window in lines.split_inclusive(|line| line.total.is_some()) {
        let start = shares.len();
        shares.resize(start + window.len(), None);
        let Some(total) = window.last().and_then(|line| line.total) else { continue };
        let first = first_covered(window, total, earlier);
        split(&window[first..], total.cost_usd - earlier.cost_usd, &mut shares[start + first..]);
        if total.cost_usd >= earlier.cost_usd {
            earlier = total;
        }
    }
    shares
}

/// The lines before this one were a process's that ended with no total, and the next one did not count them.
fn first_covered(window: &[Line], total: RunningTotal, earlier: RunningTotal) -> usize {
    let counted_before = if earlier.cost_usd > 0.0 { earlier.output_tokens } else { Some(0) };
    let Some((counted, before)) = total.output_tokens.zip(counted_before) else { return 0 };
    let mut left = counted.saturating_sub(before);
    for (index, line) in window.iter().enumerate().rev() {
        let Some(rest) = left.checked_sub(line.tokens.output) else { return index + 1 };
        left = rest;
    }
    0
}

/// By list price if all the lines have one, and else by tokens. With no tokens, the total's own line takes all.
fn split(lines: &[Line], added_usd: f64, shares: &mut [Option<f64>]) {
    let left_usd = added_usd - lines.iter().filter_map(|line| line.reported_usd).sum::<f64>();
    if left_usd < -ROUNDING_USD {
        return;
    }
    let left_usd = if left_usd < ROUNDING_USD { 0.0 } else { left_usd };
    let is_open = |line: &Line| line.reported_usd.is_none() && line.tokens.total() > 0;
    let are_listed = lines.iter().filter(|line| is_open(line)).all(|line| line.list_usd > Some(0.0));
    let weight = |line: &Line| line.list_usd.filter(|_| are_listed).unwrap_or(line.tokens.total() as f64);
    let whole: f64 = lines.iter().filter(|line| is_open(line)).map(weight).sum();
    if whole > 0.0 {
        for (line, share) in lines.iter().zip(shares).filter(|(line, _)| is_open(line)) {
            *share = Some(left_usd * (weight(line) / whole));
        }
    } else if let Some(share) = shares.last_mut() {
        *share = Some(left_usd);
    }
}
