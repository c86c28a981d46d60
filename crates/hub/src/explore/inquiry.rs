//! The overlay's commands, for a folder and for GitHub alike.

mod checks;
mod dependencies;
mod manifests;
mod reporter;
mod search;
mod source;

use autopilot_protocol::inquiry::{Inquiry, InquiryEvent};
use futures::channel::mpsc::Sender;

use reporter::Reporter;
pub(super) use source::{Location, Source};

pub(super) async fn answer(
    source: Result<Source<'_>, String>,
    inquiry: &Inquiry,
    events: Sender<InquiryEvent>,
) {
    let mut reporter = Reporter::new(events);
    let outcome = match (source, inquiry) {
        (Err(cause), _) => Err(cause),
        (Ok(source), Inquiry::Search { text }) => search::run(&source, text, &mut reporter).await,
        (Ok(source), Inquiry::Deps) => dependencies::run(&source, &mut reporter).await,
        (Ok(source), Inquiry::Ci) => checks::run(&source, &mut reporter).await,
    };
    reporter.send(outcome.map_or_else(InquiryEvent::Failed, |()| InquiryEvent::Done)).await;
}
