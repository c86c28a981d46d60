//! The agent programs that the hub can start: the user's own, and then those of the registry.

use autopilot_agents::programs;
use autopilot_connector::CommandLine;
use autopilot_hub_core::Error;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::task::{AgentChoice, Place};

use crate::data_dir::DataDir;

/// Each with its name, the default first. The settings are read each time, so a change needs no restart.
pub fn all(data_dir: &DataDir) -> Result<Vec<(String, CommandLine)>, Error> {
    let mut found = Vec::new();
    for agent in data_dir.settings()?.agents {
        if agent.command.is_none() && programs::ALL.iter().any(|program| program.name() == agent.name) {
            continue;
        }
        let words = shell_words::split(&agent.command.unwrap_or_default()).unwrap_or_default();
        if words.is_empty() {
            return Err(Error::DataDir(format!(
                "cannot read the command of {:?} in settings.json. Give a program, and close each quote",
                agent.name
            )));
        }
        found.push((agent.name, CommandLine::new(words)));
    }
    for program in programs::ALL {
        if found.iter().all(|(name, _)| name != program.name()) {
            found.push((program.name().to_owned(), CommandLine::of(*program)));
        }
    }
    Ok(found)
}

/// The program of this name, or else the default.
pub(crate) fn find(data_dir: &DataDir, name: Option<&str>) -> Result<(String, CommandLine), Error> {
    let found = all(data_dir)?.into_iter().find(|(known, _)| name.is_none_or(|name| name == known));
    found.ok_or_else(|| {
        Invalid::new("program", "must be a known agent's name. Add others to settings.json").into()
    })
}

/// Fails unless all of `choices` can run in `place`. No choice stands for all that are installed, the default first.
pub(crate) async fn usable(
    data_dir: &DataDir,
    choices: &[AgentChoice],
    place: &Place,
) -> Result<Vec<AgentChoice>, Error> {
    let known = all(data_dir)?;
    if choices.is_empty() {
        let mut installed = Vec::new();
        for (name, command) in known {
            if command.find().await.is_ok() {
                installed.push(AgentChoice { agent: name, model: None });
            }
        }
        return if installed.is_empty() {
            Err(Error::Unavailable(none_is_installed()))
        } else {
            Ok(installed)
        };
    }
    for AgentChoice { agent, .. } in choices {
        let Some((_, command)) = known.iter().find(|(name, _)| name == agent) else {
            let names: Vec<_> = known.iter().map(|(name, _)| name.as_str()).collect();
            return Err(Error::Unusable(format!(
                "There is no agent named {agent:?}. Choose one of {}, or add it to settings.json.",
                names.join(", ")
            )));
        };
        // A wrapper may have programs that this machine lacks.
        if !matches!(place, Place::Named(_)) {
            command.find().await.map_err(Error::Unavailable)?;
        }
    }
    Ok(choices.to_vec())
}

fn none_is_installed() -> String {
    let remedies = programs::ALL
        .iter()
        .filter_map(|program| Some(format!("\nFor {}, run {}.", program.title(), program.install_hint()?)));
    format!(
        "No agent program is on the PATH. Install one, or name its command in settings.json.{}",
        remedies.collect::<String>()
    )
}
