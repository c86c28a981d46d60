//! `ask` against a Supervisor whose runs go wrong.

use std::collections::HashMap;

use axum::http::{StatusCode, Uri};
use serde_json::{Value, json};

use crate::support::{Ran, User, serve};

const CHAT: &str = "/api/jarvis/chat";
const CONNECTED: &str = "event: connected\ndata: {\"run_id\": 7}\n\n";

fn event(name: &str, payload: &Value) -> String {
    format!("event: {name}\ndata: {}\n\n", json!({"payload": payload}))
}

/// The start of run 7, with some text streamed, and then `rest`.
fn chat(rest: &str) -> (&'static str, Vec<u8>) {
    let token = event("supervisor_token", &json!({"token": "Let me look"}));
    (CHAT, format!("{CONNECTED}{token}{rest}").into())
}

fn answer(text: &str) -> String {
    event("supervisor_complete", &json!({"status": "success", "result": text}))
}

/// Asks a Supervisor that gives these bodies at these paths.
fn ask(bodies: &[(&'static str, Vec<u8>)], flags: &[&str]) -> Ran {
    let mut all = HashMap::from([
        ("/api/jarvis/history", br#"{"total": 0}"#.to_vec()),
        ("/api/users/me", b"{}".to_vec()),
        ("/api/jarvis/runs/active", b"null".to_vec()),
    ]);
    all.extend(bodies.iter().cloned());
    let url = serve(axum::Router::new().fallback(async move |uri: Uri| {
        let body = all.get(uri.path()).ok_or(StatusCode::NOT_FOUND)?.clone();
        let kind = if body.starts_with(b"event:") { "text/event-stream" } else { "text/html" };
        Ok::<_, StatusCode>(([("content-type", kind)], body))
    }));
    User::new().run(&[&["ask", "Well?", "--url", &url, "--key", "k"], flags].concat())
}

#[test]
fn a_run_that_ends_early_fails_whatever_it_streamed() {
    ask(&[chat(&event("error", &json!({"message": "the model broke"})))], &[])
        .assert_fails(1, &["the model broke"]);
    ask(&[chat(&event("supervisor_complete", &json!({"status": "cancelled"})))], &[])
        .assert_fails(1, &["cancelled"]);
    let unannounced = [
        chat(""),
        ("/api/stream/runs/7", event("run_updated", &json!({"status": "failed"})).into()),
        ("/api/jarvis/runs/7", r#"{"status": "failed", "error": "the server restarted"}"#.into()),
    ];
    ask(&unannounced, &[]).assert_fails(1, &["the server restarted"]);
}

#[test]
fn the_answer_of_the_run_that_was_waited_for_is_not_printed() {
    let bodies = [
        ("/api/jarvis/runs/active", r#"{"run_id": 6}"#.into()),
        ("/api/jarvis/runs/6", r#"{"status": "success"}"#.into()),
        ("/api/stream/runs/6", answer("Somebody else's").into()),
        (CHAT, format!("{CONNECTED}{}", event("error", &json!({"message": "the model broke"}))).into()),
    ];
    let ran = ask(&bodies, &[]);
    ran.assert_fails(1, &["waiting for run 6", "the model broke"]);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_stream_that_drops_after_the_reply_is_resumed_for_its_workers() {
    let call = json!({"job_id": 1, "tool_call_id": "w", "tool_name": "df"});
    let bodies = [
        chat(&(event("worker_tool_started", &call) + &answer("On it"))),
        ("/api/stream/runs/7", event("worker_tool_completed", &call).into()),
        ("/api/jarvis/runs/7", r#"{"status": "success"}"#.into()),
    ];
    assert_eq!(ask(&bodies, &["--json"]).json()["threads"][0]["entries"][0]["state"], "completed");
}

#[test]
fn frames_with_bad_bytes_or_no_name_are_counted_and_the_stream_goes_on() {
    let body = [
        &chat("").1[..],
        b"event: supervisor_token\ndata: \xff\xfe\n\ndata: nameless\n\n",
        answer("Done").as_bytes(),
    ]
    .concat();
    let ran = ask(&[(CHAT, body)], &[]);
    assert_eq!(ran.stdout.trim(), "Done");
    assert!(ran.stderr.contains("Frame 2 not understood"), "{}", ran.stderr);
}

#[test]
fn a_proxys_page_is_taken_for_neither_a_run_nor_a_kind_of_backend() {
    ask(&[(CHAT, "<html>Sign in</html>".into())], &[]).assert_fails(1, &["something unexpected"]);
    let url = serve(
        axum::Router::new().fallback(async || (StatusCode::TOO_MANY_REQUESTS, "<html>Slow down</html>")),
    );
    User::new().run(&["ask", "Well?", "--url", &url, "--key", "k"]).assert_fails(1, &["rate limit"]);
}
