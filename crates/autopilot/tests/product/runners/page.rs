//! Pairing, ordering and revoking in a browser.

use serde_json::json;

use super::support::{Desk, Machine};
use crate::support::hub::{Kind, on_both_hubs};
use crate::support::{eventually, graphics_turn};

fn a_runner_is_paired_given_a_task_and_revoked_in_the_page(kind: Kind) {
    let _turn = graphics_turn();
    let desk = Desk::start(kind);
    let api = &desk.hub.api;
    let browser = desk.user.browser(&[]);
    if kind == Kind::Team {
        let screen = json!({"width": 390, "height": 780, "deviceScaleFactor": 1, "mobile": true});
        browser.devtools("Emulation.setDeviceMetricsOverride", &screen);
    }
    browser.open(&desk.hub.open);
    let open_settings = || {
        eventually("the settings open", || {
            browser.script("location.hash = '/settings'");
            browser.find("Runners tab")
        });
        browser.click_when_still("Runners tab");
    };
    open_settings();
    browser.click("Pair a machine");
    let code = eventually("the command shows", || {
        Some(
            browser
                .script("return document.body.textContent.match(/--code (.{14})/)?.[1]")
                .as_str()?
                .to_owned(),
        )
    });
    let mut attic = Machine::with_quick_agents(api, &desk.shop);
    attic.start(&["--url", &attic.link.url.clone(), "--code", &code, "--name", "attic"]);
    browser.wait_for("Connected. It offers shop, and runs quick, other");
    let mut cellar = Machine::with_quick_agents(api, &desk.shop);
    cellar.pair(api, "cellar", &["--agent", "other"]);
    browser.wait_for("Revoke: cellar");

    browser.script("location.hash = '/tasks'");
    browser.click("New task");
    browser.wait_for("Any runner");
    browser.type_text("Count the stock");
    browser.click("cellar");
    browser.wait_for("Base branch: main");
    browser.click("Start task");
    browser.wait_for("On cellar, proved by the key");
    browser.wait_for("big on port");
    let task = api.get("/api/tasks")[0].take();
    assert_eq!([&task["agent"], &task["runner"]["name"]], ["other", "cellar"]);
    cellar.link.set_down(true);
    browser.wait_for("The runner cellar is not connected");

    open_settings();
    browser.click("Revoke: attic");
    eventually("it is revoked", || {
        browser.find("Revoke attic").inspect(|bounds| browser.click_at(bounds.center()));
        (api.get("/api/runners").as_array().unwrap().len() == 1).then_some(())
    });
    attic.wait_for("has revoked this runner");
}

on_both_hubs!(a_runner_is_paired_given_a_task_and_revoked_in_the_page);
