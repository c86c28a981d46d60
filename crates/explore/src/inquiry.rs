//! The overlay's commands, for a folder and for GitHub alike.

mod dependencies;
mod reporter;
mod search;

use autopilot_hub_core::Result;
use autopilot_protocol::browse::Checks;
use autopilot_protocol::inquiry::{Inquiry, InquiryEvent};
use futures::channel::mpsc::Sender;

use crate::source::Source;
use reporter::Reporter;

/// Sends the pieces of the answer as they become known. The last is `Done` or `Failed`.
pub async fn inquire(source: Result<Source>, inquiry: &Inquiry, events: Sender<InquiryEvent>) {
    let mut reporter = Reporter::new(events);
    let outcome = match (source, inquiry) {
        (Err(cause), _) => Err(cause),
        (Ok(source), Inquiry::Search { text }) => search::run(&source, text, &mut reporter).await,
        (Ok(source), Inquiry::Deps) => dependencies::run(&source, &mut reporter).await,
        (Ok(source), Inquiry::Ci) => report_checks(&source, &mut reporter).await,
    };
    let last = outcome.map_or_else(|error| InquiryEvent::Failed(error.to_string()), |()| InquiryEvent::Done);
    reporter.send(last).await;
}

async fn report_checks(source: &Source, reporter: &mut Reporter) -> Result<()> {
    reporter.step(format!("Reading the checks of {}", source.on_github("checks").await?)).await;
    let Checks { commit, checks, remarks } = source.checks().await?;
    let events = commit.into_iter().map(InquiryEvent::Commit);
    let events = events.chain(remarks.into_iter().map(InquiryEvent::Remark));
    for event in events.chain(checks.into_iter().map(InquiryEvent::Check)) {
        reporter.send(event).await;
    }
    Ok(())
}
