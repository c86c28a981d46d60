//! The way to a task's checkout: a call, or a tunnel.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use autopilot_connector::CheckoutService;
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::{CheckoutRequest, Request};
use autopilot_protocol::review::Access;
use autopilot_protocol::task::TaskId;
use autopilot_protocol::tunnel::Down;
use serde_json::Value;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;

/// A connector of a later version may not know a request, and then never answers it.
const READ_TIMEOUT: Duration = Duration::from_secs(40);
const CHANGE_TIMEOUT: Duration = Duration::from_secs(3600);
const CONNECTOR_LEFT: &str = "The connector did not answer, so what it did is unknown. Check that it runs, and look at the changes again.";
const NO_FILES: Error =
    Error::Conflict("The task's files are not on disk. Restore the task, or put its folder back.");

type Outcome = std::result::Result<Value, String>;

#[derive(Clone)]
pub(crate) enum Link {
    Local(Arc<CheckoutService>),
    /// The task's folder is gone, and its repository still has its snapshots.
    RepositoryOnly(Arc<CheckoutService>),
    Remote(RemoteLink),
}

impl Link {
    pub(super) fn access(&self) -> Access {
        match self {
            Self::Local(service) => service.access(),
            Self::RepositoryOnly(_) => Access::Read,
            Self::Remote(remote) => remote.access,
        }
    }

    pub(super) fn has_files(&self) -> bool {
        !matches!(self, Self::RepositoryOnly(_))
    }

    pub(super) fn require(&self, needed: Access) -> Result<()> {
        if !self.has_files() {
            return Err(NO_FILES);
        }
        self.access().refusal_of(needed).map_or(Ok(()), |refusal| Err(Error::Conflict(refusal)))
    }

    pub(super) async fn ask<Asked: Request>(&self, task: &TaskId, request: Asked) -> Result<Asked::Answer> {
        let request: CheckoutRequest = request.into();
        let needed = request.needed_access();
        if needed > Access::Read
            || matches!(request, CheckoutRequest::TakeCheckpoint(_) | CheckoutRequest::Observe(_))
        {
            self.require(needed)?;
        }
        let outcome = match self {
            Self::Local(service) | Self::RepositoryOnly(service) => service.answer(task, request).await,
            Self::Remote(remote) => remote.ask(task, request).await?,
        };
        serde_json::from_value(outcome.map_err(Error::Obstructed)?).map_err(|_| {
            Error::Upstream(
                "The connector's answer cannot be read. Use the same version at both ends.".to_owned(),
            )
        })
    }
}

#[derive(Clone)]
pub(crate) struct RemoteLink {
    access: Access,
    questions: UnboundedSender<Question>,
}

struct Question {
    task: TaskId,
    request: CheckoutRequest,
    answer: oneshot::Sender<Outcome>,
}

impl RemoteLink {
    pub(crate) fn new(access: Access) -> (Self, Questions) {
        let (questions, receiver) = mpsc::unbounded_channel();
        (Self { access, questions }, Questions { receiver, open: HashMap::new(), last_id: 0 })
    }

    pub(super) fn is_open(&self) -> bool {
        !self.questions.is_closed()
    }

    async fn ask(&self, task: &TaskId, request: CheckoutRequest) -> Result<Outcome> {
        let limit = if request.needed_access() == Access::Read { READ_TIMEOUT } else { CHANGE_TIMEOUT };
        let (answer, answered) = oneshot::channel();
        // If the socket has closed, the question is dropped, and the wait ends at once.
        let _ = self.questions.send(Question { task: task.clone(), request, answer });
        let outcome = tokio::time::timeout(limit, answered).await.ok().and_then(Result::ok);
        outcome.ok_or_else(|| Error::Unavailable(CONNECTOR_LEFT.to_owned()))
    }
}

/// A socket's end of a [`RemoteLink`]. Dropping it fails all that are open.
pub(crate) struct Questions {
    receiver: UnboundedReceiver<Question>,
    open: HashMap<u64, oneshot::Sender<Outcome>>,
    last_id: u64,
}

impl Questions {
    /// The frame of the next question. Cancelling this loses none.
    pub(crate) async fn next(&mut self) -> Option<Down> {
        let Question { task, request, answer } = self.receiver.recv().await?;
        self.open.retain(|_, answer| !answer.is_closed());
        self.last_id += 1;
        self.open.insert(self.last_id, answer);
        Some(Down::Ask { id: self.last_id, task, request })
    }

    pub(crate) fn answer(&mut self, id: u64, outcome: Outcome) {
        if let Some(answer) = self.open.remove(&id) {
            // Whoever asked may have left.
            let _ = answer.send(outcome);
        }
    }
}
