//! What a hub does in the background.

use std::time::Duration;

use autopilot_hub_core::{Result, retention};
use autopilot_protocol::Timestamp;

use crate::checkout;
use crate::store::Store;

const CLEAN_UP_INTERVAL: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

/// Runs until the hub ends. With `retention_days` at zero, events are kept for ever.
pub(crate) async fn run(store: Store, retention_days: u32) {
    let event_retention = (retention_days > 0).then(|| DAY * retention_days);
    let checkouts = async {
        if let Err(error) = checkout::resolve_pending(&store).await {
            tracing::warn!(%error, "the checkouts of old tasks were not looked up");
        }
    };
    let cleaning = async {
        loop {
            if let Err(error) = clean_up(&store, event_retention, Timestamp::now()).await {
                tracing::warn!(%error, "old events were not removed");
            }
            tokio::time::sleep(CLEAN_UP_INTERVAL).await;
        }
    };
    tokio::join!(checkouts, cleaning);
}

async fn clean_up(store: &Store, event_retention: Option<Duration>, now: Timestamp) -> Result<()> {
    store.write(move |tx| retention::clean_up(tx, now)).await?;
    if let Some(age) = event_retention {
        while store.write(move |tx| retention::expire_events(tx, age, now)).await? {}
    }
    Ok(())
}
