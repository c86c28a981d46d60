use serde_json::{Value, json};

use crate::story::Story;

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
