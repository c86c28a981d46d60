//! Commits and merges.

use autopilot_protocol::review::OperationState;
use serde_json::json;

use super::support::{Job, footprint, in_checkout, install_hook};
use crate::support::workshop::Workshop;

fn committed_job<'a>(shop: &'a Workshop, prompt: &str, script: &str) -> Job<'a> {
    let job = Job::start(shop, prompt, &[]);
    job.turn(script);
    job.ok("commit", &["-m", prompt]);
    job
}

#[test]
fn a_commit_takes_the_chosen_files_through_the_users_configuration_and_hooks() {
    let shop = Workshop::start();
    in_checkout(&shop, "git config user.name 'Shop Keeper'");
    install_hook(
        &shop,
        "pre-commit",
        "git diff --cached --name-only > ~/seen; echo formatted > src/a; git add src/a",
    );
    install_hook(&shop, "commit-msg", "printf '\\nHooked: yes\\n' >> \"$1\"");
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("mkdir src; echo a > src/a; rm cart.txt; echo b > staged; git add staged; echo c > loose");

    job.run("commit", &["-m", "x", "--", "nowhere"]).assert_fails(1, &["nowhere", "no uncommitted change"]);
    job.run("commit", &["-m", " "]).assert_fails(1, &["message"]);
    job.ok("commit", &["-m", "--amend $(touch x) #1", "--", "src", "cart.txt"]);

    assert_eq!(job.sh("git log -1 --format='%an: %B'"), "Shop Keeper: --amend $(touch x) #1\n\nHooked: yes");
    assert_eq!(
        job.sh("cat ~/seen; git show HEAD:src/a; git status --short"),
        "cart.txt\nsrc/a\nformatted\nA  staged\n?? loose"
    );
}

#[test]
fn a_commit_that_is_refused_changes_nothing_and_names_the_cause() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("echo a > new; echo half > cart.txt; git add cart.txt; echo whole > cart.txt");
    let before = footprint(&shop, &job.folder);
    let refused = |words: &[&str]| {
        job.run("commit", &["-m", "Fix"]).assert_fails(1, words);
        assert_eq!(footprint(&shop, &job.folder), before);
    };

    install_hook(&shop, "pre-commit", "echo 'lint: line too long' >&2; exit 1");
    refused(&["nothing was changed", "lint: line too long"]);
    install_hook(&shop, "pre-commit", "exit 1");
    refused(&["printed nothing"]);
    install_hook(&shop, "pre-commit", "");
    job.sh("touch \"$(git rev-parse --git-path index.lock)\"");
    refused(&["index is locked", "index.lock"]);
    job.run("undo", &[]).assert_fails(1, &["index is locked"]);
    job.sh("rm \"$(git rev-parse --git-path index.lock)\"");
    job.run("redo", &[]).assert_fails(1, &["no undo"]);

    let seen = job.changes("uncommitted").span.to;
    job.sh("echo unseen > new");
    let state = job.operate(&json!({"kind": "commit", "message": "Fix", "paths": ["new"], "seen": seen}));
    assert!(matches!(state, OperationState::Failed { cause } if cause.contains("after you looked")));
}

#[test]
fn unrelated_uncommitted_changes_do_not_block_a_merge() {
    let shop = Workshop::start();
    install_hook(&shop, "commit-msg", "echo Hooked >> \"$1\"");
    let one = committed_job(&shop, "One", "echo 1 > one");
    let two = committed_job(&shop, "Two", "echo 2 > two");
    in_checkout(&shop, "echo staged > staged; git add staged; echo mine >> cart.txt; echo loose > loose");
    let status = || in_checkout(&shop, "git status --short");
    let before = status();
    assert_eq!(one.listed()["changes"]["is_merged"], false);

    assert_eq!(one.ok("merge", &[]), "Merged 1 commit into main.\n");
    two.ok("merge", &[]);

    assert_eq!(status(), before);
    assert_eq!(
        in_checkout(&shop, "cat one two; git log -1 --format=%B"),
        "1\n2\nMerge branch 'two' into main\nHooked"
    );
    assert_eq!(two.listed()["changes"]["is_merged"], true);
    assert_eq!(two.paths("all"), ["two"]);
    two.run("merge", &[]).assert_fails(1, &["nothing to merge"]);
    two.ok("delete", &[]);
}

#[test]
fn a_merge_that_is_refused_changes_nothing_and_names_the_cause() {
    let shop = Workshop::start();
    let job = committed_job(&shop, "Twelve", "echo twelve > cart.txt; echo theirs > .env; git add -f .env");
    let refused = |words: &[&str]| {
        let before = (footprint(&shop, &shop.shop), footprint(&shop, &job.folder));
        job.run("merge", &[]).assert_fails(1, words);
        assert_eq!((footprint(&shop, &shop.shop), footprint(&shop, &job.folder)), before);
    };

    in_checkout(&shop, "echo mine > cart.txt; git config merge.autoStash true");
    refused(&["cart.txt"]);
    in_checkout(&shop, "git commit -qam Mine");
    refused(&["conflicts with main", "cart.txt"]);
    in_checkout(&shop, "git reset -q --hard HEAD~; echo secret > .env");
    refused(&[".env"]);
    in_checkout(&shop, "rm .env; git commit -q --allow-empty -m Empty; touch .git/index.lock");
    refused(&["index is locked"]);
    in_checkout(&shop, "rm .git/index.lock; git rebase -q --exec false HEAD~ 2>&1 || true");
    refused(&["rebase of main is in progress"]);
    in_checkout(&shop, "git rebase --abort; git config merge.ff only");
    refused(&["merge.ff"]);
    in_checkout(&shop, "git config --unset merge.ff");
    install_hook(&shop, "pre-merge-commit", "echo 'frozen on Fridays'; exit 1");
    refused(&["pre-merge-commit", "frozen on Fridays"]);
}

#[test]
fn a_base_that_is_not_checked_out_moves_and_the_users_checkout_stays() {
    let shop = Workshop::start();
    let job = committed_job(&shop, "One", "echo 1 > one");
    job.sh("echo later > later");
    in_checkout(&shop, "git switch -qc elsewhere");

    assert!(job.ok("merge", &[]).contains("leaves out 1 uncommitted file"));
    assert_eq!(in_checkout(&shop, "git show main:one; ls"), "1\ncart.txt");
    let here = Job::start(&shop, "Here", &["--here"]);
    in_checkout(&shop, "git switch -q main");
    here.run("merge", &[]).assert_fails(1, &["no base branch"]);
}
