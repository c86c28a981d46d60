//! What the tail of Claude Code's transcript adds to its hooks.

use autopilot_protocol::Timestamp;
use serde_json::{Value, json};

use crate::story::{Live, Story};

fn user(id: &str, parent: Option<&str>, text: &str) -> Value {
    json!({"type": "user", "uuid": id, "parentUuid": parent, "message": {"content": text}})
}

fn reply(id: &str, usage: &Value) -> Value {
    json!({"type": "assistant", "uuid": id, "message": {"id": id, "content": "Done.", "usage": usage}})
}

#[test]
fn an_advisors_tokens_count_and_the_models_own_count_once() {
    let own = json!({"type": "message", "input_tokens": 1, "output_tokens": 2});
    let advice = json!({"type": "advisor_message", "input_tokens": 1000, "output_tokens": 100});
    for (iterations, tokens) in
        [(json!([]), (1, 2)), (json!([own]), (1, 2)), (json!([own, advice]), (1001, 102))]
    {
        let line = reply("a", &json!({"input_tokens": 1, "output_tokens": 2, "iterations": iterations}));
        let mut live = Live::new("claude");
        live.line(&line);
        live.line(&line);
        for totals in [live.story.totals, Story::of_transcript("claude", &[line]).totals] {
            assert_eq!((totals.tokens_in, totals.tokens_out), tokens);
        }
    }
}

#[test]
fn replies_count_once_among_many_subagents_and_when_they_are_written_again() {
    let mut live = Live::new("claude");
    for (replies, written) in [(0..40, 1), (0..40, 10), (40..200, 10), (0..200, 10)] {
        for number in replies {
            live.line(&reply(&number.to_string(), &json!({"output_tokens": written})));
        }
    }
    assert_eq!(live.story.totals.tokens_out, 2000);
}

#[test]
fn a_fork_lists_its_parents_requests_at_their_own_times_for_the_ledger_to_tell_apart() {
    let mut live = Live::new("claude");
    live.began_at = "2026-03-02T10:00:00Z".parse::<Timestamp>().unwrap();
    for (at, written) in [("2026-03-02T09:00:00Z", 80), ("2026-03-02T10:00:01Z", 10)] {
        let mut line = reply(at, &json!({"output_tokens": written}));
        line["timestamp"] = json!(at);
        live.line(&line);
    }
    live.line(&json!({"type": "cost-state", "totalCostUSD": 1.1}));
    assert_eq!((live.story.totals.tokens_out, live.story.totals.cost_usd), (90, Some(1.1)));
    assert!(live.story.requests.values().all(|request| request.at == request.id.parse().ok()));
}

#[test]
fn a_rewind_and_a_shell_command_show_and_no_prompt_shows_twice() {
    let mut live = Live::new("claude");
    let prompt = "<ide_opened_file>oven.py is open.</ide_opened_file>\nBake";
    live.hook(&json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}));
    for line in [
        user("u1", None, prompt),
        user("u2", Some("u1"), "Drop the rye"),
        user("u3", Some("u1"), "Drop the spelt"),
        user("u4", Some("u3"), "<bash-input>./count</bash-input>"),
        user("u5", Some("u4"), "<bash-stdout>41 buns</bash-stdout><bash-stderr></bash-stderr>"),
    ] {
        live.line(&line);
    }
    assert_eq!(live.story.outline(), ["> Bake", "> !./count"]);
    let rewound = "The conversation was rewound by 1 turn, which the agent no longer sees.";
    assert_eq!(live.story.notices, [rewound, "41 buns"]);
}
