//! How a program is set up to run `autopilot hook`.

pub(crate) mod json_hooks;
mod json_text;

use std::path::PathBuf;

use crate::environment::Environment;

/// Where a program's hooks go, and what else decides whether they run.
pub trait Installer: Sync {
    /// The name of the executable that the user starts in a terminal.
    fn executable(&self) -> &'static str;

    /// The folder of the user's settings. That it exists shows that the program is in use.
    fn folder(&self, environment: &Environment) -> Option<PathBuf>;

    /// The file that the hooks are installed in, relative to [`Self::folder`].
    fn file(&self) -> &'static str;

    fn editor(&self) -> &'static dyn Editor;

    /// What the user must still do once the hooks are in place, as sentences.
    fn next_step(&self) -> Option<&'static str> {
        None
    }

    /// The settings that keep installed hooks from running, where they are set. `file` holds the hooks.
    fn switches(&self, environment: &Environment, file: PathBuf) -> Vec<Switch>;
}

/// Edits the text of the file that holds the hooks. A missing file is an empty text, and an error says what is
/// wrong with the text.
pub trait Editor: Sync {
    fn inspect(&self, text: &str, owner: OwnerOf) -> Result<Installation, String>;

    /// Where Autopilot's hooks are, if the file is a list of hooks.
    fn places(&self, _text: &str, _owner: OwnerOf) -> Vec<HookPlace> {
        Vec::new()
    }

    /// Makes every hook run the words of `command`.
    fn install(&self, text: &str, command: &[String], owner: OwnerOf) -> Result<Edit, String>;

    /// Takes Autopilot's hooks out.
    fn uninstall(&self, text: &str, owner: OwnerOf) -> Result<Edit, String>;
}

/// Where one hook is in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookPlace {
    pub event: String,
    pub group: usize,
    pub index: usize,
    /// The line that the program runs.
    pub command: String,
}

/// What to do to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Keep,
    Write(String),
    Remove,
}

/// Tells who installed a hook, given the words of its command.
pub type OwnerOf = fn(&[String]) -> HookOwner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookOwner {
    User,
    Autopilot,
    /// A copy of Autopilot whose executable is gone.
    MissingAutopilot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installation {
    Absent,
    /// Some hooks are missing or out of date, or run an executable that is gone.
    Broken,
    Complete,
}

/// Something that keeps hooks from running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Switch {
    /// A setting in a JSON or TOML file, or in any file of a folder. Dots separate the parts of its `name`.
    Setting { file: PathBuf, name: &'static str, when: Condition },
    /// A variable, when it is `1` or `true`.
    Variable(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Is(bool),
    /// It is a list that holds Autopilot's command.
    ListsHook,
    /// It is a table of trusted hooks, by `FILE:EVENT:GROUP:INDEX`, and lacks one of Autopilot's in this file.
    LacksTrustIn(PathBuf),
}

impl Switch {
    pub(crate) fn flag(file: impl Into<PathBuf>, name: &'static str, value: bool) -> Self {
        Self::Setting { file: file.into(), name, when: Condition::Is(value) }
    }
}
