//! What differs between tokio and JavaScript: starting a task, waiting, and threads.

use std::time::Duration;

use futures::future::{Either, select};

/// Runs `task` in the background, on the tokio runtime that is current.
#[cfg(not(target_arch = "wasm32"))]
pub fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    tokio::spawn(task);
}

/// Runs `task` in the background.
#[cfg(target_arch = "wasm32")]
pub fn spawn(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

/// Lets shared code hold a future that JavaScript drives, where there is only one thread.
#[cfg(target_arch = "wasm32")]
pub fn sendable<T>(future: impl Future<Output = T>) -> impl Future<Output = T> + Send {
    send_wrapper::SendWrapper::new(future)
}

#[cfg(not(target_arch = "wasm32"))]
pub fn sendable<Work: Future + Send>(future: Work) -> Work {
    future
}

pub async fn sleep(duration: Duration) {
    #[cfg(not(target_arch = "wasm32"))]
    tokio::time::sleep(duration).await;
    #[cfg(target_arch = "wasm32")]
    sendable(gloo_timers::future::sleep(duration)).await;
}

/// The output of `future`, unless it takes longer than `limit`.
pub async fn timeout<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    match select(std::pin::pin!(future), std::pin::pin!(sleep(limit))).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
