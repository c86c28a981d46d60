//! What was spent, over any period.

use autopilot_hub_core::Caller;
use autopilot_hub_core::ledger::{self, Period};
use autopilot_protocol::room::Invalid;
use autopilot_protocol::usage::{PriceSource, UsageReport};
use axum::Json;
use axum::extract::State;
use jiff::tz::{Offset, TimeZone};

use crate::error::Reply;
use crate::extract::Parameters;
use crate::hosts::{Api, RoomHost, Store};

pub(super) async fn report(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<UsageReport> {
    let period = Period {
        since: parameters.time("since")?,
        until: parameters.time("until")?,
        time_zone: time_zone(&parameters)?,
    };
    let mut prices = hub.refresh_costs().await?;
    if caller.require_host().is_err() {
        prices = PriceSource { file: None, problem: None, ..prices };
    }
    let report = hub.store().read(move |db| ledger::usage(db, &caller, &period)).await?;
    Ok(Json(UsageReport { prices, ..report }))
}

fn time_zone(parameters: &Parameters) -> Result<TimeZone, Invalid> {
    const EXPECTED: &str = "a whole number of minutes, within a day";
    let minutes: i16 = parameters.parsed("utc_offset_min", EXPECTED)?.unwrap_or(0);
    let offset = Offset::from_seconds(i32::from(minutes) * 60)
        .map_err(|_| Invalid::new("utc_offset_min", format!("must be {EXPECTED}")))?;
    let named = parameters.text("time_zone").and_then(|name| TimeZone::get(name).ok());
    Ok(named.unwrap_or_else(|| TimeZone::fixed(offset)))
}
