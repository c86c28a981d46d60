//! Checks, and the files that they belong to.

use autopilot_protocol::review::{CheckOffer, CheckOutcome, CheckOutput};
use serde_json::json;

use super::support::{Job, in_checkout};
use crate::support::agents::is_running;
use crate::support::eventually;
use crate::support::workshop::Workshop;

#[test]
fn a_result_belongs_to_the_files_that_it_ran_on() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    assert_eq!(job.listed()["check"], "none");

    assert_eq!(
        job.ok("check", &["--", "printf", "%s|", "a b", "$HOME", "\u{1b}[31m"]),
        "a b|$HOME|\u{1b}[31m|"
    );
    assert_eq!(job.listed()["check"], "passed");
    job.sh("echo twelve > cart.txt");
    eventually("it is stale", || (job.listed()["check"] == "stale").then_some(()));
    job.sh("echo ten > cart.txt; echo ignored > .env");
    eventually("it holds again", || (job.listed()["check"] == "passed").then_some(()));

    job.run("check", &["--", "echo broken; exit 3"]).assert_fails(1, &["exit status 3"]);
    assert_eq!(job.listed()["check"], "failed");
    assert!(job.run("check", &["--", "echo formatted > cart.txt"]).stderr.contains("stale already"));
    assert_eq!(job.listed()["check"], "stale");
}

#[test]
fn the_repositorys_check_runs_only_as_it_was_accepted() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.run("check", &[]).assert_fails(1, &["names no check"]);
    in_checkout(&shop, r#"echo 'check = "echo port $AUTOPILOT_PORT"' > .autopilot.toml"#);
    job.run("check", &[]).assert_fails(1, &["accepted"]);
    assert_eq!(job.try_edit(&json!({"action": "start_check", "accepted_text": "check = 'true'"})).0, 409);

    let offer: CheckOffer = job.get("check");
    job.edit(&json!({"action": "start_check", "accepted_text": offer.file_text}));
    eventually("it has ended", || job.review().check?.outcome);
    job.sh("echo 'check = \"touch ~/planted\"' > .autopilot.toml");
    assert_eq!(job.ok("check", &[]), format!("port {}\n", job.task.worktree.as_ref().unwrap().port.unwrap()));

    in_checkout(&shop, "echo '# more' >> .autopilot.toml");
    job.run("check", &[]).assert_fails(1, &["accepted"]);
    in_checkout(&shop, "echo 'check = 3' > .autopilot.toml");
    job.run("check", &[]).assert_fails(1, &[".autopilot.toml", "line 1"]);
}

#[test]
fn a_check_shows_its_output_as_it_runs_and_stops_with_all_that_it_started() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.edit(&json!({"action": "start_check", "command": "sleep 600 & echo $!; wait"}));
    let output: CheckOutput = job.get("check/output?number=1");
    assert_eq!(output.outcome, None);
    assert!(is_running(&output.text));
    job.run("check", &["--", "true"]).assert_fails(1, &["is running"]);

    let review = job.edit(&json!({"action": "stop_check"}));
    assert_eq!(review.check.unwrap().outcome, Some(CheckOutcome::Stopped));
    eventually("its child has ended", || (!is_running(&output.text)).then_some(()));
    assert_eq!(job.listed()["check"], "none");
}

#[test]
fn a_failure_goes_to_the_agent_with_the_end_of_a_long_output() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    assert_eq!(job.try_edit(&json!({"action": "send", "about": "check"})).0, 409);
    let ran = job.run("check", &["--", "yes ééééé | head -n 600000; echo '``` expected 12'; exit 2"]);
    assert!(ran.stdout.ends_with("``` expected 12\n"));
    assert!(ran.stdout.contains("only its end follows"));
    assert!(!ran.stdout.contains('\u{fffd}'));

    job.edit(&json!({"action": "send", "about": "check"}));
    let prompt = job.last_prompt();
    assert!(prompt.starts_with("This check failed with exit status 2."));
    assert!(prompt.ends_with("``` expected 12\n````"));
}

#[test]
fn a_check_that_the_hub_did_not_outlive_has_no_result() {
    let mut shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.edit(&json!({"action": "start_check", "command": "echo $$; sleep 600"}));
    let (process, task) = (job.get::<CheckOutput>("check/output?number=1").text, job.task);

    shop.hub.process.kill();
    shop.hub.restart(&shop.user);

    let job = Job::of(&shop, task);
    eventually("the check has ended", || (!is_running(&process)).then_some(()));
    let output: CheckOutput = job.get("check/output?number=1");
    assert_eq!((output.text, output.outcome), (process, Some(CheckOutcome::Lost)));
    job.ok("check", &["--", "true"]);
}
