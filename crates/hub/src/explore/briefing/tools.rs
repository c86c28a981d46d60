//! The commands that follow from the manifests at the top of a repository.

use std::collections::BTreeSet;

use autopilot_protocol::browse::Purpose::{self, Build, Lint, Test};
use serde_json::Value;

use crate::explore::manifests;

/// A task runner comes first, since it wraps the tools of the languages.
pub(super) const FILES: [&str; 9] = [
    "justfile",
    "Makefile",
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];
const SCRIPTS: [(Purpose, &str); 3] = [(Build, "build"), (Test, "test"), (Lint, "lint")];

pub(super) fn is_language(path: &str) -> bool {
    FILES[2..].contains(&path)
}

/// `paths` has all of the repository's files. An error is a sentence.
pub(super) fn commands(
    name: &str,
    text: &str,
    paths: &BTreeSet<String>,
) -> Result<Vec<(Purpose, String)>, String> {
    let with = |program: &str, steps: &[(Purpose, &str)]| {
        steps.iter().map(|(purpose, rest)| (*purpose, format!("{program} {rest}"))).collect()
    };
    let wrapped = |wrapper: &str, program: &str| {
        if paths.contains(wrapper) { format!("./{wrapper}") } else { program.to_owned() }
    };
    Ok(match name {
        "justfile" => with("just", &targets(text)),
        "Makefile" => with("make", &targets(text)),
        "Cargo.toml" if manifests::toml(text)?.get("workspace").is_some() => {
            with("cargo", &[(Build, "build --workspace"), (Test, "test --workspace")])
        }
        "Cargo.toml" => with("cargo", &SCRIPTS[..2]),
        "package.json" => with(&format!("{} run", package_manager(paths)), &scripts(text)?),
        "pyproject.toml" => python(&manifests::toml(text)?, text, paths),
        "go.mod" => with("go", &[(Build, "build ./..."), (Test, "test ./...")]),
        "pom.xml" => with(&wrapped("mvnw", "mvn"), &[(Build, "package"), (Test, "test")]),
        _ => with(&wrapped("gradlew", "gradle"), &SCRIPTS[..2]),
    })
}

fn targets(text: &str) -> Vec<(Purpose, &'static str)> {
    let has = |name: &str| {
        let mut rules = text.lines().filter_map(|line| line.split_once(':'));
        rules.any(|(head, rest)| {
            head.split(' ').next() == Some(name) && !head.contains('=') && !rest.starts_with('=')
        })
    };
    SCRIPTS.into_iter().filter(|(_, name)| has(name)).collect()
}

fn scripts(text: &str) -> Result<Vec<(Purpose, &'static str)>, String> {
    let manifest: Value =
        serde_json::from_str(text).map_err(|error| format!("It is not valid JSON: {error}."))?;
    // `npm init` writes a test script that only fails.
    let is_real = |script: &str| !script.contains("no test specified");
    Ok(SCRIPTS
        .into_iter()
        .filter(|(_, name)| manifest["scripts"][name].as_str().is_some_and(is_real))
        .collect())
}

fn package_manager(paths: &BTreeSet<String>) -> &'static str {
    let locks =
        [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    locks.into_iter().find(|(lock, _)| paths.contains(*lock)).map_or("npm", |(_, manager)| manager)
}

fn python(manifest: &Value, text: &str, paths: &BTreeSet<String>) -> Vec<(Purpose, String)> {
    let runners = [("uv.lock", "uv run "), ("poetry.lock", "poetry run ")];
    let runner = runners.into_iter().find(|(lock, _)| paths.contains(*lock)).map_or("", |(_, runner)| runner);
    let mut commands = Vec::new();
    if text.contains("pytest") {
        commands.push((Test, format!("{runner}pytest")));
    }
    if manifest["tool"].get("ruff").is_some() {
        commands.push((Lint, format!("{runner}ruff check")));
    }
    commands
}
