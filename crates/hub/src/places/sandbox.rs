//! What a task's sandbox holds. docs/places.md says the same in words.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use autopilot_agents::program::{FileRole, OwnFile};
use autopilot_agents::programs;
use autopilot_connector::{Mount, Sandbox};
use autopilot_git::command::git_text;
use autopilot_git::confinement::{self, Confinement};
use autopilot_hub_core::tasks::WorktreeLayout;
use autopilot_hub_core::{Error, Result};
use tokio::process::Command;

use crate::data_dir::{AgentSetting, DataDir};
use crate::environment;
use crate::worktrees::{self, Places};

/// Where other programs keep their sockets and their temporary files.
const SHARED_FOLDERS: [&str; 4] = ["/tmp", "/var/tmp", "/run", "/var/run"];
/// In the home folder. It is hidden as a whole, but these may be links to somewhere else.
const CREDENTIALS: &str = ".ssh .gnupg .aws .azure .kube .docker .config/gcloud .config/gh";
/// In the home folder: git's settings, and where the common tools install themselves.
const TOOLS: &str = ".gitconfig .config/git/config .config/git/ignore .config/git/attributes .rustup .nvm .volta .bun \
    .pyenv .rbenv .asdf .sdkman .local/share/mise .local/share/fnm .local/share/pnpm .local/share/pipx \
    .local/share/uv/python .local/share/uv/tools .local/share/claude";
/// Files of the system that may be links into `/run`.
const SYSTEM_LINKS: [&str; 2] = ["/etc/resolv.conf", "/run/current-system"];

/// One file holds all the references of a reftable, so no branch can be kept apart.
pub(super) fn require_loose_refs(repository: &str) -> Result<()> {
    if !Path::new(repository).join("reftable").exists() {
        return Ok(());
    }
    Err(Error::Conflict(
        "A sandbox cannot guard the branches of a repository that uses reftable. Run `git refs migrate --ref-format=files`.",
    ))
}

pub(super) fn for_agent(data_dir: &DataDir, program: &str, layout: &WorktreeLayout) -> Result<Sandbox> {
    let setting = data_dir.settings()?.agents.into_iter().find(|agent| agent.name == program);
    let mut sandbox = around(data_dir, layout, setting.as_ref());
    sandbox.mounts.push((worktrees::root(data_dir)?, Mount::Hidden));
    let environment = environment::current();
    let known = programs::ALL.iter().filter(|known| known.name() == program);
    for OwnFile { path, role } in known.flat_map(|known| known.sandbox_files(&environment)) {
        if matches!(role, FileRole::Sessions | FileRole::Programs) {
            sandbox.folders.push(path.clone());
        }
        let mount = match role {
            FileRole::Settings => Mount::Revealed,
            FileRole::Sessions | FileRole::SignIn => Mount::Writable,
            FileRole::Programs => Mount::Hidden,
        };
        sandbox.mounts.push((path, mount));
    }
    Ok(sandbox)
}

/// What the agent and the hub's own git both have.
fn around(data_dir: &DataDir, layout: &WorktreeLayout, setting: Option<&AgentSetting>) -> Sandbox {
    let home = env::home_dir().unwrap_or_default();
    let in_home = |names: &'static str| names.split_whitespace().map(|name| home.join(name));
    let places = Places::of(layout);

    let mut hidden = vec![home.clone(), data_dir.root().to_owned(), env::temp_dir()];
    hidden.extend(SHARED_FOLDERS.map(PathBuf::from).into_iter().chain(in_home(CREDENTIALS)));
    hidden.extend(env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from));
    hidden.extend(places.files.ancestors().nth(2).map(Path::to_owned));
    let hidden =
        hidden.iter().filter_map(|path| path.canonicalize().ok()).filter(|path| path.parent().is_some());
    let system = SYSTEM_LINKS
        .iter()
        .flat_map(|link| [Some(link.into()), Path::new(link).canonicalize().ok()])
        .flatten();

    let mut sandbox = of_worktree(&places, &layout.branch);
    sandbox.mounts.extend(hidden.map(|path| (path, Mount::Hidden)));
    sandbox.mounts.extend(in_home(TOOLS).chain(system).map(|path| (path, Mount::Revealed)));
    if let Some(git) = confinement::of(&places.files) {
        sandbox.mounts.extend(git.settings_files().iter().map(|path| (path.clone(), Mount::Revealed)));
    }
    if let Some(AgentSetting { readable, writable, variables, .. }) = setting {
        sandbox.mounts.extend(readable.iter().map(|path| (environment::expand_home(path), Mount::Revealed)));
        sandbox.mounts.extend(writable.iter().map(|path| (environment::expand_home(path), Mount::Writable)));
        sandbox.variables.clone_from(variables);
    }
    sandbox
}

/// The worktree, and as little of git's folder as a commit needs. The branch has a folder of its own.
fn of_worktree(Places { repository, files, state, .. }: &Places, branch: &str) -> Sandbox {
    let own_refs = repository.join("refs/heads").join(branch).with_file_name("");
    let own_settings = state.join("config.worktree");
    let mounts = vec![
        (files.clone(), Mount::Writable),
        (files.join(".git"), Mount::Protected),
        (repository.clone(), Mount::Revealed),
        (repository.join("objects"), Mount::Writable),
        (repository.join("objects/info"), Mount::Protected),
        (repository.join("lfs"), Mount::Writable),
        (own_refs.clone(), Mount::Writable),
        // A git outside would follow a link that was left among the logs.
        (repository.join("logs"), Mount::Hidden),
        (repository.join("autopilot"), Mount::Hidden),
        (repository.join("worktrees"), Mount::Hidden),
        (state.clone(), Mount::Writable),
        (state.join("commondir"), Mount::Protected),
        (state.join("gitdir"), Mount::Protected),
        (own_settings.clone(), Mount::Protected),
    ];
    let mut folders = vec![own_refs];
    folders.extend(["objects/info", "logs", "autopilot"].map(|name| repository.join(name)));
    Sandbox { mounts, folders, files: vec![own_settings], variables: Vec::new() }
}

struct ConfinedGit {
    data_dir: DataDir,
    program: String,
    layout: WorktreeLayout,
    places: Places,
    settings_files: Vec<PathBuf>,
}

impl Confinement for ConfinedGit {
    fn git(&self) -> Command {
        // Settings that cannot be read only leave it with less.
        let mut agents = self.data_dir.settings().into_iter().flat_map(|settings| settings.agents);
        let mut sandbox =
            around(&self.data_dir, &self.layout, agents.find(|agent| agent.name == self.program).as_ref());
        sandbox.mounts.push((self.places.scratch.clone(), Mount::Writable));
        sandbox.mounts.push((self.places.archive.clone(), Mount::Revealed));
        // Without its state there is nothing to write. With it, a sandbox that lacks a guard must not start.
        if self.places.state.is_dir() && sandbox.prepare().is_err() {
            sandbox.mounts.retain(|(_, mount)| *mount != Mount::Writable);
        }
        sandbox.command("git".as_ref(), &env::var_os("PATH").unwrap_or_default(), &[])
    }

    fn scratch(&self) -> &Path {
        &self.places.scratch
    }

    fn branch(&self) -> &str {
        &self.layout.branch
    }

    fn settings_files(&self) -> &[PathBuf] {
        &self.settings_files
    }
}

/// The files that git's settings come from or name. Without them, commits would have another author, and other files.
pub(crate) async fn git_settings_files(repository: &str) -> Vec<PathBuf> {
    let repository = Path::new(repository);
    let origins = ["config", "-z", "--list", "--show-origin", "--name-only"];
    let named = ["config", "-z", "--type=path", "--get-regexp", r"^core\.(excludes|attributes)file$"];
    // The second fails if neither is set.
    let origins = git_text(repository, &origins).await.unwrap_or_default();
    let named = git_text(repository, &named).await.unwrap_or_default();
    let origins = origins.split('\0').filter_map(|field| field.strip_prefix("file:"));
    let named = named.split('\0').filter_map(|setting| Some(setting.split_once('\n')?.1));
    BTreeSet::from_iter(origins.chain(named).map(PathBuf::from)).into_iter().collect()
}

/// From now on, the hub's own git runs in a sandbox wherever this task's agent could write.
pub(crate) fn confine_git(
    data_dir: &DataDir,
    program: &str,
    layout: &WorktreeLayout,
    settings_files: Vec<PathBuf>,
) {
    let places = Places::of(layout);
    let folders = [&places.files, &places.state, &places.archive].map(PathBuf::clone);
    let git = ConfinedGit {
        data_dir: data_dir.clone(),
        program: program.to_owned(),
        layout: layout.clone(),
        places,
        settings_files,
    };
    confinement::confine(folders, &(Arc::new(git) as Arc<dyn Confinement>));
}
