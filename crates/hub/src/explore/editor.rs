//! Opens a file in the user's editor, on the hub's machine.

use std::path::Path;
use std::process::Stdio;

use autopilot_connector::{hub_keys, search_path};
use autopilot_explore::paths::within;
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::repo::Target;

use super::folder::Folder;

const FILE: &str = "{file}";
const LINE: &str = "{line}";
const GOTO: &[&str] = &["--goto", "{file}:{line}"];
const AFTER_COLON: &[&str] = &["{file}:{line}"];
const LINE_OPTION: &[&str] = &["--line", LINE, FILE];
const AFTER_PLUS: &[&str] = &["+{line}", FILE];
/// Editors with a window of their own, and how each takes a line. One that needs a terminal has none here.
const EDITORS: [(&str, &[&str]); 12] = [
    ("code", GOTO),
    ("cursor", GOTO),
    ("codium", GOTO),
    ("windsurf", GOTO),
    ("zed", AFTER_COLON),
    ("subl", AFTER_COLON),
    ("idea", LINE_OPTION),
    ("rustrover", LINE_OPTION),
    ("pycharm", LINE_OPTION),
    ("kate", LINE_OPTION),
    ("gvim", AFTER_PLUS),
    ("gedit", AFTER_PLUS),
];
const NO_EDITOR: &str = "No editor with a window was found. Set \"editor\" in settings.json to a command such as \
    \"code --goto {file}:{line}\".";

/// `setting` is the user's own command. This gives the name of the program that was started.
pub(crate) async fn edit(
    target: &Target,
    starting_folder: &Path,
    path: &str,
    line: u32,
    setting: Option<&str>,
) -> Result<String> {
    let Target::Folder(folder) = target else {
        return Err(Error::Conflict("This needs a folder on the hub's machine."));
    };
    let folder = Folder::open(folder, starting_folder).await?;
    let file = folder.file_on_disk(&within(Some(&folder.root), path)?)?;
    let search_path = search_path::get().await;
    let is_installed = |program: &str| which::which_in(program, Some(search_path), &folder.root).is_ok();
    let words = match setting {
        Some(command) => own_command(command)?,
        None => usual_command(is_installed).ok_or_else(|| Error::Unavailable(NO_EDITOR.to_owned()))?,
    };
    // The line goes in first, so that nothing in a file's name is taken for a placeholder.
    let fill = |word: &String| word.replace(LINE, &line.to_string()).replace(FILE, &file.to_string_lossy());
    let mut command = tokio::process::Command::new(&words[0]);
    command.args(words[1..].iter().map(fill)).env("PATH", search_path);
    hub_keys::withhold(&mut command);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // It outlives the hub, and Ctrl+C in the hub's terminal.
    #[cfg(unix)]
    command.process_group(0);
    let program = program_name(&words[0]).to_owned();
    match command.spawn() {
        Ok(_) => Ok(program),
        Err(error) => Err(Error::Unavailable(format!(
            "The editor {program:?} cannot be started: {error}. Check \"editor\" in settings.json."
        ))),
    }
}

/// It is never empty, and always names the file.
fn own_command(command: &str) -> Result<Vec<String>> {
    let words = shell_words::split(command).ok().filter(|words| !words.is_empty());
    let mut words = words
        .ok_or_else(|| Error::Unusable(format!("\"editor\" in settings.json is no command: {command:?}.")))?;
    if !command.contains(FILE) {
        let arguments = arguments_of(&words[0]).unwrap_or(&[FILE]);
        words.extend(arguments.iter().copied().map(str::to_owned));
    }
    Ok(words)
}

/// The editor that `VISUAL` or `EDITOR` names if it has a window, or else the first that is installed.
fn usual_command(is_installed: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let variables = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let chosen = variables.filter_map(|command| shell_words::split(&command).ok()?.into_iter().next());
    let mut candidates = chosen.chain(EDITORS.map(|(name, _)| name.to_owned()));
    let program = candidates.find(|program| arguments_of(program).is_some() && is_installed(program))?;
    own_command(&shell_words::quote(&program)).ok()
}

fn arguments_of(program: &str) -> Option<&'static [&'static str]> {
    EDITORS.into_iter().find(|(name, _)| *name == program_name(program)).map(|(_, arguments)| arguments)
}

fn program_name(program: &str) -> &str {
    Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or(program)
}
