//! Reads and writes the file that an agent's hooks are installed in. The agent's own module edits the text.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use autopilot_agents::program::{HookOwner, Installation, Installer, Program};
use autopilot_agents::programs;

use super::environment;
use crate::data_dir::replace_file;

/// Why the settings were left as they are.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot see {0} in a terminal, since it has no hooks. Start it from Autopilot instead")]
    NoHooks(&'static str),
    #[error("cannot tell where {0}'s settings are. Give --settings FILE")]
    NoHome(&'static str),
    #[error("cannot use {0:?} ({1}), so it is unchanged. Check its permissions and the disk")]
    Io(PathBuf, io::Error),
    #[error("cannot read {0:?} ({1}), so it is unchanged. Correct it, and try again")]
    Damaged(PathBuf, String),
}

/// One program's settings file.
pub struct Settings {
    program: &'static dyn Program,
    installer: &'static dyn Installer,
    path: PathBuf,
    text: String,
}

impl Settings {
    /// Reads `path`, or else the user's own settings. A missing file reads as an empty one.
    pub fn read(program: &'static dyn Program, path: Option<PathBuf>) -> Result<Self, SettingsError> {
        let hooks = program.hooks().ok_or(SettingsError::NoHooks(program.title()))?;
        let path = path.or_else(|| hooks.settings_file(&environment::current()));
        let path = path.ok_or(SettingsError::NoHome(program.title()))?;
        let text = match fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(SettingsError::Damaged(path, "it is not UTF-8".to_owned()));
            }
            Err(error) => return Err(SettingsError::Io(path, error)),
        };
        Ok(Self { program, installer: hooks.installer(), path, text })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn installation(&self) -> Result<Installation, SettingsError> {
        self.installer.inspect(&self.text, owner_of).map_err(|cause| self.damaged(cause))
    }

    /// Makes the hooks run this executable, and says whether that changed the file.
    pub fn install(&self) -> Result<bool, SettingsError> {
        let command = hook_command(self.program).map_err(|error| self.io_error(error))?;
        self.save(self.installer.install(&self.text, &command, owner_of))
    }

    /// Removes Autopilot's hooks, and says whether there were any.
    pub fn uninstall(&self) -> Result<bool, SettingsError> {
        self.save(self.installer.uninstall(&self.text, owner_of))
    }

    fn save(&self, edit: Result<Option<String>, String>) -> Result<bool, SettingsError> {
        let Some(text) = edit.map_err(|cause| self.damaged(cause))? else { return Ok(false) };
        overwrite(&self.path, &text).map_err(|error| self.io_error(error))?;
        Ok(true)
    }

    fn damaged(&self, cause: String) -> SettingsError {
        SettingsError::Damaged(self.path.clone(), cause)
    }

    fn io_error(&self, error: io::Error) -> SettingsError {
        SettingsError::Io(self.path.clone(), error)
    }
}

/// The programs to install hooks for: the default one, and each other whose settings have a folder here.
pub fn programs_in_use() -> Vec<&'static dyn Program> {
    let environment = environment::current();
    let has_folder = |program: &dyn Program| {
        let file = program.hooks().and_then(|hooks| hooks.settings_file(&environment));
        file.is_some_and(|file| file.parent().is_some_and(Path::is_dir))
    };
    let all = programs::ALL.iter().copied();
    all.filter(|program| programs::is_default(*program) || has_folder(*program)).collect()
}

/// Replaces a file's content and keeps its permissions.
fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    // A link is written through, so that settings kept with the user's dotfiles stay there.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let permissions = fs::metadata(&path).ok().map(|file| file.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    replace_file(&path, text.as_bytes())?;
    permissions.map_or(Ok(()), |permissions| fs::set_permissions(&path, permissions))
}

/// One line for a shell. An agent too old to know a separate list of arguments would open the window instead.
fn hook_command(program: &dyn Program) -> io::Result<String> {
    let mut words = vec![env::current_exe()?.display().to_string(), "hook".to_owned()];
    if !programs::is_default(program) {
        words.extend(["--agent".to_owned(), program.name().to_owned()]);
    }
    // The terminal that runs the agent may not have the variable.
    if let Some(home) = env::var_os("AUTOPILOT_HOME").filter(|home| !home.is_empty()) {
        words.extend(["--home".to_owned(), std::path::absolute(home)?.display().to_string()]);
    }
    Ok(shell_words::join(words))
}

/// Only what [`hook_command`] could have written is Autopilot's.
fn owner_of(command: &str) -> HookOwner {
    let words = shell_words::split(command).unwrap_or_default();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let executable = match words[..] {
        [executable, "hook"]
        | [executable, "hook", "--agent" | "--home", _]
        | [executable, "hook", "--agent", _, "--home", _] => Path::new(executable),
        _ => return HookOwner::User,
    };
    let is_autopilot = executable.file_stem().is_some_and(|stem| stem == "autopilot")
        || env::current_exe().is_ok_and(|own| own == executable);
    if !is_autopilot {
        HookOwner::User
    } else if executable.exists() {
        HookOwner::Autopilot
    } else {
        HookOwner::MissingAutopilot
    }
}

#[cfg(test)]
mod tests {
    use super::{HookOwner, hook_command, owner_of, programs};

    #[test]
    fn each_programs_hook_names_it_and_is_recognized() {
        for program in programs::ALL {
            let command = hook_command(*program).unwrap();
            assert_eq!(owner_of(&command), HookOwner::Autopilot, "{command}");
            let names_it = command.contains(&format!(" --agent {}", program.name()));
            assert_eq!(names_it, !programs::is_default(*program), "{command}");
        }
    }

    #[test]
    fn a_hook_that_the_user_has_extended_is_theirs() {
        assert_eq!(owner_of("/gone/autopilot hook"), HookOwner::MissingAutopilot);
        assert_eq!(owner_of("/gone/autopilot hook | tee log"), HookOwner::User);
    }
}
