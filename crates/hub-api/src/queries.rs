//! The queries of the routes that cross rooms. A team hub reads each twice: in its front, and in every room.

use autopilot_hub_core::ledger::Period;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::search::SearchQuery;
use autopilot_protocol::task::{Scope, TaskFilter, TaskId};
use jiff::tz::{Offset, TimeZone};

use crate::extract::Parameters;

pub fn task_filter(parameters: &Parameters) -> Result<TaskFilter, Invalid> {
    let scope = match (parameters.flag("all")?, parameters.flag("archived")?) {
        (true, _) => Scope::All,
        (false, true) => Scope::Archived,
        (false, false) if parameters.flag("imported")? => Scope::Unarchived,
        (false, false) => Scope::Current,
    };
    Ok(TaskFilter {
        scope,
        is_live: parameters.flag("live")?,
        has_worktree: parameters.flag("worktree")?,
        is_settled: parameters.flag("settled")?,
        query: parameters.text("query").map(str::to_owned),
        reference: parameters.text("reference").map(str::to_owned),
        room_id: parameters.text("room_id").map(str::to_owned),
        before: parameters.text("before").map(TaskId::new),
        created_before: parameters.time("created_before")?,
        limit: Some(parameters.limit(TaskFilter::DEFAULT_LIMIT, TaskFilter::MAX_LIMIT)?),
    })
}

pub fn search(parameters: &Parameters) -> Result<SearchQuery, Invalid> {
    Ok(SearchQuery {
        text: parameters.text("q").unwrap_or_default().to_owned(),
        room_id: parameters.text("room_id").map(str::to_owned),
        agent: parameters.text("agent").map(str::to_owned),
        since: parameters.time("since")?,
        until: parameters.time("until")?,
        limit: Some(parameters.limit(SearchQuery::DEFAULT_LIMIT, SearchQuery::MAX_LIMIT)?),
    })
}

pub fn utc_offset_ms(parameters: &Parameters) -> Result<i64, Invalid> {
    let minutes: i16 = parameters.parsed("utc_offset_min", "a whole number of minutes")?.unwrap_or(0);
    Ok(i64::from(minutes) * 60_000)
}

pub fn period(parameters: &Parameters) -> Result<Period, Invalid> {
    Ok(Period {
        since: parameters.time("since")?,
        until: parameters.time("until")?,
        time_zone: time_zone(parameters)?,
    })
}

fn time_zone(parameters: &Parameters) -> Result<TimeZone, Invalid> {
    const EXPECTED: &str = "a whole number of minutes, within a day";
    let minutes: i16 = parameters.parsed("utc_offset_min", EXPECTED)?.unwrap_or(0);
    let offset = Offset::from_seconds(i32::from(minutes) * 60)
        .map_err(|_| Invalid::new("utc_offset_min", format!("must be {EXPECTED}")))?;
    let named = parameters.text("time_zone").and_then(|name| TimeZone::get(name).ok());
    Ok(named.unwrap_or_else(|| TimeZone::fixed(offset)))
}
