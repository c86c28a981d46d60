//! Tasks, turns and checkouts, through their routes and with real repositories.

use std::fs;
use std::path::Path;

use autopilot_protocol::task::{Checkout, Task, TaskPage, Turn};
use reqwest::Method;
use serde_json::{Value, json};

use crate::agents::configure;
use crate::hooks::hook;
use crate::support::agents::example_agent;
use crate::support::hub::{Hub, Kind, answer, on_both_hubs};
use crate::support::{User, eventually};

/// Oldest first.
fn tasks(hub: &Hub) -> Vec<Task> {
    let mut tasks: Vec<Task> = serde_json::from_value(hub.api.get("/api/tasks")).unwrap();
    tasks.reverse();
    tasks
}

fn turns(hub: &Hub, task: &Task) -> Vec<Turn> {
    serde_json::from_value(hub.api.get(&format!("/api/tasks/{}/turns", task.id))).unwrap()
}

/// Each turn as its prompt and its outcome.
fn outline(hub: &Hub, task: &Task) -> Value {
    turns(hub, task).iter().map(|turn| json!([turn.prompt, turn.outcome])).collect()
}

fn checkout(main: &Path, worktree: &Path, branch: &str) -> Checkout {
    let whole = |path: &Path| path.canonicalize().unwrap().display().to_string();
    Checkout {
        repository: whole(&main.join(".git")),
        worktree: whole(worktree),
        branch: Some(branch.to_owned()),
        home: None,
    }
}

fn take_turn(user: &User, session: &str, folder: &Path, prompt: &str) {
    hook(user, "UserPromptSubmit", json!({"session_id": session, "cwd": folder, "prompt": prompt}));
    hook(user, "Stop", json!({"session_id": session, "cwd": folder, "last_assistant_message": "Done."}));
}

/// Waits until the tasks, oldest first, have ended this many turns each.
fn tasks_with_turns<const N: usize>(hub: &Hub, counts: [usize; N]) -> [Task; N] {
    eventually("the turns have ended", || {
        let tasks = tasks(hub);
        let ended = tasks.iter().map(|task| turns(hub, task).iter().filter(|turn| !turn.is_open()).count());
        ended.eq(counts).then(|| tasks.try_into().unwrap())
    })
}

#[test]
fn terminals_in_two_worktrees_share_a_repository_and_a_resumed_one_keeps_its_task() {
    let user = User::new();
    let shop = user.repository("shop", &[("cart.rs", b"ten\n")]);
    user.git(&shop, &["worktree", "add", "../side"]);
    let side = user.path("side");
    let below = shop.join("src");
    fs::create_dir(&below).unwrap();
    let mut hub = Hub::start(&user);
    take_turn(&user, "one", &below, "Round once");
    take_turn(&user, "two", &side, "Add the tax");
    hook(&user, "SessionEnd", json!({"session_id": "one", "cwd": below}));
    let [before, _] = tasks_with_turns(&hub, [1, 1]);

    hub.process.kill();
    hub.restart(&user);
    user.git(&shop, &["switch", "--create", "rounding"]);
    hook(&user, "SessionStart", json!({"session_id": "one", "cwd": below, "source": "resume"}));
    take_turn(&user, "one", &below, "Now test it");

    let [one, two] = tasks_with_turns(&hub, [2, 1]);
    assert_eq!(one.id, before.id);
    assert_eq!(outline(&hub, &one), json!([["Round once", "finished"], ["Now test it", "finished"]]));
    assert_eq!(one.folder.as_deref(), below.to_str());
    assert_eq!(one.repository, two.repository);
    assert_eq!([&one.agent, &two.agent], ["claude", "claude"]);
    assert_eq!(one.checkout, Some(checkout(&shop, &shop, "rounding")));
    assert_eq!(two.checkout, Some(checkout(&shop, &side, "side")));
}

#[test]
fn a_spool_that_is_read_twice_makes_one_task_even_if_its_folder_is_gone() {
    let user = User::new();
    let shop = user.repository("shop", &[("cart.rs", b"ten\n")]);
    fs::create_dir(user.path("data")).unwrap();
    take_turn(&user, "one", &shop, "Round once");
    let spool = user.path("data/spool.jsonl");
    fs::write(&spool, fs::read(&spool).unwrap().repeat(2)).unwrap();
    take_turn(&user, "one", &shop, "Now test it");
    fs::remove_dir_all(&shop).unwrap();

    let hub = Hub::start(&user);

    let [task] = tasks_with_turns(&hub, [2]);
    assert_eq!(outline(&hub, &task), json!([["Round once", "finished"], ["Now test it", "finished"]]));
    assert_eq!(task.folder.as_deref(), shop.to_str());
    assert_eq!(task.repository, None);
    assert_eq!(task.checkout, None);
}

#[test]
fn an_agent_that_the_hub_starts_has_its_checkout_and_a_turn_for_each_prompt() {
    let user = User::new();
    let shop = user.repository("shop", &[("cart.rs", b"ten\n")]);
    user.git(&shop, &["worktree", "add", "../side"]);
    let side = user.path("side");
    configure(&user, "example", &example_agent().join(" "));
    let hub = Hub::start(&user);
    let started = hub.api.post("/api/local/agents", &json!({"path": side}));
    let [task] = tasks(&hub).try_into().unwrap();
    assert_eq!(task.checkout, Some(checkout(&shop, &side, "side")));

    let room = format!("/api/rooms/{}", task.room_id);
    hub.api.post(
        &format!("{room}/messages"),
        &json!({"sender": "me", "content": "Hello", "to": started["agent"]}),
    );
    eventually("the turn has begun", || turns(&hub, &task).pop());
    user.git(&side, &["switch", "--create", "tax"]);
    let stop = hub.api.request(Method::POST, &format!("{room}/agents/{}", task.agent_name));
    assert_eq!(answer(stop.json(&json!({"action": "stop"}))).0, 200);

    tasks_with_turns(&hub, [1]);
    assert_eq!(outline(&hub, &task), json!([["Hello", "interrupted"]]));
    eventually("the branch is looked up again", || {
        tasks(&hub).pop()?.branch.filter(|branch| branch == "tax")
    });
}

#[test]
fn the_released_sessions_get_the_checkouts_whose_folders_are_still_there() {
    let user = User::new();
    let shop = user.repository("shop", &[("cart.rs", b"ten\n")]).canonicalize().unwrap();
    fs::create_dir(user.path("data")).unwrap();
    let database = user.path("data/hub.db");
    fs::write(&database, include_bytes!("../data/release-0.1.0/data/hub.db")).unwrap();
    // The release worked in /tmp/demo. Its linked worktree, shop-tax, has since been deleted.
    let released = rusqlite::Connection::open(database).unwrap();
    for (table, column) in [("rooms", "repository"), ("board", "state"), ("tunnels", "launch")] {
        let sql = format!("UPDATE {table} SET {column} = replace({column}, '/tmp/demo/shop', ?1)");
        released.execute(&sql, [shop.to_str()]).unwrap();
    }
    drop(released);

    let hub = Hub::start(&user);

    let find =
        |title: &str| tasks(&hub).into_iter().find(|task| task.title.as_deref() == Some(title)).unwrap();
    let found = eventually("git has been asked", || find("Fix cart discount").checkout);
    assert_eq!(found, checkout(&shop, &shop, "main"));
    assert_eq!(find("Raise the price.").checkout, Some(Checkout { branch: None, ..found }));
    assert_eq!(find("Add the tax.").checkout, None);
    assert_eq!(find("Add the tax.").branch.as_deref(), Some("fix-tax"));
}

fn a_task_is_paged_by_its_own_records_and_goes_with_its_room(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let room = hub.api.room();
    for agent in ["ada", "bob"].repeat(5) {
        let event = json!({"agent": agent, "event_type": "tool_use", "data": {"tool": "Read"}});
        hub.api.post(&format!("{room}/events"), &event);
    }
    let path = format!("/api/tasks/{}", tasks(&hub)[0].id);
    let page = |query: &str| {
        let page: TaskPage = serde_json::from_value(hub.api.get(&format!("{path}/records?{query}"))).unwrap();
        json!([page.older, page.items.iter().map(|record| record.seq()).collect::<Vec<_>>(), page.newer])
    };
    let status = |path: &str| answer(hub.api.request(Method::GET, path)).0;

    assert_eq!(page("limit=2"), json!([7, [7, 9], null]));
    assert_eq!(page("before_seq=7"), json!([null, [1, 3, 5], 5]));
    assert_eq!(page("since_seq=5&limit=1"), json!([7, [7], 7]));
    assert_eq!(page("around_seq=5&limit=3"), json!([3, [3, 5, 7], 7]));
    assert_eq!(page(&format!("since_seq={}", u64::MAX)), json!([null, [], null]));
    assert_eq!(hub.api.get(&format!("{path}/calls?limit=1"))["items"][0]["seq"], 9);
    assert_eq!(status(&format!("{path}/records?before_seq=7&since_seq=1")), 400);
    assert_eq!(status(&format!("{path}/turns?after=x")), 400);

    assert_eq!(answer(hub.api.request(Method::DELETE, &room)).0, 204);
    assert_eq!(status(&path), 404);
    assert_eq!(tasks(&hub), []);
}

on_both_hubs!(a_task_is_paged_by_its_own_records_and_goes_with_its_room,);
