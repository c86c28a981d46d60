//! A run of reads and searches is one line, and nothing in it is out of reach.

use autopilot_app::samples::{self, call, room_id};
use autopilot_model::Action;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::{CallReport, CallState};
use serde_json::json;
use wgpui::Request;

use crate::room::Team;
use crate::{App, SECOND, add_to_overlay, open_overlay};

fn with_run() -> (Team, u64) {
    let mut team = Team::with_agent();
    team.read("cart.js");
    let tax = team.read("tax.js");
    team.read("cart.js");
    team.tool("Grep", &json!({"pattern": "round", "path": "/work/shop/src"}), &json!({}));
    (team, tax)
}

#[test]
fn a_run_is_one_line_that_opens_to_its_cards_and_stays_open_as_it_grows() {
    let (mut team, _) = with_run();
    assert!(team.app.shows("Read 2 files, searched once"));
    assert!(!team.app.shows("Read, completed"));

    team.app.click("Read 2 files");
    team.read("total.js");
    assert!(team.app.shows("Read 3 files, searched once"));
    assert!(draws(&team.app, "round in src"));
    assert!(draws(&team.app, "total.js"));

    team.app.wait(SECOND);
    team.app.click("Read 3 files");
    assert!(!draws(&team.app, "total.js"));
}

#[test]
fn what_failed_runs_or_changes_something_is_never_folded() {
    let (mut team, _) = with_run();
    team.tool("Read", &json!({"file_path": "gone.js"}), &json!({"state": "failed"}));
    team.tool("Read", &json!({"file_path": "slow.js"}), &json!({"state": "running"}));
    team.tool("Edit", &json!({"file_path": "a.js"}), &json!({}));
    team.tool("Edit", &json!({"file_path": "b.js"}), &json!({}));
    for file in ["gone.js", "slow.js", "a.js", "b.js"] {
        assert!(draws(&team.app, file), "{file}");
    }
}

#[test]
fn find_a_link_and_copy_reach_into_a_closed_fold() {
    let (mut team, _) = with_run();
    team.app.shortcut('f');
    team.app.type_text("All of tax");
    assert!(draws(&team.app, "All of tax.js"));

    let (mut team, tax) = with_run();
    team.app.send(Action::OpenCall(room_id(), Seq(tax)).into());
    assert!(draws(&team.app, "All of tax.js"));

    let (mut team, _) = with_run();
    team.reply("Done.");
    team.app.click("Done.");
    team.app.shortcut('a');
    team.app.shortcut('c');
    let copied = team.app.ui.take_requests().into_iter().find_map(|request| match request {
        Request::Copy(text) => Some(text),
        _ => None,
    });
    assert_eq!(
        copied.unwrap(),
        "Read cart.js\n\nRead tax.js\n\nRead cart.js\n\nSearch round in src\n\nDone."
    );
}

#[test]
fn a_run_of_20_000_costs_what_one_of_200_does() {
    let rows_laid_out = |count: u64| {
        let mut app = open_overlay();
        let now = app.now;
        let read = |slot| call(slot, "Read", CallState::Completed, now, CallReport::default());
        for slot in 0..count {
            samples::add_to_overlay(&mut app.ui, read(slot));
        }
        let work = [app.measure(App::draw), app.measure(|app| add_to_overlay(app, read(count)))];
        assert!(app.shows(&format!("{} reads and searches", autopilot_model::words::grouped(count + 1))));
        work.map(|work| work.rows_laid_out)
    };
    assert_eq!(rows_laid_out(200), [1, 1]);
    assert_eq!(rows_laid_out(20_000), [1, 1]);
}

pub(crate) fn draws(app: &App, words: &str) -> bool {
    app.ui.scene().texts().any(|text| text.paragraph.content() == words)
}
