//! Reads what is at a path of a folder's repository. No path and no link leads out of it.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fs, panic};

use autopilot_explore::content::{Content, link_line, submodule_line};
use autopilot_explore::paths::is_gits_own;
use autopilot_git::command::{in_folder, run};
use autopilot_git::history::{self, Stored};
use autopilot_git::{Checkout, read_file};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::browse::{Entry, FILE_LIMIT, Node, NodeKind, START_BYTES};
use autopilot_protocol::queue::ImageType;
use autopilot_text::numbers::grouped;

use super::folder::Folder;

/// The most entries that are listed of one folder.
const ENTRY_LIMIT: usize = 50_000;

/// A refusal of git's, for the client.
#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
pub(super) fn refusal(error: autopilot_git::Error) -> Error {
    Error::Unusable(error.to_string())
}

impl Folder {
    pub(super) async fn objects(&self) -> Result<Checkout> {
        if self.is_bare {
            return Ok(Checkout::without_files(&self.root));
        }
        Checkout::open(&self.root).await.map_err(refusal)
    }

    pub(super) async fn read(&self, path: &str, at: Option<&str>, wants_start: bool) -> Result<Content> {
        if let Some(revision) = at.or(self.is_bare.then_some("HEAD")) {
            return self.stored(path, revision).await;
        }
        let (root, own_path) = (self.root.clone(), path.to_owned());
        let read = tokio::task::spawn_blocking(move || on_disk(&root, &own_path, wants_start)).await;
        match read.unwrap_or_else(|error| panic::resume_unwind(error.into_panic())) {
            Ok(OnDisk::Content(content)) => Ok(content),
            Ok(OnDisk::Folder(folder, entries)) => Ok(Content::Other(listing(&folder, entries).await)),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Err(Error::Unusable(format!(
                    "There is nothing at {path:?}. It may have been moved or deleted."
                )))
            }
            Err(error) => Err(Error::Unusable(format!("{path:?} cannot be read: {error}."))),
        }
    }

    /// The place on disk of a file of the repository.
    pub(super) fn file_on_disk(&self, path: &str) -> Result<PathBuf> {
        let file = locate(&self.root, path).ok().flatten().filter(|file| file.is_file() && !self.is_bare);
        file.ok_or_else(|| Error::Unusable(format!("The repository has no file at {path:?}.")))
    }

    async fn stored(&self, path: &str, revision: &str) -> Result<Content> {
        let objects = self.objects().await?;
        let read = async {
            let commit = history::resolve(&objects, revision).await?;
            let Some(stored) = history::stored_at(&objects, &commit, path).await? else { return Ok(None) };
            Ok(Some(match stored {
                Stored::Folder(entries) => Content::Other(Node::folder(entries, None)),
                Stored::Submodule(commit) => Content::Other(submodule_line(commit.as_str())),
                Stored::File(size) if size > FILE_LIMIT => Content::Other(Node::too_large(size)),
                Stored::File(_) => Content::whole(read_file(&objects, &commit, path).await?),
                Stored::Link => {
                    let target =
                        String::from_utf8_lossy(&read_file(&objects, &commit, path).await?).into_owned();
                    Content::Other(Node::special(format!("This is a link to {target:?}.")))
                }
            }))
        };
        let content = read.await.map_err(refusal)?;
        content.ok_or_else(|| Error::Unusable(format!("There is nothing at {path:?} in {revision:?}.")))
    }
}

enum OnDisk {
    Folder(PathBuf, Vec<Entry>),
    Content(Content),
}

/// Where `path` leads once its links are followed. `None` if that is outside the repository's files.
fn locate(root: &Path, path: &str) -> io::Result<Option<PathBuf>> {
    let place = root.join(path).canonicalize()?;
    let is_inside = place.strip_prefix(root.canonicalize()?).is_ok_and(|inside| !is_gits_own(inside));
    Ok(is_inside.then_some(place))
}

fn on_disk(root: &Path, path: &str, wants_start: bool) -> io::Result<OnDisk> {
    let other = |node| Ok(OnDisk::Content(Content::Other(node)));
    let place = match locate(root, path) {
        Ok(Some(place)) => place,
        // The answer is the same whether or not the link's target exists, so it tells nothing of what is outside.
        unreachable => {
            let mut ancestors: Vec<_> = Path::new(path).ancestors().collect();
            ancestors.reverse();
            let leads_out = |part: &&Path| !matches!(locate(root, &part.to_string_lossy()), Ok(Some(_)));
            return match ancestors.into_iter().find(leads_out).map(|part| root.join(part).read_link()) {
                Some(Ok(target)) => other(link_line(&target.to_string_lossy())),
                _ => Err(unreachable.err().unwrap_or(io::ErrorKind::NotFound.into())),
            };
        }
    };
    let metadata = place.metadata()?;
    if metadata.is_dir() {
        return Ok(OnDisk::Folder(place.clone(), entries(&place)?));
    }
    if !metadata.is_file() {
        return other(Node::special("This is a pipe, a socket or a device, and not a file.".to_owned()));
    }
    if metadata.len() > FILE_LIMIT {
        return other(Node::too_large(metadata.len()));
    }
    let limit = if wants_start { START_BYTES as u64 } else { FILE_LIMIT };
    let mut bytes = Vec::new();
    fs::File::open(&place)?.take(limit).read_to_end(&mut bytes)?;
    let is_start = metadata.len() > limit && ImageType::of_content(&bytes).is_none();
    Ok(OnDisk::Content(Content::File { bytes, is_start }))
}

fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)?.take(ENTRY_LIMIT + 2) {
        let entry = entry?;
        let kind = if entry.file_type()?.is_dir() { NodeKind::Folder } else { NodeKind::File };
        let name = entry.file_name().to_string_lossy().into_owned();
        if !is_gits_own(name.as_ref()) {
            entries.push(Entry { name, kind });
        }
    }
    Ok(entries)
}

/// Without what git ignores.
async fn listing(folder: &Path, mut entries: Vec<Entry>) -> Node {
    let is_cut = entries.len() > ENTRY_LIMIT;
    entries.truncate(ENTRY_LIMIT);
    // With `./` before it, no name is taken for a pathspec's magic.
    let names: String = entries.iter().map(|entry| format!("./{}\0", entry.name)).collect();
    // Git fails if it ignores none of them.
    let answer = run(in_folder(folder).args(["check-ignore", "-z", "--stdin"]), names.as_bytes()).await;
    let answer = String::from_utf8_lossy(&answer.unwrap_or_default()).into_owned();
    let ignored: HashSet<_> =
        answer.split_terminator('\0').filter_map(|name| name.strip_prefix("./")).collect();
    entries.retain(|entry| !ignored.contains(entry.name.as_str()));
    let remark = match ignored.len() {
        _ if is_cut => Some(format!(
            "It has more than {} entries, and only so many are listed.",
            grouped(ENTRY_LIMIT as u64)
        )),
        0 => None,
        count => Some(format!("This leaves out {} that git ignores.", grouped(count as u64))),
    };
    Node::folder(entries, remark)
}
