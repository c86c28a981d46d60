//! Turning Web Push on, and keeping it quiet while the user is here.

use autopilot_app::Task;
use autopilot_model::screens::settings::notifications::NotificationMessage;
use autopilot_model::screens::settings::{Message, Section};
use autopilot_model::stores::hub_tie::HubTie;
use autopilot_protocol::client::{LobbyEvent, PushRequest, Reply, Request};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::push::{Device, PushSetup};
use wgpui::{Input, Point};

use crate::room::Team;
use crate::{App, SECOND, requests};

fn settings(devices: Vec<Device>) -> App {
    let mut app = Team::wide().app;
    app.send(autopilot_model::Action::ShowSettings(Section::Notifications).into());
    app.send(Reply::Push(Ok(PushSetup { public_key: "key".to_owned(), devices })).into());
    app.wait(SECOND);
    app.ui.take_effects();
    app
}

#[test]
fn a_browser_that_refuses_says_why_and_can_be_asked_again() {
    let mut app = settings(Vec::new());
    app.click("Notify this device");
    assert!(app.ui.take_effects().contains(&Task::Subscribe("key".to_owned())));
    assert!(!app.shows("Notify this device"));

    app.send(
        Message::Notifications(NotificationMessage::Subscribed(Err("It blocks them.".to_owned()))).into(),
    );
    assert!(app.shows("It blocks them.") && app.shows("Notify this device"));
}

#[test]
fn a_window_lists_the_devices_with_their_trouble_and_turns_one_off() {
    let trouble = Some("The push service answered 403.".to_owned());
    let mut app =
        settings(vec![Device { id: 7, name: Some("Phone".to_owned()), trouble, ..Device::default() }]);
    app.send(autopilot_model::Message::HubTied(HubTie::Visitor));
    app.wait(SECOND);
    assert!(app.shows("answered 403") && !app.shows("Notify this device"));

    app.click("Turn off: Phone");
    assert_eq!(requests(&mut app), [Request::Push(PushRequest::RemoveDevice(7))]);
}

#[test]
fn only_a_device_whose_subscription_has_ended_is_offered_a_new_one() {
    for has_ended in [false, true] {
        let trouble = Some("The push service answered 429.".to_owned());
        let app = settings(vec![Device { is_current: true, has_ended, trouble, ..Device::default() }]);
        assert_eq!(app.shows("Notify this device"), has_ended);
    }
}

#[test]
fn input_is_reported_every_15_seconds_and_only_while_a_device_is_notified() {
    let mut app = Team::wide().app;
    let mut reports_in_a_minute = |count| {
        app.send(Reply::Lobby(BackendId::Local, LobbyEvent::PushDevices(count)).into());
        for second in 0..60_u8 {
            app.wait(SECOND);
            app.input(Input::PointerMoved(Point::new(600.0, f32::from(second))));
        }
        requests(&mut app).iter().filter(|request| matches!(request, Request::ReportPresence(_))).count()
    };
    assert_eq!([0, 1, 0].map(&mut reports_in_a_minute), [0, 4, 0]);
}
