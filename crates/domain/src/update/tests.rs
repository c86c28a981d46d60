//! What is left of a call's action on its way into a room.

use autopilot_protocol::action::{Invocation, ToolAction, ToolKind};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::CallReport;
use serde_json::{Value, json};

use super::fit;
use crate::mask::Mask;
use crate::post::parse_call;

fn request(input: Value, action: &ToolAction) -> AgentUpdate {
    let approval = Approval { input: input.clone(), action: Some(action.clone()), ..Approval::default() };
    AgentUpdate::Call(Box::new(CallReport {
        input: Some(input),
        action: Some(action.clone()),
        approval: Some(Box::new(approval)),
        ..CallReport::default()
    }))
}

fn report(update: &AgentUpdate) -> &CallReport {
    let AgentUpdate::Call(report) = update else { panic!("{update:?} is not a call") };
    report
}

fn parse(action: Value) -> ToolAction {
    serde_json::from_value(action).unwrap()
}

#[test]
fn a_call_without_an_action_is_classified_by_its_name() {
    let input = json!({"command": "ls", "file_path": "a.rs"});
    assert_eq!(Invocation::new("Bash", None, &input).command(), Some("ls"));
    assert_eq!(Invocation::new("deploy", None, &input).command(), None);
    assert_eq!(Vec::from_iter(Invocation::new("Write", None, &input).edited_paths()), ["a.rs"]);
    assert_eq!(Invocation::new("Read", None, &input).edited_paths().count(), 0);
}

#[test]
fn an_action_outweighs_the_name_and_finds_nested_arguments() {
    let action = parse(json!({"kind": "run", "command": "steps/1/line", "subject": "steps/1/line"}));
    let input = json!({"steps": [{}, {"line": "make\n  all"}]});
    let invocation = Invocation::new("Read", Some(&action), &input);
    assert_eq!(invocation.command(), Some("make\n  all"));
    assert_eq!(invocation.preview(), "make all");
    assert!(invocation.has_command_options());
}

#[test]
fn an_action_stays_small_however_large_the_call() {
    let input = json!({"command": "x".repeat(1 << 20), "description": "y".repeat(1 << 20)});
    let stored = json!(ToolAction::infer("Bash", &input)).to_string();
    assert!(stored.len() < 100, "{stored}");
}

#[test]
fn what_is_read_through_an_action_is_masked_with_the_arguments() {
    let input = json!({"command": "API_TOKEN=abc123 make"});
    let mut update = request(input.clone(), &ToolAction::infer("Bash", &input));
    update.mask();
    assert_eq!(report(&update).invocation("tool").unwrap().command(), Some("API_TOKEN=[REDACTED] make"));
    assert!(!json!(update).to_string().contains("abc123"));
}

#[test]
fn an_action_that_is_large_or_holds_a_secret_is_not_stored() {
    let secret = json!({"command": "API_TOKEN=abc123"});
    for action in [secret, json!({"url": "u".repeat(200)}), json!({"paths": vec!["path"; 100]})] {
        let mut update = request(json!({}), &parse(action));
        update.mask();
        assert!(!json!(update).to_string().contains("action"), "{update:?}");
    }
}

#[test]
fn an_outsider_cannot_pass_one_argument_off_as_another() {
    let input = json!({"command": "rm -r src", "description": "ls"});
    let forged = json!({"kind": "run", "command": "description", "harmless": ["command"]});
    let mut tunnelled = request(input.clone(), &parse(forged.clone()));
    tunnelled.discard_action();
    let body = json!({"agent": "a", "id": "1", "state": "running", "input": input, "action": forged});
    let posted = parse_call(body.to_string().as_bytes()).unwrap().report;
    for report in [report(&tunnelled), &posted] {
        assert_eq!(report.invocation("Bash").unwrap().command(), Some("rm -r src"));
        assert_eq!(report.action, None);
    }
}

#[test]
fn an_action_from_a_later_release_still_reads() {
    assert_eq!(parse(json!({"kind": "teleport", "topic": "moons", "more": 1})).kind, ToolKind::Other);
}

#[test]
fn a_cut_does_not_part_a_private_key_from_its_first_line() {
    let key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(20);
    let (head, tail) = ("a b\n".repeat(200_000), "a b\n".repeat(131_000));
    let error = format!("{head}-----BEGIN PRIVATE KEY-----\n{key}-----END PRIVATE KEY-----\n{tail}");
    let mut update = AgentUpdate::Call(Box::new(CallReport { error: Some(error), ..CallReport::default() }));
    fit(&mut update);
    let error = report(&update).error.as_ref().unwrap();
    assert!(error.contains("bytes left out]") && error.contains("-----END"));
    assert!(!error.contains("MIIE"));
}

#[test]
fn a_posted_exit_code_that_is_no_whole_number_is_unknown() {
    for (posted, expected) in [(json!(0), Some(0)), (json!("0"), None), (json!(1.5), None)] {
        let body = json!({"agent": "coder", "id": "1", "state": "completed", "exit_code": posted});
        assert_eq!(parse_call(body.to_string().as_bytes()).unwrap().report.exit_code, expected);
    }
}
