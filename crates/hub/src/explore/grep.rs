//! Finds text in a folder with `git grep`.

use std::collections::BTreeMap;
use std::path::Path;

use autopilot_explore::content::FilesFound;
use autopilot_git::command::{GitError, git_text};

/// Each needs a search of its own, since git cannot combine them. The first has the tracked files that are also
/// ignored, which the second leaves out.
const SCOPES: [&[&str]; 2] = [&["--recurse-submodules"], &["--untracked", "--no-recurse-submodules"]];

/// The files that have `text`, in either case.
pub(super) async fn files_with(root: &Path, text: &str) -> Result<FilesFound, GitError> {
    let pattern = pattern(text);
    let mut counts = BTreeMap::new();
    for scope in SCOPES {
        let output =
            run(root, &[scope, &["--count", "--ignore-case", "-E", "-e", &pattern]].concat()).await?;
        // Each count ends with a line break, and each path with a null.
        let mut rest = output.as_str();
        while let Some((path, after)) = rest.split_once('\0') {
            let (count, next) = after.split_once('\n').unwrap_or((after, ""));
            counts.insert(path.to_owned(), count.parse::<u64>().unwrap_or(0));
            rest = next;
        }
    }
    Ok(FilesFound {
        file_count: counts.len(),
        line_count: Some(counts.values().sum()),
        paths: counts.into_keys().collect(),
        is_cut_short: false,
    })
}

/// The output of `git grep` over the text files, with a null after each path.
pub(super) async fn run(root: &Path, arguments: &[&str]) -> Result<String, GitError> {
    match git_text(root, &[&["grep", "--no-color", "--no-column", "-I", "-z"], arguments].concat()).await {
        // Finding nothing is a failure with no message.
        Err(GitError::Failed(message)) if message.is_empty() => Ok(String::new()),
        output => output,
    }
}

/// An extended regular expression for `text`. In git's own locale only ASCII has a case, so other letters are
/// spelled each way.
fn pattern(text: &str) -> String {
    let pattern = |letter: char| {
        if !letter.is_ascii() {
            format!("({letter}|{}|{})", letter.to_lowercase(), letter.to_uppercase())
        } else if r"\^$.|?*+()[]{}".contains(letter) {
            format!("\\{letter}")
        } else {
            letter.to_string()
        }
    };
    text.chars().map(pattern).collect()
}
