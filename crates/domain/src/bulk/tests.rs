use autopilot_protocol::agent::AgentUpdate;
use serde_json::{Value, json};

use super::*;
use crate::mask::Mask;
use crate::post::{parse_call, parse_event};

const SECRET: &str = "hunter2-Xq81-vv0Pz";

fn zeros() -> Value {
    vec![0; VALUE_LIMIT].into()
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    const TEXTS: [&str; 6] =
        ["--password", SECRET, "DB_PASSWORD", "a \"b\" \\", "[{,", "token=abc123XYZ789qrs"];
    const NAMES: [&str; 5] = ["password", "name", "value", "size", "Authorization"];
    match random.usize(..if depth == 0 { 2 } else { 5 }) {
        0 => json!(TEXTS[random.usize(..TEXTS.len())]),
        1 => json!(random.i32(..)),
        2 | 3 => (0..random.usize(..12)).map(|_| random_value(random, depth - 1)).collect(),
        _ => {
            let names: Vec<_> = NAMES.into_iter().filter(|_| random.bool()).collect();
            names.into_iter().map(|name| (name, random_value(random, depth - 1))).collect()
        }
    }
}

#[test]
fn masking_text_gives_what_masking_its_tree_does() {
    let mut random = fastrand::Rng::with_seed(22);
    let mut masked_count = 0;
    for _ in 0..200 {
        let mut value = json!([random_value(&mut random, 4)]);
        let text = serde_json::to_string_pretty(&value).unwrap();
        value.mask();
        masked_count += usize::from(value.to_string().matches(SECRET).count() < text.matches(SECRET).count());
        assert_eq!(mask_text(&text).unwrap(), value.to_string());
    }
    assert!(masked_count > 20, "{masked_count}");
}

#[test]
fn a_large_field_has_a_small_stand_in_and_comes_back_whole_and_masked() {
    let mut result = json!({"rows": zeros(), "password": SECRET});
    let body = json!({"agent": "a", "id": "c", "state": "completed", "result": result}).to_string();

    let (lean, bulk) = Bulk::split(body.as_bytes()).unwrap();
    let report = parse_call(&lean).unwrap().report;
    let frame = bulk.restore_in(json!({"type": "tool_call", "call": report}).to_string()).unwrap();

    assert!(lean.len() < 2 * EXCERPT_BYTES);
    assert!(!frame.contains(SECRET));
    result.mask();
    assert_eq!(serde_json::from_str::<Value>(&frame).unwrap()["call"]["result"], result);
}

#[test]
fn a_large_event_keeps_its_status_and_reads_as_a_record() {
    let data = json!({"rows": zeros(), "status": "idle"});
    let body = json!({"agent": "a", "event_type": "status_change", "data": data}).to_string();
    assert!(parse_event(&Bulk::split(body.as_bytes()).unwrap().0).unwrap().ends_run());

    let event = json!({"id": "1", "room_id": "r", "agent": "a", "event_type": "t", "data": data, "created_at": "2026-01-01T00:00:00Z"});
    let record = read_record(&json!({"type": "agent_event", "event": event}).to_string()).unwrap();
    let Record::AgentEvent { event } = record else { panic!("{record:?}") };
    assert_eq!(event.data["rows"], zeros().to_string());
}

#[test]
fn a_large_result_from_a_tunnel_becomes_its_text() {
    let frame = json!({"type": "reports", "first": 1, "reports": ["text_end", {"call": {"id": "c", "result": zeros()}}]});
    let Up::Reports { reports, .. } = read_tunnel_frame(&frame.to_string()).unwrap() else { panic!() };
    let AgentUpdate::Call(call) = &reports[1] else { panic!("{reports:?}") };
    assert_eq!(call.result, Some(json!(zeros().to_string())));
}

#[test]
fn a_large_body_is_refused_for_what_a_small_one_is() {
    let deep = format!("{{\"a\":{}{}{}}}", "[".repeat(70), zeros(), "]".repeat(70));
    let cut_short = format!("{{\"a\":{}", zeros());
    for (body, words) in [(deep, "64 levels"), (cut_short, "EOF"), (zeros().to_string(), "JSON object")] {
        let refusal = Bulk::split(body.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
