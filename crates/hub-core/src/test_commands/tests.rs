use super::TestCommand;

#[track_caller]
fn assert_all(expected: Option<(bool, bool)>, commands: &[&str]) {
    for command in commands {
        let proof = TestCommand::of_script(command).map(|test| (test.proves_pass, test.proves_failure));
        assert_eq!(proof, expected, "{command}");
    }
}

#[test]
fn a_runner_whose_status_is_the_commands_proves_both_results() {
    assert_all(
        Some((true, true)),
        &[
            "cargo test -p a",
            "cargo +nightly test > log 2>&1",
            "cd a && CI=1 npm run test:unit",
            "cd a &&\n  pnpm --filter web vitest run # all of them",
            "echo start; .venv/bin/python -m pytest -k 'a|b' -n 4",
            "timeout 60 go test ./... &>log",
            "make -C web clean test",
            "bash -lc 'cd a && cargo test'",
            "bash scripts/test",
            "node --test",
            "node test.js",
            "node src/cart.test.mjs",
            "jest --watchAll=false",
            "cargo test && npm test",
            "cat > a.txt <<'EOF'\nit's (text)\nEOF\ncargo test\n",
        ],
    );
}

#[test]
fn a_status_that_is_not_the_runners_proves_nothing() {
    assert_all(
        Some((false, false)),
        &[
            "npm test 2>&1 | tail -20",
            "npm test |& grep FAIL",
            "npm test &",
            "nohup npm test > log 2>&1 & sleep 1",
            "npm test || true",
            "true || npm test",
            "npm test; echo done",
            "npm test\necho $?",
            "! npm test",
            "if npm test; then echo yes; fi",
            "echo $(npm test)",
            "[ -d web ] || exit 0; npm test",
            "sh -c 'npm test | tail'",
            "set -o pipefail; set +o pipefail; npm test | tail",
            "cargo test --no-run",
            "cargo test -- --list",
            "pytest --collect-only",
            "go test -c",
            "make -n test",
            "jest --clearCache",
            "jest --init",
            "tox -l",
            "pytest --markers",
            "node --check test.js",
            "bash -n scripts/test",
            "mvn test -DskipTests=true",
        ],
    );
}

#[test]
fn a_chain_may_prove_one_result_and_not_the_other() {
    let passes = ["cargo build && cargo test", "cargo test && echo ok", "set -eo pipefail; npm test | tail"];
    assert_all(Some((true, false)), &passes);
    assert_all(Some((false, true)), &["cargo test; npm test"]);
}

#[test]
fn naming_tests_is_not_running_them() {
    assert_all(
        None,
        &[
            "",
            "test -f a",
            "/usr/bin/test -f a",
            "bash -nc 'npm test'",
            "grep -r test src",
            "cat pytest.ini",
            "git commit -m 'Fix it; cargo test passes'",
            "cat > README.md <<EOF\ncargo test\nEOF",
            "echo bash -c 'npm test'",
            "cargo build",
            "cargo new test",
            "npm install jest",
            "make -C test",
            "gradle build -x test",
            "node latest.js",
        ],
    );
}

/// The shell itself judges: with a `pytest` that fails, no script that proves a pass may succeed, and with
/// one that passes, none that proves a failure may fail.
#[cfg(unix)]
#[test]
fn what_is_proved_holds_in_a_real_shell() {
    const STEPS: [&str; 9] = [
        "pytest",
        "pytest",
        "pytest 2>&1",
        "! pytest",
        "(pytest)",
        "true",
        "false",
        "cd /",
        "set -o pipefail",
    ];
    const JOINTS: [&str; 7] = [" && ", " && ", " || ", " | ", "; ", "\n", " & "];
    let succeeds = |script: &str, status: u8| {
        let script = format!("pytest() {{ return {status}; }}\n{script}");
        let mut shell = std::process::Command::new("bash");
        shell.env_clear().args(["--norc", "-c", &script]).output().unwrap().status.success()
    };
    let mut random = fastrand::Rng::with_seed(7);
    let mut proofs = 0;
    for _ in 0..2_000 {
        let mut script = random.choice(STEPS).unwrap().to_owned();
        for _ in 0..random.usize(1..4) {
            script += random.choice(JOINTS).unwrap();
            script += random.choice(STEPS).unwrap();
        }
        let Some(test) = TestCommand::of_script(&script) else { continue };
        assert!(!test.proves_pass || !succeeds(&script, 1), "{script}");
        assert!(!test.proves_failure || succeeds(&script, 0), "{script}");
        proofs += usize::from(test.proves_pass) + usize::from(test.proves_failure);
    }
    assert!(proofs > 100, "only {proofs} proofs were tried");
}
