//! What closing the window asks.

use autopilot_model::Message;
use autopilot_model::stores::hub_tie::HubTie;
use autopilot_protocol::client::{LobbyEvent, Reply, Request};
use autopilot_protocol::hub_process::HubOrder;
use autopilot_protocol::ids::BackendId;
use serde_json::json;
use wgpui::{Application, Key};

use crate::room::Team;
use crate::{App, SECOND, hub_unreachable, requests};

fn with_agent(tie: HubTie, origin: &str, status: &str) -> App {
    let mut app = Team::wide().app;
    let agent = json!({
        "session": {"seq": 1, "value": {"origin": origin, "link": "live"}},
        "said": {"seq": 2, "value": status},
    });
    let room = json!({"id": "r", "name": "shop", "last_seq": 2, "agents": {"claude": agent}});
    app.send(
        Reply::Lobby(BackendId::Local, LobbyEvent::Changed(serde_json::from_value(room).unwrap())).into(),
    );
    app.send(Message::HubTied(tie));
    app
}

#[test]
fn closing_asks_only_if_it_would_cut_work_off() {
    let asks = |tie, origin, status| with_agent(tie, origin, status).ui.app().close_message().is_some();
    assert!(asks(HubTie::Owner, "local", "working"));
    assert!(!asks(HubTie::Owner, "local", "idle"));
    assert!(!asks(HubTie::Owner, "terminal", "working"));
    assert!(!asks(HubTie::Owner, "tunnel", "working"));
    assert!(!asks(HubTie::Visitor, "local", "working"));
}

#[test]
fn the_window_stays_until_the_hub_has_agreed_to_go_on() {
    let mut app = with_agent(HubTie::Owner, "local", "working");
    app.send(app.ui.app().close_message().unwrap());
    assert!(app.shows("autopilot hub stop"));
    app.click("Keep running");
    assert!(requests(&mut app).contains(&Request::OrderHub(HubOrder::Keep)));
    app.send(Reply::HubOrdered(Err(hub_unreachable())).into());
    assert!(app.shows("Cannot reach the hub."));
    assert!(!app.ui.app().is_finished());
    app.click("Keep running");
    app.send(Reply::HubOrdered(Ok(())).into());
    assert!(app.ui.app().is_finished());
}

#[test]
fn the_palette_stops_a_hub_in_the_background() {
    let mut app = with_agent(HubTie::Visitor, "local", "working");
    app.shortcut('k');
    app.type_text("Stop the hub");
    app.press(Key::Enter);
    app.wait(SECOND);
    app.click("Stop them and quit");
    assert!(requests(&mut app).contains(&Request::OrderHub(HubOrder::Stop)));
}
