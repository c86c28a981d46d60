use autopilot_model::conversation::Conversation;
use autopilot_model::thread::Body;
use autopilot_protocol::supervisor::Decoder;
use serde_json::{Value, json};

/// Each entry in a word or two, after these events.
fn outline(events: &[(&str, Value)]) -> Vec<String> {
    let (mut decoder, mut conversation) = (Decoder::default(), Conversation::default());
    for (name, payload) in events {
        let ops = decoder.event(name, None, &json!({"payload": payload}).to_string());
        // Whatever is applied twice must count once.
        conversation.extend([ops.clone(), ops].concat());
    }
    let entries = conversation.thread.entries().iter().map(|entry| match &entry.body {
        Body::Said(said) => said.utterance.text.clone(),
        Body::Call(call) => format!(
            "{} {}{}",
            call.id,
            call.state().describe(),
            call.logs().map(|line| format!(" [{}]", line.message)).collect::<String>()
        ),
    });
    entries.collect()
}

fn tool(stage: &'static str, run: u64) -> (&'static str, Value) {
    (stage, json!({"run_id": run, "tool_call_id": "c", "tool_name": "t", "message": "half way"}))
}

fn cancel(run: u64) -> (&'static str, Value) {
    ("supervisor_complete", json!({"run_id": run, "status": "cancelled"}))
}

#[test]
fn a_cancel_closes_open_calls_of_its_own_run_only() {
    let events = [tool("supervisor_tool_started", 1), tool("supervisor_tool_started", 2), cancel(1)];
    assert_eq!(outline(&events), ["c cancelled", "Run cancelled.", "c running"]);
}

#[test]
fn a_late_outcome_replaces_a_cancellation_and_may_precede_its_start() {
    assert_eq!(
        outline(&[tool("supervisor_tool_started", 1), cancel(1), tool("supervisor_tool_completed", 1)])[0],
        "c completed"
    );
    assert_eq!(
        outline(&[
            tool("supervisor_tool_failed", 1),
            tool("supervisor_tool_started", 1),
            tool("supervisor_tool_completed", 1)
        ]),
        ["c failed"]
    );
}

#[test]
fn progress_becomes_the_log() {
    assert_eq!(
        outline(&[tool("supervisor_tool_started", 1), tool("supervisor_tool_progress", 1)]),
        ["c running [half way]"]
    );
}

#[test]
fn the_final_answer_replaces_the_tokens_and_follows_the_cards() {
    let token = |text: &str| ("supervisor_token", json!({"run_id": 1, "token": text}));
    let mut events = vec![token("Let me "), token("check."), tool("supervisor_tool_completed", 1)];
    assert_eq!(outline(&events), ["c completed", "Let me check."]);
    events.extend([
        (
            "supervisor_complete",
            json!({"run_id": 1, "status": "success", "result": "Done.", "duration_ms": 5}),
        ),
        token("late"),
    ]);
    assert_eq!(outline(&events), ["c completed", "Done."]);
}
