//! Keeps the objects of an archived worktree from `git gc`, which no longer sees its index or its `HEAD`.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::Path;

use super::error::Result;
use super::places::Places;
use super::tracked::Entry;
use crate::file_tree;
use autopilot_git::command as git;

/// The lengths of an object's id in hexadecimal, with SHA-1 and with SHA-256.
const ID_LENGTHS: [usize; 2] = [40, 64];

/// Points the pin at one commit. Its tree has all that is in the index, and its parents are all commits that the
/// worktree's state names: `HEAD`, its log, and the sides of a merge, a rebase or a bisection.
pub(super) async fn pin(places: &Places, head: Option<&str>, entries: &[Entry]) -> Result<()> {
    let tree = index_tree(places, entries).await?;
    let state = places.state.clone();
    let mut ids = file_tree::in_background(move || ids_in(&state)).await?;
    ids.extend(head.map(str::to_owned));
    let question: String = ids.into_iter().map(|id| id + "\n").collect();
    let answer =
        output(places, &["cat-file", "--batch-check=%(objecttype) %(objectname)"], &question).await?;
    let commits = answer.lines().filter_map(|line| line.strip_prefix("commit "));
    let parents: String = commits.flat_map(|id| ["parent ", id, "\n"]).collect();
    let signature = format!("Autopilot <autopilot@localhost> {} +0000", jiff::Timestamp::now().as_second());
    let commit = format!(
        "tree {tree}\n{parents}author {signature}\ncommitter {signature}\n\nKeep an archived task's work\n"
    );
    let commit = output(places, &["hash-object", "-t", "commit", "-w", "--stdin"], &commit).await?;
    output(places, &["update-ref", &places.pin, &commit], "").await.map(drop)
}

pub(super) async fn unpin(places: &Places) -> Result<()> {
    output(places, &["update-ref", "-d", &places.pin], "").await.map(drop)
}

async fn output(places: &Places, arguments: &[&str], input: &str) -> Result<String> {
    let output = git::run(git::in_folder(&places.repository).args(arguments), input.as_bytes()).await?;
    Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
}

/// An index with conflicts is no tree, so each stage gets a folder.
async fn index_tree(places: &Places, entries: &[Entry]) -> Result<String> {
    let mut listing = Vec::new();
    for Entry { mode, object, stage, path, .. } in entries {
        listing.extend(format!("{mode} {object}\t{stage}/").bytes().chain(path.iter().copied()).chain([0]));
    }
    let index = places.archive.join("index");
    let with_index = |arguments: &[&str]| {
        let mut command = git::in_folder(&places.repository);
        command.args(["-c", "core.splitIndex=false"]).args(arguments).env("GIT_INDEX_FILE", &index);
        command
    };
    git::run(&mut with_index(&["read-tree", "--empty"]), &[]).await?;
    git::run(&mut with_index(&["update-index", "-z", "--index-info"]), &listing).await?;
    let tree = git::run(&mut with_index(&["write-tree", "--missing-ok"]), &[]).await?;
    fs::remove_file(&index)?;
    Ok(String::from_utf8_lossy(&tree).trim_end().to_owned())
}

/// Whatever looks like an object's id in the text files under `folder`. Submodules keep their own objects.
fn ids_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let kind = entry.file_type()?;
        if kind.is_dir() && name != "modules" {
            ids.extend(ids_in(&entry.path())?);
        } else if kind.is_file() && !name.to_string_lossy().contains("index") {
            let text = String::from_utf8_lossy(&fs::read(entry.path())?).into_owned();
            let words = text.split(|letter: char| !letter.is_ascii_hexdigit());
            ids.extend(words.filter(|word| ID_LENGTHS.contains(&word.len())).map(str::to_owned));
        }
    }
    Ok(ids)
}
