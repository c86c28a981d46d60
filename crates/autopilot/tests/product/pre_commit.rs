use crate::support::{User, finish};

#[test]
fn the_hook_rejects_the_std_clocks_however_they_are_imported() {
    let user = User::new();
    let root = user.repository("code", &[]);
    let cases = [
        ("let now = std::time::Instant::now();", 1),
        ("use std::time::{\n    Duration,\n    SystemTime,\n};", 1),
        ("use std::{fmt, time::{Duration, Instant}};", 1),
        ("use std::time::*;", 1),
        ("use std::time::Duration;\nuse web_time::{Instant, SystemTime}; // not std::time::Instant", 0),
    ];
    for (source, code) in cases {
        std::fs::write(root.join("lib.rs"), source).unwrap();
        user.git(&root, &["add", "."]);
        let ran = finish(
            user.program(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/pre-commit")).current_dir(&root),
        );
        assert_eq!(ran.code, code, "{source}: {}", ran.stderr);
    }
}
