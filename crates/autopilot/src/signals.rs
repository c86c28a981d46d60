//! Being asked to end.

/// Ctrl+C, a closed terminal, or `kill`.
pub(crate) async fn interrupted() {
    #[cfg(unix)]
    {
        use std::io::{IsTerminal, stderr, stdout};

        use tokio::signal::unix::{SignalKind, signal};
        let wait = |kind| {
            Box::pin(async move {
                match signal(kind) {
                    Ok(mut signals) => _ = signals.recv().await,
                    Err(_) => std::future::pending().await,
                }
            })
        };
        let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
        // Listening would undo `nohup`, which ignores hangups and sends no output to a terminal.
        if stdout().is_terminal() || stderr().is_terminal() {
            kinds.push(SignalKind::hangup());
        }
        futures::future::select_all(kinds.into_iter().map(wait)).await;
    }
    #[cfg(not(unix))]
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
