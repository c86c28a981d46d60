use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use autopilot_hub_core::tasks::WorktreeLayout;
use autopilot_protocol::task::Removal;
use tempfile::TempDir;

use super::places::Places;
use super::{Plan, Source, archive, assess, create, delete, names, restore};

const FILES: [&str; 6] = ["a.txt", "b c.txt", "src/d.txt", "src/deep/e.txt", "-f", "größe.txt"];

/// Its output, if it succeeds.
fn try_git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    command.args(["-c", "user.name=tester", "-c", "user.email=tester@example.com"]);
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn git(folder: &Path, arguments: &[&str]) -> String {
    try_git(folder, arguments).unwrap()
}

fn write(path: &Path, content: &str) {
    // The other steps may have put a file where a folder was, or the other way round.
    if fs::create_dir_all(path.parent().unwrap()).is_ok() && !path.is_dir() {
        fs::write(path, content).unwrap();
    }
}

/// A repository whose branch `rival` has changed every file, and a task's worktree of its `main`.
async fn worktree() -> (TempDir, PathBuf, WorktreeLayout) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let shop = root.join("my shop");
    write(&shop.join(".gitignore"), "*.log\nvendor/\n");
    git(&shop, &["init", "--initial-branch=main"]);
    git(&shop, &["config", "core.autocrlf", "false"]);
    for (branch, content) in [("main", "one\n"), ("rival", "rival\n")] {
        git(&shop, &["switch", "-C", branch]);
        FILES.iter().for_each(|name| write(&shop.join(name), content));
        git(&shop, &["add", "."]);
        git(&shop, &["commit", "-m", branch]);
    }
    git(&shop, &["switch", "main"]);
    let source = Source::find(shop.to_str().unwrap()).await.unwrap();
    let base = source.base(None).await.unwrap();
    let plan = Plan {
        source: &source,
        base,
        root: root.join("worktrees"),
        prompt: "Fix it",
        branch: None,
        reserved_branches: Vec::new(),
        is_sandboxed: false,
    };
    let layout = create(&plan, 1).await.unwrap();
    (folder, shop, layout)
}

/// One thing that an agent might do. Git refuses some of them in some states, which is part of the test.
fn act(folder: &Path, random: &mut fastrand::Rng) {
    let name = FILES[random.usize(..FILES.len())];
    let path = folder.join(name);
    let content = format!("{}\r\n", random.u64(..));
    let attempt = |arguments: &[&str]| drop(try_git(folder, arguments));
    match random.u8(..16) {
        0 | 1 => write(&path, &content),
        2 => write(&folder.join(format!("new/{name}")), &content),
        3 => drop(fs::remove_file(path)),
        4 => attempt(&["add", "--all"]),
        5 => attempt(&["add", "--intent-to-add", "."]),
        6 => {
            write(&path, &content);
            attempt(&["commit", "--all", "-m", "Work"]);
        }
        7 => attempt(&["switch", "--detach"]),
        8 => attempt(&["switch", "-c", content.trim()]),
        9 | 10 => {
            write(&path, &content);
            attempt(&["commit", "--all", "-m", "Mine"]);
            attempt(&[if random.bool() { "merge" } else { "rebase" }, "rival"]);
        }
        11 => drop(fs::set_permissions(path, fs::Permissions::from_mode(0o755))),
        12 => {
            attempt(&["update-index", "--assume-unchanged", "--", name]);
            write(&path, &content);
        }
        13 if fs::rename(folder.join("src"), folder.join("moved")).is_ok() => {
            symlink("moved", folder.join("src")).unwrap()
        }
        14 => {
            write(&folder.join("nested/own.txt"), &content);
            git(&folder.join("nested"), &["init"]);
            git(&folder.join("nested"), &["add", "."]);
            git(&folder.join("nested"), &["commit", "-m", "Nested"]);
        }
        _ => fs::create_dir_all(folder.join("empty")).unwrap(),
    }
}

/// By path: whether it can be run, and its content or its target.
fn files(folder: &Path) -> BTreeMap<PathBuf, (bool, Vec<u8>)> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let metadata = path.symlink_metadata().unwrap();
        let content = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if metadata.is_dir() => {
                found.extend(files(&path));
                Vec::new()
            }
            Err(_) => fs::read(&path).unwrap(),
        };
        found.insert(path, (metadata.permissions().mode() & 0o100 != 0, content));
    }
    found
}

fn git_state(folder: &Path) -> [Option<String>; 6] {
    let questions: [&[&str]; 6] = [
        &["ls-files", "-v", "--stage"],
        &["rev-parse", "HEAD"],
        &["symbolic-ref", "HEAD"],
        &["rev-parse", "--verify", "MERGE_HEAD"],
        &["status", "--long"],
        &["diff", "--cached"],
    ];
    questions.map(|question| try_git(folder, question))
}

#[tokio::test]
async fn archiving_and_restoring_gives_back_the_same_files_index_and_head() {
    for seed in 0..24 {
        let (_folder, shop, layout) = worktree().await;
        let path = Path::new(&layout.path);
        let mut random = fastrand::Rng::with_seed(seed);
        (0..8).for_each(|_| act(path, &mut random));
        let (state, content) = (git_state(path), files(path));
        let stake = assess(&layout).await.unwrap();
        write(&path.join("build.log"), "ignored");

        archive(&layout).await.unwrap();
        assert!(!path.exists(), "seed {seed}");
        assert_eq!(git(&shop, &["worktree", "list"]).lines().count(), 1, "seed {seed}");
        assert_eq!(assess(&layout).await.unwrap(), stake, "seed {seed}");
        git(&shop, &["reflog", "expire", "--expire=now", "--all"]);
        git(&shop, &["gc", "--prune=now"]);
        restore(&layout).await.unwrap();

        assert_eq!(files(path), content, "seed {seed}");
        assert_eq!(git_state(path), state, "seed {seed}");
        assert!(try_git(path, &["fsck", "--connectivity-only"]).is_some(), "seed {seed}");
        assert_eq!(git(&shop, &["for-each-ref", "refs/autopilot"]), "", "seed {seed}");
    }
}

#[tokio::test]
async fn an_archive_holds_only_what_git_lacks() {
    let (_folder, shop, layout) = worktree().await;
    let path = Path::new(&layout.path);
    write(&shop.join(".git/info/attributes"), "d.txt filter=notebook\n");
    write(&path.join("a.txt"), "two\n");

    archive(&layout).await.unwrap();

    let archived = Places::of(&layout).archived_files();
    let names = [".git", "a.txt", "src", "src/d.txt"].map(|name| archived.join(name));
    assert_eq!(files(&archived).into_keys().collect::<Vec<_>>(), names);
}

#[tokio::test]
async fn a_branch_that_changes_while_its_task_is_archived_loses_nothing() {
    let cases: [(&[&str], Option<&str>, &str); 3] = [
        (&["branch", "-D", "fix-it"], Some("refs/heads/fix-it\n"), "one\n"),
        (&["branch", "--force", "fix-it", "rival"], Some("refs/heads/fix-it\n"), "rival\n"),
        (&["switch", "fix-it"], None, "one\n"),
    ];
    for (command, branch, content) in cases {
        let (_folder, shop, layout) = worktree().await;
        let path = Path::new(&layout.path);
        write(&path.join("notes.txt"), "mine\n");
        archive(&layout).await.unwrap();
        git(&shop, command);

        restore(&layout).await.unwrap();

        assert_eq!(try_git(path, &["symbolic-ref", "HEAD"]).as_deref(), branch);
        assert_eq!(fs::read_to_string(path.join("a.txt")).unwrap(), content);
        assert_eq!(git(path, &["status", "--short"]), "?? notes.txt\n");
    }
}

fn commit(folder: &Path, message: &str) -> String {
    git(folder, &["commit", "--allow-empty", "-m", message]);
    git(folder, &["rev-parse", "HEAD"])
}

#[tokio::test]
async fn a_repository_in_an_ignored_folder_is_counted_and_kept() {
    let (_folder, shop, layout) = worktree().await;
    let path = Path::new(&layout.path);
    let library = path.join("vendor/deep/lib");
    git(path, &["clone", shop.to_str().unwrap(), "vendor/deep/lib"]);
    for name in ["vendor/kept.txt", "vendor/cache/x", "vendor/deep/y", "new/mine.txt", "new/z.log"] {
        write(&path.join(name), "text");
    }
    let ignored =
        ["new/z.log", "vendor/cache/", "vendor/deep/y", "vendor/kept.txt"].map(str::to_owned).to_vec();
    assert_eq!(
        assess(&layout).await.unwrap(),
        Removal { ignored, unmerged_commits: 0, uncommitted_files: 1 }
    );
    git(path, &["add", "--force", "vendor/kept.txt"]);
    commit(&library, "Only here");
    write(&library.join("a.txt"), "two\n");
    git(&library, &["init", "vendor/inner"]);
    commit(&library.join("vendor/inner"), "Deeper");
    git(&library.join("vendor/inner"), &["tag", "v1"]);
    let work = Removal { ignored: Vec::new(), unmerged_commits: 2, uncommitted_files: 3 };
    let ignored = ["new/z.log", "vendor/cache/", "vendor/deep/y"].map(str::to_owned).to_vec();
    assert_eq!(assess(&layout).await.unwrap(), Removal { ignored, ..work.clone() });
    let before = files(&library);

    archive(&layout).await.unwrap();
    assert_eq!(assess(&layout).await.unwrap(), work);
    restore(&layout).await.unwrap();

    assert_eq!(files(&library), before);
    assert_eq!(assess(&layout).await.unwrap(), work);
    assert_eq!(git(path, &["status", "--short"]), "A  vendor/kept.txt\n?? new/\n");
}

#[tokio::test]
async fn a_worktree_in_an_ignored_folder_is_named() {
    let (_folder, _shop, layout) = worktree().await;
    git(Path::new(&layout.path), &["worktree", "add", "vendor/inner"]);

    assert!(assess(&layout).await.unwrap_err().to_string().contains("holds another worktree"));
}

#[tokio::test]
async fn edits_that_git_was_told_to_overlook_are_counted() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let (_folder, _shop, layout) = worktree().await;
        let path = Path::new(&layout.path);
        git(path, &["update-index", mark, "a.txt", "b c.txt", "src/d.txt"]);
        fs::remove_file(path.join("src/d.txt")).unwrap();
        assert_eq!(assess(&layout).await.unwrap().uncommitted_files, 0, "{mark}");

        write(&path.join("a.txt"), "two\n");

        assert_eq!(assess(&layout).await.unwrap().uncommitted_files, 1, "{mark}");
    }
}

#[tokio::test]
async fn an_archiving_that_fails_keeps_the_ignored_files() {
    let (_folder, _shop, layout) = worktree().await;
    let path = Path::new(&layout.path);
    write(&path.join("build.log"), "ignored");
    let before = files(path);
    write(&Places::of(&layout).archived_state(), "in the way");

    archive(&layout).await.unwrap_err();

    assert_eq!(files(path), before);
}

#[tokio::test]
async fn deleting_an_archived_task_leaves_a_worktree_that_has_taken_its_path() {
    let (_folder, shop, layout) = worktree().await;
    archive(&layout).await.unwrap();
    git(&shop, &["worktree", "add", &layout.path, "rival"]);

    delete(&layout).await.unwrap();

    assert_eq!(git(Path::new(&layout.path), &["status", "--short", "--branch"]), "## rival\n");
    assert!(!Places::of(&layout).archive.exists());
}

#[tokio::test]
async fn deleting_leaves_a_folder_that_is_not_the_worktree() {
    let (_folder, _shop, layout) = worktree().await;
    let path = Path::new(&layout.path);
    fs::remove_dir_all(path).unwrap();
    write(&path.join("mine.txt"), "mine\n");
    write(&path.join(".git"), "gitdir: /elsewhere\n");

    delete(&layout).await.unwrap();

    assert!(path.join("mine.txt").exists());
}

#[tokio::test]
async fn a_worktree_whose_repository_is_gone_is_deleted() {
    let (_folder, shop, layout) = worktree().await;
    fs::remove_dir_all(shop).unwrap();

    delete(&layout).await.unwrap();

    assert!(!Path::new(&layout.path).exists());
}

#[tokio::test]
async fn deleting_takes_the_branch_that_the_worktree_has_left() {
    let (_folder, shop, layout) = worktree().await;
    let path = Path::new(&layout.path);
    commit(path, "Mine");
    git(path, &["switch", "rival"]);
    assert_eq!(assess(&layout).await.unwrap().unmerged_commits, 1);

    delete(&layout).await.unwrap();

    assert_eq!(git(&shop, &["branch", "--list", "fix-it"]), "");
}

#[tokio::test]
async fn another_branch_of_the_same_name_is_neither_joined_nor_deleted() {
    for is_restored in [false, true] {
        let (_folder, shop, layout) = worktree().await;
        let path = Path::new(&layout.path);
        let mine = commit(path, "Mine");
        archive(&layout).await.unwrap();
        git(&shop, &["branch", "--force", "fix-it", "rival"]);
        git(&shop, &["branch", "-D", "rival"]);
        let theirs = git(&shop, &["rev-parse", "fix-it"]);
        if is_restored {
            restore(&layout).await.unwrap();
            assert_eq!(git(path, &["rev-parse", "HEAD"]), mine);
        }
        assert_eq!(assess(&layout).await.unwrap().unmerged_commits, 1);

        delete(&layout).await.unwrap();

        assert_eq!(git(&shop, &["rev-parse", "fix-it"]), theirs);
    }
}

#[test]
fn a_name_is_the_first_plain_words() {
    let key = format!("Use sk-ant-api03-{} here", "Ab3dEf9h".repeat(8));
    let cases = [
        ("Fix the cart's rounding, and then test it", "fix-the-carts-rounding"),
        ("--force $(rm -rf ..) @{x}.lock", "force-rm-rf-x-lock"),
        ("Größe ändern: la se\u{301}lection", "grosse-andern-la-selection"),
        ("修复购物车", "task"),
        (&"a".repeat(500), &"a".repeat(40)),
        (&key, "use-here"),
    ];
    for (prompt, name) in cases {
        assert_eq!(names::slug(prompt, "task"), name);
    }
}
