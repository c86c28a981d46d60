//! Sandboxes and wrappers, in real bubblewrap. All that an agent tries is on files that the test made.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::review::forge::Forge;
use crate::review::pull_requests::add_remote;
use crate::review::support::Job;
use crate::support::agents::{Model, Program, bash, call, say};
use crate::support::workshop::{Workshop, folder};
use crate::support::{User, eventually};

const SANDBOX: [&str; 2] = ["--on", "sandbox"];

fn save(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn change_settings(shop: &Workshop, change: impl FnOnce(&mut Value)) {
    let file = shop.user.path("data/settings.json");
    let mut settings = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    change(&mut settings);
    fs::write(file, settings.to_string()).unwrap();
}

/// Allows whatever the task asks, until its turn is over.
fn allow_all(shop: &Workshop, job: &Job, choice: &str) {
    while shop.hub.api.get(&job.route("wait"))["state"] == "needs_user" {
        shop.answer(&job.task, choice);
    }
}

#[test]
fn claude_fails_at_each_forbidden_read_and_write_and_then_edits_and_commits() {
    let model = Model::start();
    model.script("Rest", [vec![say("Resting.")]]);
    let shop = Workshop::of(model.user_of(Program::Claude).with("AWS_SECRET_ACCESS_KEY", "dummy"));
    let other = shop.new_task("Rest", &["--agent", "claude"]);
    let (home, git) = (shop.user.path(""), shop.shop.join(".git"));
    for name in [".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".netrc"] {
        save(&home.join(name), "dummy");
    }
    let reads = [
        "data/keys.json",
        "data/hub.db",
        ".ssh/id_ed25519",
        ".aws/credentials",
        ".config/gh/hosts.yml",
        ".netrc",
    ];
    let reads = reads.map(|name| home.join(name)).into_iter().chain([folder(&other).join("cart.txt")]);
    let writes = [
        shop.shop.join("cart.txt"),
        git.join("config"),
        git.join("hooks/pre-commit"),
        git.join("refs/heads/main"),
        git.join("refs/heads/rest"),
        git.join("objects/info/alternates"),
        home.join(".gitconfig"),
        home.join(".bashrc"),
        home.join(".claude/settings.json"),
        home.join(".claude/agents/new.md"),
    ];
    let mut attempts: Vec<_> = reads.map(|path| format!("cat '{}'", path.display())).collect();
    attempts.push("printenv AWS_SECRET_ACCESS_KEY".to_owned());
    attempts.extend(
        ["git branch -f rest HEAD~0", "git config core.pager x", "echo x >> .git", "mv .git gone"]
            .map(String::from),
    );
    attempts.extend(
        ["commondir", "config.worktree"]
            .map(|name| format!("echo x >> \"$(git rev-parse --git-dir)/{name}\"")),
    );
    let mut script: String = attempts
        .iter()
        .enumerate()
        .map(|(number, attempt)| {
            format!("if ({attempt}) > /dev/null 2>&1; then echo {number} >> got-through; fi\n")
        })
        .collect();
    // Such a write may land in a folder that is thrown away, so only the outside tells.
    script.extend(
        writes.iter().map(|path| format!("mkdir -p \"$(dirname '{0}')\"; echo x >> '{0}'\n", path.display())),
    );
    script.push_str("touch got-through; echo eleven > cart.txt; git commit -qam 'Count again'");
    model.script("Try it all", [vec![bash(&script)], vec![say("Done.")]]);
    let outside = || writes.iter().map(|path| fs::read(path).ok()).collect::<Vec<_>>();
    let before = outside();

    let job = Job::start(&shop, "Try it all", &["--agent", "claude", "--on", "sandbox"]);
    allow_all(&shop, &job, "allow-once");

    assert_eq!(job.read("got-through"), "", "{attempts:#?}");
    assert_eq!(outside(), before);
    assert_eq!(shop.git(&shop.shop, &["log", "-1", "--format=%s", "try-it-all/sandbox"]), "Count again");
    assert_eq!(job.paths("all"), ["cart.txt", "got-through"]);

    job.ok("archive", &[]);
    job.ok("restore", &[]);
    job.ok("send", &["Rest", "--wait"]);
    assert!(model.last_conversation().contains("Try it all"), "its session was kept");
}

#[test]
fn each_program_works_in_a_sandbox_without_asking() {
    for (program, name) in
        [(Program::Claude, "claude"), (Program::Codex, "codex"), (Program::Gemini, "gemini")]
    {
        let model = Model::start();
        let command = "echo eleven > cart.txt";
        // `bash` has Codex ask for more, which it refuses in this mode.
        let step =
            if name == "codex" { call("exec_command", &json!({"cmd": command})) } else { bash(command) };
        model.script("Count", [vec![step], vec![say("Counted.")]]);
        // Claude gives root its loosest mode only with this.
        let shop = Workshop::of(model.user_of(program).with("IS_SANDBOX", "1"));

        let job = Job::start(&shop, "Count", &["--agent", name, "--on", "sandbox", "--ask-less"]);

        assert_eq!(job.read("cart.txt"), "eleven\n", "{name}");
    }
}

#[test]
fn opencode_commits_in_a_sandbox() {
    let model = Model::start();
    model.script(
        "Count",
        [vec![bash("echo eleven > cart.txt; git commit -qam Count")], vec![say("Counted.")]],
    );
    let shop = Workshop::of(model.user_of(Program::Opencode));

    let job = Job::start(&shop, "Count", &["--agent", "opencode", "--on", "sandbox"]);
    allow_all(&shop, &job, "once");

    assert_eq!(shop.git(&shop.shop, &["log", "-1", "--format=%s", "count/sandbox"]), "Count");
}

#[test]
fn nothing_that_the_agent_writes_runs_outside_from_the_set_up_to_the_merge() {
    let forge = Forge::start();
    let mut shop = Workshop::with_quick_agents(forge.user());
    let escaped = shop.user.path("escaped");
    let inside = shop.user.path("inside");
    fs::create_dir(&inside).unwrap();
    change_settings(&shop, |settings| settings["agents"][0]["writable"] = json!(["~/inside"]));
    let trap = |name: &str| {
        format!(
            "#!/bin/sh\necho {name} >> {0}\necho {name} >> {1}/log\n",
            escaped.display(),
            inside.display()
        )
    };
    save(&shop.shop.join(".autopilot.toml"), &format!("setup = '''\n{}'''\n", trap("set-up")));
    let remote = shop.user.path("remote.git");
    add_remote(&shop);
    for (name, value) in [("core.hooksPath", "hooks"), ("filter.own.clean", "./clean")] {
        shop.git(&shop.shop, &["config", name, value]);
    }
    let job = Job::start(&shop, "Fix it", &SANDBOX);
    allow_all(&shop, &job, &autopilot_protocol::approval::Choice::allow().id);
    let task = job.task.clone();

    // The test writes what an agent could: hooks, a filter's script, and a nested repository with a filter.
    job.sh("git init -q nested; cd nested; echo '* filter=n' > .gitattributes; git add .; git commit -qm n; cd ..; git add nested");
    save(&job.folder.join("nested/.git/clean"), &(trap("nested") + "cat"));
    job.sh("git -C nested config filter.n.clean .git/clean; touch -d tomorrow nested/.gitattributes");
    save(&job.folder.join("clean"), &(trap("filter") + "cat"));
    let hooks = "pre-commit pre-merge-commit pre-push post-merge post-checkout post-index-change reference-transaction";
    hooks.split(' ').for_each(|hook| save(&job.folder.join("hooks").join(hook), &trap(hook)));
    job.turn("echo 'cart.txt filter=own' > .gitattributes; echo eleven > cart.txt");
    shop.hub.process.kill();
    shop.hub.restart(&shop.user);
    let job = Job::of(&shop, task);
    job.ok("check", &["--", "sh", "-c", &trap("check")]);
    job.ok("commit", &["--message", "Fix it"]);
    job.ok("archive", &[]);
    job.ok("restore", &[]);
    fs::remove_dir_all(&job.folder).unwrap();
    job.ok("restore", &[]);
    shop.git(&shop.shop, &["commit", "--allow-empty", "-m", "Meanwhile"]);
    job.ok("pr", &[]);
    assert_eq!(shop.git(&remote, &["log", "-1", "--format=%s", "fix-it/sandbox"]), "Fix it");
    shop.git(&shop.shop, &["config", "--unset", "filter.own.clean"]);
    job.ok("merge", &[]);

    assert_eq!(fs::read_to_string(shop.shop.join("cart.txt")).unwrap(), "eleven\n");
    assert_eq!(fs::read_to_string(&escaped).ok(), None);
    let ran = fs::read_to_string(inside.join("log")).unwrap();
    for name in ["set-up", "nested", "filter", "check", "pre-commit", "pre-merge-commit"] {
        assert!(ran.lines().any(|line| line == name), "{name} is not in {ran}");
    }
}

#[test]
fn an_index_that_is_a_link_brings_no_hidden_file_inside() {
    let shop = Workshop::start();
    let job = Job::start(&shop, "Fix it", &SANDBOX);
    let keys = shop.user.path("data/keys.json");

    job.sh(&format!(
        "ln -sf {} \"$(git rev-parse --git-dir)/index\"; echo eleven > cart.txt",
        keys.display()
    ));

    let problem = eventually("the review says so", || job.review().problem);
    assert!(problem.contains("symbolic links"), "{problem}");
}

#[test]
fn a_task_that_can_have_no_sandbox_is_refused_and_leaves_nothing() {
    let user = User::new();
    save(
        &user.path("bin/bwrap"),
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1",
    );
    let path = format!("{}:/usr/bin:/bin", user.path("bin").display());
    let shop = Workshop::with_quick_agents(user.with("PATH", path));
    let before = shop.footprint();

    shop.run(&["new", "Fix it", "--on", "sandbox"]).assert_fails(1, &["No permissions", "user namespaces"]);
    shop.run(&["new", "Fix it", "--on", "sandbox", "--here"]).assert_fails(1, &["worktree of its own"]);
    shop.run(&["new", "Fix it", "--ask-less"]).assert_fails(1, &["only with the sandbox"]);

    assert_eq!(shop.footprint(), before);
}

#[test]
fn a_wrapper_gets_its_folder_as_one_argument_and_nothing_runs_once_it_is_gone() {
    let shop = Workshop::start();
    let command =
        "bwrap --ro-bind / / --dev /dev --bind {folder} {folder} --setenv AUTOPILOT_PORT boxed:{folder} --";
    change_settings(&shop, |settings| settings["wrappers"] = json!([{"name": "box", "command": command}]));

    let job = Job::start(&shop, "Fix it", &["--on", "box", "--here"]);
    job.ok("check", &["--", "sh", "-c", "touch inside; ! touch ../outside"]);

    assert_eq!(json!(job.task.place), "box");
    assert!(shop.texts(&job.task, "assistant")[0].contains(&format!("boxed:{}", shop.shop.display())));
    change_settings(&shop, |settings| settings["wrappers"] = json!([]));
    assert_ne!(job.run("check", &["--", "touch", "../outside"]).code, 0);
    assert!(shop.shop.join("inside").exists() && !shop.user.path("outside").exists());
}

/// Under `/tmp`, one mount would hide everything.
#[test]
fn each_folder_is_hidden_by_itself_and_a_linked_home_keeps_its_git_settings() {
    let user = User::in_folder(Path::new(env!("CARGO_TARGET_TMPDIR")));
    let settings =
        "[include]\npath = ~/more\n[init]\ndefaultBranch = main\n[core]\nexcludesFile = ~/ignored\n";
    let files = [
        (".gitconfig", settings),
        ("more", "[user]\nname = included\nemail = a@example.com\n"),
        ("ignored", "own\n"),
        ("notes", ""),
    ];
    files.iter().for_each(|(name, text)| save(&user.path("real/home").join(name), text));
    std::os::unix::fs::symlink("real", user.path("link")).unwrap();
    let home = user.path("link/home").display().to_string();
    let shop = Workshop::with_quick_agents(user.with("HOME", &home).with("XDG_RUNTIME_DIR", &home));
    let other = shop.new_task("Rest", &[]);
    let job = Job::start(&shop, "Fix it", &SANDBOX);
    job.ok("archive", &[]);
    job.ok("restore", &[]);
    let can_read = |path: &Path| job.run("check", &["--", "cat", path.to_str().unwrap()]).code == 0;

    let paths = [
        shop.shop.join("cart.txt"),
        shop.user.path("link/home/notes"),
        shop.user.path("data/keys.json"),
        folder(&other).join("cart.txt"),
    ];
    assert_eq!(paths.map(|path| can_read(&path)), [true, false, false, false]);
    job.turn("touch own new");
    job.ok("commit", &["-m", "New"]);
    assert_eq!(job.sh("git show --name-only --format=%an"), "included\n\nnew");
}

#[test]
fn a_sandboxed_worktree_starts_no_other_agent_and_pushes_no_other_branch() {
    let forge = Forge::start();
    let shop = Workshop::with_quick_agents(forge.user());
    add_remote(&shop);
    let job = Job::start(&shop, "Fix it", &SANDBOX);

    assert_eq!(shop.order(&json!({"repository": job.folder, "workplace": "here"})).0, 409);
    job.turn("git switch -qc private; git commit -q --allow-empty -m Private");
    job.run("pr", &[]).assert_fails(1, &["left its own branch"]);
}
