use autopilot_domain::usage::{BudgetStatus, Increment, Line, RunningTotal, Totals, increment, share_out};
use autopilot_protocol::fleet::Spent;
use autopilot_protocol::usage::Tokens;
use fastrand::Rng;
use serde_json::json;

use crate::support::event;

const BEFORE: Totals = Totals { tokens_in: 100, tokens_out: 10, cost_usd: Some(2.0) };

#[test]
fn a_total_that_falls_was_started_again() {
    let metric = event(1, &("metric", json!({"tokens_in": 30, "tokens_out": 15, "cost_usd": 0.5})));
    let expected = Increment { tokens_in: 30, tokens_out: 5, total_usd: Some(0.5), is_estimated: false };
    assert_eq!(increment(BEFORE, &metric), Some(expected));
}

#[test]
fn only_a_metric_with_a_new_total_adds_anything() {
    for data in [json!({}), json!({"tokens_in": 100, "cost_usd": 2.0}), json!({"tokens_in": -5})] {
        assert_eq!(increment(BEFORE, &event(1, &("metric", data))), None);
    }
    assert_eq!(increment(BEFORE, &event(1, &("heartbeat", json!({"tokens_in": 500})))), None);
}

fn request(output: u64, list_usd: Option<f64>) -> Line {
    Line { tokens: Tokens { output, ..Tokens::default() }, list_usd, ..Line::default() }
}

fn total(cost_usd: f64, output_tokens: Option<u64>) -> Line {
    Line { total: Some(RunningTotal { cost_usd, output_tokens }), ..Line::default() }
}

fn shares(lines: &[Line]) -> Vec<Option<f64>> {
    share_out(lines, RunningTotal::default())
}

#[test]
fn a_total_is_shared_by_list_price_or_else_by_tokens() {
    let listed = [request(1, Some(3.0)), request(3, Some(1.0)), total(8.0, None), request(1, Some(1.0))];
    assert_eq!(shares(&listed), [Some(6.0), Some(2.0), None, None]);
    let unlisted = [request(1, Some(3.0)), request(3, None), total(8.0, None)];
    assert_eq!(shares(&unlisted), [Some(2.0), Some(6.0), None]);
}

#[test]
fn a_total_leaves_out_what_a_killed_process_spent() {
    let lines =
        [request(10, None), total(1.0, Some(10)), request(50, None), request(5, None), total(1.5, Some(17))];
    assert_eq!(shares(&lines), [Some(1.0), None, None, Some(0.5), None]);
}

#[test]
fn a_total_below_an_earlier_one_prices_nothing() {
    let lines = [request(1, None), total(2.0, None), request(1, None), total(0.5, None)];
    assert_eq!(shares(&lines), [Some(2.0), None, None, None]);
}

#[test]
fn the_shares_and_the_reported_costs_add_up_to_the_last_total() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut dollars = 0.0;
        let mut lines = Vec::new();
        for _ in 0..random.usize(1..5) {
            for _ in 0..random.usize(..4) {
                let reported_usd = random.bool().then(|| random.f64());
                dollars += reported_usd.unwrap_or(0.0);
                lines.push(Line {
                    reported_usd,
                    ..request(random.u64(..3), random.bool().then(|| random.f64()))
                });
            }
            dollars += random.f64();
            lines.push(total(dollars, None));
        }
        let reported = lines.iter().map(|line| line.reported_usd);
        let sum: f64 = shares(&lines).into_iter().chain(reported).flatten().sum();
        assert!((sum - dollars).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn a_budget_warns_at_four_fifths() {
    let status = |cost_usd| BudgetStatus::of(Spent { cost_usd, ..Spent::default() }, 10.0);
    assert_eq!(status(7.99), None);
    assert_eq!(status(8.0), Some(BudgetStatus::Near));
    assert_eq!(status(10.0), Some(BudgetStatus::Over));
}
