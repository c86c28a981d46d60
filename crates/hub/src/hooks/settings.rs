//! Reads and writes the file that an agent's hooks are installed in. The agent's own module edits the text.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use autopilot_agents::install::{Edit, HookOwner, Installation, Installer};
use autopilot_agents::program::Program;
use autopilot_agents::programs;

use super::{settings_file, switches};
use crate::data_dir::DataDir;
use crate::environment;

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
        let installer = program.hooks().ok_or(SettingsError::NoHooks(program.title()))?.installer();
        let path = path.or_else(|| Some(installer.folder(&environment::current())?.join(installer.file())));
        let path = path.ok_or(SettingsError::NoHome(program.title()))?;
        let text = match fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(SettingsError::Damaged(path, "it is not UTF-8".to_owned()));
            }
            Err(error) => return Err(SettingsError::Io(path, error)),
        };
        Ok(Self { program, installer, path, text })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn installation(&self) -> Result<Installation, SettingsError> {
        self.installer.editor().inspect(&self.text, owner_of).map_err(|cause| self.damaged(cause))
    }

    /// What the user must still do after installing.
    pub fn next_step(&self) -> Option<&'static str> {
        self.installer.next_step()
    }

    /// A sentence for each setting that keeps the hooks from running.
    pub fn warnings(&self) -> Vec<String> {
        // They may have been installed since the file was read.
        let places =
            self.installer.editor().places(&fs::read_to_string(&self.path).unwrap_or_default(), owner_of);
        let switches = self.installer.switches(&environment::current(), self.path.clone());
        switches::warnings(self.program, &switches, &places)
    }

    /// Makes the hooks run this copy of Autopilot, and says whether that changed the file.
    pub fn install(&self) -> Result<bool, SettingsError> {
        let command = hook_command(self.program).map_err(|error| self.io_error(error))?;
        self.save(self.installer.editor().install(&self.text, &command, owner_of))
    }

    /// Removes Autopilot's hooks, and says whether there were any.
    pub fn uninstall(&self) -> Result<bool, SettingsError> {
        self.save(self.installer.editor().uninstall(&self.text, owner_of))
    }

    fn save(&self, edit: Result<Edit, String>) -> Result<bool, SettingsError> {
        let saved = match edit.map_err(|cause| self.damaged(cause))? {
            Edit::Keep => return Ok(false),
            Edit::Write(text) => settings_file::overwrite(&self.path, &text),
            Edit::Remove => settings_file::remove(&self.path),
        };
        saved.map(|()| true).map_err(|error| self.io_error(error))
    }

    fn damaged(&self, cause: String) -> SettingsError {
        SettingsError::Damaged(self.path.clone(), cause)
    }

    fn io_error(&self, error: io::Error) -> SettingsError {
        SettingsError::Io(self.path.clone(), error)
    }
}

/// The programs to install hooks for: the default one, and each other whose settings or executable are here.
pub fn programs_in_use() -> Vec<&'static dyn Program> {
    let environment = environment::current();
    let is_here = |installer: &dyn Installer| {
        installer.folder(&environment).is_some_and(|folder| folder.is_dir())
            || which::which(installer.executable()).is_ok()
    };
    let is_in_use = |program: &&dyn Program| {
        programs::is_default(*program) || program.hooks().is_some_and(|hooks| is_here(hooks.installer()))
    };
    programs::ALL.iter().copied().filter(is_in_use).collect()
}

/// The small program that is installed beside the main one.
fn hook_program() -> String {
    format!("autopilot-hook{}", env::consts::EXE_SUFFIX)
}

fn hook_command(program: &dyn Program) -> io::Result<Vec<String>> {
    let own = env::current_exe()?;
    let small = own.with_file_name(hook_program());
    // Someone may have copied the main program alone.
    let mut words = if small.is_file() {
        vec![small.display().to_string()]
    } else {
        vec![own.display().to_string(), "hook".to_owned()]
    };
    if !programs::is_default(program) {
        words.extend(["--agent".to_owned(), program.name().to_owned()]);
    }
    // The terminal that runs the agent may not have the variable.
    if let Some(home) = DataDir::chosen() {
        words.extend(["--home".to_owned(), std::path::absolute(home)?.display().to_string()]);
    }
    Ok(words)
}

/// Only what [`hook_command`] could have given is Autopilot's.
fn owner_of(command: &[String]) -> HookOwner {
    let words: Vec<_> = command.iter().map(String::as_str).collect();
    let is_autopilot =
        |executable: &str| Path::new(executable).file_stem().is_some_and(|stem| stem == "autopilot");
    let is_this_program = |executable: &str| env::current_exe().is_ok_and(|own| own == Path::new(executable));
    let (executable, flags) = match &words[..] {
        [executable, "hook", flags @ ..] if is_autopilot(executable) || is_this_program(executable) => {
            (executable, flags)
        }
        [executable, flags @ ..] if Path::new(executable).ends_with(hook_program()) => (executable, flags),
        _ => return HookOwner::User,
    };
    if !matches!(flags, [] | ["--agent" | "--home", _] | ["--agent", _, "--home", _]) {
        HookOwner::User
    } else if Path::new(executable).exists() {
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
            assert_eq!(owner_of(&command), HookOwner::Autopilot, "{command:?}");
            let names_it = command.windows(2).any(|pair| pair == ["--agent", program.name()]);
            assert_eq!(names_it, !programs::is_default(*program), "{command:?}");
        }
    }

    #[test]
    fn a_hook_that_the_user_has_extended_is_theirs() {
        let owner = |line| owner_of(&shell_words::split(line).unwrap());
        assert_eq!(owner("/gone/autopilot hook"), HookOwner::MissingAutopilot);
        assert_eq!(owner("/gone/autopilot hook | tee log"), HookOwner::User);
        assert_eq!(owner("/gone/autopilot-hook --agent codex"), HookOwner::MissingAutopilot);
        assert_eq!(owner("/gone/autopilot-hook | tee log"), HookOwner::User);
        assert_eq!(owner("/gone/autopilot"), HookOwner::User);
        assert_eq!(owner("/gone/autopilot-hook.sh"), HookOwner::User);
    }
}
