//! Starting tasks in worktrees, by the command line and by the routes, with real git.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::agents::{Model, Program, say};
use crate::support::hub::answer;
use crate::support::workshop::{Workshop, folder};
use crate::support::{eventually, finish};

#[test]
fn a_task_gets_a_worktree_a_branch_and_a_port_and_the_checkout_stays_as_it_is() {
    let shop = Workshop::start();
    fs::write(shop.shop.join("cart.txt"), "the user's own change\n").unwrap();
    shop.git(&shop.shop, &["branch", "fix-the-rounding/old"]);
    let before = shop.checkout();

    let printed = shop.ok(&["new", "Fix the rounding", "--model", "Small", "--wait", "--json"]).json();

    let task: Task = serde_json::from_value(printed.clone()).unwrap();
    let port = task.worktree.as_ref().unwrap().port.unwrap();
    assert!(shop.texts(&task, "assistant")[0].starts_with(&format!("small on port {port} ")));
    assert_eq!(shop.texts(&task, "user"), ["Fix the rounding"]);
    let fixed = json!({
        "title": "Fix the rounding!", "agent": "quick", "model": "small", "repository": shop.shop,
        "branch": "fix-the-rounding-2", "status": "idle", "added": 0, "removed": 0, "check": "none",
        "conflicts": [], "cost_usd": null,
    });
    let [listed]: [Value; 1] = serde_json::from_value(shop.ok(&["list", "--json"]).json()).unwrap();
    for (field, value) in fixed.as_object().unwrap() {
        assert_eq!([printed.get(field), listed.get(field)], [Some(value); 2], "{field}");
    }
    assert_eq!(listed["id"], printed["id"]);
    assert!(folder(&task).starts_with(shop.user.path("data-worktrees").canonicalize().unwrap()));
    assert_eq!(fs::read_to_string(folder(&task).join("cart.txt")).unwrap(), "ten\n");
    assert_eq!(shop.git(folder(&task), &["branch", "--show-current"]), "fix-the-rounding-2");
    assert_eq!(shop.checkout(), before);
    let line = format!("{:.8}  idle  quick  fix-the-rounding-2  Fix the rounding!\n", task.id.as_str());
    assert_eq!(shop.ok(&["list"]).stdout, line);
}

#[test]
fn siblings_share_a_group_and_an_order_that_is_sent_again_starts_no_more() {
    let shop = Workshop::start();
    shop.git(&shop.shop, &["branch", "release"]);
    shop.git(&shop.shop, &["commit", "--allow-empty", "-m", "Later"]);
    let agents = json!([{"agent": "quick"}, {"agent": "other", "model": "small"}]);
    let order = json!({"prompt": "Fix it", "repository": shop.shop, "agents": agents, "base": "release"});
    let send = || {
        let request = shop.hub.api.request(Method::POST, "/api/tasks").header("Idempotency-Key", "once");
        serde_json::from_value::<[Task; 2]>(answer(request.json(&order)).1).unwrap()
    };

    let ([one, two], again) = std::thread::scope(|scope| {
        let other = scope.spawn(send);
        (send(), other.join().unwrap())
    });

    assert_eq!(again.map(|task| task.id), [one.id.clone(), two.id.clone()]);
    assert_eq!(shop.tasks("worktree=true").len(), 2);
    assert_eq!(one.sibling_group.as_ref().unwrap(), two.sibling_group.as_ref().unwrap());
    assert_eq!([one.branch.as_deref(), two.branch.as_deref()], [Some("fix-it"), Some("fix-it-2")]);
    assert_ne!(one.worktree.as_ref().unwrap().port, two.worktree.as_ref().unwrap().port);
    assert_eq!(one.room_id, two.room_id);
    assert_eq!(
        shop.git(folder(&two), &["rev-parse", "HEAD"]),
        shop.git(&shop.shop, &["rev-parse", "release"])
    );
}

#[test]
fn a_bad_order_names_its_cause_and_leaves_nothing() {
    let shop = Workshop::start();
    let plain = shop.user.path("plain");
    fs::create_dir(&plain).unwrap();
    let empty = shop.user.repository("empty", &[]);
    shop.git(&shop.shop, &["clone", "--bare", ".", "../bare.git"]);
    let marker = shop.user.path("ran");
    let cases = [
        (json!({"repository": plain}), 400, "git init"),
        (json!({"repository": "shop"}), 400, "whole path"),
        (json!({"repository": empty}), 400, "no commit yet"),
        (json!({"repository": shop.user.path("bare.git"), "workplace": "here"}), 400, "bare repository"),
        (json!({"prompt": " "}), 400, "prompt is required"),
        (json!({"base": "nowhere"}), 400, "no branch or commit named"),
        (json!({"base": "^main"}), 400, "no branch or commit named"),
        (
            json!({"base": format!("--upload-pack=touch {}", marker.display())}),
            400,
            "no branch or commit named",
        ),
        (json!({"base": "main", "workplace": "here"}), 400, "only with a new worktree"),
        (json!({"branch": "main"}), 409, "Choose another name"),
        (json!({"branch": "main/below"}), 409, "Choose another name"),
        (json!({"branch": "--force"}), 400, "does not allow"),
        (json!({"branch": "@{-1}"}), 400, "does not allow"),
        (json!({"agents": [{"agent": "nobody"}]}), 400, "Choose one of quick, other, claude"),
        (
            json!({"agents": [{"agent": "quick"}, {"agent": "other", "model": "huge"}]}),
            400,
            "Choose one of big, small",
        ),
    ];
    let before = shop.footprint();
    for (fields, status, words) in cases {
        let (actual, body) = shop.order(&fields);
        assert_eq!(actual, status, "{fields}: {body}");
        assert!(body["error"].as_str().unwrap().contains(words), "{fields}: {body}");
        assert_eq!(shop.footprint(), before, "{fields}");
    }
    assert!(!marker.exists());
    let (_, refusal) =
        answer(shop.hub.api.request(Method::GET, "/api/local/repository").query(&[("path", &empty)]));
    assert_eq!(refusal, shop.order(&json!({"repository": empty})).1);
}

#[test]
fn a_checkout_that_fails_halfway_leaves_nothing() {
    let shop = Workshop::start();
    let hook = shop.shop.join(".git/hooks/post-checkout");
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(&hook, "#!/bin/sh\necho no tools here >&2\nexit 1\n").unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let before = shop.footprint();
    shop.run(&["new", "Fix it"]).assert_fails(1, &["no tools here"]);
    assert_eq!(shop.footprint(), before);

    // The system's own error for a full disk, met while git writes a file.
    fs::create_dir_all(shop.shop.join(".git/info")).unwrap();
    fs::write(shop.shop.join(".git/info/attributes"), "cart.txt filter=full\n").unwrap();
    shop.git(&shop.shop, &["config", "filter.full.smudge", "cat >/dev/full"]);
    shop.git(&shop.shop, &["config", "filter.full.required", "true"]);
    let before = shop.footprint();
    shop.run(&["new", "Fix it"]).assert_fails(1, &["The disk is full", "Free some space"]);
    assert_eq!(shop.footprint(), before);
}

#[test]
fn worktrees_are_never_made_in_the_checkout_or_the_data_folder() {
    let shop = Workshop::start();
    let file = shop.user.path("data/settings.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let mut choose = |path: &str| {
        settings["worktree_folder"] = path.into();
        fs::write(&file, settings.to_string()).unwrap();
    };
    let before = shop.footprint();
    for (path, words) in
        [("~/my shop/trees", "checkout"), ("~/data/trees", "data folder"), ("trees", "whole path")]
    {
        choose(path);
        shop.run(&["new", "Fix it"]).assert_fails(1, &[words, "worktree_folder"]);
        assert_eq!(shop.footprint(), before);
    }
    choose("~/my trees");
    assert!(folder(&shop.new_task("Fix it", &[])).starts_with(shop.shop.with_file_name("my trees")));
}

#[test]
fn a_prompt_stays_text() {
    let shop = Workshop::start();
    let prompt = "--detach $(touch ran) `touch ran`; touch ran";

    let task = shop.new_task(prompt, &[]);

    assert_eq!(task.branch.as_deref(), Some("detach-touch-ran-touch-ran"));
    assert_eq!(shop.texts(&task, "user"), [prompt]);
    assert_eq!(shop.git(folder(&task), &["status", "--short"]), "");
}

#[test]
fn all_worktrees_of_a_repository_share_one_room() {
    let shop = Workshop::start();
    let path = |name| shop.shop.with_file_name(name);
    shop.git(&shop.shop, &["clone", "--bare", ".", "../bare.git"]);
    shop.git(&shop.shop, &["-c", "protocol.file.allow=always", "submodule", "add", "../bare.git", "part"]);
    for (main, side) in
        [(shop.shop.clone(), "one"), (path("bare.git"), "two"), (shop.shop.join("part"), "three")]
    {
        let side = path(side);
        shop.git(&main, &["worktree", "add", side.to_str().unwrap()]);
        let known = shop.tasks("").len();

        shop.hub.api.post("/api/local/agents", &json!({"path": side}));
        hook(&shop.user, "UserPromptSubmit", json!({"session_id": side, "cwd": side, "prompt": "Hello"}));
        shop.ordered(&json!({"repository": side}));
        shop.ordered(&json!({"repository": main}));

        let tasks = eventually("all four are listed", || {
            Some(shop.tasks("")).filter(|tasks| tasks.len() == known + 4)
        });
        for task in &tasks[..4] {
            assert_eq!(task.repository.as_deref(), main.to_str());
            assert_eq!(task.room_id, tasks[0].room_id);
        }
    }
    assert_eq!(shop.hub.api.get("/api/rooms").as_array().unwrap().len(), 3);
}

#[test]
fn the_commands_find_a_task_by_id_or_branch_and_stop_it() {
    let shop = Workshop::start();
    let id = shop.ok(&["new", "Hang"]).stdout;
    let here = [shop.new_task("Look", &["--here"]), shop.new_task("Look again", &["--here"])];
    assert_eq!(folder(&here[0]), shop.shop);
    assert_eq!(here[0].worktree, None);
    let hanging = || shop.tasks("query=HANG").pop().unwrap();
    eventually("it works", || (hanging().status == Status::Working).then_some(()));

    shop.ok(&["stop", "hang"]);

    assert!(shop.ok(&["wait", &id[..8]]).stderr.contains("did not finish"));
    assert_eq!(hanging().status, Status::Idle);
    shop.ok(&["send", id.trim(), "Go on", "--wait"]);
    assert_eq!(shop.texts(&hanging(), "assistant").len(), 2);
    assert!(shop.ok(&["show", "hang"]).stdout.contains("you: Go on\nquick: big on port"));
    shop.run(&["show", "main"]).assert_fails(1, &["several tasks", here[1].id.as_str()]);
    shop.run(&["show", "nothing"]).assert_fails(1, &["task list --all"]);
    shop.run(&["new", "Fix it", "--on", "moon"]).assert_fails(1, &["local, sandbox"]);
    shop.run(&["new", "Fix it", "--here", "--from", "main"]).assert_fails(2, &["--here"]);
    shop.run(&["new", "--json"]).assert_fails(2, &["PROMPT"]);
}

#[test]
fn an_agent_that_has_never_run_is_asked_for_its_models() {
    let shop = Workshop::start();
    let models = json!([{"value": "big", "name": "Big"}, {"value": "small", "name": "Small"}]);
    assert_eq!(shop.hub.api.get("/api/local/agents/quick/models"), models);

    shop.new_task("Fix it", &["--agent", "other"]);
    fs::write(shop.user.path("data/settings.json"), r#"{"agents": [{"name": "other", "command": "false"}]}"#)
        .unwrap();
    assert_eq!(shop.hub.api.get("/api/local/agents/other/models"), models);
}

#[test]
fn a_model_that_the_user_changes_to_holds_after_a_resume() {
    let shop = Workshop::start();
    let task = shop.new_task("Fix it", &["--model", "big"]);
    let change = json!({"action": "set", "setting": "model", "value": "small"});
    let path = format!("/api/rooms/{}/agents/quick", task.room_id);
    assert_eq!(answer(shop.hub.api.request(Method::POST, &path).json(&change)).0, 200);
    eventually("it has changed", || shop.reread(&task).model.filter(|model| model == "small"));

    for command in
        [&["archive", "fix-it"][..], &["restore", "fix-it"], &["send", "fix-it", "Go on", "--wait"]]
    {
        shop.ok(command);
    }

    assert!(shop.texts(&task, "assistant")[1].starts_with("small on port"));
}

#[test]
fn a_title_is_the_users_or_the_agents_and_never_the_context() {
    let shop = Workshop::start();
    let started = shop.hub.api.post("/api/local/agents", &json!({"path": shop.shop}));
    let context = "Here is what was found out about this repository before you started.";
    let message = json!({"sender": "ada", "to": "quick", "content": "Why is CI red?", "context": context});
    shop.hub.api.post(&format!("/api/rooms/{}/messages", started["room_id"].as_str().unwrap()), &message);
    shop.ok(&["wait", "main"]);
    let title = || shop.tasks("").pop().unwrap().title.unwrap();
    assert_eq!(title(), "Why is CI red?");

    shop.ok(&["rename", "main", "Größe\nändern"]);
    shop.ok(&["send", "main", "Fix it", "--wait"]);
    assert_eq!(title(), "Größe ändern");
    assert_eq!(shop.tasks("query=%C3%84NDERN").len(), 1);

    shop.ok(&["rename", "main", ""]);
    assert_eq!(title(), "Fix it!");
}

#[test]
fn a_git_folder_called_task_still_opens() {
    let shop = Workshop::start();
    let open = || finish(&mut shop.user.autopilot(&["task"]));
    open().assert_fails(2, &["Usage: autopilot task"]);

    shop.user.repository("task", &[("cart.txt", b"ten\n")]);

    // There is no display here, which only the window minds.
    open().assert_fails(1, &["--screenshot"]);
    assert_eq!(shop.user.ok(&["task", "list", "--json"]), "[]");
}

fn goes_from_new_to_restored(program: Program) {
    let model = Model::start();
    let shop = Workshop::of(model.user_of(program));
    for (prompt, reply) in
        [("Raise the price", "Raised."), ("Note it", "Noted."), ("Where were we", "At the price.")]
    {
        model.script(prompt, [vec![say(reply)]]);
    }
    // Claude Code offers its models by family.
    let wanted = if program == Program::Claude { "haiku" } else { program.models()[1] };
    let offered = shop.hub.api.get(&format!("/api/local/agents/{}/models", program.name()));
    let mut offered = offered.as_array().unwrap().iter().map(|choice| choice["value"].as_str().unwrap());
    let choice = offered.find(|value| value.contains(wanted)).unwrap();

    let task = shop.new_task("Raise the price", &["--agent", program.name(), "--model", choice]);
    assert_eq!(shop.texts(&task, "assistant"), ["Raised."]);
    shop.ok(&["send", "raise-the-price", "Note it", "--wait"]);
    fs::write(folder(&task).join("cart.txt"), "twelve\n").unwrap();
    shop.ok(&["archive", "raise-the-price"]);
    assert!(!folder(&task).exists());
    shop.ok(&["restore", "raise-the-price"]);
    shop.ok(&["send", "raise-the-price", "Where were we", "--wait"]);

    let mut replies = shop.texts(&task, "assistant");
    // Codex resumes with its default model and says so, before it is given the task's own again.
    replies.retain(|reply| !reply.starts_with("Warning: This session was recorded with model"));
    assert_eq!(replies, ["Raised.", "Noted.", "At the price."]);
    assert_eq!(shop.git(folder(&task), &["status", "--short"]), " M cart.txt");
    assert!(model.last_conversation().contains("Noted."), "it has the earlier turns");
    let last = model.requests().pop().unwrap().model;
    assert!(last.contains(wanted), "{last}");
}

#[test]
fn claude_goes_from_new_to_restored() {
    goes_from_new_to_restored(Program::Claude);
}

#[test]
fn codex_goes_from_new_to_restored() {
    goes_from_new_to_restored(Program::Codex);
}

#[test]
fn gemini_goes_from_new_to_restored() {
    goes_from_new_to_restored(Program::Gemini);
}

#[test]
fn opencode_goes_from_new_to_restored() {
    goes_from_new_to_restored(Program::Opencode);
}

#[test]
fn a_second_task_with_the_same_prompt_says_which_branch_it_got() {
    let shop = Workshop::start();
    shop.new_task("Fix it", &[]);
    let second = shop.ok(&["new", "Fix it", "--repo", shop.shop.to_str().unwrap()]);
    assert!(second.stderr.contains("the branch fix-it-2."), "{}", second.stderr);
}
