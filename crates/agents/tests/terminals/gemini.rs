use autopilot_agents::programs;
use autopilot_agents::remote::Errand;
use autopilot_protocol::agent::TurnEvent::{Began, Finished, Interrupted, Ready};
use serde_json::{Value, json};

use crate::story::{Live, Story, lines};

const HOOKS: &str = include_str!("../data/gemini-hooks.jsonl");
const CHAT: &str = include_str!("../data/gemini-session.jsonl");
const STORY: [&str; 12] = [
    "> raise the user limit",
    "I'll read the file first.",
    "read_file(src/user.js) completed",
    "Now the fix.",
    "replace(src/user.js) completed",
    "write_file(docs/user.md) completed",
    "run_shell_command(node --test) completed 0",
    "run_shell_command(ls no-such-folder) failed 2",
    "read_file(src/missing.js) failed",
    "run_shell_command(rm -rf docs) denied",
    "> what is in the box",
    "I only received text.",
];

fn command_hook(event: &str, command: &str, output: &str) -> Value {
    json!({
        "hook_event_name": event, "tool_name": "run_shell_command", "tool_input": {"command": command},
        "tool_response": {"llmContent": output},
    })
}

#[test]
fn a_chat_file_tells_each_thing_once() {
    let story = Story::of_transcript("gemini", &lines(CHAT));
    assert_eq!(story.outline(), STORY);
    assert_eq!((story.totals.tokens_in, story.totals.tokens_out), (96_000, 3_200));
    assert_eq!(story.turns.last(), Some(&Finished));
    assert_eq!(
        story.calls[4].0.error.as_deref(),
        Some("Exit code 2\nls: cannot access 'no-such-folder': No such file or directory")
    );
}

#[test]
fn the_hooks_and_the_chat_file_together_tell_the_same_story() {
    let hooks = programs::find("gemini").unwrap().hooks().unwrap();
    let mut live = Live::new("gemini");
    let mut chat = lines(CHAT).into_iter().peekable();
    for payload in lines(HOOKS) {
        let at = hooks.event(&payload).unwrap().at;
        while let Some(line) = chat.next_if(|line| hooks.written_at(line) <= at) {
            live.line(&line);
        }
        live.hook(&payload);
    }
    assert_eq!(live.story.outline(), STORY);
    assert_eq!(live.story.totals.tokens_out, 3_200);
    assert_eq!(live.story.turns, [Ready, Began, Interrupted, Began, Finished]);
    assert_eq!(live.story.endings, 1);
}

#[test]
fn with_no_chat_file_a_call_that_no_hook_ends_has_lost_its_outcome() {
    let mut live = Live::new("gemini");
    lines(HOOKS).iter().for_each(|payload| live.hook(payload));
    assert_eq!(
        live.story.outline()[7..],
        ["run_shell_command(rm -rf docs) outcome lost", STORY[10], STORY[11]]
    );
}

#[test]
fn a_dialog_and_an_end_find_their_call_among_several() {
    let mut live = Live::new("gemini");
    for command in ["make a", "make b", "make c"] {
        live.hook(&command_hook("BeforeTool", command, ""));
    }
    live.hook(&json!({"hook_event_name": "Notification", "notification_type": "ToolPermission", "details": {"command": "make a"}}));
    live.hook(&command_hook("AfterTool", "make b", "Output: (empty)\nProcess Group PGID: 1"));
    let states = ["a) awaiting approval", "b) completed 0", "c) running"];
    assert_eq!(live.story.outline(), states.map(|state| format!("run_shell_command(make {state}")));
}

#[test]
fn only_a_command_that_ran_to_its_end_has_an_exit_status() {
    for (output, state) in [
        ("Output: Exit Code: 5\nand more\nProcess Group PGID: 1", "completed 0"),
        ("Output: a\nExit Code: 1\nBackground PIDs: 4\nProcess Group PGID: 1", "failed 1"),
        ("Output: a\nSignal: 9\nProcess Group PGID: 1", "failed"),
        (
            "Command: make\nOutput: a\nError: (none)\nExit Code: 3\nSignal: (none)\nBackground PIDs: (none)",
            "failed 3",
        ),
        ("Command moved to background (PID: 7). Output hidden.", "completed"),
        ("Command is running in background. PID: 7. Initial output:\nOutput: a", "completed"),
        ("Command was cancelled by user before it could complete.", "cancelled"),
    ] {
        let mut live = Live::new("gemini");
        live.hook(&command_hook("BeforeTool", "make", ""));
        live.hook(&command_hook("AfterTool", "make", output));
        assert_eq!(live.story.outline(), [format!("run_shell_command(make) {state}")], "{output}");
    }
}

#[test]
fn a_long_chat_that_is_written_again_is_not_told_again() {
    let message = |number: u32| {
        let at = format!("2027-01-01T00:{:02}:{:02}Z", number / 60, number % 60);
        json!({"id": number.to_string(), "timestamp": at, "type": "gemini", "content": "Yes", "tokens": {"output": 1}})
    };
    let story = Story::of_transcript("gemini", &Vec::from_iter((0..100).chain(0..100).map(message)));
    assert_eq!(story.totals.tokens_out, 100);
}

#[test]
fn a_command_that_dies_after_the_chat_file_has_the_interruption_has_one_card() {
    let mut live = Live::new("gemini");
    live.hook(&command_hook("BeforeTool", "make", ""));
    live.line(&json!({"id": "1", "type": "info", "content": "Request cancelled."}));
    live.hook(&command_hook("AfterTool", "make", "Command was cancelled by user before it could complete."));
    assert_eq!(live.story.outline(), ["run_shell_command(make) cancelled"]);
}

#[test]
fn an_error_of_the_api_is_told_as_its_sentence() {
    let error =
        json!({"id": "1", "type": "error", "content": r#"[API Error: {"error":{"message":"No quota"}}]"#});
    assert_eq!(Story::of_transcript("gemini", &[error]).outline(), ["! No quota"]);
}

#[test]
fn the_files_of_a_read_of_many_are_named_as_paths() {
    let mut live = Live::new("gemini");
    let input = json!({"include": [".env", "src"]});
    live.hook(&json!({"hook_event_name": "BeforeTool", "tool_name": "read_many_files", "tool_input": input}));
    assert_eq!(live.story.calls[0].0.input, Some(json!({"paths": [".env", "src"]})));
}

#[test]
fn only_a_result_that_the_model_will_read_carries_a_message() {
    let remote = programs::find("gemini").unwrap().hooks().unwrap().remote();
    let responses = [
        json!({"llmContent": "Output: no\nExit Code: 1"}),
        json!({"llmContent": "Command was cancelled by user before it could complete."}),
        json!({"error": {"message": "No such folder"}}),
    ];
    let carries = responses.map(|response| {
        let payload = json!({"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_response": response});
        remote.hook_output(&payload, Errand::Message("Sweep")).is_some()
    });
    assert_eq!(carries, [true, false, false]);
}

#[test]
fn any_hook_may_be_a_subagents_while_one_runs() {
    let mut decoder = programs::find("gemini").unwrap().hooks().unwrap().decoder(&serde_json::Map::new());
    let may_be = ["BeforeTool", "AfterTool"].map(|event| {
        decoder.on_hook(&json!({"hook_event_name": event, "tool_name": "invoke_agent"}), None);
        decoder.may_hear_subagent()
    });
    assert_eq!(may_be, [true, false]);
}

#[test]
fn the_model_is_told_when_it_changes() {
    let mut live = Live::new("gemini");
    for (id, model) in [("1", "big"), ("2", "big"), ("3", "small")] {
        live.line(&json!({"id": id, "type": "gemini", "model": model}));
    }
    assert_eq!(live.story.models, ["big", "small"]);
}
