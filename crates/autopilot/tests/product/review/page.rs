//! A review from its first comment to its merge, in the real page. `scripts/build-web` must have run.

use std::fs;

use serde_json::json;

use super::support::Job;
use crate::support::agents::installation;
use crate::support::browser::{Browser, CONTROL, ENTER, ESCAPE};
use crate::support::workshop::Workshop;
use crate::support::{eventually, graphics_turn};

#[track_caller]
fn check_with_axe(browser: &Browser) {
    let axe = fs::read_to_string(installation().join("node_modules/axe-core/axe.min.js")).unwrap();
    browser.devtools("Runtime.evaluate", &json!({"expression": axe}));
    let run = "return axe.run().then((results) =>
        results.violations.map((rule) => [rule.id, rule.nodes.map((node) => node.html.slice(0, 300))]))";
    assert_eq!(browser.script(run), json!([]));
}

#[test]
fn a_task_is_reviewed_undone_checked_and_merged_from_the_page() {
    let _turn = graphics_turn();
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix the cart", &[]);
    job.turn("echo eleven > cart.txt; echo stray > notes.txt");
    let browser = shop.user.browser(&[]);
    browser.open(&shop.hub.open);
    browser.wait_for("2 files changed in turn 2");

    browser.chord(CONTROL, "g");
    browser.wait_for("eleven");
    browser.type_text("njjcTwelve, please");
    browser.wait_for("1 comment not added");
    check_with_axe(&browser);
    browser.type_text(ENTER);
    browser.click("Send 1 comment");
    eventually("the agent has the comment", || {
        shop.texts(&job.task, "user").iter().any(|text| text.contains("Twelve, please")).then_some(())
    });

    job.ok("wait", &[]);
    // A click counts only once the button has stood still.
    eventually("the undo has begun", || {
        browser.find("Undo the changes to notes.txt").inspect(|bounds| browser.click_at(bounds.center()));
        job.review().operation
    });
    browser.wait_for("Redo");
    assert!(!job.folder.join("notes.txt").exists());

    browser.chord(CONTROL, "o");
    browser.type_text(&format!("grep eleven cart.txt{ENTER}"));
    browser.wait_for("grep eleven cart.txt passed");
    check_with_axe(&browser);
    browser.type_text(ESCAPE);

    browser.click("Commit…");
    browser.click("Commit 1 file");
    browser.click("Merge…");
    browser.click("Merge 1 commit");
    browser.wait_for("Archive the task");
    assert_eq!(fs::read_to_string(shop.shop.join("cart.txt")).unwrap(), "eleven\n");
}
