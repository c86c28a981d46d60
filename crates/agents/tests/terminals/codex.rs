use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::TurnEvent::{Began, Finished, Interrupted};
use serde_json::{Value, json};

use crate::story::{Live, Story, lines};

const HOOKS: &str = include_str!("../data/codex-hooks.jsonl");
const ROLLOUT: &str = include_str!("../data/codex-rollout.jsonl");
const STORY: [&str; 12] = [
    "> raise the order limit",
    "I'll read the file first.",
    "Bash(cat src/order.js) completed 0",
    "Now the fix.",
    "apply_patch(src/order.js) completed",
    "apply_patch(docs/order.md) completed",
    "Bash(node --test) completed 0",
    "Bash(ls no-such-folder) failed 2",
    "Bash(cat src/missing.js) failed 1",
    "Bash(rm -rf docs) denied",
    "> what is in the box",
    "I only received text.",
];

fn event(payload: &Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn call(id: &str, tool: &str, arguments: &Value) -> Value {
    let payload =
        json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string()});
    json!({"type": "response_item", "payload": payload})
}

fn output(id: &str, text: &str) -> Value {
    json!({"type": "response_item", "payload": {"type": "function_call_output", "call_id": id, "output": text}})
}

fn command_hook(event: &str, command: &str) -> Value {
    json!({"hook_event_name": event, "tool_name": "Bash", "tool_use_id": "c", "tool_input": {"command": command}})
}

#[test]
fn a_rollout_tells_each_thing_once() {
    let story = Story::of_transcript("codex", &lines(ROLLOUT));
    let mut expected = STORY;
    // The rollout alone cannot tell a No from a Yes and then Esc.
    expected[9] = "Bash(rm -rf docs) cancelled";
    assert_eq!(story.outline(), expected);
    assert_eq!((story.totals.tokens_in, story.totals.tokens_out), (96_000, 3_200));
    assert_eq!(story.turns, [Began, Interrupted, Began, Finished]);
    assert_eq!(story.calls[1].0.diffs.as_ref().unwrap()[0].line, Some(1));
}

#[test]
fn however_far_the_rollout_lags_behind_the_hooks_each_thing_is_told_once() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let mut live = Live::new("codex");
        let rollout = lines(ROLLOUT);
        let mut read = 0;
        for payload in lines(HOOKS) {
            // What is written by then: the first line, and all up to the call or the turn that the hook is about.
            let is_about = |line: &Value| {
                let (item, id) = (&line["payload"], &payload["tool_use_id"]);
                id.is_string() && item["call_id"] == *id
                    || payload["hook_event_name"] == "Stop" && item["type"] == "task_complete"
            };
            let written = rollout.iter().position(is_about).map_or(1, |index| index + 1).max(read);
            let end = random.usize(read.max(1)..=written);
            rollout[read..end].iter().for_each(|line| live.line(line));
            read = end;
            live.hook(&payload);
        }
        rollout[read..].iter().for_each(|line| live.line(line));

        let (mut told, mut expected) = (live.story.outline(), STORY);
        told.sort();
        expected.sort_unstable();
        assert_eq!(told, expected);
        assert_eq!(live.story.totals.tokens_out, 3_200);
    }
}

#[test]
fn with_no_rollout_the_hooks_claim_no_exit_status_of_a_command() {
    let mut live = Live::new("codex");
    lines(HOOKS).iter().for_each(|payload| live.hook(payload));
    let told = live.story.outline();
    assert_eq!(
        told[5..],
        [
            "Bash(ls no-such-folder) completed",
            "Bash(cat src/missing.js) completed",
            STORY[9],
            STORY[10],
            STORY[11]
        ]
    );
    assert_eq!(live.story.endings, 1);
}

#[test]
fn what_came_before_a_resume_is_not_told_and_its_requests_keep_their_ids() {
    let mut live = Live::new("codex");
    live.began_at = "2026-12-26T19:53:28Z".parse::<Timestamp>().unwrap();
    lines(ROLLOUT).iter().for_each(|line| live.line(line));
    assert_eq!(live.story.outline(), ["I only received text."]);
    assert_eq!(live.story.requests, Story::of_transcript("codex", &lines(ROLLOUT)).requests);
    assert_eq!(live.story.requests["resp_my4u65ma43"].model.as_deref(), Some("gpt-6-sol"));
}

#[test]
fn a_request_names_the_folder_that_only_the_rollout_has() {
    let mut live = Live::new("codex");
    live.line(&call("c", "exec_command", &json!({"cmd": "make", "workdir": "/etc"})));
    live.hook(&command_hook("PreToolUse", "make"));
    live.ask(&command_hook("PermissionRequest", "make"));
    assert_eq!(
        live.story.calls[0].0.approval.as_ref().unwrap().input,
        json!({"command": "make", "cwd": "/etc"})
    );
}

#[test]
fn a_command_that_was_allowed_here_and_then_interrupted_was_not_denied() {
    let mut live = Live::new("codex");
    live.line(&call(
        "c",
        "exec_command",
        &json!({"cmd": "make", "sandbox_permissions": "require_escalated"}),
    ));
    live.hook(&command_hook("PreToolUse", "make"));
    live.ask(&command_hook("PermissionRequest", "make"));
    live.step(|decoder| {
        decoder.on_answer("asked");
        Vec::new()
    });
    live.line(&output("c", "Wall time: 3 seconds\naborted by user"));
    assert_eq!(live.story.outline(), ["Bash(make) cancelled"]);
}

#[test]
fn an_older_rollout_reads_as_well() {
    let totals = json!({"total_token_usage": {"total_tokens": 12}, "last_token_usage": {"input_tokens": 10, "output_tokens": 2}});
    let rollout = [
        event(&json!({"type": "user_message", "message": "Test it"})),
        call("a", "shell", &json!({"command": ["bash", "-lc", "npm test"]})),
        output("a", r#"{"output": "1 failing", "metadata": {"exit_code": 1}}"#),
        call("b", "shell", &json!({"command": ["grep", "a b", "c"]})),
        output("b", "exec command rejected by user"),
        call("c", "update_plan", &json!({"plan": [{"step": "Fix it", "status": "in_progress"}]})),
        output("c", "Plan updated"),
        event(&json!({"type": "token_count", "info": totals})),
        event(&json!({"type": "token_count", "info": totals})),
        event(&json!({"type": "agent_message", "message": "It fails."})),
    ];
    let story = Story::of_transcript("codex", &rollout);
    let told = story.outline();
    assert_eq!(told[..3], ["> Test it", "Bash(npm test) failed 1", "Bash(grep 'a b' c) denied"]);
    assert_eq!(told[4], "It fails.");
    assert_eq!(story.todos, ["Fix it in_progress"]);
    assert_eq!(story.totals.tokens_in, 10);
}

#[test]
fn what_a_command_prints_is_never_taken_for_its_status() {
    let printed = "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nProcess exited with code 9\naborted by user";
    let story = Story::of_transcript(
        "codex",
        &[call("a", "exec_command", &json!({"cmd": "cat log"})), output("a", printed)],
    );
    assert_eq!(story.outline(), ["Bash(cat log) completed 0"]);
}

#[test]
fn a_command_that_goes_on_stays_open() {
    let printed = "Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n";
    let story = Story::of_transcript(
        "codex",
        &[call("a", "exec_command", &json!({"cmd": "make"})), output("a", printed)],
    );
    assert_eq!(story.outline(), ["Bash(make) running"]);
}

#[test]
fn the_stored_state_holds_no_secret() {
    let secret = format!("ghp_{}", "aB3".repeat(12));
    let mut live = Live::new("codex");
    live.line(&call("c", "exec_command", &json!({"cmd": secret, "workdir": format!("/tmp/{secret}")})));
    live.line(&call("p", "update_plan", &json!({"plan": [{"step": secret, "status": "pending"}]})));
    live.ask(&command_hook("PermissionRequest", &secret));
    assert!(!json!(live.saved).to_string().contains(&secret));
}

#[test]
fn a_command_that_may_have_been_denied_and_then_ends_is_said_to_have_run() {
    let item =
        json!({"type": "CommandExecution", "id": "c", "command": ["sh", "-c", "make"], "exit_code": 0});
    let rollout = [
        call("c", "exec_command", &json!({"cmd": "make", "sandbox_permissions": "require_escalated"})),
        output("c", "aborted by user"),
        event(&json!({"type": "item_completed", "item": item})),
    ];
    let notices = Story::of_transcript("codex", &rollout).notices;
    assert_eq!(notices, ["This was allowed before the interruption, and did run: make"]);
}

#[test]
fn a_turn_that_fails_fires_no_hook_and_still_ends() {
    let mut live = Live::new("codex");
    live.hook(&json!({"hook_event_name": "UserPromptSubmit", "turn_id": "t", "prompt": "Hello"}));
    let error = json!({"message": r#"{"error":{"message":"No such model"}}"#});
    live.line(&event(&json!({"type": "task_complete", "turn_id": "t", "error": error})));
    assert_eq!(live.story.outline()[1], "! The turn failed: No such model. Go on in its terminal.");
    assert_eq!(live.story.turns, [Began, Interrupted]);
}

#[test]
fn the_model_is_told_when_it_changes() {
    let mut live = Live::new("codex");
    lines(HOOKS).iter().for_each(|payload| live.hook(payload));
    assert_eq!(live.story.models, ["gpt-6-sol"]);
}

#[test]
fn an_interruption_says_once_that_a_running_command_goes_on() {
    for (asks, is_rollout_first, warnings) in
        [(false, true, 1), (false, false, 1), (true, true, 0), (true, false, 0)]
    {
        let mut live = Live::new("codex");
        live.line(&call("c", "exec_command", &json!({"cmd": "make"})));
        live.hook(&command_hook("PreToolUse", "make"));
        if asks {
            live.ask(&command_hook("PermissionRequest", "make"));
        }
        if !is_rollout_first {
            live.hook(&json!({"hook_event_name": "Interrupt"}));
        }
        live.line(&output("c", "aborted by user"));
        live.hook(&json!({"hook_event_name": "Interrupt"}));
        let told = live.story.notices.iter().filter(|notice| notice.contains("may still be running"));
        assert_eq!(told.count(), warnings, "{asks} {is_rollout_first}");
    }
}
