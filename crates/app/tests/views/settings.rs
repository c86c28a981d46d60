//! The settings screen.

use autopilot_app::samples::{self, DRAWN};
use autopilot_model::storage::Appearance;
use autopilot_protocol::client::{FleetReply, FleetRequest, Reply, Request};
use autopilot_protocol::rule::RuleBook;
use wgpui::Size;
use wgpui::harness::Harness;

use crate::{SECOND, requests};

#[test]
fn a_flagged_rule_says_what_is_wrong_and_can_be_removed_and_brought_back() {
    let ui = samples::room(Appearance::Dark, Size::new(1200.0, 800.0), samples::rules::settings());
    let mut app = Harness::new(ui, DRAWN);
    assert!(app.shows("Never matches: its pattern names a folder"));
    assert!(app.shows("Entry 4 of the file") && app.shows("Not a rule: missing field `repository`"));
    assert!(app.shows("git push *"));

    app.wait(SECOND);
    app.click("Remove: Deny Edit(migrations/)");

    let removed = requests(&mut app).into_iter().find_map(|request| match request {
        Request::Fleet(FleetRequest::ChangeRules { remove, .. }) => Some(remove[0].pattern.clone()),
        _ => None,
    });
    assert_eq!(removed.as_deref(), Some("migrations/"));

    app.send(Reply::Fleet(FleetReply::Rules(Ok(RuleBook::default()))).into());
    app.click("Bring it back");
    let asked = requests(&mut app);
    let [Request::Fleet(FleetRequest::ChangeRules { add, .. })] = &asked[..] else { panic!("{asked:?}") };
    assert_eq!(add[0].pattern, "migrations/");
}
