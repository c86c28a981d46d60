//! Cards and bylines say the same thing in the same words, and nothing that tells the user nothing.

use autopilot_protocol::access::User;
use autopilot_protocol::client::Reply;
use serde_json::json;

use crate::SECOND;
use crate::folds::draws;
use crate::room::Team;
use crate::session::AGENT;

#[test]
fn a_card_is_headed_by_its_action_and_raw_has_the_tool_and_every_argument() {
    let mut team = Team::with_agent();
    let action = json!({"action": {"kind": "run", "command": "command", "subject": "command"}});
    let input = json!({"command": "make", "cwd": "/work/shop", "run_in_background": false});
    team.tool("run_shell_command", &input, &action);
    team.app.click("Run, completed");
    assert!(draws(&team.app, "command: make"));
    assert!(!team.app.shows("run_shell_command"));

    team.app.click("Show Raw");
    assert!(draws(&team.app, "run_shell_command"));
    assert!(team.app.shows("\"cwd\": \"/work/shop\""));
}

#[test]
fn a_path_is_shortened_once_the_folder_is_known_and_only_inside_it() {
    let mut team = Team::wide();
    team.tool("Write", &json!({"file_path": "/work/shop/src/a.js"}), &json!({}));
    team.tool("Write", &json!({"file_path": "/etc/hosts"}), &json!({}));
    team.set_session(&json!({"folder": "/work/shop"}));
    assert!(draws(&team.app, "src/a.js"));
    assert!(draws(&team.app, "/etc/hosts"));
}

#[test]
fn a_request_drops_only_the_arguments_that_change_nothing() {
    for (tool, input, hidden, shown) in [
        ("Edit", json!({"file_path": "/work/shop/a.js", "replace_all": false}), "replace_all", "a.js"),
        (
            "Edit",
            json!({"file_path": "/work/shop/a.js", "replace_all": true}),
            "/work/shop/a.js",
            "replace_all",
        ),
        ("Bash", json!({"command": "make", "cwd": "/work/shop", "sandbox": false}), "cwd", "sandbox"),
        ("Bash", json!({"command": "ls /work/shop/a", "cwd": "/etc"}), "ls a", "/etc"),
        ("mcp__db__drop", json!({"cwd": "/work/shop", "replace_all": false}), "Edit", "replace_all"),
    ] {
        let mut team = Team::with_agent();
        let approval = json!({"id": "r", "input": input, "folder": "/work/shop"});
        team.tool(tool, &input, &json!({"state": "awaiting_approval", "approval": approval}));
        assert!(!draws(&team.app, hidden), "{input}");
        assert!(draws(&team.app, shown), "{input}");
        assert!(draws(&team.app, "/work/shop"), "{input}");
    }
}

#[test]
fn one_control_leads_to_both_ways_of_always_allowing() {
    let mut team = Team::with_agent();
    let approval = json!({
        "id": "r", "input": {"command": "make"}, "rules": [{"effect": "allow", "tool": "Bash", "pattern": "make", "repository": "/work/shop"}],
        "choices": [
            {"id": "yes", "kind": "allow_once", "label": "Yes"},
            {"id": "ever", "kind": "allow_always", "label": "Do not ask again for make"},
        ],
    });
    team.tool("Bash", &json!({}), &json!({"state": "awaiting_approval", "approval": approval}));
    assert!(!team.app.shows("Do not ask again"));
    team.app.wait(SECOND);
    team.app.click("Always allow…");
    team.app.wait(SECOND);
    assert!(team.app.shows("Do not ask again for make"));
    team.app.click("Save a rule…");
    assert!(team.app.shows("Save and allow"));
}

#[test]
fn the_user_has_one_name_however_a_record_calls_them() {
    let mut team = Team::with_agent();
    team.prompt("you", "From the terminal");
    team.reply("Yes?");
    team.prompt("me", "From here");
    let decision = json!({"approval": "r", "outcome": "allowed", "by": "me", "at": "1970-01-01T00:00:00Z"});
    team.tool("Bash", &json!({"command": "make"}), &json!({"decision": decision}));
    let bylines = |team: &Team, name| {
        team.app.ui.scene().texts().filter(|text| text.paragraph.content() == name).count()
    };
    assert_eq!(bylines(&team, "you"), 2);
    assert!(team.app.shows("Allowed by you"));
    assert!(!draws(&team.app, &format!("to {AGENT}")));

    team.app.send(Reply::User(User { name: Some("Ada".to_owned()), ..User::default() }).into());
    assert_eq!(bylines(&team, "you"), 0);
    assert!(team.app.shows("Allowed by Ada"));
}

#[test]
fn an_agent_that_is_starting_is_not_called_offline() {
    let mut team = Team::wide();
    team.set_session(&json!({"origin": "local", "link": "awaited"}));
    assert!(team.app.shows("claude-2: starting"));
    assert!(!team.app.shows("offline"));
}

#[test]
fn a_reply_that_came_late_reads_before_the_call_that_it_introduced() {
    let mut team = Team::with_agent();
    team.reply("Earlier.");
    let call = team.tool("Bash", &json!({"command": "make"}), &json!({}));
    team.append(json!({
        "type": "message", "id": "m", "room_id": "r", "sender": AGENT, "sender_type": "agent",
        "content": "Let me build it.", "before_seq": call,
    }));
    let tops = ["Earlier.", "Let me build it.", "Run, completed"].map(|label| team.app.bounds_of(label).y);
    assert!(tops.is_sorted(), "{tops:?}");
}
