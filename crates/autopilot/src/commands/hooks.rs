//! Agents' hooks: installing them, and being one.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use autopilot_agents::program::Program;
use autopilot_agents::programs;
use autopilot_hub::hooks::client;
use autopilot_hub::hooks::settings::{self, Settings};

use crate::cli::HooksCommand;
use crate::{backend, output};

pub(crate) fn change(command: &HooksCommand) -> Result<()> {
    let (HooksCommand::Install(file) | HooksCommand::Uninstall(file)) = command;
    if let Some(path) = &file.settings {
        return change_file(command, programs::DEFAULT, Some(path.clone()));
    }
    settings::programs_in_use().into_iter().try_for_each(|program| change_file(command, program, None))
}

fn change_file(command: &HooksCommand, program: &'static dyn Program, path: Option<PathBuf>) -> Result<()> {
    let settings = Settings::read(program, path)?;
    let outcome = match command {
        HooksCommand::Install(_) if settings.install()? => &format!(
            "{} now reports to Autopilot, in running sessions too. The hooks are in",
            program.title()
        ),
        HooksCommand::Install(_) => "The hooks were already in",
        HooksCommand::Uninstall(_) if settings.uninstall()? => "The hooks were removed from",
        HooksCommand::Uninstall(_) => "There were none of Autopilot's hooks in",
    };
    output::text(format_args!("{outcome} {}.", settings.path().display()))
}

/// Runs the hook if that is what `arguments` ask for. It comes before the parser, whose complaints would
/// reach the agent.
pub(crate) fn intercept(arguments: &[OsString]) -> bool {
    if arguments.first().is_none_or(|first| first != "hook")
        || arguments.iter().any(|argument| argument == "--help" || argument == "-h")
    {
        return false;
    }
    let value_of = |flag: &str| arguments.windows(2).find(|pair| pair[0] == flag).map(|pair| &pair[1]);
    let agent = value_of("--agent").map(|name| name.to_string_lossy().into_owned());
    run(value_of("--home").map(PathBuf::from), agent);
    true
}

pub(crate) fn run(home: Option<PathBuf>, agent: Option<String>) {
    std::panic::set_hook(Box::new(|_| {}));
    let home = home.or_else(|| backend::path_variable("AUTOPILOT_HOME"));
    if let Ok(Some(decision)) = std::panic::catch_unwind(|| client::run(home, agent, std::io::stdin().lock()))
    {
        // If the agent has gone, nobody waits for the decision.
        let _ = output::json(decision);
    }
}
