//! Tasks that were started in a terminal, and behind a tunnel.

use std::path::Path;

use autopilot_protocol::review::{Access, Coverage};
use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::json;

use super::support::{Job, in_checkout, query, sh};
use crate::hooks::hook;
use crate::support::agents::example_agent;
use crate::support::hub::answer;
use crate::support::workshop::{AGENT, Workshop};
use crate::support::{Running, eventually};

fn only_task(shop: &Workshop, turns: u64) -> Task {
    eventually("the task is there", || shop.tasks("").pop().filter(|task| task.turn_count == turns))
}

fn fire(shop: &Workshop, event: &str) {
    hook(
        &shop.user,
        event,
        json!({"session_id": "one", "cwd": shop.shop, "prompt": "Round once", "last_assistant_message": "Done."}),
    );
}

#[test]
fn a_terminals_turn_has_checkpoints_and_what_follows_its_end_is_not_its_own() {
    let shop = Workshop::start();
    in_checkout(&shop, "echo mine > mine");
    fire(&shop, "UserPromptSubmit");
    let job = Job::of(&shop, only_task(&shop, 1));
    job.changes("turn:1");
    job.sh("sed -i s/ten/twelve/ cart.txt");
    fire(&shop, "Stop");
    job.ok("wait", &[]);
    assert_eq!(job.paths("turn:1"), ["cart.txt"]);

    fire(&shop, "SessionEnd");
    eventually("it has ended", || (job.listed()["link"] == "ended").then_some(()));
    job.sh("echo later > later");
    assert!(!job.ok("diff", &[]).contains("later"));
    job.ok("undo", &[]);
    assert_eq!(job.sh("git status --short"), "?? later\n?? mine");

    assert_eq!(
        answer(shop.hub.api.request(Method::DELETE, &format!("/api/rooms/{}", job.task.room_id))).0,
        204
    );
    eventually("its checkpoints are gone", || {
        job.sh("git for-each-ref refs/autopilot").is_empty().then_some(())
    });
}

#[test]
fn a_turn_that_began_while_no_hub_ran_cannot_be_undone() {
    let mut shop = Workshop::start();
    shop.hub.process.kill();
    fire(&shop, "UserPromptSubmit");
    in_checkout(&shop, "echo twelve > cart.txt");
    fire(&shop, "Stop");
    shop.hub.restart(&shop.user);

    let job = Job::of(&shop, only_task(&shop, 1));
    job.ok("wait", &[]);
    assert!(matches!(job.review().turns[0].coverage, Coverage::LateStart | Coverage::Missing));
    assert!(job.changes("all").remark.unwrap().contains("no checkpoint"));
    job.run("undo", &[]).assert_fails(1, &["cannot be undone"]);
    job.run("commit", &["-m", "Twelve"]).assert_fails(1, &["Name the files"]);
}

fn connect<'a>(shop: &'a Workshop, folder: &Path, mode: &str) -> (Running, Job<'a>) {
    let tunnel = shop.hub.api.post("/api/tunnel/register", &json!({"repo": "octo/widgets"}));
    let [node, _] = example_agent();
    let url = tunnel["tunnel_url"].as_str().unwrap();
    let mut command =
        shop.user.autopilot(&["connect", "--tunnel-url", url, "--loosest-mode", mode, "--", &node, AGENT]);
    let connector = Running::start(command.current_dir(folder));
    let task = eventually("its checkout is seen", || {
        shop.tasks("").into_iter().next().filter(|task| task.added.is_some())
    });
    (connector, Job { folder: folder.to_owned(), ..Job::of(shop, task) })
}

#[test]
fn a_connector_answers_for_its_own_folder_only() {
    let shop = Workshop::start();
    in_checkout(&shop, "mkdir app; echo 1 > app/a; git add .; git commit -qm App; git switch -qc work");
    let (_connector, job) = connect(&shop, &shop.shop.join("app"), "any");
    job.turn("echo 2 > a; echo outside > ../cart.txt; echo outside > ../new; git add ../new");

    let changes = job.changes("all");
    assert_eq!(job.paths("all"), ["app/a"]);
    assert!(!job.ok("diff", &[]).contains("outside"));
    for route in
        [format!("file?tree={}&path=new", changes.span.to), format!("diff?{}&path=new", query(&changes.span))]
    {
        let (status, refusal) = answer(shop.hub.api.request(Method::GET, &job.route(&route)));
        assert_eq!(status, 409);
        assert!(refusal["error"].as_str().unwrap().contains("outside the folder"));
    }
    assert_eq!(job.ok("check", &["--", "ls"]), "a\n");
    job.ok("undo", &[]);
    assert_eq!(job.sh("cat a ../cart.txt"), "1\noutside");
    job.ok("redo", &[]);
    job.ok("commit", &["-m", "Two"]);
    assert_eq!(job.sh("git show --format= --name-only"), "app/a");
    job.run("merge", &[]).assert_fails(1, &["beyond the folder"]);

    job.sh("echo 3 >> a");
    eventually("the far end's edit shows", || (shop.reread(&job.task).added == Some(2)).then_some(()));
    job.ok("delete", &[]);
    assert_eq!(sh(&shop.user, &shop.shop, "git for-each-ref refs/autopilot"), "");
}

#[test]
fn a_connector_keeps_to_its_ceiling_and_one_that_is_away_is_said_to_be() {
    let shop = Workshop::start();
    let (mut connector, job) = connect(&shop, &shop.shop, "ask");
    job.turn("echo twelve > cart.txt");
    assert_eq!(job.review().access, Some(Access::Read));
    assert_eq!(job.listed()["conflicts"], json!(null));
    job.run("undo", &[]).assert_fails(1, &["--loosest-mode edits"]);
    connector.kill();
    eventually("the review says so", || job.review().problem);
    job.run("diff", &[]).assert_fails(1, &["connector is away"]);

    let (_connector, job) = connect(&shop, &shop.shop, "edits");
    job.turn("echo thirteen > cart.txt");
    job.run("check", &["--", "touch ran"]).assert_fails(1, &["--loosest-mode any"]);
    job.run("commit", &["-m", "x"]).assert_fails(1, &["--loosest-mode any"]);
    job.ok("undo", &[]);
    assert_eq!(job.sh("cat cart.txt; ls"), "twelve\ncart.txt");
}
