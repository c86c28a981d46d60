//! Rules that can never match: refused when they are saved, and flagged where a file has them.

use autopilot_protocol::rule::{Effect, Rule};
use serde_json::{Value, json};

use super::World;
use crate::{Obstacle, RuleSet, check};

#[track_caller]
fn assert_refused(rule: &Rule, field: &str, words: &str) {
    let refusal = check(rule).expect_err(&format!("{rule:?}"));
    assert!(refusal.field == field && refusal.problem.contains(words), "{rule:?}: {refusal}");
}

#[test]
fn a_pattern_that_no_path_is_spelled_like_is_refused_with_what_was_meant() {
    let world = World::new();
    let whole = format!("{}/migrations/**", world.repository);
    for pattern in [
        "./migrations/**",
        "migrations/",
        "migrations",
        "migrations/** ",
        " migrations/**",
        "\"migrations/**\"",
        "migrations//**",
        "migrations\\**",
        "/migrations/**",
        &whole,
    ] {
        for effect in [Effect::Allow, Effect::Deny] {
            assert_refused(
                &Rule { effect, ..world.rule("Edit", pattern) },
                "pattern",
                "Did you mean “migrations/**”?",
            );
        }
    }
}

#[test]
fn other_patterns_that_never_match_are_refused_with_the_reason() {
    let world = World::new();
    for (tool, pattern, words) in [
        ("Bash", "deny git push:*", "Did you mean “git push *”?"),
        ("Bash", "deny git\u{a0}push *", "Did you mean “git push *”?"),
        ("Bash", "export A=1", "sets a variable"),
        ("Bash", "cat ../other/n.txt", "has .."),
        ("Bash", "rm .git/index", "git's folder"),
        ("Edit", ".claude/**", "an agent's settings"),
        ("Edit", "!src/**", "negated"),
        ("WebFetch", "deny https://Docs.rs/", "Did you mean “docs.rs”?"),
        ("WebFetch", "deny docs.rs.", "Did you mean “docs.rs”?"),
        ("Grep", "deny secrets", "deny Read"),
    ] {
        assert_refused(&world.rule(tool, pattern), "pattern", words);
    }
    for (tool, pattern) in
        [("Edit", "deny .git/**"), ("Bash", "deny export *"), ("Edit", "**"), ("Read", "*.md")]
    {
        assert_eq!(check(&world.rule(tool, pattern)), Ok(()));
    }
}

#[test]
fn a_slip_in_a_tools_name_is_refused_and_an_unknown_tool_is_not() {
    let world = World::new();
    for (tool, pattern, words) in [
        ("Bsh", "deny git push *", "Did you mean Bash?"),
        ("Bsh", "deny *", "Did you mean Bash?"),
        ("Bash(ls)", "deny *", "Did you mean Bash?"),
        ("BASH", "ls", "Did you mean Bash?"),
        ("Edit ", "**", "Did you mean Edit?"),
        ("Wirte", "deny *", "Did you mean Write?"),
        ("mcp__github", "deny *", "one tool"),
        ("mcp__github__*", "deny *", "one tool"),
        ("*", "deny *", "one tool"),
        ("AskUserQuestion", "*", "no rule answers"),
        ("ExitPlanMode", "deny *", "no rule answers"),
    ] {
        assert_refused(&world.rule(tool, pattern), "tool", words);
    }
    for tool in [
        "Skill",
        "LSP",
        "glob",
        "fetch",
        "Search",
        "ask",
        "read_files",
        "mcp__github__get_issue",
        "frobnicate",
    ] {
        assert_eq!(check(&world.rule(tool, "*")), Ok(()), "{tool}");
    }
}

#[test]
fn a_repository_that_no_room_has_is_refused() {
    let deny = |repository: &str| Rule {
        effect: Effect::Deny,
        tool: "Bash".to_owned(),
        pattern: "rm *".to_owned(),
        repository: repository.to_owned(),
    };
    for (repository, words) in [
        ("shop", "A room's name"),
        ("/home/me/../shop", "whole path"),
        ("/home/me/shop ", "Did you mean /home/me/shop?"),
        ("https://github.com/acme/shop", "Did you mean acme/shop?"),
    ] {
        assert_refused(&deny(repository), "repository", words);
    }
    assert_refused(&Rule { effect: Effect::Allow, ..deny("acme/shop") }, "repository", "tunnel");
    for repository in ["acme/shop", "/on/another/machine/", "C:\\shop"] {
        assert_eq!(check(&deny(repository)), Ok(()));
    }
}

#[test]
fn a_flagged_denial_makes_what_it_meant_ask_and_the_other_rules_still_apply() {
    let world = World::new();
    let deny = json!(world.rule("Edit", "deny migrations/**"));
    let slips = [
        ("pattern", json!("./migrations/**")),
        ("pattern", json!("migrations/")),
        ("pattern", json!("migrations/** ")),
        ("tool", json!("Edt")),
        ("repository", json!("my répo")),
        ("repository", Value::Null),
        ("effect", json!("denny")),
        ("comment", json!("They have shipped.")),
    ];
    for (field, value) in slips {
        let mut entry = deny.clone();
        entry[field] = value;
        let rules = RuleSet::from(vec![json!(world.rule("Write", "**")), entry.clone()]);
        let answer = |path: &str| {
            world.with_case("Write", json!({"file_path": path}), |case| {
                (rules.judge(&case).map(|(effect, _)| effect), rules.propose(&case).err())
            })
        };
        assert_eq!(rules.flags().iter().map(|flag| flag.position).collect::<Vec<_>>(), [2], "{entry}");
        assert_eq!(answer("src/a.rs"), (Some(Effect::Allow), None), "{entry}");
        assert_eq!(answer("migrations/2.sql"), (None, Some(Obstacle::FlaggedDenial)), "{entry}");
    }
}

#[test]
fn a_change_keeps_the_entries_that_are_wrong() {
    let world = World::new();
    let (old, new) = (world.rule("Edit", "./src/**"), world.rule("Edit", "src/**"));
    let mut rules = RuleSet::from(vec![json!("Bash(ls)"), json!(old), json!({"effect": "denny"})]);
    rules.add(&new);
    rules.add(&new);
    rules.remove(&old);
    assert_eq!(json!(rules), json!(["Bash(ls)", {"effect": "denny"}, new]));
}
