//! Runs a program under bubblewrap. It sees the machine's files without being able to write them, but for its mounts.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use crate::hub_keys;

const WALLS: &str = "--ro-bind / / --dev /dev --proc /proc --unshare-user --unshare-pid --unshare-ipc --cap-drop ALL \
    --die-with-parent --new-session";
/// The starts of the names of variables that hold a credential, or lead to a program outside.
const WITHHELD: &str = "AUTOPILOT_KEY AUTOPILOT_TUNNEL_URL \
    SSH_ GIT_SSH GIT_ASKPASS GPG_ GH_ GITHUB_TOKEN GITLAB_TOKEN AWS_ AZURE_ ARM_ CLOUDSDK_ \
    GOOGLE_APPLICATION_CREDENTIALS CLOUDFLARE_ DIGITALOCEAN_ KUBECONFIG DOCKER_ VAULT_ NPM_TOKEN CARGO_REGISTRY_TOKEN \
    TMUX DBUS_ DISPLAY WAYLAND_DISPLAY XAUTHORITY CLAUDE_CODE_MESSAGING_";

/// What a sandbox has at a path, and below it as far as the next mount. Of two at one path, the later variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mount {
    /// It can be read, where it would be hidden.
    Revealed,
    Writable,
    /// It cannot be changed, moved or removed, though what it lies in can be written.
    Protected,
    /// An empty folder, whose content is gone when the program ends.
    Hidden,
}

/// A mount whose path does not exist when a program starts is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sandbox {
    pub mounts: Vec<(PathBuf, Mount)>,
    /// These are made before each start, so that their mounts are never left out.
    pub folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    /// The names of variables that are passed on, though they would be withheld.
    pub variables: Vec<String>,
}

impl Sandbox {
    /// An error says why none can be made here, and the remedy.
    pub async fn check() -> Result<(), String> {
        if !cfg!(target_os = "linux") {
            return Err(
                "Only Linux has a sandbox. Name a wrapper in settings.json, and run the task on that."
                    .to_owned(),
            );
        }
        let tried = Command::new(bubblewrap())
            .args(WALLS.split_whitespace())
            .arg("true")
            .stdin(Stdio::null())
            .output()
            .await;
        match tried {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(format!(
                "No sandbox can be made here ({}). Allow bwrap to make user namespaces, or use a wrapper.",
                String::from_utf8_lossy(&output.stderr).trim()
            )),
            Err(error) => {
                Err(format!("A sandbox needs bwrap, which cannot be run ({error}). Install bubblewrap."))
            }
        }
    }

    pub fn prepare(&self) -> std::io::Result<()> {
        self.folders.iter().try_for_each(std::fs::create_dir_all)?;
        self.files
            .iter()
            .filter(|file| file.symlink_metadata().is_err())
            .try_for_each(|file| std::fs::write(file, ""))
    }

    /// Also reveals the programs of `search_path`, and the installation of each of `named` that is a file.
    pub fn command(&self, program: &OsStr, search_path: &OsStr, named: &[PathBuf]) -> Command {
        let programs = std::env::split_paths(search_path).flat_map(with_libraries);
        let programs = programs.chain(named.iter().flat_map(|file| installation_of(file)));
        let mut command = Command::new(bubblewrap());
        command.args(WALLS.split_whitespace());
        for (path, mount) in in_order(programs.map(|path| (path, Mount::Revealed)).chain(self.mounts.clone()))
        {
            match mount {
                Mount::Revealed | Mount::Protected => command.arg("--ro-bind").args([&path, &path]),
                Mount::Writable => command.arg("--bind").args([&path, &path]),
                Mount::Hidden => command.arg("--tmpfs").arg(path),
            };
        }
        hub_keys::withhold(&mut command);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            let is_withheld = WITHHELD.split_whitespace().any(|start| text.starts_with(start));
            if is_withheld && !self.variables.iter().any(|kept| *kept == text) {
                command.env_remove(&name);
            }
        }
        command.arg("--").arg(program);
        command
    }
}

/// Never from a relative folder of the `PATH`, which would lie in the agent's worktree.
fn bubblewrap() -> PathBuf {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    folders
        .map(|folder| folder.join("bwrap"))
        .find(|file| file.is_file())
        .unwrap_or_else(|| "/usr/bin/bwrap".into())
}

/// Where `path` leads inside the sandbox, which has only the links that lie in no hidden folder.
fn as_seen_inside(path: &Path, hidden: &[PathBuf]) -> PathBuf {
    path.components().fold(PathBuf::new(), |start, part| {
        let path = start.join(part);
        if hidden.iter().any(|folder| start.starts_with(folder)) {
            path
        } else {
            path.canonicalize().unwrap_or(path)
        }
    })
}

/// Each comes after those that it lies in, and none is left that would change nothing.
fn in_order(mounts: impl Iterator<Item = (PathBuf, Mount)>) -> Vec<(PathBuf, Mount)> {
    let mut mounts: Vec<_> = mounts.filter(|(path, _)| path.is_absolute() && path.exists()).collect();
    let hidden = mounts.iter().filter(|(_, mount)| *mount == Mount::Hidden);
    let hidden: Vec<_> = hidden.filter_map(|(path, _)| path.canonicalize().ok()).collect();
    mounts.iter_mut().for_each(|(path, _)| *path = as_seen_inside(path, &hidden));
    mounts.sort();
    let mut kept: Vec<(PathBuf, Mount)> = Vec::new();
    for (path, mount) in mounts {
        let around = kept.iter().rfind(|(outer, _)| path.starts_with(outer)).map(|(_, outer)| *outer);
        // In a folder that can be written, the path could be a link to what is hidden.
        if mount != Mount::Revealed || around == Some(Mount::Hidden) {
            kept.push((path, mount));
        }
    }
    kept
}

/// A folder of programs, and the folder that its links lead to.
fn with_libraries(folder: PathBuf) -> [PathBuf; 2] {
    let libraries = match folder.parent() {
        Some(modules) if modules.ends_with("node_modules") => modules.to_owned(),
        _ if folder.ends_with("bin") => folder.with_file_name("lib"),
        _ => folder.clone(),
    };
    [folder, libraries]
}

/// The file, and where it really is. A script of npm's needs all the packages around it.
fn installation_of(file: &Path) -> Vec<PathBuf> {
    let Some(real) = file.canonicalize().ok().filter(|real| file.is_absolute() && real.is_file()) else {
        return Vec::new();
    };
    let modules = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    vec![file.to_owned(), modules.unwrap_or(&real).to_owned()]
}
