//! Keeps the names of tools and of agent programs out of the code that serves every agent.
#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

use std::fs;
use std::path::{Path, PathBuf};

use autopilot_agents::programs;

/// The code that gives names their meaning, and the code that never sees a real call.
const EXEMPT: [&str; 8] = [
    "agents/src/programs",
    "agents/src/acp/calls.rs",
    "protocol/src/action/infer.rs",
    "protocol/src/action/names.rs",
    "app/src/samples",
    "bench/",
    "rig/",
    "wgpui",
];

/// Literals that mean something else, each with a part of the path that it is in.
const HOMONYMS: [(&str, &str); 14] = [
    // Languages, and programs that a command line may start with.
    ("language.rs", "bash"),
    ("false_masks.rs", "bash"),
    ("syntax.rs", "shell"),
    ("test_commands", "bash"),
    ("rules/src/shell.rs", "bash"),
    ("rules/src/shell.rs", "read"),
    ("rules/src/allow.rs", "grep"),
    ("rules/src/deny.rs", "grep"),
    ("briefing/ci.rs", "bash"),
    // An editor, and a route of GitHub's.
    ("explore/editor.rs", "cursor"),
    ("explore/src/github.rs", "search"),
    // An action does not say whether its tool numbers the lines that it reads.
    ("call/body.rs", "read"),
    // The name of an argument.
    ("rules/src/arguments.rs", "shell"),
    ("past_sessions.rs", "cursor"),
];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.file_stem().is_some_and(|stem| stem == "tests") {
            continue;
        }
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// Each of `names` that `is_used` in a file downstream, with that file.
fn uses(names: &[&str], is_used: fn(&str, &str) -> bool) -> Vec<String> {
    // Cargo runs a test in its package's folder.
    let files = rust_files(Path::new(".."));
    assert!(files.len() > 100, "the source was not found");
    let mut found = Vec::new();
    for path in files {
        let file = path.strip_prefix("..").unwrap().to_str().unwrap().replace('\\', "/");
        if EXEMPT.iter().any(|start| file.starts_with(start)) {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let code = source.split("\nmod tests {").next().unwrap();
        for name in names {
            let is_homonym = HOMONYMS.iter().any(|(part, word)| word == name && file.contains(part));
            if !is_homonym && is_used(code, &format!("\"{name}\"")) {
                found.push(format!("{file}: {name}"));
            }
        }
    }
    found
}

/// Whether `code` tests something against `literal`, or keeps it in a constant for that. Code may still name
/// a call that it makes up, and a label may be spelled like a tool.
fn is_matched(code: &str, literal: &str) -> bool {
    code.match_indices(literal).any(|(start, _)| {
        let before = code[..start].trim_end_matches("Some(").trim_end();
        let after = code[start + literal.len()..].trim_start_matches(')').trim_start();
        let statement = before.rsplit(['{', '}']).next().unwrap().rsplit(";\n").next().unwrap();
        [" |", "==", "!=", "contains(", "contains(&", "_with(", "_case("]
            .iter()
            .any(|end| before.ends_with(end))
            || ["=>", "| ", "==", "!=", "if ", "].contains("].iter().any(|start| after.starts_with(start))
            || statement.contains("matches!(")
            || statement.contains("const ")
    })
}

#[test]
fn the_usual_ways_to_match_a_name_are_seen() {
    let matching = [
        r#"match tool { "Bash" => 1, _ => 0 }"#,
        r#"matches!(call.name(), "Bash")"#,
        r#"name.as_deref() == Some("Bash")"#,
        r#"["sh", "Bash"].contains(&name)"#,
        r#"const SHELLS: [&str; 2] = ["Bash", "sh"];"#,
    ];
    for code in matching {
        assert!(is_matched(code, r#""Bash""#), "{code}");
    }
    assert!(!is_matched(r#"match phase { Phase::Build => "Bash", }"#, r#""Bash""#));
}

#[test]
fn nothing_downstream_matches_a_tools_name() {
    let tables =
        [include_str!("../../protocol/src/action/infer.rs"), include_str!("../src/programs/claude/tools.rs")];
    let arms =
        tables.iter().flat_map(|table| table.lines()).filter_map(|line| line.split_once("=> (ToolKind::"));
    let mut names: Vec<_> = arms.flat_map(|(patterns, _)| patterns.split('"').skip(1).step_by(2)).collect();
    names.sort_unstable();
    names.dedup();
    assert!(names.len() > 40, "the tables of tools were not found");
    let found = uses(&names, is_matched);
    assert_eq!(found, [""; 0], "use the call's `Invocation` instead");
}

#[test]
fn nothing_downstream_names_a_program() {
    let names: Vec<_> = programs::ALL.iter().map(|program| program.name()).collect();
    let found = uses(&names, |code, literal| code.contains(literal));
    assert_eq!(found, [""; 0], "go through `autopilot_agents::programs` instead");
}
