//! The commands that follow from the manifests at the top of a repository, and from its own scripts.

use std::collections::BTreeSet;

use autopilot_protocol::browse::Purpose::{self, Build, Lint, Test};
use serde_json::Value;

use crate::manifests;

/// What wraps the tools of the languages.
const RUNNERS: [&str; 8] = [
    "justfile",
    "Makefile",
    "scripts/build",
    "scripts/test",
    "scripts/lint",
    "script/build",
    "script/test",
    "script/lint",
];
const LANGUAGES: [&str; 7] =
    ["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts"];
const SCRIPTS: [(Purpose, &str); 3] = [(Build, "build"), (Test, "test"), (Lint, "lint")];

/// Those that know the repository best come first.
pub(super) fn files() -> impl Iterator<Item = &'static str> {
    RUNNERS.into_iter().chain(LANGUAGES)
}

pub(super) fn is_language(path: &str) -> bool {
    LANGUAGES.contains(&path)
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
        "Cargo.toml" => cargo(&manifests::toml(text)?, paths),
        "package.json" => with(&format!("{} run", package_manager(paths)), &scripts(text)?),
        "pyproject.toml" => python(&manifests::toml(text)?, text, paths),
        "go.mod" => with("go", &[(Build, "build ./..."), (Test, "test ./...")]),
        "pom.xml" => with(&wrapped("mvnw", "mvn"), &[(Build, "package"), (Test, "test")]),
        "build.gradle" | "build.gradle.kts" => with(&wrapped("gradlew", "gradle"), &SCRIPTS[..2]),
        script => Vec::from_iter(own_script(script, text)),
    })
}

fn own_script(path: &str, text: &str) -> Option<(Purpose, String)> {
    let (purpose, _) = SCRIPTS.into_iter().find(|(_, name)| path.ends_with(name))?;
    text.starts_with("#!").then(|| (purpose, path.to_owned()))
}

fn cargo(manifest: &Value, paths: &BTreeSet<String>) -> Vec<(Purpose, String)> {
    let scope = if manifest.get("workspace").is_some() { " --workspace" } else { "" };
    let uses_clippy = ["clippy.toml", ".clippy.toml"].iter().any(|name| paths.contains(*name))
        || [manifest, &manifest["workspace"]].iter().any(|table| table["lints"].get("clippy").is_some());
    let steps = [(Build, "build"), (Test, "test")].into_iter().chain(uses_clippy.then_some((Lint, "clippy")));
    steps.map(|(purpose, verb)| (purpose, format!("cargo {verb}{scope}"))).collect()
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
