//! Claude Code's hooks: installing them, and being one.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use autopilot_hub::hooks::client;
use autopilot_hub::hooks::settings::Settings;

use crate::cli::HooksCommand;
use crate::{backend, output};

pub(crate) fn change(command: &HooksCommand) -> Result<()> {
    let (HooksCommand::Install(file) | HooksCommand::Uninstall(file)) = command;
    let settings = Settings::read(file.settings.clone())?;
    let outcome = match command {
        HooksCommand::Install(_) if settings.install()? => {
            "Claude Code now reports to Autopilot, in running sessions too. The hooks are in"
        }
        HooksCommand::Install(_) => "The hooks were already in",
        HooksCommand::Uninstall(_) if settings.uninstall()? => "The hooks were removed from",
        HooksCommand::Uninstall(_) => "There were none of Autopilot's hooks in",
    };
    output::text(format_args!("{outcome} {}.", settings.path().display()))
}

/// Runs the hook if that is what `arguments` ask for. It comes before the parser,
/// whose complaints would reach the agent.
pub(crate) fn intercept(arguments: &[OsString]) -> bool {
    if arguments.first().is_none_or(|first| first != "hook")
        || arguments.iter().any(|argument| argument == "--help" || argument == "-h")
    {
        return false;
    }
    run(arguments.windows(2).find(|pair| pair[0] == "--home").map(|pair| PathBuf::from(&pair[1])));
    true
}

pub(crate) fn run(home: Option<PathBuf>) {
    std::panic::set_hook(Box::new(|_| {}));
    let home = home.or_else(|| backend::path_variable("AUTOPILOT_HOME"));
    if let Ok(Some(decision)) = std::panic::catch_unwind(|| client::run(home, std::io::stdin().lock())) {
        // If the agent has gone, nobody waits for the decision.
        let _ = output::json(decision);
    }
}
