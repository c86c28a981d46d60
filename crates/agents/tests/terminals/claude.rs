use autopilot_agents::program::Starts;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::TurnEvent::{Began, Finished, Interrupted};
use serde_json::{Value, json};

use crate::story::{Live, Story};

fn user(content: &Value) -> Value {
    json!({"type": "user", "message": {"content": content}})
}

fn command() -> Value {
    let call = json!({"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}});
    json!({"type": "assistant", "message": {"content": [call], "stop_reason": "tool_use"}})
}

#[test]
fn a_command_that_was_stopped_as_it_ran_was_not_denied() {
    for (ended, told) in [(Some("stopped_during_run"), "Bash(make) cancelled"), (None, "Bash(make) denied")] {
        let mut result = user(&json!([{"type": "tool_result", "tool_use_id": "c", "is_error": true}]));
        result["toolDenialKind"] = json!("user-rejected");
        result["toolCallEnded"] = json!(ended);
        assert_eq!(Story::of_transcript("claude", &[command(), result]).outline(), [told]);
    }
}

#[test]
fn a_turn_that_the_end_of_its_session_cut_off_did_not_finish() {
    let lines = [
        user(&json!("Hello")),
        json!({"type": "assistant", "message": {"content": "Good day.", "stop_reason": null}}),
        json!({"type": "system", "subtype": "stop_hook_summary"}),
        user(&json!("Build it")),
        command(),
        json!({"type": "cost-state"}),
    ];
    assert_eq!(Story::of_transcript("claude", &lines).turns, [Began, Finished, Began, Interrupted]);
}

#[test]
fn the_end_of_an_earlier_session_interrupts_no_turn() {
    let mut live = Live::new("claude");
    live.hook(&json!({"hook_event_name": "UserPromptSubmit", "prompt": "Hello"}));
    let starts = Starts { session: Timestamp(0), turn: Timestamp(0) };
    live.step(|decoder| {
        let lines = [command(), json!({"type": "cost-state"})];
        lines.iter().flat_map(|line| decoder.on_transcript(line, starts)).collect()
    });
    assert_eq!(live.story.turns, [Began]);
}

#[test]
fn a_message_from_the_inbox_is_a_prompt() {
    let text = "Another Claude session sent a message:\nSweep\n\nand mop\n\nThis came from another Claude session, so take care.";
    let line =
        json!({"type": "user", "message": {"content": text}, "isMeta": true, "origin": {"kind": "peer"}});
    assert_eq!(Story::of_transcript("claude", &[line]).outline(), ["> Sweep\n\nand mop"]);
}

#[test]
fn the_model_is_told_when_it_changes() {
    let mut live = Live::new("claude");
    for (model, is_sidechain) in
        [("big", false), ("big", false), ("tiny", true), ("<synthetic>", false), ("small", false)]
    {
        live.line(&json!({"type": "assistant", "isSidechain": is_sidechain, "message": {"model": model}}));
    }
    assert_eq!(live.story.models, ["big", "small"]);
}
