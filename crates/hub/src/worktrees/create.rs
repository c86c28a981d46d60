//! Makes a worktree on a new branch, whole or not at all.

use std::fs::{self, DirBuilder};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::path::{Path, PathBuf};

use autopilot_git::command as git;
use autopilot_git::confinement;
use autopilot_hub_core::Error;
use autopilot_hub_core::tasks::WorktreeLayout;
use autopilot_protocol::repo::Target;

use super::error::{Result, WorktreeError};
use super::source::{Base, Source};
use super::{names, removal};
use crate::data_dir::DataDir;
use crate::environment::expand_home;

/// Above the ports that development servers choose, and below those that systems hand out.
const PORTS: Range<u16> = 20_000..30_000;
const PORT_CANDIDATES: usize = 48;

/// What all worktrees of one order have in common.
pub(crate) struct Plan<'a> {
    pub source: &'a Source,
    pub base: Base,
    /// From [`root`].
    pub root: PathBuf,
    pub prompt: &'a str,
    /// By default it is named after the prompt.
    pub branch: Option<&'a str>,
    /// The branches of the repository's other tasks. One that was deleted is made again when its task is restored.
    pub reserved_branches: Vec<String>,
    /// A sandbox can open only a whole folder of branches, so its branch gets one to itself.
    pub is_sandboxed: bool,
}

/// The folder in which worktrees are made. It is never inside the data folder, which no rule opens to an agent.
pub(crate) fn root(data_dir: &DataDir) -> std::result::Result<PathBuf, Error> {
    let data_folder = data_dir.root().canonicalize().map_err(WorktreeError::from)?;
    let root = match (data_dir.settings()?.worktree_folder, std::env::home_dir()) {
        (Some(chosen), _) => expand_home(&chosen),
        (None, Some(home)) if DataDir::locate(None).as_deref() == Some(data_dir.root()) => {
            home.join(".autopilot").join("worktrees")
        }
        // A data folder of its own, such as a test's, keeps its worktrees beside it.
        (None, _) => {
            let name = data_folder.file_name().unwrap_or_default().display();
            data_folder.with_file_name(format!("{name}-worktrees"))
        }
    };
    let Some(real) = resolve(&root).filter(|real| real.to_str().is_some()) else {
        return Err(WorktreeError::BadRoot(root, "is not a whole path").into());
    };
    if real.starts_with(&data_folder) {
        return Err(WorktreeError::BadRoot(root, "lies in Autopilot's data folder").into());
    }
    Ok(real)
}

/// The same, made if it is not there.
pub(crate) fn make_root(data_dir: &DataDir) -> std::result::Result<PathBuf, Error> {
    let root = root(data_dir)?;
    make_private_folder(&root, &root)?;
    Ok(root)
}

/// `path` with its links followed, though its end may not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|start| start.is_absolute() && start.exists())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_straight = rest.iter().all(|part| part != "..");
    Some(existing.canonicalize().ok().filter(|_| is_straight)?.iter().chain(rest).collect())
}

/// Ports on which nothing listens now. The database knows which of them are another task's.
pub(crate) fn free_ports() -> Vec<u16> {
    let candidates = std::iter::repeat_with(|| fastrand::u16(PORTS)).take(PORT_CANDIDATES);
    candidates.filter(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()).collect()
}

pub(crate) async fn create(plan: &Plan<'_>, port: u16) -> Result<WorktreeLayout> {
    let checkout = &plan.source.checkout;
    let repository = Path::new(&checkout.repository);
    let group =
        plan.root.join(names::slug(&Target::Folder(checkout.main_folder().to_owned()).title(), "repository"));
    if [checkout.main_folder(), &checkout.worktree].iter().any(|own| group.starts_with(own)) {
        return Err(WorktreeError::BadRoot(plan.root.clone(), "lies in this repository's checkout"));
    }
    let reserved = &plan.reserved_branches;
    let branch = match plan.branch {
        Some(name) => {
            names::require_free_branch(repository, name, reserved).await.map(|()| name.to_owned())?
        }
        None => names::free_branch(repository, plan.prompt, reserved).await?,
    };
    make_private_folder(&group, &plan.root)?;
    // Agents keep their conversations by folder, so no two tasks may ever have the same one.
    let name = format!("{}-{:06x}", names::slug(&branch, "task"), fastrand::u32(..1 << 24));
    let branch = if plan.is_sandboxed { format!("{branch}/{}", names::SANDBOXED) } else { branch };
    let layout = WorktreeLayout {
        repository: checkout.repository.clone(),
        path: group.join(name).display().to_string(),
        source: checkout.worktree.clone(),
        branch,
        base: plan.base.name.clone(),
        base_commit: plan.base.commit.clone(),
        preferred_port: port,
    };
    // This fails if the folder exists, so what a failure removes below is never anyone else's.
    fs::create_dir(&layout.path)?;
    if let Err(error) = make_branch(repository, &layout.branch, &layout.base_commit).await {
        fs::remove_dir(&layout.path)?;
        return Err(error);
    }
    if let Err(error) = check_out(&layout).await {
        if let Err(error) = removal::delete(&layout).await {
            tracing::warn!(%error, path = layout.path, "a worktree that failed was not removed");
        }
        return Err(error);
    }
    Ok(layout)
}

fn make_private_folder(path: &Path, root: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| match WorktreeError::from(error) {
        WorktreeError::Io(_) => WorktreeError::BadRoot(root.to_owned(), "cannot be written to"),
        full => full,
    })
}

/// Fails if the branch exists.
pub(super) async fn make_branch(repository: &Path, branch: &str, commit: &str) -> Result<()> {
    git::run(git::in_folder(repository).args(["branch", "--no-track", "--", branch, commit]), &[]).await?;
    Ok(())
}

pub(super) async fn check_out(layout: &WorktreeLayout) -> Result<()> {
    let mut command = git::in_folder(Path::new(&layout.repository));
    let path = Path::new(&layout.path);
    if confinement::of(path).is_none() {
        git::run(command.args(["worktree", "add", "--quiet", "--", &layout.path, &layout.branch]), &[])
            .await?;
        return Ok(());
    }
    // The branch has its agent's files, which hooks and filters could run.
    command.args(git::NO_HOOKS).args(["worktree", "add", "--quiet", "--no-checkout", "--"]);
    git::run(command.args([&layout.path, &layout.branch]), &[]).await?;
    git::run(git::in_folder(path).args(["read-tree", "--reset", "-u", "HEAD"]), &[]).await?;
    Ok(())
}
