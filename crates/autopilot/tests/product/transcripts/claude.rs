//! Each line of Claude Code's shows once, under the name of whoever wrote it.

use serde_json::{Value, json};

use super::{call, replayed, reply, result, story, text, user, with};

fn command(name: &str) -> Value {
    user(format!("<command-message>is running</command-message>\n<command-name>{name}</command-name>"))
}

fn under(parent: impl Into<Value>, line: Value) -> Value {
    with(line, &json!({"parentUuid": parent.into()}))
}

fn rewound(turns: &str) -> String {
    format!("system The conversation was rewound by {turns}, which the agent no longer sees.")
}

#[test]
fn a_session_is_idle_only_if_a_reply_had_the_last_word() {
    let thought =
        json!({"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "Hm."}]}});
    for (ending, status) in [
        (vec![reply("Two each.")], "idle"),
        (vec![reply("Two each."), command("/exit")], "idle"),
        (vec![thought], "working"),
        (vec![reply("I will look."), call("c", "Bash", &json!({"command": "ls"}))], "working"),
        (vec![reply("Two each."), user("/tmp/prices is wrong")], "working"),
    ] {
        let state = replayed(&[vec![user("Price the buns.")], ending.clone()].concat());
        assert_eq!(state["agents"][0]["status"], status, "{ending:?}");
    }
}

#[test]
fn a_prompt_typed_in_a_turn_shows_once_unless_it_was_taken_back() {
    let operation = |name: &str, content: Option<&str>| json!({"type": "queue-operation", "operation": name, "content": content});
    let [enqueue, remove_it, pop] =
        ["enqueue", "remove", "popAll"].map(|name| operation(name, Some("Grams")));
    let [remove, dequeue] = ["remove", "dequeue"].map(|name| operation(name, None));
    let attached = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Grams"}});
    let notification = operation("enqueue", Some("<task-notification>done</task-notification>"));
    for (lines, times) in [
        (vec![&enqueue, &remove], 1),
        (vec![&remove_it], 1),
        (vec![&enqueue, &remove, &attached], 1),
        (vec![&enqueue, &attached, &remove_it], 1),
        (vec![&enqueue, &dequeue, &user("Grams")], 1),
        (vec![&enqueue, &enqueue, &remove, &remove, &attached, &attached], 2),
        (vec![&enqueue], 0),
        (vec![&enqueue, &pop, &notification, &remove], 0),
    ] {
        let lines: Vec<_> = lines.into_iter().cloned().collect();
        let state = replayed(&[vec![user("Tidy")], lines.clone(), vec![reply("Done.")]].concat());
        let expected = [vec!["user Tidy"], vec!["user Grams"; times], vec!["assistant Done."]].concat();
        assert_eq!(story(&state), expected, "{lines:?}");
    }
}

#[test]
fn a_rewind_is_marked_with_the_number_of_turns_that_it_abandoned() {
    let past =
        [user("List"), reply("Rye."), user("Drop it"), reply("Gone."), command("/review"), reply("Fine.")];
    let note = json!({"type": "system", "subtype": "informational"});
    let queued = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Grams"}});
    for (ending, turns) in [
        (vec![queued, under("5", user("Again"))], "1 turn"),
        (vec![under("3", user("Again"))], "1 turn"),
        (vec![under("1", user("Again"))], "2 turns"),
        (vec![under("1", note), command("/model"), user("Again")], "2 turns"),
        (vec![under(Value::Null, user("Again"))], "3 turns"),
    ] {
        let story = story(&replayed(&[past.to_vec(), ending].concat()));
        assert_eq!(story[story.len() - 2..], [rewound(turns), "user Again".to_owned()]);
    }
}

#[test]
fn commands_that_share_a_parent_and_a_compaction_are_no_rewind() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null});
    let summary = with(user("This session is being continued"), &json!({"isCompactSummary": true}));
    let lines = [
        user("List"),
        reply("Rye."),
        command("/cost"),
        under("1", command("model")),
        under("1", user("More")),
        boundary,
        summary,
        user("Go on"),
    ];
    let compacted = "system The conversation was compacted.";
    assert_eq!(
        story(&replayed(&lines)),
        ["user List", "assistant Rye.", "user /cost", "user /model", "user More", compacted, "user Go on"]
    );
}

#[test]
fn only_what_was_typed_said_or_printed_shows() {
    let reminder = "<system-reminder>\nFor the model.\n</system-reminder>";
    let stand_in =
        |words| json!({"type": "assistant", "message": {"model": "<synthetic>", "content": [text(words)]}});
    let lines = [
        user(json!([text("<ide_opened_file>oven.py</ide_opened_file>"), text("Why?"), text(reminder)])),
        call("read", "Read", &json!({})),
        result("read", format!("     1→rye 12\n\n{reminder}\n")),
        call("cat", "Bash", &json!({})),
        with(result("cat", reminder), &json!({"toolUseResult": {"stdout": reminder}})),
        reply("(no content)"),
        stand_in("No response requested."),
        stand_in("Limit reached."),
        user("<bash-input>./count</bash-input>"),
        user("<bash-stdout>41 buns\n</bash-stdout><bash-stderr>1 stale</bash-stderr>"),
        user("<local-command-stdout>Now \u{1b}[1mbig\u{1b}[22m</local-command-stdout>"),
        user("<ide_selection>heat = 0</ide_selection>"),
        user(format!("{reminder}\nWhat is <ide_selection>this</ide_selection>")),
    ];
    let expected = [
        "user Why?",
        "tool read completed      1→rye 12",
        &format!("tool cat completed {reminder}"),
        "system Limit reached.",
        "user !./count",
        "system 41 buns\n1 stale",
        "system Now big",
        "user What is <ide_selection>this</ide_selection>",
    ];
    assert_eq!(story(&replayed(&lines)), expected);
}

#[test]
fn the_title_is_the_sessions_own_summary_or_else_what_was_asked() {
    let summary = |leaf| json!({"type": "summary", "summary": "Prices", "leafUuid": leaf});
    for (lines, title) in [
        (vec![command("/clear"), user("<bash-input>ls</bash-input>"), user("Price it")], "Price it"),
        (vec![command("/clear"), command("/review"), reply("Fine."), command("/exit")], "/review"),
        (vec![summary("of another session"), user("Price it")], "Price it"),
        (vec![summary("1"), user("Price it")], "Prices"),
        (vec![user("Price it"), summary("0")], "Prices"),
    ] {
        assert_eq!(replayed(&lines)["threads"][0]["title"], title);
    }
}

#[test]
fn subagents_in_the_same_file_show_under_the_calls_that_started_them() {
    let side = |parent: Option<&str>, line| with(under(parent, line), &json!({"isSidechain": true}));
    let lines = [
        user("Audit"),
        call("rye", "Task", &json!({"prompt": "Check rye"})),
        call("oat", "Task", &json!({"prompt": "Check oats"})),
        side(None, user("Check oats")),
        side(None, user("Check rye")),
        side(Some("3"), call("oats.txt", "Read", &json!({}))),
        side(Some("4"), reply("Rye is fine.")),
        side(Some("5"), result("oats.txt", "12")),
    ];
    let state = replayed(&lines);
    assert_eq!(
        story(&state),
        ["user Audit", "tool rye running", "tool oat running", "tool oats.txt completed 12"]
    );
    let entries = &state["threads"][0]["entries"];
    assert_eq!(
        (&entries[1]["logs"][0]["message"], &entries[3]["parent"]),
        (&json!("Rye is fine."), &json!("oat"))
    );
    assert_eq!(state["agents"][0]["status"], "working");
}

#[test]
fn a_line_that_is_written_again_shows_once() {
    let again = |id: &str, line| with(line, &json!({"uuid": id}));
    let lines = [
        user("Go"),
        reply("Done."),
        again("0", user("Go")),
        again("1", reply("Done.")),
        under("1", user("Go")),
    ];
    assert_eq!(story(&replayed(&lines)), ["user Go", "assistant Done.", "user Go"]);
}
