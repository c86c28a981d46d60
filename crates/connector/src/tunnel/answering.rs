//! Answers the hub's requests for the connector's checkout, beside the agent's updates.

use std::sync::Arc;

use autopilot_git::Watcher;
use autopilot_protocol::checkout::CheckoutRequest;
use autopilot_protocol::task::TaskId;
use autopilot_protocol::tunnel::{FRAME_LIMIT, Up};
use serde_json::json;
use tokio::sync::Notify;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::checkout::CheckoutService;

const TOO_LARGE: &str = "That is too large to send through the tunnel. Use git where the connector runs.";

/// It lasts as long as one socket, so no answer reaches a hub that did not ask.
pub(super) struct Answering {
    service: Option<Arc<CheckoutService>>,
    changed: Arc<Notify>,
    sender: UnboundedSender<Up>,
    answers: UnboundedReceiver<Up>,
}

impl Answering {
    pub(super) fn new(service: Option<Arc<CheckoutService>>) -> Self {
        let (sender, answers) = mpsc::unbounded_channel();
        Self { service, changed: Arc::default(), sender, answers }
    }

    /// The work goes on to its end even if the socket closes.
    pub(super) fn begin(&self, id: u64, task: TaskId, request: CheckoutRequest) {
        let Some(service) = self.service.clone() else { return };
        let changed = Arc::clone(&self.changed);
        service.start_watching(|| Watcher::default().watch(move || changed.notify_one()));
        let sender = self.sender.clone();
        tokio::spawn(async move {
            let mut outcome = service.answer(&task, request).await;
            if json!(outcome).to_string().len() > FRAME_LIMIT - 1024 {
                outcome = Err(TOO_LARGE.to_owned());
            }
            // The hub has given up on a request whose socket closed.
            let _ = sender.send(Up::Answer { id, outcome });
        });
    }

    pub(super) async fn next_frame(&mut self) -> Up {
        tokio::select! {
            Some(answer) = self.answers.recv() => answer,
            () = self.changed.notified() => Up::CheckoutChanged,
        }
    }
}

impl Drop for Answering {
    fn drop(&mut self) {
        if let Some(service) = &self.service {
            service.stop_watching();
        }
    }
}
