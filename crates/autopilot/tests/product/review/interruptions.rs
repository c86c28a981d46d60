//! The hub is killed at each run of git within each operation, and nothing is lost.

use std::fs;

use autopilot_protocol::task::Task;

use super::forge::Forge;
use super::pull_requests::add_remote;
use super::support::{Job, contents, in_checkout, sh, user_with_git_wrapper};
use crate::support::workshop::Workshop;
use crate::support::{Ran, User, eventually};

/// The fuse names the hub and a length of the log. The git that reaches it kills the hub, and then runs.
const FUSE: &str = r#"
    if read hub length 2>/dev/null < ~/fuse && [ "$PPID" = "$hub" ] && [ "$(wc -l < ~/git.log)" -ge "$length" ]; then
        rm ~/fuse 2>/dev/null && kill -9 "$hub"
    fi
    touch ~/running/$$"#;

struct Trial {
    shop: Workshop,
    task: Task,
}

impl Trial {
    fn start(script: &str) -> Self {
        Self::of(user_with_git_wrapper(FUSE), script)
    }

    fn of(user: User, script: &str) -> Self {
        fs::create_dir(user.path("running")).unwrap();
        let shop = Workshop::with_quick_agents(user);
        in_checkout(&shop, "seq 30 > list; git add .; git commit -qm List; echo mine > mine");
        let job = Job::start(&shop, "Fix it", &[]);
        job.turn(script);
        Self { task: job.task, shop }
    }

    fn job(&self) -> Job<'_> {
        Job::of(&self.shop, self.task.clone())
    }

    /// Runs the command with a longer fuse each time, until the hub outlives it. `recover` follows each kill.
    fn kill_throughout(&mut self, command: &str, arguments: &[&str], recover: impl Fn(&Job)) -> Ran {
        for step in 1.. {
            self.job().listed();
            let home = self.shop.user.path("");
            let runs = fs::read_to_string(home.join("git.log")).unwrap().lines().count();
            fs::write(home.join("fuse"), format!("{} {}\n", self.shop.hub.process.id(), runs + step))
                .unwrap();
            let ran = self.job().run(command, arguments);
            if fs::remove_file(home.join("fuse")).is_ok() {
                assert!(step > 5, "{command} ran git only {step} times");
                return ran;
            }
            self.shop.hub.process.wait();
            eventually("the hub's last git has ended", || {
                let alive = "cd running; for id in *; do ps -o stat= -p $id | grep -v Z || rm -f $id; done";
                sh(&self.shop.user, &home, &format!("({alive}) 2>/dev/null")).is_empty().then_some(())
            });
            self.shop.hub.restart(&self.shop.user);
            assert_eq!(in_checkout(&self.shop, "find .git -name '*.lock'; cat mine"), "mine", "step {step}");
            recover(&self.job());
        }
        unreachable!("the steps have no end")
    }
}

const WORK: &str = "sed -i 's/^5$/five/' list; rm cart.txt; mkdir new; echo new > new/file";

#[test]
fn an_undo_that_is_cut_short_is_redone() {
    let mut trial = Trial::start(WORK);
    let worked = contents(&trial.job().folder);
    let ran = trial.kill_throughout("undo", &[], |job| {
        if job.review().redo.is_some() {
            job.ok("redo", &[]);
        }
        assert_eq!(contents(&job.folder), worked);
    });
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_eq!(trial.job().sh("git status --short"), "");
}

#[test]
fn a_redo_that_is_cut_short_is_finished_by_the_next() {
    let mut trial = Trial::start(WORK);
    let worked = contents(&trial.job().folder);
    trial.job().ok("undo", &[]);
    trial.kill_throughout("redo", &[], |job| {
        if job.review().redo.is_some() {
            job.ok("redo", &[]);
        }
        assert_eq!(contents(&job.folder), worked);
        job.ok("undo", &[]);
    });
    assert_eq!(contents(&trial.job().folder), worked);
}

#[test]
fn a_commit_that_is_cut_short_is_made_whole_or_not_at_all() {
    let mut trial = Trial::start(WORK);
    let worked = contents(&trial.job().folder);
    trial.kill_throughout("commit", &["-m", "Work"], |job| {
        assert_eq!(contents(&job.folder), worked);
        if job.sh("git log -1 --format=%s") == "Work" {
            assert_eq!(job.sh("git status --short"), "");
        }
        job.sh("git reset -q main");
    });
    assert_eq!(trial.job().sh("git status --short; git log --format=%s main.."), "Work");
}

#[test]
fn a_merge_that_is_cut_short_is_made_whole_or_not_at_all() {
    let mut trial = Trial::start(WORK);
    trial.job().ok("commit", &["-m", "Work"]);
    in_checkout(&trial.shop, "git commit -q --allow-empty -m Moved; git tag moved");
    trial.kill_throughout("merge", &[], |job| {
        assert_eq!(in_checkout(job.shop, "git status --short; git reset -q --hard moved"), "?? mine");
    });
    assert_eq!(in_checkout(&trial.shop, "git status --short; cat new/file"), "?? mine\nnew");
}

#[test]
fn an_update_that_is_cut_short_is_finished_by_the_next() {
    let mut trial = Trial::start(WORK);
    let advance = |job: &Job| in_checkout(job.shop, "echo more >> list; git commit -qam More; wc -l < list");
    advance(&trial.job());
    trial.kill_throughout("update", &[], |job| {
        if job.sh("git rev-list --count ..main") != "0" {
            job.ok("update", &[]);
        }
        assert_eq!(
            job.sh("git status --short; git diff --numstat list"),
            " D cart.txt\n M list\n?? new/\n1\t1\tlist"
        );
        advance(job);
    });
    assert_eq!(trial.job().sh("git rev-list --count ..main"), "0");
}

#[test]
fn a_pull_request_that_is_cut_short_is_opened_once() {
    let forge = Forge::start();
    let mut user = user_with_git_wrapper(FUSE);
    user.variables.extend(forge.user().variables.clone());
    let mut trial = Trial::of(user, WORK);
    add_remote(&trial.shop);
    trial.job().ok("commit", &["-m", "Work"]);

    let ran = trial.kill_throughout("pr", &[], |_| assert!(forge.state().opened.len() <= 1));

    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_eq!(forge.state().opened.len(), 1);
    assert_eq!(trial.job().review().pull_request.unwrap().number, 7);
}

#[test]
fn a_message_that_waited_when_the_hub_was_killed_is_said_to_be_held() {
    let mut trial = Trial::start("true");
    trial.job().begin_turn();
    trial.job().ok("send", &["And then this"]);
    trial.shop.hub.process.kill();
    trial.shop.hub.restart(&trial.shop.user);

    assert!(trial.job().run("show", &[]).stderr.contains("\"And then this\" is held"));
}
