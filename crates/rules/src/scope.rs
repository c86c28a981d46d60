//! Where the paths in a request really lead.

use std::fs;
use std::path::{Component, Path, PathBuf};

use autopilot_agents::programs;

/// What is past these is not looked up, and so is not allowed.
const LENGTH_LIMIT: usize = 4096;
const DEPTH_LIMIT: usize = 64;
const PIECE_LIMIT: usize = 256;
const FOLDER_LIMIT: usize = 16;

/// Where an argument could lead, from the best case to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Inside,
    /// Out of the checkout.
    Outside,
    /// A folder that holds something protected, such as the checkout itself.
    Above,
    Protected,
}

/// The checkout that an agent works in.
pub(super) struct CheckoutScope {
    root: PathBuf,
    /// Where a command may be by now. A `cd` can fail, so the folders before it stay.
    folders: Vec<PathBuf>,
    data_folder: PathBuf,
    /// Whether a command has run that may have changed the folders.
    has_run: bool,
}

impl CheckoutScope {
    /// The scope of an agent in `folder`, if that is in `repository` or in one of its worktrees.
    pub(super) fn find(repository: &Path, folder: &Path, data_folder: &Path) -> Option<Self> {
        let real = |path: &Path| path.is_absolute().then(|| path.canonicalize().ok())?;
        let repository = real(repository)?;
        let folder = real(folder)?;
        let is_worktree = |root: &Path| {
            let link = fs::read_to_string(root.join(".git")).ok()?;
            let entry = root.join(link.strip_prefix("gitdir: ")?.trim()).canonicalize().ok()?;
            Some(entry.starts_with(repository.join(".git/worktrees")))
        };
        let root = folder
            .ancestors()
            .find(|root| *root == repository || is_worktree(root) == Some(true))?
            .to_owned();
        let scope = Self {
            root,
            folders: vec![folder],
            data_folder: data_folder.canonicalize().ok()?,
            has_run: false,
        };
        (!scope.is_protected(&scope.folders[0])).then_some(scope)
    }

    /// Where a file really is, from the checkout's root.
    pub(super) fn relative_path(&self, path: &str) -> Option<String> {
        let real = resolve(&self.folders[0].join(path))?;
        Some(real.strip_prefix(&self.root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// The same, if a rule may cover it.
    pub(super) fn allowable_path(&self, path: &str) -> Option<String> {
        let climbs = Path::new(path).components().any(|part| part == Component::ParentDir);
        self.relative_path(path)
            .filter(|_| !climbs && path.trim() == path && self.path_reach(path) == Reach::Inside)
    }

    /// Any piece of an argument could be a path, as in `--out=.git/x`, `-o.git/x` or `sh -c 'rm .git/x'`.
    pub(super) fn argument_reach(&self, argument: &str) -> Reach {
        if argument.len() > LENGTH_LIMIT {
            return Reach::Protected;
        }
        let is_in_name = |letter: char| letter.is_alphanumeric() || "/._-~+".contains(letter);
        let pieces: Vec<_> =
            argument.split(|letter| !is_in_name(letter)).filter(|piece| !piece.is_empty()).collect();
        if pieces.len() > PIECE_LIMIT {
            return Reach::Protected;
        }
        let attached = pieces
            .iter()
            .filter(|piece| piece.starts_with('-') && !piece.starts_with("--"))
            .flat_map(|options| {
                // Any letter could be the last option, with its value right after it.
                let letters = options[1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
                (2..=1 + letters).map(|start| &options[start..])
            });
        let value = argument.split_once('=').map(|(_, value)| value);
        let paths = pieces.iter().copied().chain(attached).chain(value).chain([argument]);
        paths.filter(|path| !path.is_empty()).map(|path| self.path_reach(path)).max().unwrap_or(Reach::Inside)
    }

    /// Notes where `words` take the shell. It gives nothing if that cannot be told.
    pub(super) fn follow(&mut self, words: &[String]) -> Option<()> {
        self.has_run |= words.first()? != "cd";
        match words {
            [cd, target] if cd == "cd" && !target.starts_with('-') && self.folders.len() < FOLDER_LIMIT => {
                let reached: Option<Vec<_>> =
                    self.folders.iter().map(|from| resolve(&from.join(target))).collect();
                self.folders.extend(reached.filter(|_| !target.contains(".."))?);
                Some(())
            }
            _ => {
                (!matches!(words.first()?.as_str(), "cd" | "pushd" | "popd" | "builtin" | "command" | "eval"))
                    .then_some(())
            }
        }
    }

    pub(super) fn path_reach(&self, path: &str) -> Reach {
        if path.len() > LENGTH_LIMIT || path.matches('/').count() > DEPTH_LIMIT {
            return Reach::Protected;
        }
        let from = |folder: &PathBuf| {
            let as_written = folder.join(path);
            match resolve(&as_written).filter(|_| !path.starts_with('~')) {
                None => Reach::Protected,
                Some(real) if self.is_protected(&real) || self.is_protected(&as_written) => Reach::Protected,
                // An earlier command could put a folder there, with links in it.
                Some(real) if self.has_run && real.parent().is_some_and(|parent| !parent.is_dir()) => {
                    Reach::Protected
                }
                Some(real) if self.root.starts_with(&real) || self.data_folder.starts_with(&real) => {
                    Reach::Above
                }
                Some(real) if !real.starts_with(&self.root) => Reach::Outside,
                Some(_) => Reach::Inside,
            }
        };
        self.folders.iter().map(from).max().unwrap_or(Reach::Protected)
    }

    fn is_protected(&self, path: &Path) -> bool {
        // Many file systems ignore case, and Windows a last dot too.
        let is_listed = |part: Component| {
            let name = part.as_os_str().to_string_lossy().to_lowercase();
            protected_folders().any(|folder| folder == name.trim_end_matches(['.', ' ']))
        };
        path.starts_with(&self.data_folder)
            || path.strip_prefix(&self.root).unwrap_or(path).components().any(is_listed)
    }
}

/// A write to one of these can make git or an agent run anything.
fn protected_folders() -> impl Iterator<Item = &'static str> {
    programs::ALL.iter().flat_map(|program| program.protected_folders()).copied().chain([".git"])
}

/// `path` with its links followed, though its end may not exist yet. A link to nothing gives nothing.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|start| start.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_straight = rest.components().all(|part| matches!(part, Component::Normal(_)));
    existing.canonicalize().ok().filter(|_| is_straight).map(|real| real.iter().chain(rest).collect())
}
