//! Tasks on runners, each in namespaces of its own.

use std::fs;

use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{Place, Task};
use reqwest::Method;
use serde_json::json;

use super::support::{Desk, Machine, order};
use crate::support::agents::{Model, Program, bash, hang, say};
use crate::support::hub::{Kind, answer, on_both_hubs};
use crate::support::workshop::folder;
use crate::support::{eventually, finish};

fn paired(desk: &Desk, name: &str, flags: &[&str]) -> Machine {
    let mut machine = Machine::with_quick_agents(&desk.hub.api, &desk.shop);
    machine.pair(&desk.hub.api, name, flags);
    machine
}

fn runner_of(task: &Task) -> &str {
    &task.runner.as_ref().unwrap().name
}

fn until_working(desk: &Desk, task: &Task) {
    eventually("it works", || (desk.reread(task).status == Status::Working).then_some(()));
}

fn a_task_on_a_runner_is_started_reviewed_checked_and_merged_from_the_hub(kind: Kind) {
    let desk = Desk::start(kind);
    let machine = paired(&desk, "attic", &[]);
    let task = desk.new_task("Raise the price", &["--on", "attic", "--wait", "--model", "small"]);
    let id = task.id.as_str();
    let listed = &desk.ok(&["runner", "list", "--json"]).json()[0];
    assert_eq!(json!(task.runner.as_ref().unwrap().public_key), listed["public_key"]);
    assert_eq!(
        [&listed["is_connected"], &listed["offers"][0]["repository"]["name"]],
        [&json!(true), &json!("shop")]
    );
    assert!(desk.shown(&task).contains("small on port"), "{}", desk.shown(&task));
    assert!(folder(&task).starts_with(machine.user.path("")));

    fs::write(folder(&task).join("cart.txt"), "twelve\n").unwrap();
    assert!(desk.ok(&["task", "diff", id]).stdout.contains("+twelve"));
    desk.ok(&["task", "check", id, "--", "grep", "twelve", "cart.txt"]);
    assert_eq!(json!(desk.reread(&task).check), "passed");
    assert_eq!(desk.run(&["task", "check", id, "--", "grep", "ten", "cart.txt"]).code, 1);
    desk.ok(&["task", "commit", id, "-m", "Raise it"]);
    // It gets as far as the runner's own remote, which is not on GitHub.
    desk.run(&["task", "pr", id]).assert_fails(1, &["GitHub"]);
    desk.ok(&["task", "merge", id]);
    assert_eq!(fs::read_to_string(machine.clone.join("cart.txt")).unwrap(), "twelve\n");
    assert_eq!(fs::read_to_string(desk.shop.join("cart.txt")).unwrap(), "ten\n");

    desk.ok(&["task", "archive", id]);
    assert!(!folder(&task).exists() && desk.reread(&task).is_archived());
    desk.ok(&["task", "delete", id]);
    assert_eq!(desk.ok(&["task", "list", "--all", "--json"]).json(), json!([]));
}

fn two_runners_share_the_work_lose_the_link_and_recover(kind: Kind) {
    let mut desk = Desk::start(kind);
    let attic = paired(&desk, "attic", &["--agent", "quick"]);
    let mut cellar = paired(&desk, "cellar", &[]);
    let busy = ["Hang"; 2].map(|prompt| desk.new_task(prompt, &["--on", "any", "--agent", "quick"]));
    assert_eq!(busy.each_ref().map(runner_of), ["attic", "cellar"]);
    busy.iter().for_each(|task| until_working(&desk, task));
    let only_there = desk.new_task("Hang", &["--on", "any", "--agent", "other"]);
    assert_eq!(runner_of(&only_there), "cellar");
    let idle = ["One", "Two"].map(|prompt| desk.new_task(prompt, &["--on", "any", "--wait"]));
    assert_eq!(idle.each_ref().map(runner_of), ["attic"; 2], "finished work is no load");

    let repeat = || order(&desk.hub.api, &json!({"place": "attic"}), "once");
    let first = repeat().1[0]["id"].take();
    attic.link.set_down(true);
    eventually("its tasks are marked", || (desk.reread(&busy[0]).link == Some(Link::Lost)).then_some(()));
    assert!(desk.ok(&["task", "list"]).stdout.contains("not connected"));
    assert!(first.is_string());
    assert_eq!([repeat().0, repeat().0], [424; 2], "it may have started, so it is not refused");
    desk.run(&["task", "new", "Three", "--on", "attic"])
        .assert_fails(1, &["The runner attic is not connected"]);
    assert_eq!(runner_of(&desk.new_task("Three", &["--on", "any"])), "cellar");
    assert!(desk.ok(&["task", "send", idle[0].id.as_str(), "Kept for later"]).stdout.contains("keeps this"));

    desk.restart();
    attic.link.set_down(false);
    eventually("the message is taken", || (desk.reread(&idle[0]).turn_count == 2).then_some(()));
    desk.ok(&["task", "wait", idle[0].id.as_str()]);
    assert_eq!(desk.shown(&idle[0]).matches("you: Kept for later").count(), 1);
    let went_on = desk.reread(&busy[0]);
    assert_eq!((went_on.link, went_on.status, went_on.turn_count), (Some(Link::Live), Status::Working, 1));

    eventually("the other is back too", || (desk.reread(&busy[1]).link == Some(Link::Live)).then_some(()));
    desk.ok(&["task", "send", busy[1].id.as_str(), "Afterwards"]);
    cellar.kill();
    eventually("its tasks are marked", || (desk.reread(&busy[1]).link == Some(Link::Lost)).then_some(()));
    cellar.start(&[]);
    desk.ok(&["task", "wait", busy[1].id.as_str()]);
    let turns = desk.hub.api.get(&format!("/api/tasks/{}/turns", busy[1].id));
    let prompts: Vec<_> =
        turns.as_array().unwrap().iter().map(|turn| turn["prompt"].as_str().unwrap()).collect();
    assert!(
        matches!(prompts[..], ["Hang", resumed, "Afterwards"] if resumed.contains("was restarted")),
        "{prompts:?}"
    );

    let (_, stopped) = answer(desk.hub.api.request(Method::POST, "/api/fleet/stop"));
    assert!(
        stopped
            .as_array()
            .unwrap()
            .iter()
            .any(|result| result["room_id"] == busy[0].room_id && result["obstacle"].is_null())
    );
    eventually("it stops", || (desk.reread(&busy[0]).status == Status::Idle).then_some(()));
}

fn a_runner_takes_only_what_its_own_side_offers(kind: Kind) {
    let desk = Desk::start(kind);
    let api = &desk.hub.api;
    desk.run(&["task", "new", "Go", "--on", "any"]).assert_fails(1, &["No runner is paired"]);
    let mut machine = paired(&desk, "attic", &["--agent", "quick"]);
    let unoffered = machine.user.repository("secrets", &[("a", b"")]);
    let namesake = desk.user.repository("elsewhere/shop", &[("other.txt", b"")]);
    let refusals: [(&[&str], &str); 7] = [
        (&["--agent", "other"], "does not offer the agent \"other\". It has quick."),
        (&["--repo", "secrets"], "has not offered a repository named \"secrets\". On offer: shop."),
        (&["--repo", unoffered.to_str().unwrap()], "has not offered"),
        (&["--repo", namesake.to_str().unwrap()], "another first commit"),
        (&["--here"], "only in new worktrees"),
        (&["--ask-less"], "--loosest-mode any"),
        (&["--from", "nowhere"], "nowhere"),
    ];
    for (flags, words) in refusals {
        desk.run(&[&["task", "new", "Go", "--on", "attic"], flags].concat()).assert_fails(1, &[words]);
    }
    desk.run(&["task", "new", "Go", "--on", "loft"]).assert_fails(1, &["loft", "runner", "attic"]);

    let [first, repeat] = [(); 2].map(|()| order(api, &json!({}), "once").1[0].take());
    assert_eq!((&first["id"], api.get("/api/tasks").as_array().unwrap().len()), (&repeat["id"], 1));
    let room = format!("/api/rooms/{}", first["room_id"].as_str().unwrap());
    assert_eq!(api.get(&format!("{room}/repository"))["current_branch"], "main");
    assert_eq!(api.get(&format!("{room}/models?program=quick"))[1]["value"], "small");
    assert_eq!(answer(api.request(Method::GET, &format!("{room}/models?program=other"))).0, 404);

    // Nobody else reports for its agents, however the room's id is spelled.
    let escaped = format!("/api/rooms/%{:x}{}", room.as_bytes()[11], &room[12..]);
    for room in [&room, &escaped] {
        let event = json!({"agent": "quick", "event_type": "error"});
        let status = answer(api.request(Method::POST, &format!("{room}/events")).json(&event)).0;
        assert!(matches!(status, 404 | 409), "{room} gave {status}");
    }
    assert_eq!(answer(api.request(Method::DELETE, &room)).0, 409);

    finish(&mut machine.command(&[])).assert_fails(1, &["already runs"]);
    machine.kill();
    machine.start(&["--repo", unoffered.to_str().unwrap()]);
    assert_eq!(order(api, &json!({"repository": "secrets"}), "offered").0, 201);
    eventually("the other is no longer offered", || {
        order(api, &json!({}), "").1["error"].as_str()?.contains("no longer offers").then_some(())
    });
    assert_eq!(answer(api.request(Method::DELETE, &room)).0, 204);
}

on_both_hubs!(
    a_task_on_a_runner_is_started_reviewed_checked_and_merged_from_the_hub,
    two_runners_share_the_work_lose_the_link_and_recover,
    a_runner_takes_only_what_its_own_side_offers,
);

#[test]
fn claude_on_a_sandboxed_runner_keeps_to_its_ceiling_cannot_read_its_key_and_is_resumed() {
    let desk = Desk::start(Kind::Native);
    let api = &desk.hub.api;
    let model = Model::start();
    let mut machine = Machine::of(model.user_of(Program::Claude), api, &desk.shop);
    machine.reach(&model.url);
    machine.pair(api, "attic", &["--on", "sandbox", "--agent", "claude"]);
    let key_file = machine.user.path("data/runner/runner.json");
    let read_key = format!("cat '{}' > taken.txt; echo counted >> stock.txt", key_file.display());
    model.script("Count the stock", [vec![bash(&read_key)], vec![say("Half way.\n\n"), hang()]]);
    model.script("The runner was restarted", [vec![say("The stock is counted.")]]);

    let task = desk.new_task("Count the stock", &["--on", "attic", "--wait"]);
    assert_eq!(task.place, Some(Place::Sandbox));
    let room = format!("/api/rooms/{}", task.room_id);
    let session =
        api.get(&format!("{room}/timeline"))["board"]["agents"]["claude"]["session"]["value"].take();
    let modes: Vec<_> = session["modes"].as_array().unwrap().iter().map(|mode| &mode["id"]).collect();
    assert_eq!(modes, ["default", "plan"]);
    let approval = task.attention[0].approval.as_ref().unwrap();
    let records = api.get(&format!("{room}/records"));
    let request = records
        .as_array()
        .unwrap()
        .iter()
        .map(|record| &record["call"]["approval"])
        .find(|asked| asked["id"] == **approval);
    let choices = request.unwrap()["choices"].as_array().unwrap();
    assert!(choices.iter().all(|choice| choice["kind"] != "allow_always"), "{choices:?}");
    let once = choices.iter().find(|choice| choice["kind"] == "allow_once").unwrap();
    api.post(&format!("{room}/approvals/{approval}"), &json!({"choice": once["id"]}));
    eventually("it is half way", || desk.shown(&task).contains("Half way").then_some(()));

    machine.kill();
    machine.start(&[]);
    desk.ok(&["task", "wait", task.id.as_str()]);
    assert!(desk.shown(&task).contains("The stock is counted."), "{}", desk.shown(&task));
    assert!(model.requests().pop().unwrap().text().contains("Count the stock"), "it has the earlier turn");
    assert!(fs::read_to_string(key_file).unwrap().contains("private_key"));
    assert_eq!(
        ["taken.txt", "stock.txt"].map(|name| fs::read_to_string(folder(&task).join(name)).unwrap()),
        ["", "counted\n"]
    );
}

#[test]
fn ctrl_c_keeps_the_work_for_the_next_start_and_new_terms_bind_old_tasks() {
    let desk = Desk::start(Kind::Native);
    let mut machine = paired(&desk, "attic", &[]);
    let task = desk.new_task("Hang", &["--on", "attic", "--agent", "quick"]);
    until_working(&desk, &task);
    machine.interrupt();
    assert!(machine.user.run(&["doctor"]).stdout.contains("is not running; `autopilot runner` starts it"));
    machine.start(&[]);
    eventually("it is resumed", || desk.shown(&task).contains("was restarted").then_some(()));
    desk.ok(&["task", "wait", task.id.as_str()]);

    for terms in [["--agent", "other", "--on", "local"], ["--agent", "quick", "--on", "sandbox"]] {
        machine.kill();
        machine.start(&terms);
        let ran = desk.run(&["task", "check", task.id.as_str(), "--", "touch", "ran"]);
        assert!(ran.code != 0 && (ran.stdout + &ran.stderr).contains("began under other terms"));
        desk.run(&["task", "send", task.id.as_str(), "More", "--wait"]);
        assert_eq!(desk.reread(&task).turn_count, 2);
    }
    assert!(!folder(&task).join("ran").exists());
}
