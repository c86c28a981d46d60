//! The page's part, in Chromium. Only its subscription is a stand-in, since a real one would be made at Google.

use serde_json::{Value, json};

use super::service::PushService;
use super::{report, set_clock, start};
use crate::support::browser::Browser;
use crate::support::hub::{Hub, Kind};
use crate::support::{User, eventually, graphics_turn};

fn subscribed_page(user: &User, service: &PushService, hub: &Hub) -> Browser {
    let browser = user.browser(&[]);
    let subscription = service.subscription();
    browser.before_each_page(&format!(
        "PushManager.prototype.getSubscription = async () => null;
         PushManager.prototype.subscribe = async () => ({subscription});"
    ));
    browser.devtools("Browser.grantPermissions", &json!({"permissions": ["notifications"]}));
    browser.open(&hub.open);
    browser.click("Settings");
    browser.click("Devices tab");
    browser.click("Notify this device");
    browser.wait_for("(this device)");
    assert_eq!(service.next(user)["message"]["tag"], "greeting");
    browser
}

/// Chromium drops a message for a worker that is not yet active, and can forget a notification if it is asked for
/// the list while it shows that. Handing a message over again changes nothing else, since it has the same tag.
fn hand_over_until(browser: &Browser, hub: &Hub, message: &Value, expected: &Value) {
    let script = "return new Promise((resolve) => setTimeout(resolve, 1000))
        .then(() => navigator.serviceWorker.ready).then((worker) => worker.getNotifications())
        .then((all) => all.map((shown) => [shown.body, shown.actions.length]))";
    let push = json!({"origin": hub.api.url, "registrationId": "0", "data": message.to_string()});
    browser.devtools("ServiceWorker.enable", &json!({}));
    eventually("the notifications are as expected", || {
        browser.devtools("ServiceWorker.deliverPushMessage", &push);
        (browser.script(script) == *expected).then_some(())
    });
}

#[test]
fn a_message_is_shown_has_the_address_of_its_request_and_is_withdrawn() {
    let _turn = graphics_turn();
    let (user, service, hub) = start(Kind::Native);
    let room = hub.api.room();
    let browser = subscribed_page(&user, &service, &hub);
    browser.open("about:blank");
    set_clock(&user, 2);
    report(&hub, &room, "tester", "awaiting_approval");
    let message = service.next(&user)["message"].take();

    browser.open(&format!("{}/#{}", hub.api.url, message["address"].as_str().unwrap()));
    browser.wait_for("make secret");
    hand_over_until(&browser, &hub, &message, &json!([["tester needs approval", 0]]));

    report(&hub, &room, "tester", "denied");
    hand_over_until(&browser, &hub, &service.next(&user)["message"], &json!([]));
}

#[test]
fn the_page_starts_with_its_draft_while_the_hub_is_down() {
    let _turn = graphics_turn();
    let (user, service, hub) = start(Kind::Native);
    let room = hub.api.room();
    let browser = subscribed_page(&user, &service, &hub);
    browser.script(&format!("location.hash = '/room/{}'", room.rsplit('/').next().unwrap()));
    browser.click("Message");
    browser.type_text("on the train");
    let has_copy = "return caches.match('/', { ignoreVary: true }).then(Boolean)";
    eventually("the page has a copy", || (browser.script(has_copy) == true).then_some(()));

    drop(hub);
    browser.command("/refresh", &json!({}));

    let draft = "return document.querySelector('textarea')?.value";
    browser.click("Message");
    eventually("the draft is back", || (browser.script(draft) == "on the train").then_some(()));
}
