//! What the product says of a call, a test or a stop is no more than it knows.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::hooks::{hook, payload, printed};
use crate::support::User;
use crate::support::headless::Headless;
use crate::support::hub::Hub;

const SPOOL_LIMIT: u64 = 64 << 20;
const EVENTS_LOST: &str =
    "Some events of this session were lost, as the spool or the disk was full. Its transcript has them.";

/// The fields of a hook about a call of `session`, which works in a folder of the same name.
fn command(user: &User, session: &str, command: &str) -> Value {
    json!({
        "session_id": session,
        "cwd": user.path(session),
        "tool_name": "Bash",
        "tool_use_id": format!("toolu_{command}"),
        "tool_input": {"command": command},
    })
}

fn with(mut fields: Value, name: &str, value: Value) -> Value {
    fields[name] = value;
    fields
}

#[track_caller]
fn assert_thread(client: &mut Headless, room: &str, expected: &[&str]) {
    client.open(room);
    client.until(&format!("{room} shows {expected:?}"), |client| client.outline() == expected);
}

#[test]
fn each_session_that_a_full_spool_cost_something_says_so_and_no_other() {
    let user = User::new();
    for session in ["first", "second", "whole"] {
        hook(&user, "PreToolUse", command(&user, session, "make"));
    }
    hook(&user, "PostToolUse", command(&user, "whole", "make"));
    let spool = OpenOptions::new().append(true).open(user.path("data/spool.jsonl")).unwrap();
    spool.set_len(SPOOL_LIMIT - 2_000).unwrap();
    for session in ["first", "second", "unseen"] {
        let response = json!({"stdout": "built ".repeat(1_000)});
        hook(&user, "PostToolUse", with(command(&user, session, "make"), "tool_response", response));
    }
    // This still fits. A call that ends only in its batch was denied, unless its own hook is missing.
    let call = command(&user, "second", "make");
    hook(&user, "PostToolBatch", with(call.clone(), "tool_calls", json!([call])));

    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    assert_thread(&mut client, "first", &["Bash outcome lost", EVENTS_LOST]);
    assert_thread(&mut client, "second", &["Bash outcome lost", EVENTS_LOST]);
    assert_thread(&mut client, "unseen", &[EVENTS_LOST]);
    assert_thread(&mut client, "whole", &["Bash completed"]);
}

#[test]
fn a_hook_that_cannot_write_a_byte_still_leaves_word_of_its_loss() {
    let user = User::new();
    for id in ["make", "lint"] {
        hook(&user, "PreToolUse", command(&user, "shop", id));
    }
    let spooled = fs::read(user.path("data/spool.jsonl")).unwrap();
    // As on a full disk, a file can be made and no write succeeds.
    let mut starved = user.program("sh");
    starved.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" hook"#]).arg(crate::support::binary());
    let mut starved =
        starved.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = payload(&user, "PostToolUse", command(&user, "shop", "make"));
    starved.stdin.take().unwrap().write_all(&input).unwrap();
    assert_eq!(printed(starved), "");
    assert_eq!(fs::read(user.path("data/spool.jsonl")).unwrap(), spooled);

    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    assert_thread(&mut client, "shop", &["Bash outcome lost", "Bash outcome lost", EVENTS_LOST]);
    hook(&user, "PostToolUse", command(&user, "shop", "lint"));
    assert_thread(&mut client, "shop", &["Bash outcome lost", "Bash completed", EVENTS_LOST]);
}
