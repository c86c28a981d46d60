//! Agents' hooks: installing them, and being one.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use autopilot_agents::program::Program;
use autopilot_agents::programs;
use autopilot_hub::hooks::command;
use autopilot_hub::hooks::settings::{self, Settings, SettingsError};

use crate::cli::HooksCommand;
use crate::output;

pub(crate) fn change(command: &HooksCommand) -> Result<()> {
    let (HooksCommand::Install(file) | HooksCommand::Uninstall(file)) = command;
    if let Some(path) = &file.settings {
        return change_file(command, programs::DEFAULT, Some(path.clone()));
    }
    let mut causes = Vec::new();
    for program in settings::programs_in_use() {
        match change_file(command, program, None) {
            Err(error) if error.is::<SettingsError>() => causes.push(format!("{}: {error}", program.title())),
            // The reader of the output may have gone, and the other programs are still to be set up.
            Err(error) if error.is::<output::OutputClosed>() => {}
            outcome => outcome?,
        }
    }
    ensure!(causes.is_empty(), causes.join(". "));
    Ok(())
}

fn change_file(command: &HooksCommand, program: &'static dyn Program, path: Option<PathBuf>) -> Result<()> {
    let settings = Settings::read(program, path)?;
    let (title, path) = (program.title(), settings.path().display());
    if matches!(command, HooksCommand::Uninstall(_)) {
        let outcome = if settings.uninstall()? {
            "The hooks were removed from"
        } else {
            "There were none of Autopilot's hooks in"
        };
        return output::text(format_args!("{outcome} {path}."));
    }
    let has_changed = settings.install()?;
    let warnings = settings.warnings();
    output::text(match settings.next_step() {
        _ if !has_changed => format!("The hooks were already in {path}."),
        Some(step) => format!("The hooks for {title} are in {path}. {step}"),
        None if warnings.is_empty() => {
            format!("{title} now reports to Autopilot, in running sessions too. The hooks are in {path}.")
        }
        None => format!("The hooks for {title} are in {path}."),
    })?;
    warnings.iter().try_for_each(|warning| output::text(format_args!("Warning: {warning}")))
}

/// Runs the hook if that is what `arguments` ask for. It comes before the parser, whose complaints would
/// reach the agent.
pub(crate) fn intercept(arguments: &[OsString]) -> bool {
    if arguments.first().is_none_or(|first| first != "hook") || command::asks_for_help(arguments) {
        return false;
    }
    command::run_with(arguments);
    true
}
