//! One exploration: the findings of every phase, and then the briefing.

use std::ops::ControlFlow;

use autopilot_hub_core::Result;
use autopilot_protocol::browse::Briefing;
use autopilot_protocol::explore::{Exploration, Finding, Phase};
use futures::channel::mpsc::Sender;
use futures::{SinkExt, Stream, StreamExt, stream};

use crate::source::{Location, Source};

/// Sends the findings as they become known. The last is `Done` or `Failed`.
pub async fn explore(source: Result<Source>, mut findings: Sender<Finding>) {
    let last = match source {
        Ok(source) => send_phases(&source, &findings).await,
        Err(error) => vec![Finding::Failed(error.to_string())],
    };
    // This fails only if nobody listens any more.
    let _ = findings.send_all(&mut stream::iter(last).map(Ok)).await;
}

/// Gives the findings that end the exploration.
async fn send_phases(source: &Source, findings: &Sender<Finding>) -> Vec<Finding> {
    let briefing = match &source.location {
        Location::Folder(folder) => {
            futures::join!(folder.explore(&source.github, findings.clone()), source.briefing()).1
        }
        // The briefing waits, so that no call is spent on a repository that cannot be read.
        Location::GitHub(name) => match source.github.explore(name, &Phase::ALL, findings.clone()).await {
            ControlFlow::Continue(()) => source.briefing().await,
            ControlFlow::Break(()) => return Vec::new(),
        },
    };
    let briefing = briefing.unwrap_or_else(|error| Briefing {
        remarks: vec![format!("Its manifests and CI files cannot be read. {error}")],
        ..Briefing::default()
    });
    vec![Finding::Briefing(briefing), Finding::Done]
}

/// All findings as one reply.
pub async fn collect(findings: impl Stream<Item = Finding>) -> Exploration {
    let absorb = async |mut exploration: Exploration, finding| {
        exploration.absorb(finding);
        exploration
    };
    findings.fold(Exploration::default(), absorb).await
}
