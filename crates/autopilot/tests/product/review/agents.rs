//! With a real agent, whose shell commands report no file.

use autopilot_protocol::review::Coverage;

use super::support::Job;
use crate::support::agents::{Model, Program, Tui, bash, say};
use crate::support::eventually;
use crate::support::workshop::Workshop;

fn model() -> Model {
    let model = Model::start();
    model.script(
        "Tidy up",
        [vec![bash("sed -i s/ten/twelve/ cart.txt && rm .gitignore")], vec![say("Tidied.")]],
    );
    model.script("Go on", [vec![say("Going on.")]]);
    model
}

/// Allows the command once the turn has its first checkpoint, and undoes what it did.
fn allow_and_undo(job: &Job, allow: impl FnOnce()) {
    eventually("the turn has begun", || job.review().turns.pop());
    job.changes("turn:1");
    allow();
    eventually("the turn has ended", || (job.review().turns[0].coverage == Coverage::Exact).then_some(()));
    assert_eq!(job.paths("turn:1"), [".gitignore", "cart.txt"]);
    job.ok("undo", &[]);
    assert_eq!(job.sh("git status --short"), "");
}

fn until_told(model: &Model) {
    eventually("the model is told", || {
        model.last_conversation().contains("the user undid turn 1").then_some(())
    });
}

#[test]
fn claudes_commands_show_and_are_undone_and_its_model_is_told() {
    let model = model();
    let shop = Workshop::of(model.user_of(Program::Claude));
    let job = Job::start(&shop, "Tidy up", &["--agent", "claude"]);
    allow_and_undo(&job, || shop.answer(&job.task, "allow-once"));
    job.ok("send", &["Go on", "--wait"]);
    until_told(&model);
}

#[test]
fn the_same_holds_for_claude_in_a_terminal() {
    let model = model();
    let shop = Workshop::of(model.user_of(Program::Claude));
    shop.user.ok(&["hooks", "install"]);
    let tui = Tui::start(Program::Claude, &model, &shop.user, &shop.shop);
    tui.prompt("Tidy up");
    allow_and_undo(&Job::of(&shop, eventually("its task is there", || shop.tasks("").pop())), || tui.allow());
    until_told(&model);
}
