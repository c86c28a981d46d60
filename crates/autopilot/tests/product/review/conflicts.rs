//! The forecast of conflicts, and bringing a task up to date.

use serde_json::json;

use super::support::{Job, footprint, in_checkout};
use crate::support::eventually;
use crate::support::workshop::Workshop;

fn shop_with_list() -> Workshop {
    let shop = Workshop::start();
    in_checkout(&shop, "seq 30 > list; git add .; git commit -qm List");
    shop
}

#[test]
fn uncommitted_work_is_forecast_to_conflict_for_as_long_as_it_would() {
    let shop = shop_with_list();
    let [one, two, three] = ["One", "Two", "Three"].map(|prompt| Job::start(&shop, prompt, &[]));
    one.turn("sed -i 's/^5$/five/' list");
    two.turn("sed -i 's/^5$/V/' list");
    three.turn("sed -i 's/^25$/XXV/' list");
    assert_eq!(one.listed()["conflicts"], json!([two.task.id]));
    assert_eq!(two.listed()["conflicts"], json!([one.task.id]));
    assert_eq!(three.listed()["conflicts"], json!([]));
    assert_eq!(one.review().conflicts[0].files, ["list"]);

    one.edit(&json!({"action": "send", "about": "conflict", "task": two.task.id}));
    let prompt = one.last_prompt();
    assert!(one.sh(prompt.split('`').find(|part| part.starts_with("git diff")).unwrap()).contains("+V"));

    two.ok("archive", &[]);
    assert_eq!(one.listed()["conflicts"], json!([]));
    two.ok("restore", &[]);
    assert_eq!(one.listed()["conflicts"], json!([two.task.id]));
    two.ok("undo", &[]);
    assert_eq!(one.listed()["conflicts"], json!([]));
}

#[test]
fn a_base_that_moves_is_noticed_and_a_conflict_with_it_changes_nothing() {
    let shop = shop_with_list();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("sed -i 's/^5$/five/' list");
    in_checkout(&shop, "sed -i 's/^5$/V/' list; git commit -qam Roman");
    eventually("the conflict shows", || shop.reread(&job.task).changes?.conflicts_with_base.then_some(()));
    assert_eq!(job.review().standing.unwrap().base.unwrap().behind, 1);
    let later = Job::start(&shop, "Later", &[]);
    later.turn("echo other > other");
    assert_eq!(later.listed()["conflicts"], json!([]));

    let before = footprint(&shop, &job.folder);
    job.run("update", &[]).assert_fails(1, &["conflicts with main", "list"]);
    assert_eq!(footprint(&shop, &job.folder), before);
    job.edit(&json!({"action": "send", "about": "conflict", "task": null}));
    assert!(job.last_prompt().contains("merge main into your branch"));
}

#[test]
fn updating_keeps_committed_staged_and_uncommitted_work_and_counts_only_that() {
    let shop = shop_with_list();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("sed -i 's/^5$/five/' list; echo staged > staged; git add staged");
    in_checkout(&shop, "sed -i 's/^25$/XXV/' list; echo theirs > theirs; git add .; git commit -qm Roman");

    assert_eq!(job.ok("update", &[]), "Brought in 1 commit from main.\n");
    assert_eq!(job.sh("git status --short; grep -c -e five -e XXV list"), " M list\nA  staged\n2");
    assert_eq!(job.paths("all"), ["list", "staged"]);
    job.run("update", &[]).assert_fails(1, &["already"]);

    job.ok("commit", &["-m", "Five", "--", "list"]);
    in_checkout(&shop, "git rm -q theirs; git commit -qm Gone");
    job.ok("update", &[]);
    assert_eq!(
        job.sh("git status --short; git log -1 --format=%p | wc -w; ls"),
        "A  staged\n2\ncart.txt\nlist\nstaged"
    );
    job.ok("undo", &[]);
    assert_eq!(job.sh("grep -e five -e XXV list"), "XXV");
}
