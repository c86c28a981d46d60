//! A turn's line says what the records prove, and no more.

use serde_json::json;

use crate::SECOND;
use crate::folds::draws;
use crate::room::Team;
use crate::session::AGENT;

impl Team {
    fn status(&mut self, status: &str, was_interrupted: bool) {
        let data = json!({"status": status, "interrupted": was_interrupted, "inline": false});
        self.event(AGENT, "status_change", &data);
    }

    fn turn(&mut self, seconds: u32, total_cost: Option<f64>) {
        self.status("working", false);
        self.reply("Done.");
        self.app.wait(seconds * SECOND);
        self.event(AGENT, "metric", &json!({"tokens_in": 1, "cost_usd": total_cost}));
        self.status("idle", false);
    }
}

#[test]
fn each_turn_has_its_own_time_and_its_cost_where_that_is_known() {
    let mut team = Team::with_agent();
    team.status("idle", true);
    team.turn(1, Some(0.25));
    team.turn(2, Some(0.40));
    team.turn(3, None);
    // This total also covers the turn before, which had none.
    team.turn(4, Some(1.00));
    team.status("idle", true);
    // So may this one, of a process that was started again.
    team.turn(5, Some(2.00));
    let lines = team.app.ui.scene().texts().map(|text| text.paragraph.content());
    assert_eq!(
        lines
            .filter(|line| line.starts_with("Finished") || line.starts_with("Interrupted"))
            .collect::<Vec<_>>(),
        [
            "Finished in 1.0s · $0.25",
            "Finished in 2.0s · $0.15",
            "Finished in 3.0s",
            "Finished in 4.0s",
            "Finished in 5.0s"
        ]
    );
}

#[test]
fn a_turn_that_did_not_finish_says_how_it_ended() {
    for (status, was_interrupted, line) in
        [("idle", true, "Interrupted after 1.0s"), ("offline", false, "Went offline after 1.0s")]
    {
        let mut team = Team::with_agent();
        team.status("working", false);
        team.read("a.js");
        team.read("b.js");
        team.app.wait(SECOND);
        team.status(status, was_interrupted);
        assert!(draws(&team.app, line), "{line}");
    }
}
