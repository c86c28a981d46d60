//! What a hub has been told about its own end. The program that runs it acts on that.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Lifetime {
    is_kept: AtomicBool,
    stop: CancellationToken,
}

impl Lifetime {
    /// Whether the hub is to outlive the window that started it.
    pub fn is_kept(&self) -> bool {
        self.is_kept.load(Ordering::SeqCst)
    }

    /// Returns once the hub has been told to stop.
    pub async fn stop_requested(&self) {
        self.stop.cancelled().await;
    }

    pub(crate) fn keep(&self) {
        self.is_kept.store(true, Ordering::SeqCst);
    }

    pub(crate) fn request_stop(&self) {
        self.stop.cancel();
    }
}
