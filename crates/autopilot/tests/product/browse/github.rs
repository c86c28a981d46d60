//! What is on GitHub, for a repository there and for a folder whose remote it is.

use autopilot_model::Message;
use autopilot_model::browser::{Content, Location, PageMessage};
use autopilot_model::command::Command;
use autopilot_model::screens::repository;
use autopilot_protocol::browse::{ListKind, State};
use autopilot_protocol::explore::Phase;

use super::stand_in::{HIDDEN, SHA, StandIn};
use super::{diff, explore, open, refusal, settle, titles};
use crate::support::headless::Headless;
use crate::support::hub::Hub;

#[test]
fn everything_opens_and_the_stand_in_keeps_to_githubs_description() {
    let github = StandIn::start();
    let user = github.user();
    let hub = Hub::start(&user);
    let mut client = explore(&hub, "octo/widgets");

    assert_eq!(open(&mut client, Location::path("")).entries().len(), 2);
    assert_eq!(open(&mut client, Location::path("src/cart.rs")).file().unwrap().line(1), "fn total() {}");
    let deleted =
        Location::Path { path: "src/cart.rs".to_owned(), at: Some("deleted".to_owned()), lines: None };
    assert!(refusal(open(&mut client, deleted)).contains(r#"no branch or commit "deleted""#));
    assert!(refusal(open(&mut client, Location::path("../../../user"))).contains("not a path inside"));
    assert!(refusal(open(&mut client, Location::Issue(99))).contains("no issue or pull request 99"));

    assert_eq!(titles(open(&mut client, Location::list(ListKind::Issues))), ["Item 1", "Item 2"]);
    client.send(PageMessage::ReadOn);
    assert_eq!(titles(settle(&mut client)), ["Item 1", "Item 2", "Item 3"]);
    client.send(PageMessage::FilterChanged("total repo:other/one".to_owned()));
    client.send(PageMessage::ShowClosed(true));
    assert_eq!(titles(settle(&mut client)), ["Found"]);
    assert_eq!(
        github.state().searches,
        [r#""total" "repo:other/one" repo:octo/widgets is:issue state:closed"#]
    );
    for kind in [ListKind::Pulls, ListKind::Commits] {
        assert_eq!(titles(open(&mut client, Location::list(kind))).len(), 1);
    }

    let Some(Content::Discussion(pull, _)) = &open(&mut client, Location::Pull(7)).content else {
        panic!("it opens")
    };
    assert_eq!((pull.state, pull.comments.len(), pull.checks.len()), (State::Merged, 4, 3));
    assert!(pull.branches.as_ref().unwrap().is_head_deleted);
    for location in [Location::PullChanges(7), Location::Commit(SHA.to_owned())] {
        let rows = diff(open(&mut client, location));
        assert_eq!(
            rows[..6],
            ["whole.txt", "Removed one", "Added two", "cut.txt", "Removed one", "Added two"]
        );
        assert!(rows[6].contains("is cut after 2 lines") && rows[8].contains("GitHub left out"), "{rows:?}");
    }
    assert_eq!(github.faults(&user), "");
}

#[test]
fn what_has_not_changed_costs_none_of_the_rate_limit_and_an_outage_loses_no_finding() {
    let github = StandIn::start();
    let user = github.user();
    let hub = Hub::start(&user);
    let mut client = explore(&hub, "octo/widgets");
    let found = |client: &Headless| client.model.repository.as_ref().unwrap().exploration.clone();
    let (first, counted) = (found(&client), github.state().counted);
    assert!(!first.issues.is_empty());

    client.send(repository::Message::Refresh);
    settle(&mut client);
    assert_eq!(github.state().counted, counted);

    github.state().outage = Some(502);
    client.send(repository::Message::Refresh);
    settle(&mut client);
    let mut kept = found(&client);
    let remarks = std::mem::take(&mut kept.briefing.as_mut().unwrap().remarks);
    assert!(remarks[0].contains("earlier exploration"), "{remarks:?}");
    assert_eq!(kept, first);
    assert!(client.model.repository.as_ref().unwrap().outdated.as_ref().unwrap().cause.contains("502"));
}

#[test]
fn a_clone_shows_its_remotes_work_and_a_task_starts_there_with_all_that_was_shown() {
    let github = StandIn::start();
    let user = github.user();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    user.git(&folder, &["remote", "add", "origin", "git@127.0.0.1:octo/widgets.git"]);
    let hub = Hub::start(&user);
    let mut client = explore(&hub, folder.to_str().unwrap());
    assert_eq!(client.model.repository.as_ref().unwrap().exploration.issues.len(), 2);

    github.state().outage = Some(502);
    user.git(&folder, &["commit", "--allow-empty", "-m", "Offline"]);
    client.send(repository::Message::Refresh);
    settle(&mut client);
    let repository = client.model.repository.as_ref().unwrap();
    assert_eq!(
        (repository.exploration.issues.len(), &*repository.exploration.commits[0].message),
        (2, "Offline")
    );
    assert_eq!(repository.outdated.as_ref().unwrap().phases, [Phase::Issues, Phase::PullRequests]);
    github.state().outage = None;

    open(&mut client, Location::Checks);
    client.send(PageMessage::FixCheck(0));
    assert_eq!(client.model.stores.task_draft.get().prompt, "Fix the failing check mighty_readme");
    client.send(Command::Dismiss);

    client.send(Message::Navigated("/repository?repo=octo/widgets&issue=1".to_owned()));
    settle(&mut client);
    client.send(PageMessage::StartTask);
    let draft = client.model.stores.task_draft.get();
    assert_eq!((&*draft.prompt, draft.repository.as_deref()), ("Resolve issue #1: Item 1", folder.to_str()));
    assert!(draft.context.as_ref().unwrap().text.contains(HIDDEN));
}

#[test]
fn an_address_on_another_host_is_refused_by_name() {
    let github = StandIn::start();
    github.user().run(&["explore", "https://git.corp.test/octo/widgets"]).assert_fails(1, &["git.corp.test"]);
    assert_eq!(github.state().counted, 0);
}
