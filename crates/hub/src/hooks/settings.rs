//! Adds and removes the hooks in Claude Code's settings.
//!
//! Only the text of the `hooks` value is replaced, so the rest of the file stays byte for byte.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use autopilot_agents::hooks::{EVENTS, PERMISSION_REQUEST};
use autopilot_protocol::items;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::data_dir::replace_file;

const OBSERVER_SECONDS: u32 = 10;
const REQUEST_SECONDS: u32 = 600;

/// Why the settings were left as they are.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// There is no home folder.
    #[error("cannot tell where Claude Code's settings are. Give --settings FILE")]
    Unknown,
    /// The system refused.
    #[error("cannot use {0:?} ({1}), so it is unchanged. Check its permissions and the disk")]
    Io(PathBuf, io::Error),
    /// The content is wrong.
    #[error("cannot read {0:?} ({1}), so it is unchanged. Correct it, and try again")]
    Damaged(PathBuf, String),
}

pub(super) fn claude_folder() -> Option<PathBuf> {
    env::var_os("CLAUDE_CONFIG_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".claude")))
}

/// One settings file.
pub struct Settings {
    path: PathBuf,
    text: String,
    hooks: Map<String, Value>,
}

impl Settings {
    /// Reads `path`, or else the user's own settings. A missing or empty file has no settings.
    pub fn read(path: Option<PathBuf>) -> Result<Self, SettingsError> {
        let path =
            path.or_else(|| Some(claude_folder()?.join("settings.json"))).ok_or(SettingsError::Unknown)?;
        let text = match fs::read_to_string(&path) {
            Ok(text) if !json_part(&text).trim().is_empty() => text,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(SettingsError::Damaged(path, "it is not UTF-8".to_owned()));
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(SettingsError::Io(path, error));
            }
            _ => "{}\n".to_owned(),
        };
        let parse = || -> Result<_, String> {
            let fields = fields(&text).map_err(|error| format!("it is no JSON object: {error}"))?;
            let hooks: Option<Map<String, Value>> = fields
                .get("hooks")
                .map_or(Ok(None), |hooks| serde_json::from_str(&text[hooks.clone()]))
                .map_err(|_| "\"hooks\" is not an object")?;
            match hooks
                .iter()
                .flatten()
                .find(|(event, groups)| EVENTS.contains(&event.as_str()) && !groups.is_array())
            {
                Some((event, _)) => Err(format!("the hooks of {event} are not a list")),
                None => Ok(hooks.unwrap_or_default()),
            }
        };
        match parse() {
            Ok(hooks) => Ok(Self { path, text, hooks }),
            Err(cause) => Err(SettingsError::Damaged(path, cause)),
        }
    }

    /// Where they are.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether every event has the hook, and its program exists.
    pub fn has_hooks(&self) -> bool {
        let is_sound = |hook: &Value| own_program(hook).is_some_and(|program| program.exists());
        EVENTS.iter().all(|event| {
            self.hooks
                .get(*event)
                .into_iter()
                .flat_map(items)
                .flat_map(|group| items(&group["hooks"]))
                .any(is_sound)
        })
    }

    /// Whether any event has it.
    pub fn has_any_hook(&self) -> bool {
        self.without_own() != self.hooks
    }

    /// Makes the hooks run this program, and says whether that changed the file.
    pub fn install(&self) -> Result<bool, SettingsError> {
        let command = own_command().map_err(|error| SettingsError::Io(self.path.clone(), error))?;
        let mut hooks = self.without_own();
        for event in EVENTS {
            let timeout = if event == PERMISSION_REQUEST { REQUEST_SECONDS } else { OBSERVER_SECONDS };
            let groups = hooks.entry(event).or_insert(json!([])).as_array_mut();
            groups.into_iter().for_each(|groups| {
                groups.push(json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]}))
            });
        }
        self.write(&hooks)
    }

    /// Removes this program's hooks, and says whether there were any.
    pub fn uninstall(&self) -> Result<bool, SettingsError> {
        self.write(&self.without_own())
    }

    /// Whatever held only our hooks goes with them.
    fn without_own(&self) -> Map<String, Value> {
        let emptied = |list: &mut Value, is_ours: &mut dyn FnMut(&mut Value) -> bool| {
            list.as_array_mut()
                .is_some_and(|list| list.extract_if(.., |item| is_ours(item)).count() > 0 && list.is_empty())
        };
        let mut hooks = self.hooks.clone();
        hooks.retain(|_, groups| {
            !emptied(groups, &mut |group| {
                group
                    .get_mut("hooks")
                    .is_some_and(|own| emptied(own, &mut |hook| own_program(hook).is_some()))
            })
        });
        hooks
    }

    fn write(&self, hooks: &Map<String, Value>) -> Result<bool, SettingsError> {
        if *hooks == self.hooks {
            return Ok(false);
        }
        // A link is written through, so that settings kept with the user's dotfiles stay there.
        let path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        let permissions = fs::metadata(&path).map(|file| file.permissions());
        let write = || {
            if permissions.as_ref().is_ok_and(fs::Permissions::readonly) {
                return Err(io::Error::from(io::ErrorKind::PermissionDenied));
            }
            path.parent().map(fs::create_dir_all).transpose()?;
            replace_file(&path, splice(&self.text, hooks)?.as_bytes())?;
            permissions.map_or(Ok(()), |permissions| fs::set_permissions(&path, permissions))
        };
        write().map(|()| true).map_err(|error| SettingsError::Io(self.path.clone(), error))
    }
}

fn json_part(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Where in `text` each top-level value is.
fn fields(text: &str) -> serde_json::Result<BTreeMap<String, Range<usize>>> {
    let span = |value: &str| {
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        start..start + value.len()
    };
    Ok(serde_json::from_str::<BTreeMap<String, &RawValue>>(json_part(text))?
        .into_iter()
        .map(|(name, value)| (name, span(value.get())))
        .collect())
}

fn splice(text: &str, hooks: &Map<String, Value>) -> serde_json::Result<String> {
    let (fields, newline) = (fields(text)?, if text.contains("\r\n") { "\r\n" } else { "\n" });
    let value = serde_json::to_string_pretty(hooks)?.replace('\n', &format!("{newline}  "));
    let end_before =
        |position: usize| fields.values().map(|span| span.end).filter(|end| *end <= position).max();
    let inside = text.find('{').unwrap_or_default() + 1..text.rfind('}').unwrap_or_default();
    let (span, new) = match (fields.get("hooks").cloned(), end_before(text.len())) {
        (Some(own), _) if !hooks.is_empty() => (own, value),
        (Some(own), _) => match (end_before(own.start), text[own.end..].find(',')) {
            (Some(previous), _) => (previous..own.end, String::new()),
            (None, Some(comma)) => (inside.start..own.end + comma + 1, String::new()),
            (None, None) => (inside, String::new()),
        },
        (None, Some(last)) => (last..last, format!(",{newline}  \"hooks\": {value}")),
        (None, None) => (inside, format!("{newline}  \"hooks\": {value}{newline}")),
    };
    Ok([&text[..span.start], &new, &text[span.end..]].concat())
}

/// One line for a shell, rather than `args`: a Claude Code too old for those would open the window instead.
fn own_command() -> io::Result<String> {
    let mut words = vec![env::current_exe()?.display().to_string(), "hook".to_owned()];
    // The terminal that runs the agent may not have the variable.
    if let Some(home) = env::var_os("AUTOPILOT_HOME").filter(|home| !home.is_empty()) {
        words.extend(["--home".to_owned(), std::path::absolute(home)?.display().to_string()]);
    }
    Ok(shell_words::join(words))
}

/// The program of a hook that some copy of Autopilot installed.
fn own_program(hook: &Value) -> Option<PathBuf> {
    let words = shell_words::split(hook["command"].as_str()?).ok()?;
    let ([program, "hook"] | [program, "hook", "--home", _]) =
        words.iter().map(String::as_str).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let program = PathBuf::from(program);
    (program.file_stem()? == "autopilot" || env::current_exe().is_ok_and(|own| own == program))
        .then_some(program)
}
