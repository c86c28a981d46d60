//! A view claims nothing before the hub or the agent has said it.

use autopilot_model::command::Command;
use autopilot_model::modals::ModalMessage;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetReply, LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Agent, Latest, Status};
use serde_json::json;

use crate::App;
use crate::room::Team;

fn announce(app: &mut App, seq: u64, status: Status) {
    let agent = Agent { said: Some(Latest { seq, value: status }), ..Agent::default() };
    let agents = [("coder".to_owned(), agent)].into();
    let room =
        Room { id: "r".to_owned(), name: "release".to_owned(), last_seq: seq, agents, ..Room::default() };
    app.send(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(room)).into());
}

#[test]
fn an_agent_has_stopped_only_once_it_says_so_after_it_was_told() {
    let mut app = Team::wide().app;
    // The client has yet to hear of the turn that is being stopped.
    announce(&mut app, 3, Status::Idle);
    app.send(Command::StopAllAgents.into());
    app.send(ModalMessage::ConfirmStopAll.into());
    let told = StopResult {
        room_id: "r".to_owned(),
        agent: "coder".to_owned(),
        obstacle: None,
        has_queue: false,
        after_seq: 5,
    };
    app.send(Reply::Fleet(FleetReply::StopAll(Ok(vec![told]))).into());
    assert!(app.shows("Waiting for 1 agent to stop."));

    announce(&mut app, 6, Status::Working);
    assert!(!app.shows("Stopped"));

    announce(&mut app, 7, Status::Idle);
    assert!(app.shows("Stopped 1 agent."));
    assert!(!app.shows("Waiting for 1 agent"));
}

#[test]
fn a_posted_call_that_waits_says_where_to_answer() {
    let mut team = Team::wide();
    let call = json!({
        "room_id": "r", "seq": 1, "call_seq": 1, "agent": "deployer", "created_at": Timestamp(team.app.now.0),
        "open_calls": {"total": 1, "awaiting_approval": 1}, "id": "1", "name": "Bash",
        "state": "awaiting_approval",
    });
    let record = serde_json::from_value(json!({"type": "tool_call", "call": call})).unwrap();
    team.receive(RoomEvent::Record(record));
    assert!(team.app.shows("Run, awaiting approval, answer where it runs"));
}
