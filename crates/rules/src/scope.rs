//! Where the paths in a request really lead.

use std::fs;
use std::path::{Component, Path, PathBuf};

use autopilot_agents::programs;
use walkdir::WalkDir;

use crate::obstacle::Obstacle;

/// What is past these is not looked up, and so is not allowed.
const LENGTH_LIMIT: usize = 4096;
const DEPTH_LIMIT: usize = 64;
const PIECE_LIMIT: usize = 256;
const FOLDER_LIMIT: usize = 16;
const ENTRY_LIMIT: usize = 50_000;

/// Where a real path is, from the best case to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Inside,
    /// Out of the checkout.
    Outside,
    /// The checkout itself, or a folder that holds it or the data folder.
    Above,
}

/// The checkout that an agent works in.
pub(crate) struct CheckoutScope {
    root: PathBuf,
    /// Where a command may be by now. A `cd` can fail, so the folders before it stay.
    folders: Vec<PathBuf>,
    data_folder: PathBuf,
    /// Whether a command has run that may have changed the folders.
    pub has_run: bool,
}

impl CheckoutScope {
    /// The scope of an agent in `folder`, if that is in `repository` or in one of its worktrees.
    pub(crate) fn find(repository: &Path, folder: &Path, data_folder: &Path) -> Result<Self, Obstacle> {
        let (Some(repository), Some(folder), Ok(data_folder)) =
            (real(repository), real(folder), data_folder.canonicalize())
        else {
            return Err(Obstacle::NoCheckout);
        };
        let root = folder.ancestors().find(|root| is_root_of(root, &repository));
        let root = root.ok_or(Obstacle::NoCheckout)?.to_owned();
        let scope = Self { root, folders: vec![folder], data_folder, has_run: false };
        if scope.is_protected(&scope.folders[0]) { Err(Obstacle::Protected) } else { Ok(scope) }
    }

    /// Where the agent works.
    pub(crate) fn folder(&self) -> &Path {
        &self.folders[0]
    }

    /// A real path from the checkout's root, as a pattern would spell it.
    pub(crate) fn relative(&self, real: &Path) -> Option<String> {
        Some(real.strip_prefix(&self.root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// Notes that later commands may run in `target`.
    pub(crate) fn enter(&mut self, target: &str) -> Result<(), Obstacle> {
        if self.folders.len() >= FOLDER_LIMIT {
            return Err(Obstacle::TooMuch);
        }
        let reached = self.locate(target)?;
        self.folders.extend(reached);
        Ok(())
    }

    /// The real paths that any piece of `argument` could mean.
    pub(crate) fn locate_pieces(&self, argument: &str) -> Result<Vec<PathBuf>, Obstacle> {
        let mut found = Vec::new();
        for piece in pieces(argument)? {
            found.extend(self.locate(piece)?);
        }
        Ok(found)
    }

    /// The real path that `path` means from each folder that a command may be in.
    pub(crate) fn locate(&self, path: &str) -> Result<Vec<PathBuf>, Obstacle> {
        if path.len() > LENGTH_LIMIT || path.matches('/').count() > DEPTH_LIMIT {
            return Err(Obstacle::TooMuch);
        }
        if climbs(path) {
            return Err(Obstacle::Climbs);
        }
        self.folders.iter().map(|folder| self.follow(&folder.join(path))).collect()
    }

    fn follow(&self, as_written: &Path) -> Result<PathBuf, Obstacle> {
        let real = resolve(as_written).ok_or(Obstacle::Unresolved)?;
        let is_inside = |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(&self.root));
        if self.is_protected(&real) || self.is_protected(as_written) {
            Err(Obstacle::Protected)
        } else if !real.starts_with(&self.root) && as_written.ancestors().any(is_inside) {
            Err(Obstacle::Link)
        } else if self.has_run && real.parent().is_some_and(|parent| !parent.is_dir()) {
            // An earlier command could put a folder there, with links in it.
            Err(Obstacle::Unresolved)
        } else {
            Ok(real)
        }
    }

    pub(crate) fn reach(&self, real: &Path) -> Reach {
        if self.root.starts_with(real) || self.data_folder.starts_with(real) {
            Reach::Above
        } else if real.starts_with(&self.root) {
            Reach::Inside
        } else {
            Reach::Outside
        }
    }

    fn is_protected(&self, path: &Path) -> bool {
        path.starts_with(&self.data_folder) || names_protected(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

/// Whether `folder` is `repository`, by whatever links, or one of its worktrees.
pub(crate) fn is_checkout_of(folder: &Path, repository: &Path) -> bool {
    real(folder).zip(real(repository)).is_some_and(|(folder, repository)| is_root_of(&folder, &repository))
}

fn is_root_of(folder: &Path, repository: &Path) -> bool {
    let is_own = |entry: PathBuf| {
        // A submodule links to its git folder, and a bare repository is one.
        let candidates =
            [Some(repository.join(".git")), linked_git_folder(repository), Some(repository.into())];
        let common = candidates.into_iter().flatten().find(|candidate| candidate.join("HEAD").is_file());
        entry == repository
            || entry.starts_with(common.unwrap_or_else(|| repository.join(".git")).join("worktrees"))
    };
    folder == repository || linked_git_folder(folder).is_some_and(is_own)
}

fn linked_git_folder(checkout: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(checkout.join(".git")).ok()?;
    checkout.join(link.strip_prefix("gitdir: ")?.trim()).canonicalize().ok()
}

fn real(path: &Path) -> Option<PathBuf> {
    path.is_absolute().then(|| path.canonicalize().ok())?
}

/// Any piece of an argument could be a path, as in `--out=.git/x`, `-o.git/x` or `sh -c 'rm .git/x'`.
pub(crate) fn pieces(argument: &str) -> Result<Vec<&str>, Obstacle> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "/._-~+".contains(letter);
    let pieces: Vec<_> =
        argument.split(|letter| !is_in_name(letter)).filter(|piece| !piece.is_empty()).collect();
    if argument.len() > LENGTH_LIMIT || pieces.len() > PIECE_LIMIT {
        return Err(Obstacle::TooMuch);
    }
    let options = pieces.iter().filter(|piece| piece.starts_with('-') && !piece.starts_with("--"));
    let attached = options.flat_map(|options| {
        // Any letter could be the last option, with its value right after it.
        let letters = options[1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        (2..=1 + letters).map(|start| &options[start..])
    });
    let value = argument.split_once('=').map(|(_, value)| value);
    let paths = pieces.iter().copied().chain(attached).chain(value).chain([argument]);
    Ok(paths.filter(|path| !path.is_empty()).collect())
}

pub(crate) fn climbs(path: &str) -> bool {
    path.starts_with('~') || Path::new(path).components().any(|part| part == Component::ParentDir)
}

/// Whether some part of `path` is a folder in which a write can make git or an agent run anything.
pub(crate) fn names_protected(path: &Path) -> bool {
    path.iter().any(|part| {
        // Many file systems ignore case, and Windows a last dot too.
        let name = part.to_string_lossy().to_lowercase();
        let agents = programs::ALL.iter().flat_map(|program| program.protected_folders()).copied();
        agents.chain([".git"]).any(|folder| folder == name.trim_end_matches(['.', ' ']))
    })
}

/// Whether anything in those of `paths` that are folders, at any depth, passes `test`. Links are not followed.
pub(crate) fn holds<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    test: impl Fn(&Path) -> bool,
) -> Result<bool, Obstacle> {
    let mut folders: Vec<_> = paths.into_iter().filter(|path| path.is_dir()).collect();
    folders.sort();
    folders.dedup_by(|later, earlier| later.starts_with(earlier));
    let entries = folders.into_iter().flat_map(|folder| WalkDir::new(folder).min_depth(1));
    for (count, entry) in entries.enumerate() {
        if count == ENTRY_LIMIT {
            return Err(Obstacle::TooMuch);
        }
        // What the hub's user cannot list is closed to an agent of that user too.
        if entry.is_ok_and(|entry| test(entry.path())) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `path` with its links followed, though its end may not exist yet. A link to nothing gives nothing.
pub(crate) fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|start| start.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_straight = rest.components().all(|part| matches!(part, Component::Normal(_)));
    existing.canonicalize().ok().filter(|_| is_straight).map(|real| real.iter().chain(rest).collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::is_checkout_of;

    #[test]
    fn a_worktree_belongs_to_its_own_repository_wherever_that_keeps_gits_folder() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let link = |checkout: &str, git_folder: &str| {
            fs::create_dir_all(path(checkout)).unwrap();
            fs::create_dir_all(path(git_folder)).unwrap();
            fs::write(path(git_folder).join("HEAD"), "").unwrap();
            fs::write(path(checkout).join(".git"), format!("gitdir: {}\n", path(git_folder).display()))
                .unwrap();
        };
        link("shop/part", "shop/.git/modules/part");
        let repositories =
            [("shop", "shop/.git"), ("bare.git", "bare.git"), ("shop/part", "shop/.git/modules/part")];
        for (number, (_, common)) in repositories.iter().enumerate() {
            link(&format!("side-{number}"), &format!("{common}/worktrees/side"));
            fs::write(path(common).join("HEAD"), "").unwrap();
        }

        for side in 0..repositories.len() {
            for (number, (main, _)) in repositories.iter().enumerate() {
                assert_eq!(
                    is_checkout_of(&path(&format!("side-{side}")), &path(main)),
                    side == number,
                    "{side} of {main}"
                );
            }
        }
    }
}
