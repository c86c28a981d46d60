//! The connectors that the hub runs, so that it can end one and know when its processes are gone.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// By the id of their tunnel.
#[derive(Clone, Default)]
pub(crate) struct Connectors(Arc<Mutex<HashMap<String, Running>>>);

struct Running {
    stop: CancellationToken,
    presence: watch::Sender<()>,
}

/// A connector's side of that. It and each of its processes hold a `presence` until they end.
pub(super) struct Run {
    pub stop: CancellationToken,
    pub presence: watch::Receiver<()>,
}

impl Connectors {
    pub(super) fn begin(&self, tunnel_id: &str, shutdown: &CancellationToken) -> Run {
        let mut all = self.0.lock();
        all.retain(|_, running| !running.presence.is_closed());
        // The processes of an earlier run may still be ending, and count too.
        let presence = all.remove(tunnel_id).map(|earlier| earlier.presence).unwrap_or_default();
        let run = Run { stop: shutdown.child_token(), presence: presence.subscribe() };
        all.insert(tunnel_id.to_owned(), Running { stop: run.stop.clone(), presence });
        run
    }

    /// Returns once nothing that these tunnels' connectors started can write to a file any more.
    pub(crate) async fn end(&self, tunnel_ids: &[String]) {
        let ending: Vec<_> = tunnel_ids.iter().filter_map(|id| self.0.lock().remove(id)).collect();
        for Running { stop, presence } in ending {
            stop.cancel();
            presence.closed().await;
        }
    }
}
