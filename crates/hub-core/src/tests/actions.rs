use autopilot_protocol::Timestamp;
use autopilot_protocol::action::{Argument, ToolAction, ToolKind};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::digest::Since;
use autopilot_protocol::op::{CallReport, CallState};
use serde_json::json;

use super::fixture::Hub;
use crate::reports;
use crate::tunnels::Launch;

/// The files that a report lists, after a tool of an unknown name has said that it edits one.
fn files_after_a_stated_edit(launch: Launch) -> Vec<String> {
    let input = json!({"target": "cart.rs"});
    let paths = Argument::all(&input, &["target"]);
    let report = CallReport {
        name: Some("rewrite".to_owned()),
        action: Some(ToolAction { kind: ToolKind::Edit, paths, ..ToolAction::default() }),
        input: Some(input),
        ..CallReport::default()
    };
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", launch, None);
    hub.send(&tunnel, [AgentUpdate::call("run", "call", CallState::Completed, report)]);

    let mut digest = reports::digest(&hub.db, tunnel.agent.room, Since::Seq(0), Timestamp(0)).unwrap();
    digest.agents.remove(0).files.into_iter().map(|file| file.path).collect()
}

#[test]
fn the_call_index_goes_by_the_action_and_not_by_the_name() {
    let local = Launch::Hub { program: "bot".to_owned(), folder: "/shop".to_owned() };
    assert_eq!(files_after_a_stated_edit(local), ["cart.rs"]);
}

#[test]
fn an_action_from_another_machine_is_discarded() {
    assert_eq!(files_after_a_stated_edit(Launch::User), [""; 0]);
    assert_eq!(files_after_a_stated_edit(Launch::Relay { url: "wss://worker.invalid".to_owned() }), [""; 0]);
}
