//! The agent programs that the hub can start: the user's own, and then the well-known ones.

use autopilot_connector::{CLAUDE, CommandLine};
use autopilot_protocol::room::Invalid;

use crate::data_dir::DataDir;
use crate::error::Error;

const KNOWN: [(&str, &str); 11] = [
    ("claude", CLAUDE),
    ("codex", "codex-acp"),
    ("gemini", "gemini --acp"),
    ("opencode", "opencode acp"),
    ("goose", "goose acp"),
    ("copilot", "copilot --acp"),
    ("cursor", "cursor-agent acp"),
    ("qwen", "qwen --acp"),
    ("kimi", "kimi acp"),
    ("auggie", "auggie --acp"),
    ("vibe", "vibe-acp"),
];

/// Each with its name, the default first. The settings are read each time, so a change needs no restart.
pub(crate) fn all(home: &DataDir) -> Result<Vec<(String, CommandLine)>, Error> {
    let mut lines: Vec<_> =
        home.settings()?.agents.into_iter().map(|agent| (agent.name, agent.command)).collect();
    for (name, command) in KNOWN {
        if lines.iter().all(|(own, _)| own != name) {
            lines.push((name.to_owned(), command.to_owned()));
        }
    }
    let parse = |(name, line): (String, String)| match shell_words::split(&line) {
        Ok(words) if !words.is_empty() => Ok((name, CommandLine::new(words))),
        _ => Err(Error::Home(format!(
            "cannot read the command of {name:?} in settings.json. Give a program, and close each quote"
        ))),
    };
    lines.into_iter().map(parse).collect()
}

/// The program of this name, or else the default.
pub(crate) fn find(home: &DataDir, name: Option<&str>) -> Result<(String, CommandLine), Error> {
    let found = all(home)?.into_iter().find(|(known, _)| name.is_none_or(|name| name == known));
    found.ok_or_else(|| {
        Invalid::new("program", "must be a known agent's name. Add others to settings.json").into()
    })
}
