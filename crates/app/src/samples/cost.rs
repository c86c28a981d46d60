//! What a hub says of a month's spending.

use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetReply, HistoryReply, Reply};
use autopilot_protocol::fleet::{Expense, Spending};
use autopilot_protocol::task::TaskId;
use autopilot_protocol::usage::{
    Cost, DayCost, ModelCost, PriceSource, RepositoryCost, TaskCost, Tokens, UsageQuery, UsageReport,
};

use super::basics::START;

/// The first moment of the day so many days before the samples' own.
pub fn day(ago: i64) -> Timestamp {
    Timestamp(START.0 - START.0 % Timestamp::DAY - ago * Timestamp::DAY)
}

/// What leads to the cost of the last 30 days.
pub fn screen() -> Vec<Message> {
    let report = report(30);
    let spent = report.days.last().map(|today| today.cost.into()).unwrap_or_default();
    let expense = Expense { room_id: "r".to_owned(), agent: "claude".to_owned(), day: day(0), spent };
    let spending = Spending { expenses: vec![expense], today: day(0), daily_budget_usd: Some(16.0) };
    let query = UsageQuery { since: Some(day(29)), ..UsageQuery::default() };
    vec![
        Command::Show(ScreenKind::Cost).into(),
        Reply::Fleet(FleetReply::Spending(Ok(spending))).into(),
        reply(query, report),
    ]
}

pub fn reply(query: UsageQuery, report: UsageReport) -> Message {
    Reply::History(HistoryReply::Usage(query, Ok(Box::new(report)))).into()
}

/// The last `days` days, with a model that reports its cost, two that have list prices, and one that has none.
pub fn report(days: i64) -> UsageReport {
    let names = ["claude-opus-4-5", "gpt-5-codex", "gemini-2.5-pro", "qwen3-coder"];
    let named = |costs: [Cost; 4]| {
        Vec::from_iter(
            names.iter().zip(costs).map(|(name, cost)| ModelCost { model: Some((*name).to_owned()), cost }),
        )
    };
    let mut totals = [Cost::default(); 4];
    let mut report = UsageReport::default();
    for ago in (0..days).rev().filter(|ago| ago % 7 != 2) {
        let reported = Cost { list_price_usd: 0.0, ..priced((ago * 7 % 5 + 4) as f64 * 0.62) };
        let tokens = priced(if ago == 4 { 1.0 } else { 0.0 }).tokens;
        let unpriced = Cost { tokens, unpriced_tokens: tokens.total(), ..Cost::default() };
        let costs =
            [priced((10 - ago * 5 % 9) as f64 * 1.07), reported, priced((ago % 3) as f64 * 0.81), unpriced];
        let mut cost = Cost::default();
        for (total, part) in totals.iter_mut().zip(costs) {
            *total += part;
            cost += part;
        }
        report.total += cost;
        report.days.push(DayCost {
            day: day(ago).format("%Y-%m-%d"),
            starts_at: day(ago),
            cost,
            models: named(costs),
        });
    }
    let task = |(number, title): (usize, &str)| TaskCost {
        task: Some(TaskId::new(format!("task-{number}"))),
        title: Some(title.to_owned()),
        agent: format!("claude-{number}"),
        room_id: "r".to_owned(),
        cost: totals[number],
    };
    let repository = Some("/work/shop".to_owned());
    UsageReport {
        models: named(totals),
        repositories: vec![RepositoryCost {
            repository,
            room_id: "r".to_owned(),
            name: "shop".to_owned(),
            cost: report.total,
        }],
        tasks: ["Update the changelog", "Rename the flag", "Tax table"]
            .into_iter()
            .enumerate()
            .map(task)
            .collect(),
        task_count: 4,
        prices: PriceSource {
            as_of: "2014-05-01".to_owned(),
            credit: "a sample table".to_owned(),
            file: Some("/home/me/.config/autopilot/prices.json".to_owned()),
            problem: None,
        },
        ..report
    }
}

fn priced(dollars: f64) -> Cost {
    let tokens = |per_dollar: f64| (dollars * per_dollar) as u64;
    let tokens =
        Tokens { input: tokens(4e4), output: tokens(2e4), cache_read: tokens(7e5), cache_write: tokens(9e4) };
    Cost { tokens, cost_usd: dollars, list_price_usd: dollars, unpriced_tokens: 0 }
}
