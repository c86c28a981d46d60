//! Whatever happens to the files, each turn's diff applies and each undo restores the bytes.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::support::{Job, Node, contents, in_checkout, sh};
use crate::support::workshop::Workshop;

const NAMES: [&[u8]; 9] = [
    b"a",
    b"b.txt",
    b"with space",
    b"caf\xc3\xa9",
    b"latin\xe9",
    b"line\nbreak",
    b"\"quoted\"",
    b":(top)*",
    b"-x",
];
const TURNS: usize = 4;

/// Folders and files draw on the same names, so each often takes the other's place.
fn random_path(random: &mut Rng, top: &Path) -> PathBuf {
    let mut path = top.to_owned();
    for _ in 0..random.usize(1..=2) {
        if path != top && !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            let _ = fs::remove_file(&path);
            fs::create_dir(&path).unwrap();
        }
        path.push(OsStr::from_bytes(NAMES[random.usize(..NAMES.len())]));
    }
    let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    path
}

/// No two texts are the same, whatever git does to their line ends.
fn random_text(random: &mut Rng) -> Vec<u8> {
    let ends = [["\n", "\n"], ["\r\n", "\r\n"], ["\n", "\r\n"]][random.usize(..3)];
    let lines: String =
        (0..random.usize(..12)).map(|line| format!("line {line}{}", ends[line % 2])).collect();
    format!("{lines}{}{}", random.u64(..), if random.bool() { ends[0] } else { "" }).into_bytes()
}

fn edit(random: &mut Rng, top: &Path, converts_line_ends: bool) {
    let files = contents(top).into_iter().filter(|(path, _)| !path.starts_with(".gitignore"));
    let (path, node) =
        random.choice(files.collect::<Vec<_>>()).map(|(path, node)| (top.join(path), node)).unzip();
    match (random.usize(..9), path, node) {
        (0, Some(path), _) => fs::remove_file(path).unwrap(),
        (1, Some(path), Some(Node::File { bytes, .. })) => {
            fs::remove_file(path).unwrap();
            fs::write(random_path(random, top), bytes).unwrap();
        }
        (2, Some(path), Some(Node::File { is_executable, .. })) => {
            fs::set_permissions(path, fs::Permissions::from_mode(if is_executable { 0o644 } else { 0o755 }))
                .unwrap();
        }
        (3, Some(path), Some(Node::File { bytes, .. })) => {
            fs::write(path, [bytes, random_text(random)].concat()).unwrap()
        }
        (4, Some(path), Some(Node::File { bytes, .. })) if !converts_line_ends => {
            fs::write(path, bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]))
                .unwrap();
        }
        (5, ..) => {
            symlink(OsStr::from_bytes(NAMES[random.usize(..NAMES.len())]), random_path(random, top)).unwrap()
        }
        (6, ..) => {
            fs::write(random_path(random, top), [[0].as_slice(), &random.u128(..).to_le_bytes()].concat())
                .unwrap()
        }
        _ => fs::write(random_path(random, top), random_text(random)).unwrap(),
    }
}

fn hold_for(seed: u64, setting: Option<&str>) {
    let random = &mut Rng::with_seed(seed);
    let shop = Workshop::start();
    (0..8).for_each(|_| edit(random, &shop.shop, setting.is_some()));
    in_checkout(
        &shop,
        &format!(
            "{}\ngit add -A 2>/dev/null; git commit -qm Start; git clone -q . ~/copy",
            setting.unwrap_or(":")
        ),
    );
    let copy = shop.user.path("copy");
    let job = Job::start(&shop, "Fix it", &[]);
    let mut states = vec![contents(&job.folder)];
    for turn in (2..).take(TURNS) {
        job.begin_turn();
        (0..6).for_each(|_| edit(random, &job.folder, setting.is_some()));
        fs::write(job.folder.join("turn"), format!("{turn}\r\n")).unwrap();
        if random.bool() {
            job.sh("git add -A 2>/dev/null");
        }
        job.end_turn();
        states.push(contents(&job.folder));

        let patch = shop
            .user
            .autopilot(&["task", "diff", job.task.id.as_str(), "--turn", &turn.to_string()])
            .output();
        fs::write(shop.user.path("patch"), patch.unwrap().stdout).unwrap();
        let tree = sh(
            &shop.user,
            &copy,
            "git apply --cached --whitespace=nowarn ~/patch 2>~/errors || cat -v ~/errors ~/patch; git write-tree",
        );
        assert_eq!(tree, job.changes(&format!("turn:{turn}")).span.to.as_str(), "seed {seed}, turn {turn}");
        if setting.is_none() {
            sh(&shop.user, &copy, "git checkout-index -af; git clean -qfd");
            assert_eq!(contents(&copy), contents(&job.folder), "seed {seed}, turn {turn}");
        }
    }

    for state in states.iter().rev().skip(1) {
        job.ok("undo", &[]);
        assert_eq!(&contents(&job.folder), state, "seed {seed}: undo");
    }
    for state in &states[1..] {
        job.ok("redo", &[]);
        assert_eq!(&contents(&job.folder), state, "seed {seed}: redo");
    }
    let first = random.usize(..TURNS);
    job.ok("undo", &["--turn", &(first + 2).to_string()]);
    assert_eq!(contents(&job.folder), states[first], "seed {seed}: from turn {}", first + 2);
}

/// `AUTOPILOT_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("AUTOPILOT_SEEDS").map_or(3, |count| count.parse().unwrap())
}

#[test]
fn with_gits_defaults() {
    seeds().for_each(|seed| hold_for(seed, None));
}

#[test]
fn where_git_converts_line_ends() {
    let settings =
        ["git config core.autocrlf true", "mkdir -p .git/info; echo '* text=auto' > .git/info/attributes"];
    seeds().zip(settings.iter().cycle()).for_each(|(seed, setting)| hold_for(seed, Some(setting)));
}
