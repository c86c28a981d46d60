//! Checkpoints, and what is read from them.

use std::fs;

use autopilot_protocol::review::{Coverage, EntryKind, LeftOutReason, LineEnd, Matches, Side};
use reqwest::Method;
use serde_json::json;

use super::support::{Job, footprint, in_checkout, install_hook, query, user_with_git_wrapper};
use crate::support::eventually;
use crate::support::hub::answer;
use crate::support::workshop::Workshop;

/// Holds up each snapshot for as long as `~/gate` is there.
const GATE: &str =
    r#"case "$*" in *" status "* | *" ls-files "*) while [ -e ~/gate ]; do sleep 0.05; done;; esac"#;

#[test]
fn each_kind_of_change_says_what_it_is() {
    let shop = Workshop::start();
    in_checkout(
        &shop,
        "seq 30 > long; echo x > tool; echo a > ends; echo gone > gone; git add .; git commit -qm More",
    );
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn(r"mv long longer; chmod +x tool; printf 'a\r\n' > ends; rm gone; ln -s cart.txt link; printf '\0' > logo.png
               echo {} > package-lock.json; echo secret > .env; sed -i s/ten/twelve/ cart.txt");

    let changes = job.changes("turn:2");
    let file = |path| changes.files.iter().find(|file| file.path == path).unwrap();
    assert_eq!(
        job.paths("all"),
        ["cart.txt", "ends", "gone", "link", "logo.png", "longer", "package-lock.json", "tool"]
    );
    assert_eq!(file("longer").old_path.as_deref(), Some("long"));
    assert_eq!(file("tool").new.as_ref().unwrap().kind, EntryKind::Executable);
    assert_eq!(file("link").new.as_ref().unwrap().kind, EntryKind::Link);
    assert_eq!(file("gone").new, None);
    assert_eq!(file("logo.png").lines, None);
    assert!(file("package-lock.json").is_generated);
    assert!(!file("cart.txt").is_generated);
    let ends = job.diff(&changes.span, "ends");
    assert!(ends.has_only_line_ends);
    assert_eq!(ends.hunks[0].lines[1].end, LineEnd::CrLf);
    assert!(!job.diff(&changes.span, "cart.txt").has_only_line_ends);
    let found: Matches = job.get(&format!("find?{}&text=TWELVE", query(&changes.span)));
    assert_eq!(
        found.lines.iter().map(|line| (&*line.path, line.side, line.line)).collect::<Vec<_>>(),
        [("cart.txt", Side::New, 1)]
    );
    assert_eq!([&job.listed()["added"], &job.listed()["removed"]], [4, 3]);
    assert_eq!(job.paths("turn:1"), [""; 0]);
    job.run("diff", &["--turn", "3"]).assert_fails(1, &["no turn 3", "1 to 2"]);
    job.run("diff", &["--turn", "0"]).assert_fails(2, &["--turn"]);
}

#[test]
fn a_checkpoint_leaves_the_users_index_head_stash_log_and_hooks_alone() {
    let shop = Workshop::start();
    in_checkout(
        &shop,
        "echo a >> cart.txt; git stash -q; echo b >> cart.txt; git add .; echo c >> cart.txt; echo d > mine",
    );
    for hook in ["reference-transaction", "post-index-change"] {
        install_hook(&shop, hook, "touch ~/hook-ran");
    }
    let index = || fs::read(shop.shop.join(".git/index")).unwrap();
    let before = (footprint(&shop, &shop.shop), index(), in_checkout(&shop, "git log --all --oneline"));

    let job = Job::start(&shop, "Fix it", &["--here"]);
    job.turn("echo e > theirs");
    assert_eq!(job.paths("all"), ["theirs"]);
    job.sh("rm theirs");

    assert_eq!(
        (footprint(&shop, &shop.shop), index(), in_checkout(&shop, "git log --all --oneline")),
        before
    );
    assert!(!shop.user.path("hook-ran").exists());
}

#[test]
fn large_untracked_files_and_nested_repositories_are_named_and_never_removed() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("truncate -s 9M data.bin; git init -q nested; echo x > nested/x");
    let left_out = job.review().standing.unwrap().left_out;
    assert_eq!(
        left_out.iter().map(|file| (&*file.path, file.reason)).collect::<Vec<_>>(),
        [("data.bin", LeftOutReason::Large), ("nested", LeftOutReason::Repository)]
    );
    assert!(job.run("diff", &[]).stderr.contains("data.bin"));

    job.turn("echo small > data.bin; echo new > new");
    job.ok("undo", &[]);
    assert_eq!(job.read("data.bin"), "small\n");
    assert!(!job.folder.join("new").exists());
}

#[test]
fn a_slow_checkpoint_does_not_delay_the_agent_and_its_turn_cannot_be_undone() {
    let shop = Workshop::with_quick_agents(user_with_git_wrapper(GATE));
    let job = Job::start(&shop, "Fix it", &[]);
    fs::write(shop.user.path("gate"), "").unwrap();
    // With this edit unseen, the last look cannot stand in for the checkpoint.
    job.sh("echo mine > mine");
    job.ok("send", &["Hang"]);
    eventually("the agent has answered", || (shop.texts(&job.task, "assistant").len() == 2).then_some(()));
    job.sh("echo early > early; rm ~/gate");
    job.end_turn();

    let turn = job.review().turns.pop().unwrap();
    assert_eq!(turn.coverage, Coverage::LateStart);
    assert!(!turn.can_be_undone());
    let diff = job.run("diff", &["--turn", "2"]);
    assert!(diff.stdout.contains("+early"));
    assert!(diff.stderr.contains("first checkpoint was late"));
    job.run("undo", &[]).assert_fails(1, &["turn 2", "late"]);
    assert_eq!(job.read("early"), "early\n");
}

#[test]
fn an_idle_task_runs_no_git_and_still_notices_an_edit() {
    let shop = Workshop::with_quick_agents(user_with_git_wrapper(""));
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("mkdir -p src/deep build; echo one > src/deep/a; touch build/log");
    let runs = || fs::read_to_string(shop.user.path("git.log")).unwrap().lines().count();
    let idle = eventually("the last look is over", || {
        let before = runs();
        job.listed();
        (runs() == before).then_some(before)
    });

    job.sh("cat src/deep/a cart.txt; echo output > build/log; git branch unrelated");
    job.review();
    job.ok("wait", &[]);
    job.listed();
    assert_eq!(runs(), idle + 1);

    job.sh("echo two >> src/deep/a");
    eventually("the edit is counted", || (shop.reread(&job.task).added == Some(2)).then_some(()));
    job.sh("mkdir -p later/inner");
    job.listed();
    job.sh("echo three > later/inner/b");
    eventually("the new folder is watched", || (shop.reread(&job.task).added == Some(3)).then_some(()));
}

#[test]
fn each_hunk_leads_to_the_turn_that_made_it() {
    let shop = Workshop::start();
    in_checkout(&shop, "seq 60 > list; git add .; git commit -qm List");
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("sed -i 's/^20$/twenty/' list");
    job.sh("sed -i 's/^40$/mine/' list");
    job.turn("sed -i -e '1i top' -e '/^55$/d' list");
    job.turn("sed -i 's/^21$/twenty-one/' list");

    let origin = |hunk| answer(shop.hub.api.request(Method::POST, &job.route("origin")).json(hunk)).1;
    assert_eq!(
        json!(job.hunks("list").iter().map(origin).collect::<Vec<_>>()),
        json!([[3], [2, 4], [], [3]])
    );
}

#[test]
fn ranges_cover_the_time_since_a_review_and_a_sibling() {
    let shop = Workshop::start();
    let [one, two] = ["One", "Two"].map(|prompt| Job::start(&shop, prompt, &[]));
    one.turn("echo same > both; echo a > first");
    two.turn("echo same > both");
    assert_eq!(one.paths(&format!("task:{}", two.task.id)), ["first"]);

    assert_eq!(one.paths("review"), ["both", "first"]);
    one.edit(&json!({"action": "finish_review", "tree": one.changes("all").span.to}));
    one.turn("echo b > second; git add both; git commit -qm Both");
    assert_eq!(one.paths("review"), ["second"]);
    assert_eq!(one.paths("uncommitted"), ["first", "second"]);
    assert_eq!(one.paths("all"), ["both", "first", "second"]);
}

#[test]
fn checkpoints_outlast_gc_and_archiving_and_go_with_their_task() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo first > a");
    job.turn("echo second > a");
    job.ok("check", &["--", "true"]);
    job.ok("archive", &[]);
    in_checkout(&shop, "git gc -q --prune=now; git fsck --no-dangling");

    assert!(job.ok("diff", &["--turn", "2"]).contains("+first"));
    assert!(job.ok("diff", &[]).contains("+second"));
    job.run("undo", &[]).assert_fails(1, &["archived"]);
    assert_eq!(answer(shop.hub.api.request(Method::GET, &job.route("changes?range=undo:2"))).0, 409);
    assert_eq!((job.review().access, job.review().problem), (None, None));
    job.ok("restore", &[]);
    job.ok("undo", &[]);
    assert_eq!(job.read("a"), "first\n");

    job.ok("delete", &["--discard"]);
    assert_eq!(in_checkout(&shop, "git for-each-ref refs/autopilot; ls .git/autopilot/checks"), "");
}

#[test]
fn the_report_has_gits_files_and_says_which_files_a_check_ran_on() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("rm cart.txt; echo 'password=hunter2hunter2' > settings");
    job.ok("check", &["--", "true"]);
    let tree = job.changes("all").span.to;
    let report = || shop.user.ok(&["report", &job.task.room_id]);
    for words in ["Changed `cart.txt` (deleted)", "Changed `settings` (new, +1 −0)", "By git", "+password="]
    {
        assert!(report().contains(words), "{words}: {}", report());
    }
    assert!(report().contains(&format!("Check passed on these files (tree {})", tree.short())));
    assert!(!report().contains("hunter2"));
    assert!(job.ok("diff", &[]).contains("hunter2hunter2"));

    job.ok("undo", &[]);
    job.turn("echo more > other");
    assert!(!report().contains("cart.txt"));
    assert!(report().contains("Check passed on other files"));
}

#[test]
fn other_keys_get_the_counts_and_no_diff() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo private > notes");
    let span = job.changes("all").span;
    let agent = shop.hub.api.with_key(&shop.hub.api.post("/api/keys", &json!({"role": "agent"}))["key"]);

    assert_eq!(agent.get(&format!("/api/tasks/{}", job.task.id))["added"], 1);
    assert_eq!(answer(agent.request(Method::GET, &job.route(&format!("patch?{}", query(&span))))).0, 403);
    let report = agent.get(&job.route("report")).to_string();
    assert!(report.contains("notes"));
    assert!(!report.contains("private"));
    let status = |rest: String| answer(shop.hub.api.request(Method::GET, &job.route(&rest))).0;
    assert_eq!(status(format!("file?tree={}&path=../x", span.to)), 409);
    assert_eq!(status("file?tree=HEAD&path=cart.txt".to_owned()), 400);
    assert_eq!(status("changes?range=turn:x".to_owned()), 400);
}

#[test]
fn an_agent_that_is_quicker_than_its_checkpoint_has_an_exact_turn_if_the_files_were_at_rest() {
    let shop = Workshop::with_quick_agents(user_with_git_wrapper(GATE));
    let job = Job::start(&shop, "Fix it", &[]);
    job.sh("echo mine > mine");
    eventually("the edit is counted", || (job.listed()["added"] == 1).then_some(()));
    fs::write(shop.user.path("gate"), "").unwrap();
    job.ok("send", &["Hang"]);
    eventually("the agent has answered", || (shop.texts(&job.task, "assistant").len() == 2).then_some(()));
    job.sh("echo early >> mine; rm ~/gate");
    job.end_turn();

    assert_eq!(job.review().turns[1].coverage, Coverage::Exact);
    job.ok("undo", &[]);
    assert_eq!(job.read("mine"), "mine\n");
}

#[test]
fn restoring_a_worktree_that_was_deleted_by_hand_brings_its_uncommitted_work_back() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo twelve > cart.txt; echo new > new");
    fs::rename(&job.folder, shop.user.path("trash")).unwrap();

    job.ok("restore", &[]);
    assert_eq!(job.sh("cat cart.txt new"), "twelve\nnew");
}
