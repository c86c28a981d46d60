//! What was spent, over any period.

use autopilot_hub_core::Caller;
use autopilot_hub_core::ledger;
use autopilot_protocol::usage::{PriceSource, UsageReport};
use axum::Json;
use axum::extract::State;

use crate::error::Reply;
use crate::extract::Parameters;
use crate::hosts::{Api, RoomHost, Store};
use crate::queries;

pub(super) async fn report(
    State(hub): State<Api<impl RoomHost>>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<UsageReport> {
    let period = queries::period(&parameters)?;
    let mut prices = hub.refresh_costs().await?;
    if caller.require_host().is_err() {
        prices = PriceSource { file: None, problem: None, ..prices };
    }
    let report = hub.store().read(move |db| ledger::usage(db, &caller, &period)).await?;
    Ok(Json(UsageReport { prices, ..report }))
}
