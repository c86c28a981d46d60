//! Archiving, restoring and deleting tasks, and what the lobby says of it.

use std::fs;

use autopilot_protocol::session::Link;
use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::agents::is_running;
use crate::support::eventually;
use crate::support::hub::{Socket, answer};
use crate::support::workshop::{Workshop, folder};

type IsNews = fn(&Value) -> bool;

fn removal(shop: &Workshop, task: &Task) -> Value {
    shop.hub.api.get(&format!("/api/tasks/{}/removal", task.id))
}

/// Reading fails once the socket has been silent for long.
fn next_frame(socket: &mut Socket, test: impl Fn(&Value) -> bool) -> Value {
    std::iter::repeat_with(|| socket.next()).find(test).unwrap()
}

#[test]
fn archiving_frees_the_worktree_and_restoring_brings_all_work_back_after_a_restart() {
    let mut shop = Workshop::start();
    let task = shop.new_task("Fix it", &["--model", "small"]);
    let worktree = folder(&task);
    let pid = shop.texts(&task, "assistant")[0].rsplit(' ').next().unwrap().to_owned();
    shop.git(worktree, &["commit", "--allow-empty", "-m", "Mine"]);
    fs::write(worktree.join("cart.txt"), "staged\n").unwrap();
    shop.git(worktree, &["add", "cart.txt"]);
    fs::write(worktree.join("cart.txt"), "not staged\n").unwrap();
    fs::File::create(worktree.join("large.bin")).unwrap().set_len(5 << 30).unwrap();
    fs::write(worktree.join(".env"), "ignored\n").unwrap();
    assert_eq!(
        removal(&shop, &task),
        json!({"ignored": [".env"], "unmerged_commits": 1, "uncommitted_files": 2})
    );
    let checkout = shop.checkout();

    assert!(shop.ok(&["archive", "fix-it"]).stderr.contains(".env"));
    assert!(shop.ok(&["show", "fix-it"]).stderr.contains("the archived task"));

    assert!(!worktree.exists());
    assert!(!is_running(&pid));
    assert_eq!(shop.git(&shop.shop, &["worktree", "list"]).lines().count(), 1);
    assert_eq!(removal(&shop, &task), json!({"ignored": [], "unmerged_commits": 1, "uncommitted_files": 2}));
    assert_eq!(shop.ok(&["list", "--json"]).json(), json!([]));
    assert_eq!(shop.ok(&["list", "--all", "--json"]).json()[0]["attention"], json!([]));
    assert_eq!(shop.hub.api.get("/api/rooms")[0]["agents"], json!({}));
    shop.run(&["send", "fix-it", "Go on"]).assert_fails(1, &["archived", "Restore it"]);
    shop.ok(&["archive", "fix-it"]);
    shop.git(&shop.shop, &["gc", "--prune=now"]);
    shop.hub.process.kill();
    shop.hub.restart(&shop.user);

    shop.ok(&["restore", "fix-it"]);

    assert_eq!(shop.git(worktree, &["status", "--short", "--ignored"]), "MM cart.txt\n?? large.bin");
    assert_eq!(shop.git(worktree, &["show", ":cart.txt"]), "staged");
    assert_eq!(fs::metadata(worktree.join("large.bin")).unwrap().len(), 5 << 30);
    assert_eq!(shop.reread(&task).worktree, task.worktree);
    shop.ok(&["send", "fix-it", "Go on", "--wait"]);
    assert!(shop.texts(&task, "assistant")[1].starts_with("small on port"));
    assert_eq!(shop.checkout(), checkout);
}

#[test]
fn work_in_a_submodule_is_kept_and_counted() {
    let shop = Workshop::start();
    shop.user.repository("part", &[("part.txt", b"one\n")]);
    shop.git(&shop.shop, &["config", "--global", "protocol.file.allow", "always"]);
    shop.git(&shop.shop, &["submodule", "add", "../part"]);
    shop.git(&shop.shop, &["commit", "-m", "Add a part"]);
    let task = shop.new_task("Fix it", &[]);
    assert!(shop.texts(&task, "system").concat().contains("git submodule update --init"));
    let part = folder(&task).join("part");
    shop.git(folder(&task), &["submodule", "update", "--init"]);
    shop.git(&part, &["commit", "--allow-empty", "-m", "Only here"]);
    fs::write(part.join("part.txt"), "two\n").unwrap();

    shop.ok(&["archive", "fix-it"]);
    shop.run(&["delete", "fix-it"]).assert_fails(1, &["1 unmerged commit and 2 uncommitted files"]);
    shop.ok(&["restore", "fix-it"]);

    assert_eq!(shop.git(&part, &["log", "-1", "--format=%s"]), "Only here");
    assert_eq!(shop.git(&part, &["status", "--short"]), " M part.txt");

    let set_ups = [("echo submodule", true), ("git submodule update --init", false)];
    for (command, is_told) in set_ups {
        let text = format!("setup = {command:?}");
        fs::write(shop.shop.join(".autopilot.toml"), &text).unwrap();
        let task = shop.ordered(&json!({"accepted_set_up": text})).remove(0);
        shop.ok(&["wait", task.id.as_str()]);
        assert_eq!(shop.texts(&task, "system").concat().contains("git leaves empty"), is_told, "{command}");
    }
}

#[test]
fn no_more_is_removed_than_the_user_was_shown() {
    let shop = Workshop::start();
    let task = shop.new_task("Fix it", &[]);
    let worktree = folder(&task);
    let confirm = |method, route: &str, shown: &Value| {
        let request = shop.hub.api.request(method, &format!("/api/tasks/{}{route}", task.id));
        request.json(&json!({"shown": shown})).send().unwrap().status().as_u16()
    };
    fs::write(worktree.join("cart.txt"), "changed\n").unwrap();
    let shown = removal(&shop, &task);
    shop.git(worktree, &["commit", "--all", "-m", "Meanwhile"]);
    assert_eq!(confirm(Method::DELETE, "", &shown), 409);

    let shown = removal(&shop, &task);
    fs::write(worktree.join(".env"), "ignored\n").unwrap();
    assert_eq!(confirm(Method::DELETE, "", &shown), 409);
    assert_eq!(confirm(Method::POST, "/archive", &shown), 409);
    assert!(worktree.join(".env").exists());
    shop.ok(&["send", "fix-it", "Go on", "--wait"]);

    assert_eq!(confirm(Method::DELETE, "", &removal(&shop, &task)), 204);
    assert!(!worktree.exists());
}

#[test]
fn no_new_task_gets_the_branch_of_an_archived_one() {
    let shop = Workshop::start();
    shop.new_task("Fix it", &[]);
    shop.ok(&["archive", "fix-it"]);
    shop.git(&shop.shop, &["branch", "--delete", "fix-it"]);

    assert_eq!(shop.new_task("Fix it", &[]).branch.as_deref(), Some("fix-it-2"));
    shop.run(&["new", "Again", "--branch", "fix-it"]).assert_fails(1, &["another task has"]);
}

#[test]
fn a_worktree_that_was_deleted_by_hand_is_made_again() {
    let shop = Workshop::start();
    let task = shop.new_task("Fix it", &[]);
    let worktree = folder(&task);
    fs::write(worktree.join("cart.txt"), "committed\n").unwrap();
    shop.git(worktree, &["commit", "--all", "-m", "Mine"]);
    fs::write(worktree.join("new.txt"), "staged\n").unwrap();
    shop.git(worktree, &["add", "new.txt"]);

    fs::remove_dir_all(worktree).unwrap();
    shop.run(&["send", "fix-it", "Go on"]).assert_fails(1, &["no longer at", "Restore the task"]);
    shop.run(&["delete", "fix-it"]).assert_fails(1, &["1 unmerged commit and 1 uncommitted file"]);
    shop.ok(&["archive", "fix-it"]);
    shop.ok(&["restore", "fix-it"]);
    assert_eq!(shop.git(worktree, &["status", "--short"]), "A  new.txt");
    shop.ok(&["send", "fix-it", "Go on", "--wait"]);

    shop.git(&shop.shop, &["worktree", "remove", "--force", worktree.to_str().unwrap()]);
    shop.ok(&["restore", "fix-it"]);
    assert_eq!(fs::read_to_string(worktree.join("cart.txt")).unwrap(), "committed\n");
    shop.ok(&["send", "fix-it", "Go on", "--wait"]);
    assert_eq!(shop.reread(&task).turn_count, 3);
}

#[test]
fn what_stands_in_the_way_is_named_and_nothing_is_lost() {
    let shop = Workshop::start();
    let task = shop.new_task("Fix it", &[]);
    let worktree = folder(&task);
    fs::write(worktree.join("notes.txt"), "mine\n").unwrap();

    let guest = shop.new_task("Look", &["--here", "--repo", worktree.to_str().unwrap()]);
    shop.run(&["archive", task.id.as_str()])
        .assert_fails(1, &["\"Look!\" is running in this task's worktree"]);
    shop.ok(&["delete", guest.id.as_str()]);
    shop.git(worktree, &["worktree", "add", "inner"]);
    for command in ["archive", "delete"] {
        shop.run(&[command, "fix-it"]).assert_fails(1, &["holds another worktree"]);
    }
    assert_eq!(shop.reread(&task).archived_at, None);
    shop.git(worktree, &["worktree", "remove", "inner"]);
    let room = shop.hub.api.request(Method::DELETE, &format!("/api/rooms/{}", task.room_id));
    assert_eq!(answer(room).0, 409);

    shop.ok(&["archive", "fix-it"]);
    fs::write(worktree, "in the way").unwrap();
    shop.run(&["restore", "fix-it"]).assert_fails(1, &["Move it away"]);
    fs::remove_file(worktree).unwrap();
    fs::rename(&shop.shop, shop.user.path("moved")).unwrap();
    shop.user.run(&["task", "restore", "fix-it"]).assert_fails(1, &["repository is no longer at"]);
    fs::rename(shop.user.path("moved"), &shop.shop).unwrap();
    shop.ok(&["restore", "fix-it"]);
    assert_eq!(shop.git(worktree, &["status", "--short"]), "?? notes.txt");
}

#[test]
fn a_worktree_that_the_user_has_moved_is_left_to_them() {
    let shop = Workshop::start();
    let task = shop.new_task("Fix it", &[]);
    let moved = shop.user.path("moved");
    shop.git(&shop.shop, &["worktree", "move", folder(&task).to_str().unwrap(), moved.to_str().unwrap()]);

    for command in ["archive", "restore", "delete"] {
        shop.run(&[command, "fix-it"]).assert_fails(1, &["was moved to", "put it back"]);
    }
    shop.ok(&["delete", "fix-it", "--discard"]);

    assert_eq!(shop.git(&moved, &["status", "--short", "--branch"]), "## fix-it");
}

#[test]
fn deleting_asks_before_unmerged_work_and_then_leaves_no_trace() {
    let shop = Workshop::start();
    let before = shop.footprint();
    let [merged, unmerged] = ["Merge it", "Drop it"].map(|prompt| shop.new_task(prompt, &[]));
    for task in [&merged, &unmerged] {
        shop.git(folder(task), &["commit", "--allow-empty", "-m", task.id.as_str()]);
    }
    shop.git(&shop.shop, &["branch", "kept", "merge-it"]);

    shop.run(&["delete", "drop-it"]).assert_fails(1, &["1 unmerged commit", "--discard"]);
    assert_eq!(shop.reread(&unmerged).link, Some(Link::Live));
    shop.ok(&["archive", "drop-it"]);
    shop.ok(&["delete", "drop-it", "--discard"]);
    shop.ok(&["delete", "merge-it"]);

    shop.git(&shop.shop, &["branch", "--delete", "--force", "kept"]);
    assert_eq!(shop.footprint(), before);
    let page = shop.hub.api.get(&format!("/api/rooms/{}/timeline", merged.room_id));
    assert_eq!(page["records"], json!([]));
    assert_eq!(page["board"]["agents"], json!({}));
    assert_eq!(shop.new_task("Another", &[]).agent_name, "quick-3");
}

#[test]
fn an_archived_terminal_keeps_its_files_and_comes_back_when_it_works_on() {
    let shop = Workshop::start();
    let say = |event, mut fields: Value| {
        fields["session_id"] = "one".into();
        fields["cwd"] = json!(shop.shop);
        hook(&shop.user, event, fields);
    };
    let before = shop.footprint();
    say("UserPromptSubmit", json!({"prompt": "Round once"}));
    say("Stop", json!({"last_assistant_message": "Done."}));
    let task =
        eventually("it has finished", || shop.tasks("").pop().filter(|task| !task.attention.is_empty()));

    shop.ok(&["archive", task.id.as_str()]);
    assert_eq!(shop.tasks("archived=true").len(), 1);
    assert_eq!(shop.tasks("query=round").len(), 1);
    assert_eq!(shop.tasks("all=true&worktree=true"), []);
    assert_eq!(shop.tasks(""), []);

    say("UserPromptSubmit", json!({"prompt": "Now test it"}));
    assert_eq!(eventually("it is back", || shop.tasks("").pop()).id, task.id);
    shop.ok(&["delete", task.id.as_str()]);
    assert_eq!(shop.footprint(), before);
}

#[test]
fn the_lobby_tells_of_tasks_only_those_who_ask() {
    let shop = Workshop::start();
    let mut released = shop.hub.api.socket("/api/lobby", "");
    let mut lobby = shop.hub.api.socket("/api/lobby", "&tasks=true");
    let task = shop.new_task("Fix it", &[]);
    let steps: [(&[&str], IsNews); 4] = [
        (&["wait", "fix-it"], |task| task["status"] == "idle" && task["turn_count"] == 1),
        (&["rename", "fix-it", "Rounding"], |task| task["title"] == "Rounding"),
        (&["archive", "fix-it"], |task| task["archived_at"].is_string()),
        (&["restore", "fix-it"], |task| task["archived_at"].is_null()),
    ];
    for (command, is_news) in steps {
        shop.ok(command);
        let frame =
            next_frame(&mut lobby, |frame| frame["type"] == "task_updated" && is_news(&frame["task"]));
        assert_eq!(frame["task"]["id"], task.id.as_str());
    }

    shop.ok(&["delete", "fix-it"]);
    assert_eq!(next_frame(&mut lobby, |frame| frame["type"] == "task_deleted")["id"], task.id.as_str());
    shop.hub.api.room();
    let is_unexpected_or_last =
        |frame: &Value| frame["type"].as_str().unwrap().starts_with("task") || frame["name"] == "release";
    assert_eq!(next_frame(&mut released, is_unexpected_or_last)["type"], "room_created");
}
