//! Keeps the search indexes up with the rooms.

use std::time::Duration;

use autopilot_hub_core::{Change, Result, search};
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{sleep, timeout};

use crate::store::Store;

/// Records gather for this long, so that they share a segment of the index and a sync.
const GATHERING: Duration = Duration::from_secs(5);
/// A search waits this long for the indexes, and then answers with what they have.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs until the hub ends.
pub(crate) async fn run(store: Store) {
    loop {
        let mut changes = store.subscribe();
        if let Err(error) = catch_up(&store).await {
            tracing::warn!(%error, "new records cannot be searched yet");
        }
        loop {
            match changes.recv().await {
                Ok(Change::Record { .. }) | Err(RecvError::Lagged(_)) => break,
                Ok(_) => {}
                Err(RecvError::Closed) => return,
            }
        }
        drop(changes);
        sleep(GATHERING).await;
    }
}

/// Says whether all that is stored can now be found.
pub(crate) async fn catch_up_for_search(store: &Store) -> bool {
    timeout(PATIENCE, catch_up(store)).await == Ok(Ok(()))
}

async fn catch_up(store: &Store) -> Result<()> {
    if store.read(search::is_behind).await? {
        while store.write(search::index_some).await? {}
    }
    Ok(())
}
