//! Pushing to a bare repository, and pull requests against the stand-in.

use autopilot_protocol::inquiry::CheckState;
use autopilot_protocol::review::PullRequestState;
use serde_json::json;

use super::forge::Forge;
use super::support::{Job, in_checkout, write_script};
use crate::support::User;
use crate::support::workshop::Workshop;

fn shop_with_remote(user: User) -> Workshop {
    let shop = Workshop::with_quick_agents(user);
    add_remote(&shop);
    shop
}

/// It is named as on GitHub, and git takes that for a bare repository here.
pub(crate) fn add_remote(shop: &Workshop) {
    let script =
        "git clone -q --bare . ~/remote.git; git remote add origin https://token@github.com/octo/widgets.git
                  git config url.$HOME/remote.git.insteadOf https://token@github.com/octo/widgets.git";
    in_checkout(shop, script);
}

fn committed_job(shop: &Workshop) -> Job<'_> {
    let job = Job::start(shop, "Twelve", &[]);
    job.turn("echo twelve > cart.txt");
    job.ok("commit", &["-m", "Twelve"]);
    job
}

fn remote_branches(shop: &Workshop) -> String {
    in_checkout(shop, "git -C ~/remote.git for-each-ref --format='%(refname:short) %(subject)'")
}

#[test]
fn a_pull_request_has_the_report_as_its_text_and_its_feedback_goes_to_the_agent() {
    let forge = Forge::start();
    let shop = shop_with_remote(forge.user());
    let job = committed_job(&shop);
    job.ok("check", &["--", "true"]);

    assert_eq!(
        job.ok("pr", &["--title", "Count twelve", "--draft"]),
        "https://github.com/octo/widgets/pull/7\n"
    );
    assert_eq!(remote_branches(&shop), "main First commit\ntwelve Twelve");
    let opened = forge.state().opened[0].clone();
    assert_eq!([&opened["title"], &opened["head"], &opened["base"]], ["Count twelve", "twelve", "main"]);
    assert!(opened["body"].as_str().unwrap().contains("Changed `cart.txt` (+1 −1)"));
    assert!(opened["body"].as_str().unwrap().contains("Check passed on these files"));
    assert_eq!(
        job.listed()["changes"]["pull_request"],
        json!({"number": 7, "state": "draft", "checks": null})
    );

    forge.state().has_feedback = true;
    let refresh = json!({"action": "refresh_pull_request"});
    let pull = job.edit(&refresh).pull_request.unwrap();
    assert_eq!(pull.checks[0].state, CheckState::Failed);
    let ids: Vec<_> =
        pull.comments.iter().filter(|comment| comment.text != "Thanks.").map(|comment| comment.id).collect();
    job.edit(&json!({"action": "send", "about": "pull_request", "comments": ids, "failed_checks": true}));
    let prompt = job.last_prompt();
    for words in [
        "requested changes:\n```\nNeeds a test.",
        "on cart.txt:1:\n```\nWhy twelve?",
        "check failed:\n```\nunit",
    ] {
        assert!(prompt.contains(words), "{words}: {prompt}");
    }
    assert!(!prompt.contains("Thanks."));
    assert_eq!(
        job.edit(&refresh).pull_request.unwrap().comments.iter().filter(|comment| comment.is_sent).count(),
        2
    );

    job.sh("git commit -q --allow-empty -m Again");
    assert!(job.run("pr", &[]).stderr.contains("updates pull request 7"));
    assert_eq!(forge.state().opened.len(), 1);
    forge.state().is_merged = true;
    assert_eq!(job.edit(&refresh).pull_request.unwrap().state, PullRequestState::Merged);
    assert_eq!(job.listed()["changes"]["is_merged"], true);
    assert_eq!(forge.faults(&shop.user), "");
}

#[test]
fn no_push_is_forced_and_each_refusal_names_its_cause() {
    let forge = Forge::start();
    let shop = shop_with_remote(forge.user());
    Job::start(&shop, "Nothing", &[]).run("pr", &[]).assert_fails(1, &["nothing to push"]);
    let job = committed_job(&shop);

    in_checkout(
        &shop,
        "git commit -q --allow-empty -m Theirs; git push -q origin main:twelve; git config remote.origin.push '+refs/heads/*:refs/heads/*'",
    );
    job.run("pr", &[]).assert_fails(1, &["push to origin was refused", "rejected"]);
    assert_eq!(remote_branches(&shop), "main First commit\ntwelve Theirs");
    in_checkout(&shop, "git push -q origin :twelve");
    write_script(&shop.user.path("remote.git/hooks/pre-receive"), "echo 'sign your commits'; exit 1");
    job.run("pr", &[]).assert_fails(1, &["sign your commits"]);
    assert_eq!(forge.state().opened.len(), 0);

    in_checkout(&shop, "rm ~/remote.git/hooks/pre-receive");
    forge.state().refuses = true;
    job.run("pr", &[]).assert_fails(1, &["Pushed twelve", "no pull request", "base is invalid"]);
    assert_eq!(forge.faults(&shop.user), "");
    in_checkout(&shop, "git remote set-url origin ~/remote.git");
    job.run("pr", &[]).assert_fails(1, &["Nothing was pushed", "not on this hub's GitHub"]);
}

#[test]
fn the_check_of_the_stand_in_finds_a_departure() {
    let forge = Forge::start();
    let user = forge.user();
    let url = &user.variables.iter().rfind(|(name, _)| *name == "GITHUB_API_URL").unwrap().1;
    let request = crate::support::hub::http().post(format!("{url}/repos/octo/widgets/pulls?colour=red"));
    request.bearer_auth(super::forge::TOKEN).json(&json!({"title": "No base", "head": "a"})).send().unwrap();

    let faults = forge.faults(&user);
    assert!(faults.contains("has no parameter colour"), "{faults}");
    assert!(faults.contains("required property 'base'"), "{faults}");
}

#[test]
fn without_a_token_nothing_is_pushed() {
    let shop = shop_with_remote(User::new());
    committed_job(&shop).run("pr", &[]).assert_fails(1, &["Nothing was pushed", "GITHUB_TOKEN"]);
    assert_eq!(remote_branches(&shop), "main First commit");
}

#[test]
fn a_pull_request_tells_only_of_what_is_pushed_and_goes_from_a_fork_to_the_bases_remote() {
    let forge = Forge::start();
    let shop = shop_with_remote(forge.user());
    let fork = "git fetch -q origin; git branch -qu origin/main; git init -q --bare ~/fork.git; git remote add fork git@github.com:me/widgets
                git config url.$HOME/fork.git.insteadOf git@github.com:me/widgets; git config remote.pushDefault fork";
    in_checkout(&shop, &format!("{fork}; git commit -q --allow-empty -m Private"));
    let job = committed_job(&shop);
    job.turn("echo fix > uncommitted");
    job.ok("check", &["--", "true"]);

    job.run("pr", &[]).assert_fails(1, &["commits of main that origin lacks"]);
    in_checkout(&shop, "git push -q origin main");
    job.ok("pr", &[]);

    let opened = forge.state().opened[0].clone();
    assert_eq!(opened["head"], "me:twelve");
    assert!(!opened["body"].as_str().unwrap().contains("uncommitted"));
    assert!(opened["body"].as_str().unwrap().contains("Check passed on other files"));
}
