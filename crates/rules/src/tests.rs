//! What rules allow, on a real folder with real links.
#![cfg(unix)]

mod always_asks;
mod denying;
mod flags;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use autopilot_protocol::action::{Argument, ToolAction, ToolKind};
use autopilot_protocol::approval::Approval;
use autopilot_protocol::rule::{Effect, Rule};
use serde_json::{Value, json};

use crate::shell::Script;
use crate::{Case, Obstacle, check};

struct World {
    repository: String,
    folder: PathBuf,
    data_folder: PathBuf,
    is_local: bool,
    top: tempfile::TempDir,
}

impl World {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let folder = top.path().join("my répo");
        let outside = top.path().join("outside");
        for made in [
            ".git/worktrees/side",
            ".claude/worktrees/side",
            "src/deep",
            "state/autopilot",
            "../outside",
            "migrations",
            "vendor/lib/.git",
        ] {
            fs::create_dir_all(folder.join(made)).unwrap();
        }
        let links = [
            ("src/out", outside.clone()),
            ("src/hooks", folder.join(".git")),
            ("src/deep/up", folder.join(".git")),
            ("src/dangling", outside.join("new")),
            ("alias", folder.join("src")),
            ("notes.txt", outside.join("n.txt")),
        ];
        fs::write(outside.join("n.txt"), "").unwrap();
        fs::write(folder.join("migrations/1.sql"), "").unwrap();
        links.iter().for_each(|(link, target)| symlink(target, folder.join(link)).unwrap());
        fs::write(folder.join(".claude/worktrees/side/.git"), "gitdir: ../../../.git/worktrees/side\n")
            .unwrap();
        let repository = folder.to_str().unwrap().to_owned();
        Self { repository, data_folder: folder.join("state/autopilot"), folder, is_local: true, top }
    }

    fn rule(&self, tool: &str, pattern: &str) -> Rule {
        let (effect, pattern) =
            pattern.strip_prefix("deny ").map_or((Effect::Allow, pattern), |rest| (Effect::Deny, rest));
        Rule {
            effect,
            tool: tool.to_owned(),
            pattern: pattern.to_owned(),
            repository: self.repository.clone(),
        }
    }

    fn with_case<T>(&self, tool: &str, input: Value, act: impl FnOnce(Case) -> T) -> T {
        let request =
            Approval { input, folder: self.folder.to_str().map(str::to_owned), ..Approval::default() };
        act(Case {
            tool,
            request: &request,
            repository: &self.repository,
            is_local: self.is_local,
            data_folder: &self.data_folder,
        })
    }

    fn judge(&self, tool: &str, patterns: &[&str], input: Value) -> Option<Effect> {
        let rules: Vec<_> = patterns.iter().map(|pattern| self.rule(tool, pattern)).collect();
        self.with_case(tool, input, |case| case.judge(&rules).map(|(effect, _)| effect))
    }

    fn run(&self, patterns: &[&str], command: &str) -> Option<Effect> {
        self.judge("Bash", patterns, json!({"command": command}))
    }

    fn write(&self, patterns: &[&str], path: &str) -> Option<Effect> {
        self.judge("Write", patterns, json!({"file_path": path, "content": ""}))
    }

    fn proposed(&self, command: &str) -> Vec<String> {
        self.with_case("Bash", json!({"command": command}), |case| {
            case.propose(&[]).unwrap_or_default().into_iter().map(|rule| rule.pattern).collect()
        })
    }
}

#[test]
fn a_command_rule_allows_that_command_however_it_is_quoted_and_nothing_joined_to_it() {
    let world = World::new();
    for command in [
        "cargo test",
        " cargo   'test' ",
        "\"cargo\" te\\st # why",
        "cargo test; cargo test\ncargo test && cargo test",
    ] {
        assert_eq!(world.run(&["cargo test"], command), Some(Effect::Allow), "{command}");
    }
    assert_eq!(world.run(&["cargo test"], "cargo test --all"), None);
    assert_eq!(
        world.run(&["cargo test *"], "cargo test --all src/a.rs -- 'x; y' HEAD~1"),
        Some(Effect::Allow)
    );
    let tails = [
        "; rm -rf x",
        " && rm x",
        " || rm x",
        "\nrm x",
        " | cargo test",
        " |& cargo test",
        " &",
        " > x",
        " 2>&1",
        " < x",
        " <<< x",
        " <<E\nx\nE",
        " $(rm x)",
        " \"$(rm x)\"",
        " `rm x`",
        " <(rm x)",
        " $X",
        " \"${X}\"",
        " $'\\x41'",
        " $((1))",
        " *",
        " {a,b}",
        " ~",
        " --out=~/x",
        " =rm",
        " 'open",
        " (",
        "\rrm x",
        "\u{a0}x",
        "s",
        " #\nrm x",
        " ../x",
        " /etc/passwd",
        " src/out/x",
        " .",
    ];
    let wrapped = [
        "X=1 cargo test",
        "(cargo test)",
        "{ cargo test; }",
        "! cargo test",
        "f() { cargo test; }",
        "./cargo test",
        "",
        "# cargo test",
    ];
    for command in tails.iter().map(|tail| format!("cargo test{tail}")).chain(wrapped.map(str::to_owned)) {
        assert_eq!(world.run(&["cargo test", "cargo test *"], &command), None, "{command}");
    }
    let unsandboxed = json!({"command": "cargo test", "dangerouslyDisableSandbox": true});
    assert_eq!(world.judge("Bash", &["cargo test"], unsandboxed), None);
}

#[test]
fn always_on_a_chain_grants_each_part_exactly() {
    let world = World::new();
    assert_eq!(world.proposed("ls && rm out.tmp"), ["ls", "rm out.tmp"]);
    assert_eq!(world.run(&["ls", "rm out.tmp"], "ls && rm out.tmp"), Some(Effect::Allow));
    assert_eq!(world.run(&["ls", "rm out.tmp"], "rm -r src"), None);
    assert_eq!([world.run(&["ls *"], "ls; touch x"), world.run(&["ls *"], "ls $(touch x)")], [None, None]);
    // A star that was an argument does not become a wildcard.
    assert_eq!(world.proposed("echo '*'"), ["echo '*'"]);
    assert_eq!(world.run(&["echo '*'"], "echo hello"), None);
    assert!(world.proposed("ls | wc").is_empty() && world.proposed("rm .git/index").is_empty());
}

#[test]
fn a_path_rule_follows_links_and_stays_in_the_repository() {
    let mut world = World::new();
    for path in ["src/new/a.rs", "./src/a.rs", "alias/a.rs", &format!("{}/src/a.rs", world.repository)] {
        assert_eq!(world.write(&["src/**"], path), Some(Effect::Allow), "{path}");
    }
    assert_eq!([world.write(&["src/*"], "src/deep/a.rs"), world.write(&["src/**"], "a.rs")], [None, None]);
    for path in [
        "src/../src/a.rs",
        "../outside/a",
        "src/new/../../../a",
        "src/out/a",
        "src/dangling",
        "/etc/a",
        "~/a",
        "",
    ] {
        assert_eq!(world.write(&["**"], path), None, "{path}");
    }
    world.folder = world.folder.join(".claude/worktrees/side");
    assert_eq!(world.write(&["src/**"], "src/a.rs"), Some(Effect::Allow));
    world.folder = world.top.path().join("outside");
    assert_eq!([world.write(&["**"], "a"), world.run(&["ls"], "ls")], [None, None]);
}

#[test]
fn no_rule_covers_git_the_agents_settings_or_the_data_folder() {
    let world = World::new();
    for path in [
        ".git/config",
        ".GIT/config",
        "src/hooks/x",
        "src/.git/x",
        ".claude/settings.json",
        "state/autopilot/rules.json",
    ] {
        assert_eq!(world.write(&["**", path], path), None, "{path}");
        assert_eq!(world.judge("mcp__files__put", &["*"], json!({"to": [path]})), None, "{path}");
        for command in [
            format!("touch {path}"),
            format!("dd of={path}"),
            format!("sort -o{path}"),
            format!("sh -c 'echo x >{path}'"),
        ] {
            assert_eq!(
                world.run(&[&command, "touch *", "dd *", "sort *", "sh *"], &command),
                None,
                "{command}"
            );
        }
    }
    for command in ["cd .git && rm config", "cd src/deep && rm up/config", "rm -r state", "cd && rm x"] {
        assert_eq!(world.run(&["cd *", "rm *"], command), None, "{command}");
    }
    let chains =
        [&["rm -rf ."][..], &["rm -r state"], &["cp -rthooks x"], &["mv src s", "touch s/hooks/config"]];
    symlink(world.folder.join(".git"), world.folder.join("hooks")).unwrap();
    for parts in chains {
        assert_eq!(world.run(parts, &parts.join(" && ")), None, "{parts:?}");
    }
    assert_eq!(world.judge("mcp__files__remove", &["*"], json!({"path": "."})), None);
    assert_eq!(world.run(&["cd *", "rm *"], "cd src && rm .gitignore"), Some(Effect::Allow));
    assert_eq!(world.judge("mcp__files__put", &["*"], json!({"to": "src/a"})), Some(Effect::Allow));
}

#[test]
fn a_deny_rule_wins_and_is_all_that_holds_on_another_machine() {
    let mut world = World::new();
    for command in ["rm x", "ls; /bin/rm x", "ls | xargs rm", "sudo rm $X"] {
        assert_eq!(world.run(&["rm *", "ls *", "deny rm *"], command), Some(Effect::Deny), "{command}");
    }
    for path in ["src/a.rs", "alias/a.rs", "src/deep/../a.rs"] {
        assert_eq!(world.write(&["**", "deny src/*"], path), Some(Effect::Deny), "{path}");
    }
    assert_eq!(world.run(&["git *", "deny git push *"], "git --no-pager push"), None);
    assert_eq!(
        world.judge("WebFetch", &["*", "deny a.example"], json!({"url": "https://A.example./"})),
        Some(Effect::Deny)
    );
    world.is_local = false;
    assert_eq!([world.run(&["ls"], "ls"), world.run(&["deny ls"], "ls")], [None, Some(Effect::Deny)]);
}

#[test]
fn a_rule_holds_for_its_tool_its_host_and_its_repository() {
    let world = World::new();
    let fetch = |url: &str| world.judge("WebFetch", &["docs.rs"], json!({"url": url}));
    assert_eq!(fetch("https://docs.rs/serde"), Some(Effect::Allow));
    assert_eq!([fetch("https://docs.rs.example.com"), fetch("https://docs.rs@example.com")], [None, None]);
    let others =
        [Rule { repository: "/elsewhere".to_owned(), ..world.rule("Bash", "ls") }, world.rule("shell", "ls")];
    assert!(world.with_case("Bash", json!({"command": "ls"}), |case| case.judge(&others).is_none()));
    assert_eq!(world.judge("PowerShell", &["*"], json!({"command": "ls"})), None);
    for (tool, pattern) in [
        ("Bash", "*"),
        ("Bash", "a; b"),
        ("Bash", "a * b"),
        ("Edit", "../**"),
        ("Edit", "[a"),
        ("WebFetch", "*.rs"),
        ("Bash", " "),
    ] {
        assert_eq!(check(&world.rule(tool, pattern)).unwrap_err().field, "pattern", "{pattern}");
    }
}

#[test]
fn a_mistyped_deny_rule_holds_or_is_refused() {
    let world = World::new();
    let deny = Rule { effect: Effect::Deny, ..world.rule("bash", "git push *") };
    let rules = [world.rule("Bash", "git *"), deny.clone()];
    let judge = |case: Case| case.judge(&rules).map(|(effect, _)| effect);
    assert_eq!(world.with_case("Bash", json!({"command": "git push"}), judge), Some(Effect::Deny));
    for repository in ["~/shop", "$HOME/shop", "./shop", "."] {
        let rule = Rule { repository: repository.to_owned(), ..deny.clone() };
        assert_eq!(check(&rule).unwrap_err().field, "repository");
    }
}

/// Whatever is allowed, bash runs as exactly the commands that the rule names.
#[test]
fn bash_agrees_about_every_allowed_line() {
    const PIECES: [&str; 30] = [
        "say ", "say ", "say ", "a", "b", " ", " ", "'", "'", "\"", "\"", "\\", ";", "\n", "&&", "&", "|",
        "#", "$", "(", ")", "`", "{", "}", ",", ">", "=", "\\\n", "\t", "!",
    ];
    let (world, mut random, mut allowed) = (World::new(), fastrand::Rng::with_seed(7), 0);
    for _ in 0..4_000 {
        let line: String = ["say "]
            .into_iter()
            .chain((0..random.usize(1..9)).map(|_| PIECES[random.usize(..PIECES.len())]))
            .collect();
        if world.run(&["say *"], &line).is_none() {
            continue;
        }
        allowed += 1;
        let script = format!("say() {{ printf '%s\\0' say \"$@\"; }}\n{line}");
        let ran = std::process::Command::new("bash")
            .args(["-c", &script])
            .env_clear()
            .current_dir(&world.folder)
            .output()
            .unwrap();
        let words = Script::parse(&line).commands.into_iter().flat_map(|command| command.words);
        let expected: String = words.map(|word| format!("{word}\0")).collect();
        assert_eq!((String::from_utf8(ran.stdout).unwrap(), &*ran.stderr), (expected, &[][..]), "{line:?}");
    }
    assert!(allowed > 200, "only {allowed} lines were allowed");
}

#[test]
fn a_request_is_judged_by_its_action_whatever_its_tool_is_called() {
    let world = World::new();
    let judge = |line: &str| {
        let input = json!({"line": line});
        let command = Argument::first(&input, &["line"]);
        let request = Approval {
            action: Some(ToolAction { kind: ToolKind::Run, command, ..ToolAction::default() }),
            input,
            folder: Some(world.repository.clone()),
            ..Approval::default()
        };
        let case = Case {
            tool: "frobnicate",
            request: &request,
            repository: &world.repository,
            is_local: true,
            data_folder: &world.data_folder,
        };
        let rules = [world.rule("frobnicate", "cargo test"), world.rule("frobnicate", "deny rm *")];
        case.judge(&rules).map(|(effect, _)| effect)
    };
    assert_eq!(judge("cargo test"), Some(Effect::Allow));
    assert_eq!(judge("cargo test && rm x"), Some(Effect::Deny));
    assert_eq!(judge("cargo build"), None);
}

#[test]
fn merging_the_output_takes_a_rule_that_says_so() {
    let world = World::new();
    assert_eq!(world.proposed("npm test 2>&1"), ["npm test 2>&1"]);
    for pattern in ["npm test 2>&1", "npm * 2>&1", "npm 2>&1 *"] {
        assert_eq!(world.run(&[pattern], "npm test 2>&1"), Some(Effect::Allow), "{pattern}");
        assert_eq!(world.run(&[pattern], "npm test"), Some(Effect::Allow), "{pattern}");
        for command in
            ["npm test 2>&1 >log", "npm test 2>&1x", "npm test 2>1", "npm test 2>&1 | tail", "npm test >&1"]
        {
            assert_eq!(world.run(&[pattern], command), None, "{pattern}: {command}");
        }
    }
    assert_eq!(world.run(&["npm test", "npm *"], "npm test 2>&1"), None);
}

#[test]
fn a_request_that_gets_no_proposal_gets_the_reason() {
    let mut world = World::new();
    let obstacle = |world: &World, command: &str| {
        let saved = [world.rule("Bash", "deny git push *")];
        world.with_case("Bash", json!({"command": command}), |case| case.propose(&saved).unwrap_err())
    };
    for (command, expected) in [
        ("npm test 2>&1 | tail", Obstacle::Pipe),
        ("npm test > log", Obstacle::Redirect),
        ("ls *.rs", Obstacle::Expansion),
        ("export A=1", Obstacle::Assignment),
        ("cat ../outside/n.txt", Obstacle::Climbs),
        ("cat notes.txt", Obstacle::Link),
        ("ls vendor", Obstacle::HoldsProtected),
        ("rm .git/index", Obstacle::Protected),
        ("git -C src push", Obstacle::MayBeDenied),
    ] {
        assert_eq!(obstacle(&world, command), expected, "{command}");
    }
    world.is_local = false;
    assert_eq!(obstacle(&world, "ls"), Obstacle::Remote);
}

#[test]
fn what_only_resembles_a_danger_is_still_allowed() {
    let world = World::new();
    let enter = format!("cd {}", shell_words::quote(&world.repository));
    let commands = [
        "git log main..HEAD",
        "go test ./...",
        "make CC=gcc",
        "cat /etc/hosts",
        "ls src",
        "cd vendor",
        &enter,
    ];
    for command in commands {
        assert_eq!(world.run(&[command], command), Some(Effect::Allow), "{command}");
        assert_eq!(check(&world.rule("Bash", command)), Ok(()));
    }
    let input =
        json!({"endpoint": "/api/users", "country_code": "US", "transcript": "Done.", "code_page": 1});
    assert_eq!(world.judge("mcp__crm__get", &["*"], input), Some(Effect::Allow));
    assert_eq!(world.judge("Grep", &["*"], json!({"pattern": "a.*b", "path": "src"})), Some(Effect::Allow));
}
