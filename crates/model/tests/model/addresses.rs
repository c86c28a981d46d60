//! Every place in a repository has an address, and Back goes where the user came from.

use autopilot_model::browser::{Address, InnerLink, LineRange, Location};
use autopilot_model::markdown::{Base, Content, Document};
use autopilot_model::screens::{ScreenKind, repository};
use autopilot_model::{Action, Message, Opening};
use autopilot_protocol::browse::{ListKind, ListQuery};
use autopilot_protocol::client::{RecordingSource, Request};
use autopilot_protocol::repo::Target;
use proptest::prelude::*;

use crate::support::Client;

fn location() -> impl Strategy<Value = Location> {
    let text = || "[a/ &=#%?+<>é\n]{0,8}";
    prop_oneof![
        Just(Location::Overview),
        Just(Location::Checks),
        any::<u32>().prop_map(Location::Issue),
        any::<u32>().prop_map(Location::Pull),
        any::<u32>().prop_map(Location::PullChanges),
        text().prop_map(Location::Commit),
        (any::<bool>(), text()).prop_map(|(closed, filter)| Location::List(ListQuery {
            kind: ListKind::Pulls,
            closed,
            filter
        })),
        (text(), prop::option::of(text()), any::<Option<(u32, u32)>>()).prop_map(|(path, at, lines)| {
            Location::Path { path, at, lines: lines.map(|(one, other)| LineRange::between(one, other)) }
        }),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn an_address_reads_back_as_it_was_written(location in location(), folder in "/[a &=#%é]{0,6}a") {
        let address = Address { repository: Some(Target::Folder(folder)), location };
        prop_assert_eq!(InnerLink::parse(&address.link()), Some(InnerLink::Address(address)));
    }
}

#[test]
fn a_relative_link_starts_from_its_files_folder() {
    for (link, expected) in [
        ("a%20b.md#usage", Some("#/repository?path=docs/a b.md")),
        ("../src/a.rs#L3-L9", Some("#/repository?path=src/a.rs&lines=3-9")),
        ("/src/", Some("#/repository?path=src")),
        ("../../out", Some("#/repository?path=../out")),
        ("#usage", None),
        ("javascript:alert(1)", None),
        ("//example.com/a", None),
    ] {
        let document = Document::parse_file(&format!("[a]({link})"), Some(Base { folder: "docs", at: None }));
        let Content::Paragraph(words) = &document.blocks().next().unwrap().content else { panic!("prose") };
        assert_eq!(
            words.spans.first().and_then(|(_, emphasis)| emphasis.link.as_deref()),
            expected,
            "{link}"
        );
    }
}

#[test]
fn each_repository_and_each_transcript_has_its_own_address() {
    let mut client = Client::in_room();
    client.send(Action::Explore("octo/first".parse().unwrap()));
    let first = client.model.screens.address();
    client.send(Action::Explore("octo/second".parse().unwrap()));
    client.send(Message::Navigated(first));
    assert_eq!(client.model.title().as_deref(), Some("octo/first"));

    let source = RecordingSource::Transcript { program: "claude".to_owned(), id: "a/b".to_owned() };
    client.send(Action::OpenRecording("Title".to_owned(), Ok(source.clone())));
    let reloaded = Client::start(Opening::Address(client.model.screens.address()), client.stored);
    assert!(
        reloaded.requests().any(|request| matches!(request, Request::Replay(_, read, _) if *read == source))
    );
}

#[test]
fn back_from_a_cards_file_leads_to_its_conversation() {
    let mut client = Client::in_room();
    client.send(Message::Link(InnerLink::parse("#/repository?repo=/work/shop&path=a.rs&lines=2").unwrap()));
    assert_eq!(client.screen(), ScreenKind::Repository);
    assert!(!client.model.repository.as_ref().unwrap().overlay.is_visible());
    client.send(repository::Message::Back);
    assert_eq!(client.screen(), ScreenKind::Room);
}

#[test]
fn an_address_on_github_leads_to_its_page() {
    let lines = Some(LineRange::between(10, 12));
    let file = Location::Path { path: "src/a b.rs".to_owned(), at: Some("main".to_owned()), lines };
    for (rest, expected) in [
        ("", None),
        ("/settings", None),
        ("/issues/new", None),
        ("/issues/3#issuecomment-1", Some(Location::Issue(3))),
        ("/pull/201/", Some(Location::Pull(201))),
        ("/pull/201/files?w=1", Some(Location::PullChanges(201))),
        ("/pulls", Some(Location::list(ListKind::Pulls))),
        ("/blob/main/src/a%20b.rs#L10-L12", Some(file.clone())),
        ("/blob/refs/heads/main/src/a%20b.rs#L10C5-L12C9\"", Some(file)),
    ] {
        assert_eq!(
            Location::of_github_url(&format!("https://github.com/octo/widgets{rest}")),
            expected,
            "{rest}"
        );
    }
}
