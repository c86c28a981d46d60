//! With the real programs, whose every reply uses the same few tokens.

use autopilot_protocol::task::Task;
use autopilot_protocol::usage::{Cost, UsageReport};
use serde_json::json;

use super::{all_tasks, entries, hits, json_of, outline};
use crate::support::agents::{Model, Program, Tui, call, for_each_program, hang, read, say};
use crate::support::workshop::Workshop;
use crate::support::{User, eventually, finish};

for_each_program!(
    a_terminals_session_is_imported_resumed_here_and_counted_once,
    a_turn_is_priced_while_it_runs_and_after_it_is_cut_off,
    a_session_with_hooks_is_there_once_with_its_past
);
for_each_program!([claude Claude, opencode Opencode]: a_subagent_is_imported_under_its_call);

/// What the programs' makers ask for one reply. The tests give opencode's model the first price.
fn price_of_reply(program: Program) -> f64 {
    let (input, output) = match program {
        Program::Claude | Program::Opencode => (3.0, 15.0),
        Program::Codex => (5.0, 30.0),
        Program::Gemini => (1.25, 10.0),
    };
    (Model::TOKENS_IN as f64 * input + Model::TOKENS_OUT as f64 * output) / 1e6
}

fn total(user: &User) -> Cost {
    serde_json::from_value::<UsageReport>(json_of(user, &["usage"])).unwrap().total
}

#[track_caller]
fn assert_costs(user: &User, program: Program, replies: u64) {
    eventually("the replies are counted", || {
        (total(user).tokens.output >= replies * Model::TOKENS_OUT).then_some(())
    });
    let total = total(user);
    assert_eq!(
        (total.tokens.read(), total.tokens.output),
        (replies * Model::TOKENS_IN, replies * Model::TOKENS_OUT)
    );
    assert!((total.cost_usd - replies as f64 * price_of_reply(program)).abs() < 1e-9, "{total:?}");
}

fn only_task(user: &User) -> Task {
    let [task] = all_tasks(user).try_into().unwrap();
    task
}

fn talk(tui: &Tui, model: &Model, prompt: &str, reply: &str) {
    model.script(prompt, [vec![say(reply)]]);
    tui.prompt(prompt);
    tui.pane.wait_for(reply);
}

/// Its terminal shows a reply before its file has that.
fn import_until_found(user: &User, text: &str) {
    eventually(text, || {
        let ran = user.run(&["import", "--json"]);
        assert_eq!((ran.stderr.as_str(), &ran.json()["unreadable"]), ("", &json!([])));
        hits(user, text).pop()
    });
}

fn a_terminals_session_is_imported_resumed_here_and_counted_once(program: Program) {
    let model = Model::start();
    let shop = Workshop::of(model.user_of(program));
    let tui = Tui::start(program, &model, &shop.user, &shop.shop);
    talk(&tui, &model, "Raise the price", "Raised.");
    import_until_found(&shop.user, "raised");
    assert_costs(&shop.user, program, 1);
    drop(tui);

    let task = only_task(&shop.user);
    assert_eq!((task.agent.as_str(), task.repository.as_deref()), (program.name(), shop.shop.to_str()));
    model.script("Where were we", [vec![say("At the price.")]]);
    shop.ok(&["send", task.id.as_str(), "Where were we", "--wait"]);
    assert!(model.last_conversation().contains("Raised."));
    shop.user.ok(&["import"]);

    let task = only_task(&shop.user);
    assert_eq!(outline(&shop.user, &task), ["Raise the price", "Raised.", "Where were we", "At the price."]);
    assert_eq!(task.turn_count, 2);
    assert_costs(&shop.user, program, 2);
}

fn a_turn_is_priced_while_it_runs_and_after_it_is_cut_off(program: Program) {
    let model = Model::start();
    let mut shop = Workshop::of(model.user_of(program));
    let cart = shop.shop.join("cart.txt");
    model.script("Count the cart", [vec![read(&cart)], vec![read(&cart)], vec![hang()]]);
    shop.ok(&["new", "Count the cart", "--here", "--agent", program.name()]);
    eventually("the third request hangs", || model.is_hanging().then_some(()));
    eventually("the task shows its cost", || {
        only_task(&shop.user).cost_usd.filter(|cost| *cost > 1.5 * price_of_reply(program))
    });

    shop.hub.process.kill();
    shop.hub.restart(&shop.user);
    shop.user.ok(&["import"]);
    only_task(&shop.user);
    assert_costs(&shop.user, program, 2);
}

fn a_session_with_hooks_is_there_once_with_its_past(program: Program) {
    let model = Model::start();
    let shop = Workshop::of(model.user_of(program));
    let tui = Tui::start(program, &model, &shop.user, &shop.shop);
    talk(&tui, &model, "Raise the price", "Raised.");
    import_until_found(&shop.user, "raised");
    assert_costs(&shop.user, program, 1);
    drop(tui);
    crate::support::agents::codex_daemon::kill(&shop.user);

    shop.user.ok(&["hooks", "install"]);
    let tui = Tui::resume(program, &model, &shop.user, &shop.shop);
    talk(&tui, &model, "Where were we", "At the price.");
    eventually("the turn has ended", || {
        let task = only_task(&shop.user);
        (!task.is_only_imported() && outline(&shop.user, &task).last()? == "At the price.").then_some(())
    });
    assert_costs(&shop.user, program, 2);
    shop.user.ok(&["import"]);

    let task = only_task(&shop.user);
    assert_eq!(outline(&shop.user, &task), ["Raise the price", "Raised.", "Where were we", "At the price."]);
    assert_costs(&shop.user, program, 2);
}

fn a_subagent_is_imported_under_its_call(program: Program) {
    let model = Model::start();
    let shop = Workshop::of(model.user_of(program));
    let (tool, kind) =
        if program == Program::Claude { ("Agent", "general-purpose") } else { ("task", "general") };
    let input = json!({"description": "Count", "prompt": "Look into the cart", "subagent_type": kind});
    model.script("Take stock", [vec![call(tool, &input)], vec![say("Asked.")]]);
    model.script("Look into the cart", [vec![read(&shop.shop.join("cart.txt"))], vec![say("Counted ten.")]]);
    let tui = Tui::start(program, &model, &shop.user, &shop.shop);
    tui.prompt("Take stock");
    import_until_found(&shop.user, "counted");

    let calls = entries(&shop.user, &only_task(&shop.user));
    let delegation = calls.iter().find(|call| call["name"] == tool).unwrap();
    assert_eq!(calls.iter().filter(|call| call["parent"] == delegation["id"]).count(), 1, "{calls:#?}");
    eventually("each request is counted", || {
        (total(&shop.user).tokens.output == model.requests().len() as u64 * Model::TOKENS_OUT).then_some(())
    });
}

#[test]
fn claudes_fork_is_billed_only_for_what_it_adds() {
    let model = Model::start();
    let shop = Workshop::of(model.user_of(Program::Claude));
    shop.user.ok(&["hooks", "install"]);
    let claude = |arguments: &[&str]| {
        finish(
            shop.user
                .program("claude")
                .current_dir(&shop.shop)
                .args(["--output-format", "json", "-p"])
                .args(arguments),
        )
    };
    let first = claude(&["Plan the week"]).json();
    let parent = first["session_id"].as_str().unwrap();
    claude(&["Rest on Sunday", "--resume", parent, "--fork-session"]).json();
    claude(&["Work on Sunday", "--resume", parent]).json();

    for _ in ["live", "and imported"] {
        assert_costs(&shop.user, Program::Claude, 3);
        let replies = |task: &Task| (task.cost_usd.unwrap() / price_of_reply(Program::Claude)).round();
        assert_eq!(all_tasks(&shop.user).iter().map(replies).collect::<Vec<_>>(), [1.0, 2.0]);
        shop.user.ok(&["import"]);
    }
}
