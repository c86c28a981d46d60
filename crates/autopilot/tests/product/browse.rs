//! Opening what is in a repository, from the client's model through a real hub.

mod folder;
mod github;
mod page;
mod stand_in;

use autopilot_model::Action;
use autopilot_model::browser::{Content, Location, Page};
use autopilot_model::changes::Row;
use autopilot_model::screens::repository::{self, RepositoryScreen};

use crate::support::headless::Headless;
use crate::support::hub::Hub;

fn explore(hub: &Hub, target: &str) -> Headless {
    let mut client = Headless::start(hub, None, Vec::new());
    client.send(Action::Explore(target.parse().unwrap()));
    settle(&mut client);
    client.send(autopilot_model::Message::HideOverlay);
    client
}

fn settle(client: &mut Headless) -> &Page {
    client.until("the page has loaded", |client| client.model.is_settled());
    client.model.screens.get::<RepositoryScreen>().unwrap().browser.page()
}

fn open(client: &mut Headless, location: Location) -> &Page {
    client.send(repository::Message::Open(location));
    settle(client)
}

/// The line that a page shows in place of its content.
fn refusal(page: &Page) -> &str {
    match (&page.failure, &page.content) {
        (Some(error), _) => &error.message,
        (None, Some(Content::Unshown { reason, .. })) => reason,
        _ => panic!("it opened: {page:?}"),
    }
}

/// A diff as it reads.
fn diff(page: &Page) -> Vec<String> {
    let Some(Content::Change(change)) = &page.content else { panic!("no diff: {page:?}") };
    let document = &change.document;
    let words = |index| match document.row(index) {
        (section, Row::Header) => Some(section.change.path.clone()),
        (_, Row::Remark(words) | Row::Failure(words)) => Some(words.clone()),
        (section, row) => section.lines_of(row)[1].map(|line| format!("{:?} {}", line.kind(), line.text())),
    };
    (0..document.row_count()).filter_map(words).collect()
}

fn titles(page: &Page) -> Vec<&str> {
    let Some(Content::List(listing)) = &page.content else { panic!("no list: {page:?}") };
    listing.items.iter().map(|item| item.title.as_str()).collect()
}
