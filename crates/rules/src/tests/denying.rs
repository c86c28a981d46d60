//! A deny rule holds for every tool that does the same thing, and an allow rule for its own tool only.

use autopilot_protocol::rule::{Effect, Rule};
use serde_json::{Value, json};

use super::World;

/// Judges a call that a rule allows, or would if any could, beside the deny rule for `denied_tool`.
fn judge(world: &World, (denied_tool, pattern): (&str, &str), tool: &str, input: &Value) -> Option<Effect> {
    let deny = Rule { effect: Effect::Deny, ..world.rule(denied_tool, pattern) };
    assert_eq!(crate::check(&deny), Ok(()));
    world.with_case(tool, input.clone(), |case| {
        let mut rules = case.propose(&[]).unwrap_or_default();
        rules.push(deny);
        case.judge(&rules).map(|(effect, _)| effect)
    })
}

#[track_caller]
fn assert_all(denied: (&str, &str), expected: Option<Effect>, calls: &[(&str, Value)]) {
    let world = World::new();
    for (tool, input) in calls {
        assert_eq!(judge(&world, denied, tool, input), expected, "{denied:?}: {tool} {input}");
    }
}

fn bash(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

#[test]
fn denying_an_edit_stops_every_tool_that_changes_the_file() {
    let patch = "*** Begin Patch\n*** Add File: migrations/2.sql\n+x\n*** End Patch";
    let edits = [
        ("Edit", json!({"file_path": "migrations/1.sql"})),
        ("Write", json!({"file_path": "./migrations/2.sql", "content": ""})),
        ("MultiEdit", json!({"file_path": "src/../migrations/1.sql"})),
        ("NotebookEdit", json!({"notebook_path": "migrations/a.ipynb"})),
        ("edit", json!({"filepath": "migrations/1.sql", "diff": ""})),
        ("apply_patch", json!({"command": patch})),
        ("delete", json!({"path": "migrations"})),
        ("mcp__files__write_file", json!({"path": "migrations/2.sql"})),
    ];
    for tool in ["Edit", "Write", "write", "edit_file"] {
        assert_all((tool, "migrations/**"), Some(Effect::Deny), &edits);
    }
    assert_all(("Edit", "*"), Some(Effect::Deny), &edits);
}

#[test]
fn what_might_change_a_denied_file_asks_and_the_rest_is_left_alone() {
    let denied = ("Edit", "migrations/**");
    let unsure = [
        bash("rm migrations/1.sql"),
        bash("rm -r migrations"),
        bash("cd migrations && touch new"),
        ("mcp__files__put", json!({"to": "migrations/2.sql"})),
    ];
    assert_all(denied, None, &unsure);
    let harmless = [
        bash("cat migrations/1.sql"),
        bash("rm src/a.rs"),
        ("Read", json!({"file_path": "migrations/1.sql"})),
        ("Grep", json!({"pattern": "x", "path": "migrations"})),
        ("Write", json!({"file_path": "src/a.rs"})),
    ];
    assert_all(denied, Some(Effect::Allow), &harmless);
    assert_all(
        ("Edit", "*"),
        Some(Effect::Allow),
        &[bash("cargo test --all"), ("mcp__tracker__edit", json!({"id": 1}))],
    );
}

#[test]
fn denying_a_read_holds_for_searches_too() {
    let denied = ("Read", "migrations/**");
    let reads = [
        ("read", json!({"filePath": "migrations/1.sql"})),
        ("Grep", json!({"pattern": "x", "path": "migrations"})),
        ("mcp__files__read_file", json!({"path": "migrations/1.sql"})),
    ];
    assert_all(denied, Some(Effect::Deny), &reads);
    assert_all(denied, None, &[bash("cat migrations/1.sql"), ("Grep", json!({"pattern": "x"}))]);
    assert_all(denied, Some(Effect::Allow), &[("Grep", json!({"pattern": "x", "path": "src"}))]);
}

#[test]
fn denying_a_command_stops_it_in_every_shell() {
    let pushes = [
        bash("bash -lc 'git push'"),
        bash("/usr/bin/env git push 2>&1"),
        ("execute", json!({"command": "git push", "cwd": "src"})),
        ("execute", json!({"description": "git push origin"})),
        ("shell", json!({"command": ["bash", "-lc", "git push"]})),
        ("exec_command", json!({"cmd": "git push"})),
        ("PowerShell", json!({"command": "git push"})),
        ("mcp__ci__run", json!({"commands": ["ls", "git push"]})),
    ];
    for tool in ["Bash", "execute", "BASH"] {
        assert_all((tool, "git push *"), Some(Effect::Deny), &pushes);
    }
    assert_all(("Bash", "*"), Some(Effect::Deny), &pushes[..7]);
    assert_all(("Bash", "*"), Some(Effect::Allow), &[("mcp__db__execute", json!({"sql": "select 1"}))]);
}

#[test]
fn denying_a_host_stops_every_tool_that_fetches_from_it() {
    let url = json!({"url": "https://a.example/x"});
    let denied = ("WebFetch", "a.example");
    assert_all(denied, Some(Effect::Deny), &[("fetch", url.clone()), ("mcp__browser__open", url)]);
    assert_all(denied, None, &[bash("curl https://a.example/x"), bash("curl a.example")]);
    assert_all(denied, Some(Effect::Allow), &[("WebFetch", json!({"url": "https://b.example"}))]);
}

#[test]
fn a_fetch_that_has_its_addresses_in_a_prompt_is_denied_by_any_of_them() {
    let world = World::new();
    let is_denied =
        |tool, input| judge(&world, ("WebFetch", "a.example"), tool, &input) == Some(Effect::Deny);
    for prompt in ["Compare https://b.example with (https://A.example/x).", "Read https://%61.example/x"] {
        assert!(is_denied("web_fetch", json!({"prompt": prompt})), "{prompt}");
    }
    assert!(!is_denied("web_fetch", json!({"prompt": "Read https://data.example"})));
    assert!(!is_denied("WebFetch", json!({"url": "https://b.example", "prompt": "Does it cite a.example?"})));
}

#[test]
fn a_denied_host_asks_wherever_it_stands() {
    let denied = ("WebFetch", "a.example");
    let naming = [
        bash("curl a.example:8080/x"),
        bash("curl A.Example."),
        bash("curl -xa.example b.example"),
        bash("git clone git@a.example:shop"),
        bash("curl --url=https://a.example/x"),
        ("mcp__browser__act", json!({"task": "Open https://a.example/x and read it"})),
    ];
    assert_all(denied, None, &naming);
    assert_all(denied, Some(Effect::Allow), &[bash("curl data.example"), bash("curl a.example.org")]);
}

#[test]
fn a_search_that_names_no_file_asks_if_its_folder_holds_a_denied_one() {
    let denied = ("Read", "migrations/**");
    let searches = [
        "grep -rn key",
        "grep --rec key",
        "grep -d recurse key",
        "rg key",
        "timeout 60 rg key",
        "rg -g '*.sql' key",
        "git grep key",
    ];
    assert_all(denied, None, &searches.map(bash));
    assert_all(denied, Some(Effect::Allow), &["grep -rn key src", "rg -i key src", "grep key"].map(bash));
}

#[test]
fn a_star_for_one_tool_does_not_deny_what_does_something_else() {
    let others = [("mcp__files__get", json!({})), ("WebSearch", json!({"query": "x"})), bash("ls")];
    for tool in ["mcp__files__put", "Grep", "WebFetch"] {
        assert_all((tool, "*"), Some(Effect::Allow), &others);
    }
}

#[test]
fn an_allow_rule_holds_for_every_agents_spelling_of_its_tool_and_for_no_other_tool() {
    let world = World::new();
    let rules = [world.rule("Edit", "**"), world.rule("Bash", "ls")];
    let cases = [
        ("execute", json!({"command": "ls"}), true),
        ("edit", json!({"file_path": "a"}), true),
        ("Write", json!({"file_path": "a"}), false),
        ("read", json!({"file_path": "a"}), false),
        ("mcp__box__execute", json!({"command": "ls"}), false),
    ];
    for (tool, input, is_allowed) in cases {
        assert_eq!(world.with_case(tool, input, |case| case.judge(&rules).is_some()), is_allowed, "{tool}");
    }
}
