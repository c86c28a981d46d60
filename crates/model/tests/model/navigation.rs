//! Screens keep their own state, and the command table reaches them.

use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::keys::{Key, Keystroke};
use autopilot_model::modals::palette::Palette;
use autopilot_model::modals::{Modal, ModalMessage, share};
use autopilot_model::screens::cost::{self, CostScreen, Measure};
use autopilot_model::screens::{ScreenKind, inbox, timeline};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Link, MadeLink, Role, User};
use autopilot_protocol::client::{Reply, Request};
use autopilot_protocol::ids::BackendId;
use serde_json::json;

use crate::support::Client;

fn palette_labels(client: &Client, query: &str) -> Vec<String> {
    let palette = Palette { query: query.to_owned(), selected: 0 };
    client.model.palette_items(&palette).into_iter().map(|item| item.label).collect()
}

#[test]
fn a_screen_is_as_it_was_left() {
    let mut client = Client::in_room();
    client.send(Command::Show(ScreenKind::Cost));
    client.send(cost::Message::SetMeasure(Measure::Tokens));
    client.send(Command::Show(ScreenKind::Inbox));
    client.send(Message::Navigated("/cost".to_owned()));

    assert_eq!(client.screen(), ScreenKind::Cost);
    assert_eq!(client.model.screens.get::<CostScreen>().unwrap().measure, Measure::Tokens);
}

#[test]
fn no_two_screens_share_an_address() {
    let mut client = Client::in_room();
    let mut addresses = Vec::new();
    for kind in ScreenKind::ALL {
        client.send(Command::Show(*kind));
        let address = client.model.screens.address();
        assert!(!addresses.contains(&address), "{kind:?} is at {address}");
        addresses.push(address);
    }
}

#[test]
fn a_key_goes_to_the_screen_that_shows_and_not_through_a_modal() {
    let j = Keystroke { key: Key::Char('j'), ctrl: false, shift: false };
    let mut client = Client::in_room();
    assert_eq!(client.model.command_for(j), None);

    client.send(Command::Show(ScreenKind::Inbox));
    assert_eq!(client.model.command_for(j), Some(Command::Screen(inbox::Message::MoveSelection(1).into())));

    client.send(Command::Show(ScreenKind::Timeline));
    assert_eq!(client.model.command_for(j), Some(Command::Screen(timeline::Message::NextCall.into())));

    client.send(Command::StopAllAgents);
    assert_eq!(client.model.command_for(j), None);
}

#[test]
fn the_palette_offers_only_what_the_users_key_may_do() {
    let mut client = Client::in_room();
    let search = "Search everything for “ALL stop”";
    assert_eq!(palette_labels(&client, "ALL stop"), ["Stop all agents", search]);

    client.send(Reply::User(User { role: Some(Role::Viewer), ..User::default() }));
    assert_eq!(palette_labels(&client, "ALL stop"), [search]);
}

#[test]
fn a_second_link_revokes_nothing_and_a_revocation_counts_all_that_it_would_end() {
    let mut client = Client::in_room();
    client.send(Command::ShareRoom);
    let made = MadeLink { id: "a".to_owned(), token: "t".to_owned(), url: "u".to_owned(), expires_at: None };
    let link = |id: &str, made_by: Option<&str>| {
        let link = json!({"id": id, "role": "operator", "created_at": Timestamp(0), "claimed": false, "made_by": made_by});
        serde_json::from_value::<Link>(link).unwrap()
    };
    client.send(Reply::Shared(Role::Viewer, Ok(made)));
    client.send(Reply::Links(Ok(vec![link("a", None), link("b", Some("a")), link("c", Some("b"))])));

    client.send(ModalMessage::Share(share::Message::MakeLink(Role::Operator)));
    client.send(ModalMessage::Share(share::Message::Revoke("a".to_owned())));
    assert!(!client.requests().any(|request| matches!(request, Request::Revoke(..))));
    let Some(Modal::Share(dialog)) = client.model.modals.top() else { panic!("the dialog is open") };
    assert_eq!(["a", "b", "c"].map(|id| dialog.dependents(id)), [2, 1, 0]);

    client.send(ModalMessage::Share(share::Message::ConfirmRevocation));
    let revoke = Request::Revoke(BackendId::Local, "a".to_owned());
    assert!(client.requests().any(|request| *request == revoke));
}
