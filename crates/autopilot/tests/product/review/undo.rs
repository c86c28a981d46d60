//! Putting files back.

use autopilot_protocol::review::OperationState;
use serde_json::json;

use super::support::{Job, contents, footprint, in_checkout};
use crate::support::workshop::Workshop;
use crate::support::{Running, eventually};

#[test]
fn undo_goes_back_turn_by_turn_keeps_the_users_edits_and_is_redone() {
    let shop = Workshop::start();
    in_checkout(&shop, "seq 20 > list; git add .; git commit -qm List");
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("sed -i 's/^2$/two/' list");
    job.turn("mkdir a; echo new > a/new; rm cart.txt");
    job.sh("sed -i 's/^18$/mine/' list; chmod 600 list; echo mine > mine");
    let edited = contents(&job.folder);

    assert!(job.ok("undo", &[]).contains("turn 3"));
    assert!(!job.folder.join("a").exists());
    assert!(job.ok("undo", &[]).contains("turn 2"));
    assert_eq!(job.sh("git diff --numstat; cat mine; stat -c %a list"), "1\t1\tlist\nmine\n600");
    assert_eq!(job.review().turns.iter().map(|turn| turn.is_undone).collect::<Vec<_>>(), [false, true, true]);
    job.run("undo", &[]).assert_fails(1, &["nothing to undo"]);

    job.ok("redo", &[]);
    job.ok("redo", &[]);
    assert_eq!(contents(&job.folder), edited);
    job.run("redo", &[]).assert_fails(1, &["no undo"]);
}

#[test]
fn an_undo_that_would_overwrite_a_later_edit_changes_nothing() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo twelve > cart.txt; echo new > new");
    job.sh("echo mine > cart.txt");
    let before = footprint(&shop, &job.folder);

    job.run("undo", &[]).assert_fails(1, &["later edits", "cart.txt"]);
    assert_eq!(footprint(&shop, &job.folder), before);
    assert!(job.ok("undo", &["--", "new"]).contains("part of turn 2"));
    assert_eq!(job.paths("all"), ["cart.txt"]);
}

#[test]
fn ignored_files_are_neither_removed_nor_overwritten() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.sh("echo secret > .env; echo old > notes");
    job.turn("echo notes > .gitignore; echo newer > notes");
    assert_eq!(job.paths("turn:2"), [".env", ".gitignore", "notes"]);

    assert!(job.ok("undo", &[]).contains("stay as they are"));
    assert_eq!(job.sh("cat .env notes .gitignore"), "secret\nnewer\n.env\nbuild/");
}

#[test]
fn a_file_and_a_hunk_are_undone_by_themselves() {
    let shop = Workshop::start();
    in_checkout(&shop, "seq 40 > list; git add .; git commit -qm List");
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("sed -i -e '1i top' -e 's/^20$/twenty/' -e '40d' list; echo twelve > cart.txt");

    let mut hunk = json!(job.hunks("list")[1]);
    hunk["kind"] = json!("undo_hunk");
    job.sh("sed -i 's/^10$/10\\nmine/' list");
    assert!(matches!(job.operate(&hunk), OperationState::Done { .. }));
    assert_eq!(job.sh("git diff -U0 list | grep '^[-+][a-z0-9]'"), "+top\n+mine\n-40");

    job.operate(&json!({"kind": "undo_files", "span": job.changes("all").span, "paths": ["list"]}));
    assert_eq!(job.paths("all"), ["cart.txt"]);
    hunk["new"]["start"] = json!(9_999);
    assert!(matches!(job.operate(&hunk), OperationState::Failed { cause } if cause.contains("no such hunk")));
}

#[test]
fn undo_waits_for_a_working_agent_which_is_told_with_its_next_prompt() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.begin_turn();
    job.sh("echo twelve > cart.txt");
    let is_waiting = || matches!(job.review().operation?.state, OperationState::Waiting { .. }).then_some(());

    let mut given_up = Running::start(&mut shop.user.autopilot(&["task", "undo", job.task.id.as_str()]));
    eventually("it waits", is_waiting);
    job.run("undo", &[]).assert_fails(1, &["under way"]);
    assert_eq!(given_up.interrupt(), Some(1));
    eventually("it is cancelled", || {
        (job.review().operation?.state == OperationState::Cancelled).then_some(())
    });

    let mut undo = Running::start(&mut shop.user.autopilot(&["task", "undo", job.task.id.as_str()]));
    eventually("it waits", is_waiting);
    assert_eq!(job.read("cart.txt"), "twelve\n");
    job.end_turn();
    assert_eq!(undo.wait(), Some(0));
    assert_eq!(job.read("cart.txt"), "ten\n");
    assert_eq!(shop.reread(&job.task).turn_count, 2);

    job.ok("send", &["Go on", "--wait"]);
    job.ok("send", &["And again", "--wait"]);
    let told: Vec<_> =
        shop.texts(&job.task, "assistant").into_iter().filter(|text| text.contains("I was told")).collect();
    assert_eq!(told.len(), 1);
    assert!(told[0].contains("undid turn 2"));
    assert!(told[0].contains("cart.txt"));
}

#[test]
fn in_a_shared_checkout_undo_and_commit_take_only_what_is_chosen_or_surely_the_tasks() {
    let shop = Workshop::start();
    in_checkout(&shop, "echo mine > mine");
    let one = Job::start(&shop, "One", &["--here"]);
    one.turn("echo a > alone");
    assert_eq!(one.changes("uncommitted").unrelated, ["mine"]);
    one.ok("commit", &["-m", "Alone"]);
    assert_eq!(in_checkout(&shop, "git status --short"), "?? mine");

    let two = Job::start(&shop, "Two", &["--here"]);
    two.begin_turn();
    one.turn("echo 1 > first; echo 2 > second");
    two.end_turn();
    assert!(one.changes("turn:3").remark.unwrap().contains("made during this turn"));
    assert_eq!(one.review().turns[2].others.len(), 1);
    one.run("undo", &[]).assert_fails(1, &["worked in this checkout too", "first", "second"]);
    one.run("commit", &["-m", "Both"]).assert_fails(1, &["Name the files", "first"]);
    one.ok("undo", &["--", "first"]);
    two.ok("commit", &["-m", "Second", "--", "second"]);
    assert_eq!(in_checkout(&shop, "git status --short"), "?? mine");
}

#[test]
fn a_file_that_holds_the_users_edits_too_is_committed_only_by_name() {
    let shop = Workshop::start();
    in_checkout(&shop, "echo mine >> cart.txt");
    let job = Job::start(&shop, "Fix it", &["--here"]);
    job.turn("echo theirs >> cart.txt; mkdir src; echo new > src/new");

    assert_eq!(job.changes("uncommitted").unrelated, ["cart.txt"]);
    job.run("commit", &["-m", "All"]).assert_fails(1, &["changes to \"cart.txt\" may not all be the task's"]);
    job.run("undo", &["--", "scr"]).assert_fails(1, &["\"scr\" is not among the changes"]);
    job.ok("undo", &["--", "src"]);
    assert_eq!(job.paths("all"), ["cart.txt"]);
}

#[test]
fn undo_says_that_commits_stay_and_does_not_take_the_bases_work_for_the_turns() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo twelve > cart.txt; git commit -qam Twelve");
    assert!(job.ok("undo", &[]).contains("commits made meanwhile stay"));
    job.ok("redo", &[]);

    in_checkout(&shop, "echo theirs > theirs; git add .; git commit -qm Theirs");
    job.turn("git rebase -q main");
    job.run("undo", &[]).assert_fails(1, &["rebased", "Name the files"]);
    assert_eq!(job.read("theirs"), "theirs\n");
}

#[test]
fn undo_brings_back_what_a_filter_strips_and_keeps_a_private_file_private() {
    let shop = Workshop::start();
    let setup = r"git config filter.strip.clean 'sed /^OUT/d'; echo '*.nb filter=strip' > .gitattributes
                  printf 'code\nOUT precious\n' > a.nb; git add .; git commit -qm Notebook; echo secret > key; chmod 600 key";
    in_checkout(&shop, setup);
    let job = Job::start(&shop, "Fix it", &["--here"]);
    job.turn("rm a.nb key");

    job.ok("undo", &[]);
    assert_eq!(job.sh("cat a.nb; stat -c %a key"), "code\nOUT precious\n600");
}

#[test]
fn a_file_that_was_edited_since_keeps_no_other_from_being_undone_or_redone() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo twelve > cart.txt; echo new > new");
    job.ok("undo", &[]);
    job.sh("echo mine > cart.txt");

    let summary = job.ok("redo", &[]);
    assert_eq!(job.sh("cat cart.txt new"), "mine\nnew");
    let command = summary.split('`').nth(1).unwrap().replace("PATH", "cart.txt");
    assert_eq!(job.sh(&command), "twelve");

    assert_eq!(job.paths("undo:2"), ["new"]);
    assert!(job.changes("undo:2").remark.unwrap().contains("leaves out \"cart.txt\""));
}
