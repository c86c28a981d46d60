//! The inbox on several devices.

use autopilot_model::screens::inbox::{Handling, Message};
use autopilot_model::stores::inbox::{Inbox, ItemId};
use serde_json::json;

use crate::approvals::Connector;
use crate::support::User;
use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, Kind, on_both_hubs};

fn inbox(device: &Headless) -> &Inbox {
    &device.model.stores.inbox
}

/// Waits until so many items are open, snoozed and cleared.
#[track_caller]
fn until_counts(device: &mut Headless, counts: [usize; 3]) {
    device.until(&format!("the inbox has {counts:?}"), |device| {
        let inbox = inbox(device);
        [inbox.items(), inbox.snoozed(), inbox.cleared()].map(<[_]>::len) == counts
    });
}

fn device(api: &Api, counts: [usize; 3]) -> Headless {
    let mut device = Headless::with_api(api, None, Vec::new());
    until_counts(&mut device, counts);
    device
}

fn open_item(device: &Headless, agent: &str) -> ItemId {
    inbox(device).items().iter().find(|item| item.agent == agent).unwrap().id.clone()
}

fn report_error(hub: &Hub) {
    let error = json!({"agent": "tester", "event_type": "error", "data": {"message": "No server"}});
    hub.api.post(&format!("{}/events", hub.api.room()), &error);
}

fn clearing_snoozing_and_restoring_hold_on_every_device_and_outlast_the_hub(kind: Kind) {
    let user = User::new();
    let mut hub = kind.start(&user);
    let mut connector = Connector::start(&hub);
    connector.ask("one", "make");
    report_error(&hub);
    let (mut desk, mut phone) = (device(&hub.api, [2, 0, 0]), device(&hub.api, [2, 0, 0]));
    let (request, error) = (open_item(&desk, "claude"), open_item(&desk, "tester"));

    desk.send(Message::Handle(request.clone(), Handling::Clear));
    desk.send(Message::Handle(error.clone(), Handling::Clear));
    until_counts(&mut phone, [1, 0, 1]);
    phone.send(Message::Handle(request, Handling::Snooze));
    until_counts(&mut desk, [0, 1, 1]);

    hub.process.kill();
    hub.restart(&user);
    let mut laptop = device(&hub.api, [0, 1, 1]);
    laptop.send(Message::Handle(error, Handling::Restore));
    until_counts(&mut phone, [1, 1, 0]);
}

fn a_viewer_clears_only_their_own_device(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    report_error(&hub);
    let key = &hub.api.post("/api/keys", &json!({"role": "viewer"}))["key"];
    let mut viewer = device(&hub.api.with_key(key), [1, 0, 0]);

    viewer.send(Message::Handle(open_item(&viewer, "tester"), Handling::Clear));
    viewer.until("the hub has refused", |viewer| inbox(viewer).cleared()[0].is_marked_here_only);

    assert_eq!(hub.api.get("/api/rooms")[0].get("inbox"), None);
}

on_both_hubs!(
    clearing_snoozing_and_restoring_hold_on_every_device_and_outlast_the_hub,
    a_viewer_clears_only_their_own_device,
);
