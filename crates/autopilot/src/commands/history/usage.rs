use anyhow::Result;
use autopilot_net::Client;
use autopilot_protocol::usage::{Cost, ModelCost, RepositoryCost, Tokens, UsageQuery, UsageReport};
use autopilot_text::numbers::{dollars, grouped};
use serde_json::json;

use crate::cli::Period;
use crate::output;

const HEADINGS: [&str; 5] = ["input", "output", "cache read", "cache write", "cost"];
const NO_MODEL: &str = "(model not named)";

pub(super) async fn run(client: &Client, Period { since, until }: Period, as_json: bool) -> Result<()> {
    let now = jiff::ZonedDateTime::now();
    let time_zone = now.time_zone().iana_name().map(str::to_owned);
    let utc_offset_min = i16::try_from(now.offset().seconds() / 60)?;
    let report = client.usage(&UsageQuery { since, until, time_zone, utc_offset_min }).await?;
    if let Some(problem) = &report.prices.problem {
        output::note(format_args!("autopilot: {problem}"));
    }
    if as_json { output::json(json!(report)) } else { output::text(describe(&report)) }
}

fn describe(report: &UsageReport) -> String {
    if report.days.is_empty() {
        return "Nothing was spent.".to_owned();
    }
    let sections: [(&str, Vec<(&str, Cost)>); 4] = [
        ("Day", report.days.iter().map(|day| (day.day.as_str(), day.cost)).collect()),
        ("Model", report.models.iter().map(|model| (name_of(model), model.cost)).collect()),
        ("Repository", report.repositories.iter().map(|room| (label_of(room, report), room.cost)).collect()),
        ("", vec![("Total", report.total)]),
    ];
    let width = sections.iter().flat_map(|(title, rows)| rows.iter().map(|(name, _)| *name).chain([*title]));
    let width = width.map(|name| name.chars().count()).max().unwrap_or_default();
    let row = |name: &str, cells: [String; 5]| {
        format!("{name:width$}{}", cells.map(|cell| format!("{cell:>15}")).concat())
    };
    let mut lines = Vec::new();
    for (title, rows) in &sections {
        if !title.is_empty() {
            lines.push(row(title, HEADINGS.map(str::to_owned)));
        }
        lines.extend(rows.iter().map(|(name, cost)| row(name, cells(*cost))));
        lines.push(String::new());
    }
    lines.extend(remarks(report));
    lines.join("\n")
}

/// Rooms that share a name are told apart by their repositories.
fn label_of<'a>(room: &'a RepositoryCost, report: &UsageReport) -> &'a str {
    let is_shared = report.repositories.iter().filter(|other| other.name == room.name).count() > 1;
    room.repository.as_deref().filter(|_| is_shared).unwrap_or(&room.name)
}

fn name_of(model: &ModelCost) -> &str {
    model.model.as_deref().unwrap_or(NO_MODEL)
}

fn cells(cost: Cost) -> [String; 5] {
    let Tokens { input, output, cache_read, cache_write } = cost.tokens;
    let dollars = autopilot_model::words::known_dollars(cost);
    [grouped(input), grouped(output), grouped(cache_read), grouped(cache_write), dollars]
}

fn remarks(UsageReport { total, models, prices, .. }: &UsageReport) -> Vec<String> {
    let mut remarks = Vec::new();
    if total.list_price_usd > 0.0 {
        let listed = dollars(total.list_price_usd);
        remarks.push(format!("{listed} is at list prices of {}, from {}.", prices.as_of, prices.credit));
    }
    let reported_usd = total.cost_usd - total.list_price_usd;
    if reported_usd > 1e-6 {
        remarks.push(format!("{} is as agents reported it.", dollars(reported_usd)));
    }
    let unpriced: Vec<_> =
        models.iter().filter(|model| model.cost.unpriced_tokens > 0).map(name_of).collect();
    if !unpriced.is_empty() {
        let remedy = prices.file.as_ref().map(|file| format!(" Add prices in {file}.")).unwrap_or_default();
        remarks.push(format!("The cost leaves out what has no price: {}.{remedy}", unpriced.join(", ")));
    }
    remarks
}

#[cfg(test)]
mod tests {
    use super::{Cost, RepositoryCost, UsageReport, label_of};

    #[test]
    fn only_rooms_that_share_a_name_are_listed_by_repository() {
        let room = |(name, repository): (&str, &str)| RepositoryCost {
            repository: Some(repository.to_owned()),
            room_id: String::new(),
            name: name.to_owned(),
            cost: Cost::default(),
        };
        let repositories = [("api", "/a/api"), ("api", "/b/api"), ("shop", "/a/shop")].map(room).into();
        let report = UsageReport { repositories, ..UsageReport::default() };
        let labels: Vec<_> = report.repositories.iter().map(|room| label_of(room, &report)).collect();
        assert_eq!(labels, ["/a/api", "/b/api", "shop"]);
    }
}
