//! Which words start a test runner.

const SHELLS: [&str; 3] = ["sh", "bash", "zsh"];
/// Words that may come before the program that matters.
const LAUNCHERS: &[&str] = &[
    "npx", "bunx", "uv", "poetry", "pipenv", "bundle", "run", "exec", "python", "python3", "time", "timeout",
    "env", "nice", "nohup", "!", "{", "if", "then", "else", "do", "while", "until",
];
/// The word after one of these is neither a program nor a task.
const OPTIONS_WITH_VALUE: &[&str] = &[
    "-C",
    "-f",
    "-p",
    "-x",
    "-pl",
    "--cwd",
    "--dir",
    "--with",
    "--prefix",
    "--filter",
    "--project",
    "--workspace",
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
/// These run tests if that is their subcommand.
const TOOLCHAINS: &[&str] = &[
    "cargo",
    "go",
    "dotnet",
    "mix",
    "swift",
    "rails",
    "bazel",
    "flutter",
    "playwright",
    "wasm-pack",
    "manage.py",
];
/// These run a script or a program, with or without a word such as `run` before it.
const PACKAGE_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun", "deno", "composer"];
/// These run each target that they are given.
const BUILD_TOOLS: &[&str] = &["make", "just", "mvn", "mvnw", "gradle", "gradlew", "rake", "sbt", "zig"];
/// With one of these, a runner may succeed though it ran no test, or though one failed.
const IDLE_ARGUMENTS: &[&str] = &[
    "-h",
    "--help",
    "--version",
    "list",
    "-list",
    "--list",
    "--list-tests",
    "--listTests",
    "--collect-only",
    "--collectonly",
    "--co",
    "--fixtures",
    "--markers",
    "--cache-show",
    "--setup-plan",
    "--no-run",
    "--notest",
    "--dry-run",
    "--just-print",
    "--show-only",
    "--showConfig",
    "--clearCache",
    "--init",
    "--if-present",
    "--ignore-errors",
    "--fail-never",
    "--watch",
    "--watchAll",
    "-DskipTests",
    "-Dmaven.test.skip",
    "-Dmaven.test.failure.ignore",
];
/// The same, where other programs mean something else by them.
const IDLE_OPTIONS: [(&str, &[&str]); 8] = [
    ("tox", &["-l", "-a", "-lv", "-av", "l", "c", "config", "--listenvs", "--listenvs-all", "--showconfig"]),
    ("node", &["-c", "--check"]),
    ("go", &["-c", "-n"]),
    ("make", &["-n", "-i", "-q", "-t"]),
    ("just", &["-n"]),
    ("ctest", &["-N"]),
    ("gradle", &["-m"]),
    ("gradlew", &["-m"]),
];

pub(super) fn is_runner(words: &[String]) -> bool {
    let mut operands = operands(words).skip_while(|word| is_launcher(word));
    let Some(path) = operands.next() else { return false };
    match file_name(path) {
        // These are the shell's own, which compares things.
        "test" => !matches!(path, "test" | "/bin/test" | "/usr/bin/test"),
        "node" => words.iter().any(|word| word == "--test") || operands.next().is_some_and(is_test_script),
        program if TOOLCHAINS.contains(&program) => operands.next().is_some_and(is_test_task),
        program if BUILD_TOOLS.contains(&program) => operands.any(is_test_task),
        program if PACKAGE_MANAGERS.contains(&program) => operands
            .find(|word| !matches!(*word, "run" | "run-script" | "exec" | "task"))
            .is_some_and(|task| is_test_task(task) || TEST_PROGRAMS.contains(&task)),
        program => TEST_PROGRAMS.contains(&program),
    }
}

pub(super) fn may_run_nothing(words: &[String]) -> bool {
    let program = operands(words).find(|word| !is_launcher(word)).map(file_name);
    let own = IDLE_OPTIONS.iter().find(|(name, _)| Some(*name) == program).map_or(&[][..], |(_, own)| own);
    let is_idle = |word: &String| {
        let name = word.split_once('=').map_or(word.as_str(), |(name, _)| name);
        !word.ends_with("=false") && (IDLE_ARGUMENTS.contains(&name) || own.contains(&name))
    };
    only_checks_syntax(words) || words.iter().any(is_idle)
}

/// As `bash -n SCRIPT` does.
fn only_checks_syntax(words: &[String]) -> bool {
    let after_shell = words.iter().skip_while(|word| !SHELLS.contains(&file_name(word))).skip(1);
    after_shell
        .map_while(|word| word.strip_prefix('-'))
        .any(|flags| !flags.starts_with('-') && flags.contains('n'))
}

/// The script in `bash -c SCRIPT`.
pub(super) fn inner_script(words: &[String]) -> Option<&str> {
    let is_shell = |word: &str| SHELLS.contains(&file_name(word));
    let shell = words.iter().position(|word| is_shell(word))?;
    let is_launched = operands(&words[..shell]).all(is_launcher);
    let [option, script, ..] = &words[shell + 1..] else { return None };
    (is_launched && option.starts_with('-') && option.ends_with('c') && !only_checks_syntax(words))
        .then_some(script)
}

/// The words that are not options, their values, settings or numbers.
fn operands(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().enumerate().filter_map(|(index, word)| {
        let is_value = index > 0 && OPTIONS_WITH_VALUE.contains(&words[index - 1].as_str());
        let is_option = word.starts_with(|first: char| matches!(first, '-' | '+' | '0'..='9'));
        (!is_value && !is_option && !word.contains('=')).then_some(word.as_str())
    })
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_launcher(word: &str) -> bool {
    let name = file_name(word);
    LAUNCHERS.contains(&name) || SHELLS.contains(&name)
}

fn is_test_task(word: &str) -> bool {
    matches!(word, "test" | "tests" | "nextest") || word.starts_with("test:")
}

fn is_test_script(path: &str) -> bool {
    let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    matches!(stem.rsplit('.').next(), Some("test" | "tests" | "spec"))
}
