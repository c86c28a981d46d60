//! Being asked to end.

/// Ctrl+C, a closed terminal, or `kill`.
pub(crate) async fn interrupted() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let wait = |kind| {
            Box::pin(async move {
                match signal(kind) {
                    Ok(mut signals) => _ = signals.recv().await,
                    Err(_) => std::future::pending().await,
                }
            })
        };
        futures::future::select_all(
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(wait),
        )
        .await;
    }
    #[cfg(not(unix))]
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
