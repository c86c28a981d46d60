//! Sums the ledger up by day, model, repository and task.

use std::collections::{BTreeMap, HashMap};

use autopilot_protocol::Timestamp;
use autopilot_protocol::usage::{Cost, DayCost, ModelCost, RepositoryCost, TaskCost, UsageReport};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::Database;
use crate::tables;
use crate::tables::cost_sums::Slice;

#[derive(Clone, Debug)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// The zone whose days are meant.
    pub time_zone: TimeZone,
}

type ByModel = BTreeMap<Option<String>, Cost>;

/// What was spent in the caller's rooms. The caller adds where the prices come from.
pub fn usage(db: &dyn Database, caller: &Caller, period: &Period) -> Result<UsageReport> {
    let mut report = UsageReport::default();
    let mut days = BTreeMap::<Date, ByModel>::new();
    let mut models = ByModel::new();
    let mut tasks = HashMap::<(RoomNumber, Option<TaskNumber>), (String, Cost)>::new();
    for room in tables::rooms::visible(db, caller)? {
        let mut in_room = Cost::default();
        for Slice { at, task, agent, model, cost } in
            tables::cost_sums::slices(db, room, period.since, period.until)?
        {
            *days.entry(day_of(at, &period.time_zone)).or_default().entry(model.clone()).or_default() += cost;
            *models.entry(model).or_default() += cost;
            tasks.entry((room, task)).or_insert((agent, Cost::default())).1 += cost;
            in_room += cost;
        }
        if in_room != Cost::default() {
            let room = tables::rooms::get(db, room)?;
            let repository = room.repository;
            report.repositories.push(RepositoryCost {
                repository,
                room_id: room.id,
                name: room.name,
                cost: in_room,
            });
            report.total += in_room;
        }
    }
    report.days = days.into_iter().map(|(date, models)| day_cost(date, models, &period.time_zone)).collect();
    report.models = model_costs(models);
    sort_by_cost(&mut report.repositories, |repository| repository.cost);

    let mut tasks: Vec<_> = tasks.into_iter().collect();
    report.task_count = tasks.len() as u64;
    tasks.sort_by_key(|(key, _)| *key);
    sort_by_cost(&mut tasks, |(_, (_, cost))| *cost);
    for ((room, task), (agent, cost)) in tasks.into_iter().take(UsageReport::TASK_LIMIT) {
        let row = task.map(|task| tables::tasks::get_if_present(db, task)).transpose()?.flatten();
        report.tasks.push(match row {
            Some(row) => TaskCost {
                task: Some(row.id),
                title: row.title,
                agent: row.agent.name,
                room_id: row.room_id,
                cost,
            },
            None => {
                TaskCost { task: None, title: None, agent, room_id: tables::rooms::get(db, room)?.id, cost }
            }
        });
    }
    Ok(report)
}

/// Adds up the reports of different rooms for one period.
pub fn merge_usage(parts: Vec<UsageReport>) -> UsageReport {
    let add = |sums: &mut ByModel, models: Vec<ModelCost>| {
        models.into_iter().for_each(|ModelCost { model, cost }| *sums.entry(model).or_default() += cost);
    };
    let mut report = UsageReport::default();
    let mut days = BTreeMap::<(Timestamp, String), ByModel>::new();
    let mut models = ByModel::new();
    for part in parts {
        report.total += part.total;
        report.task_count += part.task_count;
        report.repositories.extend(part.repositories);
        report.tasks.extend(part.tasks);
        add(&mut models, part.models);
        for day in part.days {
            add(days.entry((day.starts_at, day.day)).or_default(), day.models);
        }
    }
    report.days =
        days.into_iter().map(|((starts_at, day), models)| sum_up_day(day, starts_at, models)).collect();
    report.models = model_costs(models);
    sort_by_cost(&mut report.repositories, |repository| repository.cost);
    sort_by_cost(&mut report.tasks, |task| task.cost);
    report.tasks.truncate(UsageReport::TASK_LIMIT);
    report
}

fn day_of(at: Timestamp, zone: &TimeZone) -> Date {
    zone.to_datetime(jiff::Timestamp::from_millisecond(at.0).unwrap_or_default()).date()
}

fn day_cost(date: Date, models: ByModel, zone: &TimeZone) -> DayCost {
    let start = zone.to_timestamp(date.into()).unwrap_or_default();
    sum_up_day(date.to_string(), Timestamp(start.as_millisecond()), models)
}

fn sum_up_day(day: String, starts_at: Timestamp, models: ByModel) -> DayCost {
    let mut cost = Cost::default();
    models.values().for_each(|part| cost += *part);
    DayCost { day, starts_at, cost, models: model_costs(models) }
}

fn model_costs(models: ByModel) -> Vec<ModelCost> {
    let mut models: Vec<_> = models.into_iter().map(|(model, cost)| ModelCost { model, cost }).collect();
    sort_by_cost(&mut models, |model| model.cost);
    models
}

/// The most dollars first, and among equals the most tokens.
fn sort_by_cost<T>(items: &mut [T], cost: impl Fn(&T) -> Cost) {
    items.sort_by(|one, other| {
        let (one, other) = (cost(one), cost(other));
        other.cost_usd.total_cmp(&one.cost_usd).then(other.tokens.total().cmp(&one.tokens.total()))
    });
}
