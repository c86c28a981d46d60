//! Files of all four programs that were cut, damaged or rewritten by another tool.

use std::io::Read;

use autopilot_backends::recording::Reader;
use autopilot_protocol::recording::Masking;
use serde_json::{Value, json};

use super::{file, reply, story, user};
use crate::replay::replay;

/// For each program, a header, a prompt with `words`, and a line of a type that it does not write.
fn sessions(words: &str) -> [[Value; 3]; 4] {
    [
        [json!({"type": "mode", "sessionId": "s"}), user(words), json!({"type": "hologram"})],
        [
            json!({"type": "session_meta", "payload": {"id": "s"}}),
            json!({"type": "event_msg", "payload": {"type": "user_message", "message": words}}),
            json!({"type": "hologram", "payload": {}}),
        ],
        [
            json!({"sessionId": "s", "projectHash": "p"}),
            json!({"id": "1", "type": "user", "content": words}),
            json!({"id": "2", "type": "hologram"}),
        ],
        [
            json!({"info": {"id": "s"}, "messages": []}),
            json!({"info": {"role": "user"}, "parts": [{"type": "text", "text": words}]}),
            json!({"info": {"role": "hologram"}}),
        ],
    ]
}

#[test]
fn a_bad_line_costs_that_line_and_is_counted_and_half_a_character_costs_nothing() {
    for [header, prompt, unknown] in sessions("Cut HALF") {
        let prompt = prompt.to_string().replace("HALF", r"\ud83e");
        let ran = replay(format!("{header}\n{}\n{unknown}\n7\n\0\0{prompt}\n", &prompt[..20]).as_bytes());
        assert_eq!(story(&ran.json()), ["user Cut \u{fffd}"], "{header}");
        ran.assert_fails(0, &["Line 2 is not whole JSON", "malformed or unknown: 2 of"]);
    }
}

#[test]
fn half_a_character_in_the_arguments_that_codex_quotes_spoils_no_call() {
    let arguments = r#"{"cmd": "echo \ud83e"}"#;
    let call =
        json!({"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": arguments});
    let state = replay(json!({"type": "response_item", "payload": call}).to_string().as_bytes()).json();
    assert_eq!(state["threads"][0]["entries"][0]["input"]["command"], "echo \u{fffd}");
}

#[test]
fn a_line_that_is_too_long_costs_only_that_line() {
    let mut long = Vec::new();
    std::io::repeat(b'x').take(65 << 20).read_to_end(&mut long).unwrap();
    let lines = file(&[user("Go"), reply("Done.")]);
    let (first, last) = lines.split_once('\n').unwrap();
    let mut reader = Reader::new(Masking::On);
    reader.feed(format!("{first}\n").as_bytes()).unwrap();
    reader.feed(&long).unwrap();
    let rest = reader.feed(format!("\n{last}").as_bytes()).unwrap();
    assert!(format!("{:?}", rest.threads[0].ops).contains("Done."));
    assert_eq!(reader.finish().unwrap().warnings, ["Line 2 is not whole JSON and was left out."]);
}

#[test]
fn lines_that_were_gathered_into_an_array_read_the_same() {
    for [header, prompt, _] in sessions("Go") {
        let ran = replay(format!("{:#}", json!([header, prompt])).as_bytes());
        assert_eq!((story(&ran.json()), ran.stderr), (vec!["user Go".to_owned()], String::new()));
    }
}

#[test]
fn a_whole_number_may_have_a_point_or_quotes() {
    let time = json!({"start": 1000.0, "end": "1488"});
    let state =
        json!({"status": "completed", "input": {"command": "make"}, "metadata": {"exit": "2"}, "time": time});
    let part = json!({"type": "tool", "tool": "bash", "callID": "c", "state": state});
    let export = json!({"info": {"id": "s"}, "messages": [{"info": {"role": "assistant"}, "parts": [part]}]});
    let call = replay(export.to_string().as_bytes()).json()["threads"][0]["entries"][0].take();
    assert_eq!((&call["state"], &call["duration_ms"]), (&json!("failed"), &json!(488)));
}
