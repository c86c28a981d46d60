use autopilot_protocol::Timestamp;
use autopilot_protocol::action::ToolKind;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState};
use serde_json::{Value, json};

use super::Decoder;

fn report(decoder: &mut Decoder, method: &str, params: &Value) -> CallReport {
    let updates = decoder.received(&json!({"id": 0, "method": method, "params": params}));
    match updates.as_slice() {
        [AgentUpdate::Call(report)] => (**report).clone(),
        other => panic!("expected one call, got {other:?}"),
    }
}

fn update(decoder: &mut Decoder, mut call: Value) -> CallReport {
    call["sessionUpdate"] = "tool_call_update".into();
    call["toolCallId"] = "1".into();
    report(decoder, "session/update", &json!({"update": call}))
}

#[test]
fn an_action_follows_arguments_that_come_after_the_name() {
    let mut decoder = Decoder::new("test", false);
    let stub = update(&mut decoder, json!({"kind": "execute", "rawInput": {}}));
    assert_eq!(stub.action.map(|action| action.kind), Some(ToolKind::Run));

    let filled = update(&mut decoder, json!({"rawInput": {"command": "make"}}));
    assert_eq!(filled.name, None);
    assert_eq!(filled.invocation("unnamed").unwrap().command(), Some("make"));

    let asked = report(&mut decoder, "session/request_permission", &json!({"toolCall": {"toolCallId": "1"}}));
    assert_eq!(asked.approval.unwrap().invocation("unnamed").command(), Some("make"));
}

#[test]
fn a_request_that_quotes_its_command_for_the_shell_shows_the_command_itself() {
    let command = "rm 'a b' $HOME";
    for (asked, shown) in [(r#""rm 'a b' "'$HOME'"#, command), ("'rm other'", "'rm other'")] {
        let mut decoder = Decoder::new("test", false);
        update(&mut decoder, json!({"kind": "execute", "rawInput": {"command": command}}));
        let call = json!({"toolCallId": "1", "rawInput": {"command": asked}});
        let request = report(&mut decoder, "session/request_permission", &json!({"toolCall": call}));
        assert_eq!(request.approval.unwrap().invocation("unnamed").command(), Some(shown));
    }
}

#[test]
fn a_command_that_a_stop_has_killed_is_cancelled_whatever_the_agent_calls_it() {
    for (output, state) in
        [(json!(null), CallState::Cancelled), (json!({"exit_code": 0}), CallState::Completed)]
    {
        let mut decoder = Decoder::new("test", false);
        update(
            &mut decoder,
            json!({"kind": "execute", "status": "in_progress", "rawInput": {"command": "make"}}),
        );
        decoder.sent(&json!({"method": "session/cancel"}), Timestamp(0));
        let ended = update(&mut decoder, json!({"status": "completed", "rawOutput": output}));
        assert_eq!(ended.state, Some(state));
    }
}

#[test]
fn a_dialect_is_chosen_by_the_agents_name_or_by_its_extensions() {
    let call = json!({"name": "Bash", "rawInput": {"command": "make"}});
    let mut plain = Decoder::new("test", false);
    assert_eq!(update(&mut plain, call.clone()).state, Some(CallState::Pending));

    let mut named = Decoder::new("test", false);
    named.sent(&json!({"id": 0, "method": "initialize"}), Timestamp(0));
    let info = json!({"name": "@agentclientprotocol/claude-agent-acp"});
    named.received(&json!({"id": 0, "result": {"agentInfo": info}}));
    assert_eq!(update(&mut named, call.clone()).state, Some(CallState::Running));

    let mut lookalike = Decoder::new("test", false);
    lookalike.set_agent_name("claude-bridge");
    assert_eq!(update(&mut lookalike, call).state, Some(CallState::Pending));

    let failure = json!({"status": "failed", "rawOutput": "Exit code 3\nno", "_meta": {"claudeCode": {}}});
    assert_eq!(update(&mut plain, failure).exit_code, Some(3));
}

#[test]
fn a_field_of_a_form_is_optional_only_beside_one_that_is_required() {
    let optional = |required: Value| -> Vec<bool> {
        let schema = json!({"properties": {"name": {}, "note": {}}, "required": required});
        let questions = super::form::questions(&json!({"requestedSchema": schema})).unwrap();
        questions.iter().map(|question| question.is_optional).collect()
    };
    assert_eq!(optional(json!(["name"])), [false, true]);
    assert_eq!(optional(Value::Null), [false, false]);
}

#[test]
fn an_exit_status_is_read_wherever_an_agent_puts_it_and_is_never_made_up() {
    use CallState::{Completed, Failed};
    let claude = |response: Value| json!({"_meta": {"claudeCode": {"toolResponse": response}}, "title": "t"});
    let cases = [
        (None, json!({"_meta": {"terminal_exit": {"exit_code": 0}}}), Completed, Some(0)),
        (None, json!({"rawOutput": {"exit_code": 0}}), Completed, Some(0)),
        (None, json!({"rawOutput": {"metadata": {"exit": 2}}}), Failed, Some(2)),
        (None, json!({"rawOutput": {"metadata": {"exit": null}}}), Completed, None),
        (None, json!({}), Completed, None),
        (Some(claude(json!({"stdout": "ok"}))), json!({}), Completed, Some(0)),
        (Some(claude(json!({"stdout": "", "backgroundTaskId": "b"}))), json!({}), Completed, None),
    ];
    for (earlier, mut last, state, exit_code) in cases {
        let mut decoder = Decoder::new("test", false);
        if let Some(earlier) = earlier {
            assert_eq!(update(&mut decoder, earlier).exit_code, None);
        }
        last["status"] = "completed".into();
        let report = update(&mut decoder, last.clone());
        assert_eq!((report.state, report.exit_code), (Some(state), exit_code), "{last}");
    }
}

#[test]
fn an_image_in_a_reply_comes_between_the_texts_around_it() {
    let mut decoder = Decoder::new("test", false);
    let blocks = [
        json!({"type": "text", "text": "Before"}),
        json!({"type": "image", "mimeType": "image/gif", "data": "R0lGODlh"}),
        json!({"type": "image", "mimeType": "image/svg+xml", "data": "PHN2Zy8+"}),
    ];
    let mut updates = Vec::new();
    for content in blocks {
        let update = json!({"sessionUpdate": "agent_message_chunk", "content": content});
        updates.extend(decoder.received(&json!({"method": "session/update", "params": {"update": update}})));
    }
    updates.extend(decoder.finish());
    let shown = updates.iter().filter_map(|update| match update {
        AgentUpdate::Text { text, .. } => Some(text.as_str()),
        AgentUpdate::Image(image) => image.data.as_deref(),
        _ => None,
    });
    assert_eq!(shown.collect::<Vec<_>>(), ["Before", "R0lGODlh", "[image]"]);
}

#[test]
fn a_diff_that_grows_is_reported_a_few_times_and_whole_in_the_end() {
    let mut decoder = Decoder::new("test", false);
    let mut reported = Vec::new();
    for lines in 1..=1000 {
        let content =
            json!([{"type": "diff", "path": "a.txt", "oldText": "", "newText": "line\n".repeat(lines)}]);
        let status = if lines == 1000 { "completed" } else { "in_progress" };
        let call = json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": status, "content": content});
        for update in decoder.received(&json!({"method": "session/update", "params": {"update": call}})) {
            if let AgentUpdate::Call(report) = update {
                reported
                    .extend(report.diffs.map(|diffs| json!(diffs).to_string().matches("line\\n").count()));
            }
        }
    }
    assert_eq!(reported.last(), Some(&1000));
    assert!(reported.iter().sum::<usize>() < 3000, "{reported:?}");
}
