//! A request shows what it would do to the files as they are.

use autopilot_model::ThreadMessage;
use autopilot_model::call::diff::Change;
use autopilot_model::call::{BodyRow, Disclosure};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::thread::Body;
use autopilot_protocol::approval::ChoiceKind;
use serde_json::{Value, json};

use crate::hooks::{hook, payload, printed, start_hook};
use crate::support::User;
use crate::support::agents::{Model, call, say};
use crate::support::headless::Headless;
use crate::support::hub::Hub;

fn twelve_lines() -> String {
    (1..=12).map(|line| format!("note {line}.\n")).collect()
}

/// The changed lines, arguments and cautions on the card of the request that waits, which is then denied.
fn read_and_deny(client: &mut Headless) -> Vec<String> {
    client.request();
    let (_, call) = client.conversation().thread.asking().next().unwrap();
    let describe = |row: &BodyRow| match row {
        BodyRow::Diff(line) => {
            let sign = match line.change {
                Change::Kept => ' ',
                Change::Removed => '-',
                Change::Added => '+',
            };
            Some(format!("{}{sign}{}", line.number.unwrap_or(0), line.text.text))
        }
        BodyRow::Argument(name, _) if name != "folder" => Some(name.clone()),
        BodyRow::Caution(words) if !words.starts_with("It is long") => Some(words.clone()),
        _ => None,
    };
    let shown = call.body().iter().filter_map(describe).collect();
    client.answer([], ChoiceKind::Deny);
    shown
}

fn overwritten() -> Vec<String> {
    (1..=12).map(|line| format!("{line}-note {line}.")).chain(["1+TODO".to_owned()]).collect()
}

#[test]
fn an_answered_overwrite_says_that_it_had_lines_to_replace_and_keeps_none() {
    let user = User::new();
    let shop = user.repository("shop", &[("notes.md", twelve_lines().as_bytes())]);
    let hub = Hub::start(&user);
    hook(&user, "SessionStart", json!({}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": shop.join("notes.md"), "content": "TODO\n"}});
    let waiting = start_hook(&user, &payload(&user, "PermissionRequest", write));
    assert_eq!(read_and_deny(&mut client), overwritten());
    assert!(printed(waiting).contains("deny"));

    client.until("the card to settle", |client| client.conversation().thread.asking().next().is_none());
    let last_card = |client: &Headless| {
        let mut entries = client.conversation().thread.entries().iter().rev();
        let card = entries.find_map(|entry| match &entry.body {
            Body::Call(call) => Some((entry.key, format!("{:?}", call.body()))),
            _ => None,
        });
        card.unwrap()
    };
    let (key, _) = last_card(&client);
    client.in_thread(ThreadMessage::Disclose(key, Disclosure::Expanded));
    let (_, rows) = last_card(&client);
    assert!(rows.contains("The lines that it replaces are left out") && !rows.contains("note 7"), "{rows}");
}

#[test]
fn a_terminal_agents_request_shows_what_it_destroys_and_where_it_edits_or_says_why_not() {
    let user = User::new();
    let shop = user.repository("shop", &[("notes.md", twelve_lines().as_bytes()), ("logo.png", b"\x89\xff")]);
    let hub = Hub::start(&user);
    hook(&user, "SessionStart", json!({}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let mut card = |tool: &str, input: Value| {
        let request = json!({"tool_name": tool, "tool_input": input});
        let waiting = start_hook(&user, &payload(&user, "PermissionRequest", request));
        let shown = read_and_deny(&mut client);
        assert!(printed(waiting).contains("deny"));
        shown
    };
    let notes = shop.join("notes.md");

    assert_eq!(card("Write", json!({"file_path": notes, "content": "TODO\n"})), overwritten());
    assert_eq!(
        card("Edit", json!({"file_path": notes, "old_string": "e 11", "new_string": "e eleven"})),
        ["8 note 8.", "9 note 9.", "10 note 10.", "11-note 11.", "11+note eleven.", "12 note 12."]
    );
    let everywhere =
        json!({"file_path": notes, "old_string": "note", "new_string": "N", "replace_all": true});
    assert_eq!(card("Edit", everywhere).iter().filter(|line| line.contains("+N")).count(), 12);
    assert_eq!(card("Write", json!({"file_path": shop.join("new.md"), "content": "TODO\n"})), ["1+TODO"]);

    for (path, cause) in [(shop.join("logo.png"), "not UTF-8"), (user.path("data/keys.json"), "data folder")]
    {
        let shown = card("Write", json!({"file_path": path, "content": "TODO\n"}));
        assert!(
            matches!(&shown[..], [line, caution] if line == "1+TODO" && caution.contains(cause)),
            "{shown:?}"
        );
    }
}

#[test]
fn an_agent_that_the_hub_runs_shows_what_its_overwrite_destroys() {
    let model = Model::start();
    let user = model.user();
    let shop = user.repository("shop", &[("notes.md", twelve_lines().as_bytes())]);
    let notes = shop.join("notes.md");
    model.script(
        "Start over",
        [
            vec![call("Read", &json!({"file_path": notes}))],
            vec![call("Write", &json!({"file_path": notes, "content": "TODO\n"}))],
            vec![say("Left alone.")],
        ],
    );
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&shop, AgentLaunch::Default);
    client.write("Start over");

    assert_eq!(read_and_deny(&mut client), overwritten());
}
