use autopilot_backends::supervisor::Decoder;
use autopilot_model::conversation::Conversation;
use autopilot_model::thread::Body;
use serde_json::{Value, json};

/// Each entry in a word or two, after these events.
fn outline(events: &[(&str, Value)]) -> Vec<String> {
    let mut decoder = Decoder::default();
    let mut conversation = Conversation::default();
    for (name, payload) in events {
        let ops = decoder.event(name, None, &json!({"payload": payload}).to_string());
        // Whatever is applied twice must count once.
        conversation.extend([ops.clone(), ops].concat());
    }
    let entries = conversation.thread.entries().iter().map(|entry| match &entry.body {
        Body::Said(said) => said.chat_message.text.clone(),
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
    assert_eq!(outline(&events), ["c outcome lost", "Run cancelled.", "c running"]);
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

#[test]
fn a_workers_summary_does_not_erase_its_failure() {
    let failed =
        ("worker_complete", json!({"run_id": 1, "job_id": 1, "status": "failed", "error": "no disk"}));
    let summary = ("worker_summary_ready", json!({"run_id": 1, "job_id": 1, "summary": "It tried."}));
    assert_eq!(outline(&[failed, summary]), ["Worker 1 failed: no disk", "It tried."]);
}

#[test]
fn a_secret_that_spans_the_tokens_of_a_cancelled_reply_is_masked() {
    let token = |text: &str| ("supervisor_token", json!({"run_id": 1, "token": text}));
    assert_eq!(outline(&[token("Use API_TOK"), token("EN=abc"), cancel(1)])[0], "Use API_TOKEN=[REDACTED]");
}

#[test]
fn only_a_runs_own_stream_gives_its_answer() {
    let deferred = ("supervisor_deferred", json!({"run_id": 1}));
    let closing = json!({
        "run_id": 1, "status": "success", "result": "Another run's.",
        "finished_at": "2026-01-01T00:00:00",
    });
    let own = json!({"run_id": 1, "status": "success", "result": "Its own."});
    let events = [deferred, ("supervisor_complete", closing), ("supervisor_complete", own)];
    assert_eq!(outline(&events), ["The run moved to the background.", "Its own."]);
}
