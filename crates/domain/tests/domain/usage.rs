use autopilot_domain::update;
use autopilot_domain::usage::{BudgetStatus, Increment, Tally, Totals, increment};
use autopilot_protocol::agent::{AgentUpdate, Usage};
use autopilot_protocol::fleet::{Certainty, Spent};
use fastrand::Rng;
use serde_json::json;

use crate::support::{agent_after, event};

const BEFORE: Totals = Totals { tokens_in: 100, tokens_out: 10, cost_usd: Some(2.0) };

#[test]
fn a_total_that_falls_was_started_again() {
    let metric = event(1, &("metric", json!({"tokens_in": 30, "tokens_out": 15, "cost_usd": 0.5})));
    let expected = Increment { tokens_in: 30, tokens_out: 5, cost_usd: Some(0.5), is_estimated: false };
    assert_eq!(increment(BEFORE, &metric), Some(expected));
}

#[test]
fn only_a_metric_with_a_new_total_adds_anything() {
    for data in [json!({}), json!({"tokens_in": 100, "cost_usd": 2.0}), json!({"tokens_in": -5})] {
        assert_eq!(increment(BEFORE, &event(1, &("metric", data))), None);
    }
    assert_eq!(increment(BEFORE, &event(1, &("heartbeat", json!({"tokens_in": 500})))), None);
}

#[test]
fn an_agents_usage_comes_out_of_the_log_as_it_went_in() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let mut log = Vec::new();
        let mut dollars = 0.0;
        for seq in 1..8 {
            // Quarters add up exactly.
            let price = random.bool().then(|| f64::from(random.u8(..)) / 4.0);
            dollars += price.unwrap_or(0.0);
            let usage = Usage {
                tokens_in: random.u64(1..9_000),
                tokens_out: random.u64(..900),
                total_cost_usd: price.map(|_| dollars),
            };
            let before = Totals::of(&agent_after(&log));
            let posted = update::event(&AgentUpdate::Usage(usage), "a", before).unwrap();
            let metric = ("metric", posted.data.into());

            let Usage { tokens_in, tokens_out, .. } = usage;
            let expected = Increment { tokens_in, tokens_out, cost_usd: price, is_estimated: false };
            assert_eq!(increment(before, &event(seq, &metric)), Some(expected), "seed {seed}");
            log.push(metric);
            assert_eq!(Totals::of(&agent_after(&log)), before.plus(usage), "seed {seed}");
        }
    }
}

#[test]
fn a_cost_says_how_far_it_can_be_trusted() {
    let priced = Tally { cost_usd: 2.0, ..Tally::default() };
    let partly_priced = Tally { unpriced_tokens: 4, ..priced };
    let cases = [
        (priced, None, 2.0, Certainty::Reported),
        (priced, Some(0.25), 2.0, Certainty::Reported),
        (Tally { is_estimated: true, ..priced }, None, 2.0, Certainty::Estimated),
        (partly_priced, Some(0.25), 3.0, Certainty::Estimated),
        (partly_priced, None, 2.0, Certainty::Unknown),
    ];
    for (tally, rate, cost_usd, certainty) in cases {
        assert_eq!(tally.price(rate), Spent { cost_usd, certainty, ..Spent::default() }, "{tally:?}");
    }
}

#[test]
fn a_budget_warns_at_four_fifths() {
    let status = |cost_usd| BudgetStatus::of(Spent { cost_usd, ..Spent::default() }, 10.0);
    assert_eq!(status(7.99), None);
    assert_eq!(status(8.0), Some(BudgetStatus::Near));
    assert_eq!(status(10.0), Some(BudgetStatus::Over));
}
