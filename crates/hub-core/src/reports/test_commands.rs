//! Tells whether a shell command runs tests.

/// Words that may come before the program that matters.
const LAUNCHERS: &[&str] = &[
    "npx", "uv", "poetry", "bundle", "run", "exec", "python", "python3", "time", "timeout", "env", "sh",
    "bash",
];
const TEST_PROGRAMS: &[&str] = &[
    "pytest",
    "jest",
    "vitest",
    "mocha",
    "rspec",
    "phpunit",
    "ctest",
    "tox",
    "bats",
    "unittest",
    "nextest",
    "test.sh",
    "run_tests.sh",
];
/// These run tests if `test` is among their first arguments.
const TASK_RUNNERS: &[&str] = &[
    "cargo",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "go",
    "make",
    "just",
    "mvn",
    "gradle",
    "gradlew",
    "dotnet",
    "mix",
    "swift",
    "rake",
    "rails",
    "zig",
    "bazel",
    "flutter",
    "playwright",
    "wasm-pack",
    "composer",
    "sbt",
];

pub(super) fn runs_tests(script: &str) -> bool {
    script.split([';', '&', '|', '\n', '(']).any(|command| {
        let mut words = command.split_whitespace().skip_while(|word| is_preamble(word));
        let Some(path) = words.next() else { return false };
        let program = path.rsplit('/').next().unwrap_or(path);
        // A bare `test` is the shell's own.
        let is_test_script = program == "test" && path != program;
        is_test_script
            || TEST_PROGRAMS.contains(&program)
            || (TASK_RUNNERS.contains(&program) && words.take(3).any(is_test_task))
    })
}

fn is_preamble(word: &str) -> bool {
    LAUNCHERS.contains(&word)
        || word.contains('=')
        || word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

fn is_test_task(word: &str) -> bool {
    matches!(word, "test" | "tests" | "nextest") || word.starts_with("test:")
}

#[cfg(test)]
mod tests {
    use super::runs_tests;

    #[test]
    fn a_test_command_is_told_by_its_program() {
        for command in [
            "cargo test -p a",
            "cd a && CI=1 npm run test:unit",
            "python -m pytest",
            "timeout 60 go test ./...",
            "scripts/test | tail",
        ] {
            assert!(runs_tests(command), "{command}");
        }
        for command in
            ["test -f a", "grep -r test src", "cat pytest.ini", "git commit -m test", "cargo build"]
        {
            assert!(!runs_tests(command), "{command}");
        }
    }
}
