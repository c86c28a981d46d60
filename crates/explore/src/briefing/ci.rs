//! The commands in the configuration of GitHub Actions, GitLab CI, CircleCI and Travis CI.

use autopilot_protocol::browse::Purpose;
use serde::Deserialize;
use serde_yaml_ng::{Deserializer, Value};

/// The keys under which those services take a script.
const SCRIPT_KEYS: [&str; 3] = ["run", "script", "command"];
/// Programs whose first words say what they do. Any other counts only if its own name does, or if it is a script.
const RUNNERS: [&str; 36] = [
    "bash", "bazel", "bun", "bundle", "cabal", "cargo", "cmake", "composer", "dart", "deno", "dotnet",
    "flutter", "go", "gradle", "hatch", "just", "make", "mix", "mvn", "node", "nox", "npm", "npx", "pipenv",
    "pnpm", "poetry", "python", "python3", "rake", "sbt", "sh", "stack", "swift", "uv", "yarn", "zig",
];
const PURPOSES: [(Purpose, &[&str]); 3] = [
    (
        Purpose::Test,
        &["test", "tests", "pytest", "nextest", "ctest", "jest", "vitest", "rspec", "tox", "phpunit"],
    ),
    (
        Purpose::Lint,
        &["lint", "clippy", "fmt", "ruff", "eslint", "mypy", "flake8", "vet", "typecheck", "prettier"],
    ),
    (Purpose::Build, &["build", "compile", "assemble", "make"]),
];
/// In bytes. A longer line is a script of its own, and no command to suggest.
const LONGEST_COMMAND: usize = 200;

pub(super) fn is_configuration(path: &str) -> bool {
    let workflow = path.strip_prefix(".github/workflows/").filter(|name| !name.contains('/'));
    workflow.is_some_and(|name| name.ends_with(".yml") || name.ends_with(".yaml"))
        || matches!(path, ".gitlab-ci.yml" | ".circleci/config.yml" | ".travis.yml")
}

/// Lower for a file whose name says that it tests.
pub(super) fn rank(path: &str) -> usize {
    let name = path.rsplit('/').next().unwrap_or(path);
    let hints = ["ci.", "test", "check", "main", "build"];
    hints.iter().position(|hint| name.contains(hint)).unwrap_or(hints.len())
}

/// Those that would run as they stand at the top of a checkout. An error is a sentence.
pub(super) fn commands(text: &str) -> Result<Vec<(Purpose, String)>, String> {
    let mut scripts = Vec::new();
    // GitLab's file may have a header as a document of its own.
    for document in Deserializer::from_str(text) {
        let configuration =
            Value::deserialize(document).map_err(|error| format!("It is not valid YAML: {error}."))?;
        collect_scripts(&configuration, false, &mut scripts);
    }
    let mut commands = Vec::new();
    for script in scripts {
        let script = script.replace("\\\n", " ");
        // What follows a change of folder does not run at the top.
        for line in script.lines().map(str::trim).take_while(|line| !line.starts_with("cd ")) {
            let command = line.split_whitespace().collect::<Vec<_>>().join(" ");
            commands.extend(purpose(&command).map(|purpose| (purpose, command)));
        }
    }
    Ok(commands)
}

fn collect_scripts(value: &Value, is_script: bool, scripts: &mut Vec<String>) {
    match value {
        Value::String(script) if is_script => scripts.push(script.clone()),
        // One shell runs them all, so a change of folder lasts.
        Value::Sequence(lines) if is_script => {
            scripts.push(lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"));
        }
        Value::Sequence(items) => items.iter().for_each(|item| collect_scripts(item, is_script, scripts)),
        Value::Mapping(fields) if !runs_elsewhere(value) => {
            // An action's inputs are not run by a shell.
            for (key, value) in fields.iter().filter(|(key, _)| key.as_str() != Some("with")) {
                collect_scripts(value, key.as_str().is_some_and(|key| SCRIPT_KEYS.contains(&key)), scripts);
            }
        }
        _ => {}
    }
}

fn runs_elsewhere(step_or_job: &Value) -> bool {
    let folders = [&step_or_job["working-directory"], &step_or_job["defaults"]["run"]["working-directory"]];
    folders.into_iter().filter_map(Value::as_str).any(|folder| !matches!(folder, "." | "./"))
}

fn purpose(command: &str) -> Option<Purpose> {
    // A variable or a part of a shell's construct has no meaning by itself.
    let is_partial = command.contains(['$', '`', ';']) || command.ends_with(['&', '|', '{']);
    let words = command.split(' ').skip_while(|word| word.contains('='));
    let mut words: Vec<_> = words.filter(|word| !word.starts_with('-')).take(4).collect();
    let program = *words.first()?;
    if !RUNNERS.contains(&program) && !program.contains('/') {
        words.truncate(1);
    }
    if words.starts_with(&["mvn", "verify"]) {
        words.push("test");
    }
    let is_preparing =
        program == "test" || words.iter().any(|word| matches!(*word, "install" | "add" | "sync"));
    if is_partial || is_preparing || program.starts_with('#') || command.len() > LONGEST_COMMAND {
        return None;
    }
    let parts: Vec<_> =
        words.iter().flat_map(|word| word.split(|letter: char| !letter.is_alphanumeric())).collect();
    PURPOSES
        .into_iter()
        .find(|(_, signs)| signs.iter().any(|sign| parts.contains(sign)))
        .map(|(purpose, _)| purpose)
}

#[cfg(test)]
mod tests {
    use autopilot_protocol::browse::Purpose;

    use super::commands;

    #[test]
    fn only_what_runs_as_it_stands_at_the_top_is_taken() {
        let workflow = "
on: [push]
jobs:
  all:
    steps:
      - uses: some/action@v1
        with: {command: test}
      - run: cargo install cargo-nextest
      - run: go mod verify
      - run: createdb test
      - run: docker compose -f compose.test.yml down
      - run: |
          # test it
          cargo clippy --tests \\
            -- -D warnings
          cargo test --target ${{ matrix.target }}
          cargo test --locked
          cd web
          npm test
      - run: npm run build
        working-directory: site
";
        let expected =
            [(Purpose::Lint, "cargo clippy --tests -- -D warnings"), (Purpose::Test, "cargo test --locked")];
        assert_eq!(
            commands(workflow).unwrap(),
            expected.map(|(purpose, command)| (purpose, command.to_owned()))
        );
    }

    #[test]
    fn a_list_of_scripts_is_read_and_a_broken_file_is_named() {
        assert_eq!(
            commands("spec: {}\n---\nunit:\n  script:\n    - pytest -q\n    - cd web\n    - npm test")
                .unwrap(),
            [(Purpose::Test, "pytest -q".to_owned())]
        );
        assert!(commands("jobs: [").unwrap_err().starts_with("It is not valid YAML"));
    }
}
