//! Work that must outlast the request that asked for it.

use autopilot_hub_core::{Error, Result};

/// Runs `work` to its end even if the client leaves, so that nothing is left half done.
pub(crate) async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|_| Error::Stopped)?
}
