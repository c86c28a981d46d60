//! Lists the files of a checkout.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use autopilot_hub_core::{Error, Result};
use autopilot_protocol::files::FileListing;

use autopilot_git::command::git;

/// The most paths in a listing. The deepest are left out.
const PATH_LIMIT: usize = 200_000;
/// How `git ls-files -t` marks a tracked file that is no longer on disk, and one outside a sparse checkout.
const ABSENT_TAGS: [&str; 2] = ["R", "S"];

/// The files in `folder` that are tracked or untracked, and not ignored. Git is asked each time, so a file shows as
/// soon as it exists.
pub(crate) async fn list(folder: &str, known_revision: Option<&str>) -> Result<FileListing> {
    let arguments = ["ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard"];
    let output = git(Path::new(folder), &arguments).await.map_err(|error| {
        Error::Unavailable(format!("Cannot list the files in {folder:?}, so type the path. {error}"))
    })?;
    let mut hasher = DefaultHasher::new();
    output.hash(&mut hasher);
    let revision = format!("{:016x}", hasher.finish());
    if known_revision == Some(&revision) {
        return Ok(FileListing { revision, ..FileListing::default() });
    }
    let mut paths =
        tokio::task::spawn_blocking(move || present_paths(&output)).await.map_err(|_| Error::Bug)?;
    let is_cut = paths.len() > PATH_LIMIT;
    paths.truncate(PATH_LIMIT);
    Ok(FileListing { revision, paths: Some(paths), is_cut })
}

fn present_paths(output: &[u8]) -> Vec<String> {
    let lines = output.split(|byte| *byte == 0).filter_map(|line| str::from_utf8(line).ok()?.split_once(' '));
    let absent: HashSet<_> =
        lines.clone().filter(|(tag, _)| ABSENT_TAGS.contains(tag)).map(|(_, path)| path).collect();
    let present = lines.map(|(_, path)| path).filter(|path| !absent.contains(path) && can_be_mentioned(path));
    let mut by_depth: Vec<_> = present.map(|path| (path.matches('/').count(), path)).collect();
    by_depth.sort_unstable();
    // A file in a conflict is listed for each side.
    by_depth.dedup();
    by_depth.into_iter().map(|(_, path)| path.to_owned()).collect()
}

/// A mention is one line, and puts a path with spaces in double quotes.
fn can_be_mentioned(path: &str) -> bool {
    !path.contains(|character: char| character.is_control() || character == '"')
}
