//! Exploring through a hub, which streams its findings, or an Autopilot worker, which answers once.

use autopilot_protocol::explore::{Exploration, Finding, OwnRepo, RepoSuggestions};
use autopilot_protocol::inquiry::{Inquiry, InquiryEvent};
use autopilot_protocol::repo::Target;
use futures::channel::mpsc::Sender;
use futures::{SinkExt, StreamExt};
use reqwest::Method;
use reqwest::header::ACCEPT;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::client::{EVENT_STREAM, TIMEOUT, is_event_stream};
use crate::runtime::timeout;
use crate::sse;
use crate::{Client, Error, Kind};

impl Client {
    /// Sends each finding as it is known. The last is always `Done` or `Failed`.
    /// A relative path starts from `folder`, or else from the hub's own folder.
    pub async fn explore(&self, target: &Target, folder: Option<&str>, mut findings: Sender<Finding>) {
        if let Err(error) = self.try_explore(target, folder, &mut findings).await {
            // Nobody may be listening any more, which is fine.
            let _ = findings.send(Finding::Failed(self.explain(error).await.to_string())).await;
        }
    }

    async fn try_explore(
        &self,
        target: &Target,
        folder: Option<&str>,
        findings: &mut Sender<Finding>,
    ) -> Result<(), Error> {
        let request = match target {
            Target::GitHub(name) => {
                let repo = match (self.kind().await?, name.other_host()) {
                    (Kind::Hub, _) => name.address(),
                    (_, None) => name.to_string(),
                    (_, Some(host)) => {
                        let message =
                            format!("That repository is on {host}, and the worker explores only github.com.");
                        return Err(Error::Refused { status: 400, message });
                    }
                };
                self.request(Method::GET, &["github", "explore"]).query(&[("repo", repo)])
            }
            Target::Folder(path) => self
                .request(Method::GET, &["local", "explore"])
                .query(&[("path", Some(path.as_str())), ("from", folder)]),
        };
        let response = self.send(request.header(ACCEPT, format!("{EVENT_STREAM}, application/json"))).await?;
        if !is_event_stream(&response) {
            for finding in self.parse::<Exploration>(response).await?.into_worker_findings() {
                let _ = findings.send(finding).await;
            }
            return Ok(());
        }
        self.forward_events(response, findings, Finding::is_last).await
    }

    /// Sends each piece of the answer as it is known. The last is always `Done` or `Failed`.
    pub async fn inquire(&self, target: &Target, inquiry: &Inquiry, mut events: Sender<InquiryEvent>) {
        let mut body = json!(inquiry);
        body["repo"] = json!(target);
        let read = async {
            self.forward_events(
                self.send(self.request(Method::POST, &["inquiries"]).json(&body)).await?,
                &mut events,
                InquiryEvent::is_last,
            )
            .await
        };
        if let Err(error) = read.await {
            let _nobody_listens = events.send(InquiryEvent::Failed(error.to_string())).await;
        }
    }

    async fn forward_events<T: DeserializeOwned>(
        &self,
        response: reqwest::Response,
        items: &mut Sender<T>,
        is_last: fn(&T) -> bool,
    ) -> Result<(), Error> {
        let mut events = std::pin::pin!(sse::events(response.bytes_stream()));
        while let Some(Some(event)) = timeout(TIMEOUT, events.next()).await {
            // A newer hub may know more kinds.
            let Ok(item) = serde_json::from_str(&event.data.unwrap_or_default()) else { continue };
            let is_last = is_last(&item);
            if items.send(item).await.is_err() || is_last {
                return Ok(());
            }
        }
        Err(self.unreachable("the connection was lost"))
    }

    /// An Autopilot worker answers 500 for several causes, of which only being signed out can be told apart.
    async fn explain(&self, error: Error) -> Error {
        let is_worker = self.kind().await == Ok(Kind::AutopilotWorker);
        match error {
            Error::Refused { status: 500.., .. }
                if is_worker && self.user(false).await == Err(Error::SignedOut) =>
            {
                Error::SignedOut
            }
            Error::Refused { status: status @ 500.., message } if is_worker => {
                let remedy = "GitHub may have refused it, or it could not read the README. Try again, or \
                    explore without --url.";
                Error::Refused {
                    status,
                    message: format!("The worker failed ({}). {remedy}", message.trim_end_matches('.')),
                }
            }
            Error::Refused { status: 404, .. } => Error::Refused {
                status: 404,
                message: format!(
                    "{} does not explore repositories. Leave out --url to use the built-in hub.",
                    self.host()
                ),
            },
            other => other,
        }
    }

    /// The user's repositories, most recently pushed first.
    pub async fn own_repos(&self) -> Result<Vec<OwnRepo>, Error> {
        self.json(self.request(Method::GET, &["repos"])).await
    }

    pub(crate) async fn repo_suggestions(&self, folder: Option<&str>) -> Result<RepoSuggestions, Error> {
        self.json(self.request(Method::GET, &["local", "places"]).query(&[("from", folder)])).await
    }

    pub(crate) async fn remember(&self, target: &Target) -> Result<(), Error> {
        self.send(self.request(Method::POST, &["local", "recent"]).json(&json!({"target": target})))
            .await
            .map(drop)
    }
}
