//! What a hub does in the background.

use std::time::Duration;

use autopilot_hub_core::{Caller, Error, Result, ledger, retention};
use autopilot_protocol::Timestamp;
use autopilot_protocol::task::Discard;
use autopilot_protocol::usage::PriceSource;
use tokio::time::timeout;

use crate::checkout;
use crate::state::{AppState, Services};

const CLEAN_UP_INTERVAL: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

/// Runs until the hub ends. With `event_days` at zero, events are kept for ever.
pub(crate) async fn run(hub: AppState, operator_key: String, event_days: u32) {
    let event_retention = (event_days > 0).then(|| DAY * event_days);
    let checkouts = async {
        if let Err(error) = checkout::resolve_pending(&hub.store).await {
            tracing::warn!(%error, "the checkouts of old tasks were not looked up");
        }
    };
    let cleaning = async {
        loop {
            let outcomes = [
                hub.eraser.maintain().await,
                expire_events(&hub, event_retention, Timestamp::now()).await,
                expire_tasks(&hub, &operator_key).await,
                refresh_prices(&hub).await.map(drop),
            ];
            if let Some(error) = outcomes.into_iter().find_map(Result::err) {
                tracing::warn!(%error, "the database was not cleaned up");
            }
            // It is time either way.
            let _ = timeout(CLEAN_UP_INTERVAL, hub.retention_changed.notified()).await;
        }
    };
    tokio::join!(checkouts, cleaning);
}

/// Prices the ledger anew if the user's file, or an update, has changed the prices.
pub(crate) async fn refresh_prices(hub: &Services) -> Result<PriceSource> {
    let source = hub.host.prices.reload();
    let prices = hub.host.prices.table();
    if !hub.store.read(move |db| ledger::has_prices(db, &prices)).await? {
        hub.store.write(|tx| ledger::reprice(tx)).await?;
    }
    Ok(source)
}

async fn expire_events(hub: &AppState, age: Option<Duration>, now: Timestamp) -> Result<()> {
    hub.store.write(move |tx| retention::clean_up(tx, now)).await?;
    if let Some(age) = age {
        while hub.store.write(move |tx| retention::expire_events(tx, age, now)).await? {}
    }
    Ok(())
}

async fn expire_tasks(hub: &AppState, operator_key: &str) -> Result<()> {
    if hub.store.read(|db| retention::expired_tasks(db, Timestamp::now())).await?.is_empty() {
        return Ok(());
    }
    let operator = hub.store.authenticate(operator_key).await?;
    hub.eraser.erase(delete_expired(hub.clone(), operator)).await
}

/// It looks again after each few, since the user may change their mind, or resume one of the tasks.
async fn delete_expired(hub: AppState, operator: Caller) -> Result<()> {
    const TASKS_PER_LOOK: usize = 10;
    loop {
        let expired = hub.store.read(|db| retention::expired_tasks(db, Timestamp::now())).await?;
        if expired.is_empty() {
            return Ok(());
        }
        for id in expired.into_iter().take(TASKS_PER_LOOK) {
            match hub.tasks.clone().delete(operator.clone(), id, Discard::NoWork).await {
                Ok(()) | Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
    }
}
