use autopilot_agents::programs;
use autopilot_protocol::agent::TurnEvent::{Began, Finished, Interrupted, Ready};
use serde_json::{Value, json};

use crate::story::{Live, Story, lines};

const EVENTS: &str = include_str!("../data/opencode-plugin.jsonl");
const EXPORT: &str = include_str!("../data/opencode-export.json");
const STORY: [&str; 12] = [
    "> raise the stock limit",
    "I'll read the file first.",
    "read(src/stock.js) completed",
    "Now the fix.",
    "edit(src/stock.js) completed",
    "write(docs/stock.md) completed",
    "bash(node --test) completed 0",
    "bash(ls no-such-folder) failed 2",
    "read(src/missing.js) failed",
    "bash(rm -rf docs) denied",
    "> what is in the box",
    "I only received text.",
];

fn assert_spent_all(story: &Story) {
    assert_eq!((story.totals.tokens_in, story.totals.tokens_out), (96_000, 3_200));
    assert_eq!(format!("{:.3}", story.totals.cost_usd.unwrap()), "0.336");
}

fn request(permission: &str, args: &Value) -> Value {
    json!({
        "type": "permission.asked", "call": {"tool": "bash", "args": args},
        "properties": {"id": "p", "sessionID": "s", "permission": permission, "patterns": ["/etc/*"], "tool": {"callID": "c"}},
    })
}

#[test]
fn an_export_tells_each_thing_once() {
    let history = programs::find("opencode").unwrap().history().unwrap();
    let story =
        Story::of_transcript("opencode", &history.split(&mut serde_json::from_str(EXPORT).unwrap()).unwrap());
    assert_eq!(story.outline(), STORY);
    assert_spent_all(&story);
    assert_eq!(story.turns, [Began, Interrupted, Began, Finished]);
}

#[test]
fn the_events_tell_the_same_story() {
    let mut live = Live::new("opencode");
    lines(EVENTS).iter().for_each(|event| live.hook(event));
    assert_eq!(live.story.outline(), STORY);
    assert_spent_all(&live.story);
    assert_eq!(live.story.turns, [Ready, Began, Interrupted, Began, Finished]);
}

#[test]
fn a_call_that_is_said_to_run_after_it_asked_still_waits() {
    let mut live = Live::new("opencode");
    let args = json!({"command": "ls", "workdir": "src"});
    live.ask(&request("bash", &args));
    let part =
        json!({"type": "tool", "tool": "bash", "callID": "c", "state": {"status": "running", "input": args}});
    live.hook(&json!({"type": "message.part.updated", "properties": {"part": part}}));
    assert_eq!(live.story.outline(), ["bash(ls) awaiting approval"]);
    assert_eq!(live.story.calls[0].0.input, Some(json!({"command": "ls", "cwd": "src"})));
}

#[test]
fn a_request_for_another_folder_is_more_than_its_command() {
    let mut live = Live::new("opencode");
    live.ask(&request("external_directory", &json!({"command": "ls"})));
    assert!(live.story.calls[0].0.invocation("bash").unwrap().has_command_options());
}

#[test]
fn the_copy_of_a_request_in_a_fork_is_the_same_request() {
    let mut live = Live::new("opencode");
    for id in ["original", "copy"] {
        let info = json!({"id": id, "role": "assistant", "modelID": "big", "time": {"created": 5}});
        let part =
            json!({"id": id, "messageID": id, "type": "step-finish", "tokens": {"input": 9}, "cost": 1});
        live.hook(&json!({"type": "message.updated", "properties": {"info": info}}));
        live.hook(&json!({"type": "message.part.updated", "properties": {"part": part}}));
    }
    assert_eq!((live.story.totals.tokens_in, live.story.totals.cost_usd), (9, Some(1.0)));
}

#[test]
fn a_prompt_begins_its_turn_unless_a_fork_has_copied_it() {
    for (written_at, turns) in [(6, &[Ready, Began][..]), (4, &[Ready])] {
        let mut live = Live::new("opencode");
        live.hook(&json!({"type": "session.created", "properties": {"info": {"time": {"created": 5}}}}));
        let info = json!({"id": "m", "role": "user", "time": {"created": written_at}});
        live.hook(&json!({"type": "message.updated", "properties": {"info": info}}));
        let part = json!({"type": "text", "messageID": "m", "text": "Sweep"});
        live.hook(&json!({"type": "message.part.updated", "properties": {"part": part}}));
        assert_eq!(live.story.turns, turns);
    }
}

#[test]
fn the_model_is_told_when_it_changes() {
    let mut live = Live::new("opencode");
    lines(EVENTS).iter().for_each(|event| live.hook(event));
    assert_eq!(live.story.models, ["mock/big"]);
}
