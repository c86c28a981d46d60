//! The real page in Firefox.

use autopilot_app::theme::DARK;

use crate::support::browser::{Browser, CONTROL, ENTER, ESCAPE};
use crate::support::desktop::Desktop;
use crate::support::github::GitHub;
use crate::support::hub::Hub;
use crate::support::picture::{from_png, has_color};
use crate::support::{eventually, graphics_turn};

#[test]
fn a_repository_is_explored_and_a_room_is_followed_written_in_and_reloaded() {
    let _turn = graphics_turn();
    let github = GitHub::start();
    let desktop = Desktop::start(github.user());
    let user = &desktop.user;
    let hub = Hub::start(user);
    let browser = Browser::firefox(&mut user.program("geckodriver"));
    let wait_for_green = |label| {
        eventually(label, || {
            has_color(&from_png(&browser.png()), browser.find(label)?, DARK.success).then_some(())
        });
    };
    browser.open(&hub.open);
    browser.wait_for("Explore a repository");
    browser.type_text(&format!("octo/widgets{ENTER}"));
    browser.wait_for("Exploration complete.");
    wait_for_green("list_commits, completed");
    browser.type_text(ESCAPE);

    let room = user.ok(&["create-room", "release"]);
    browser.click("Room release");
    user.ok(&["push-event", &room, "coder", "status_change", "--data", r#"{"status": "working"}"#]);
    wait_for_green("coder: working");
    browser.type_text(&format!("Grüße{ENTER}"));
    let sent = eventually("the message is sent", || user.run(&["poll", &room]).json().get(0).cloned());
    assert_eq!(sent["content"], "Grüße");

    browser.command("/refresh", &serde_json::json!({}));
    browser.wait_for("Grüße");
    browser.chord(CONTROL, "i");
    eventually("the inbox opens", || (browser.script("return location.hash") == "#/inbox").then_some(()));
}
