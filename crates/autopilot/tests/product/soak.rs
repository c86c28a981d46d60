//! Floods that take a release build. `scripts/soak` runs them.

use std::ops::Range;

use autopilot_protocol::room::{Page, Record};
use serde_json::json;

use crate::approvals::Connector;
use crate::support::desktop::Desktop;
use crate::support::hub::Hub;
use crate::support::{User, eventually, graphics_turn, kilobytes};

/// One record for each number: calls that begin and end, with a metric and a notice now and then.
pub(crate) fn flood(connector: &mut Connector, numbers: Range<usize>) {
    let report = |number: usize| match (number % 50, (number / 2).to_string()) {
        (0, _) => json!({"usage": {"tokens_in": 100}}),
        (1, _) => json!({"notice": format!("Step {number} is done")}),
        (_, id) if number.is_multiple_of(2) => {
            json!({
                "call": {
                    "id": id,
                    "name": "Bash",
                    "state": "running",
                    "input": {"command": format!("make {id}")},
                },
            })
        }
        (_, id) => json!({"call": {"id": id, "state": "completed", "result": format!("Built {id}")}}),
    };
    for reports in numbers.map(report).collect::<Vec<_>>().chunks(500) {
        connector.report(reports);
    }
}

#[test]
#[ignore = "scripts/soak runs it"]
fn the_windows_memory_levels_off_over_a_million_events() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    let hub = Hub::start(&desktop.user);
    let mut connector = Connector::start(&hub);
    let room = connector.room.rsplit('/').next().unwrap().to_owned();
    let window = desktop.open(&["--room", &room, "--size", "720x360"], "octo/widgets");
    let seen = || {
        let history =
            std::fs::read(desktop.user.path(&format!("data/client/v1.history.{room}.json"))).ok()?;
        serde_json::from_slice::<Page>(&history).ok()?.records.last().map(Record::seq)
    };
    let mut megabytes = Vec::new();
    for end in (100_000..=1_000_000).step_by(100_000) {
        flood(&mut connector, end - 100_000..end);
        eventually("the window has it all", || seen().filter(|seq| *seq >= end as u64));
        megabytes.push(kilobytes(&window, "VmRSS") / 1000);
        println!(
            "{end:>9} events: window {} MB, hub {} MB",
            megabytes[megabytes.len() - 1],
            kilobytes(&hub.process, "VmRSS") / 1000
        );
    }
    let [first_half, second_half] =
        [&megabytes[..5], &megabytes[5..]].map(|half| *half.iter().max().unwrap());
    assert!(second_half <= first_half * 11 / 10, "{megabytes:?}");
}

#[test]
#[ignore = "scripts/soak runs it"]
fn a_tab_hidden_through_100_000_events_counts_a_request_and_comes_back_to_the_present() {
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start(&user);
    let browser = user.browser(&[]);
    let mut connector = Connector::start(&hub);
    browser.open(&hub.open);
    browser.click("Room octo/widgets");
    browser.wait_for("claude: working");
    browser.type_text("a draft");
    let page = browser.tab();
    let other = browser.command("/window/new", &json!({}))["handle"].take();
    // A driven browser goes on giving a hidden tab its frames, so they are held here.
    browser.script(
        "window.held = [];
        window.request = requestAnimationFrame;
        window.requestAnimationFrame = (callback) => held.push(callback)",
    );
    browser.switch_to(&other);
    flood(&mut connector, 0..100_000);
    connector.ask("r1", "make release");
    eventually("the title counts it", || {
        browser
            .devtools("Target.getTargets", &json!({}))
            .to_string()
            .contains("(1) octo/widgets")
            .then_some(())
    });
    browser.switch_to(&page);
    let held_frames = browser.script(
        "window.requestAnimationFrame = request;
        held.forEach((callback) => request.call(window, callback));
        return held.length",
    );
    assert_eq!(held_frames, 1);
    browser.wait_for("make release");
    assert_eq!(browser.script("return document.querySelector('textarea').value"), "a draft");
}
