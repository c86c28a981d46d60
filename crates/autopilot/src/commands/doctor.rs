//! Checks what the program depends on, and names the remedy for each failure.

use anyhow::{Result, anyhow, ensure};
use autopilot_agents::install::Installation;
use autopilot_agents::program::Program;
use autopilot_agents::programs;
use autopilot_connector::{CommandLine, Sandbox};
use autopilot_hub::WebClient;
use autopilot_hub::data_dir::{DataDir, DataDirError};
use autopilot_hub::explore::GitHub;
use autopilot_hub::hooks::settings::{self, Settings};
use autopilot_hub::runner::{Standing, standing};
use autopilot_hub::saved_runner::SavedRunner;
use autopilot_net::Client;
use wgpui_shell::Gpu;

use super::window::with_remedy;
use crate::backend::{data_dir, web_client};
use crate::cli::Remote;
use crate::local_hub::running_hub;
use crate::output;

pub(crate) async fn run(remote: &Remote) -> Result<()> {
    let mut failures = 0;
    let mut report = |subject: &str, outcome: Result<String>| match outcome {
        Ok(finding) => output::text(format_args!("ok      {subject}: {finding}")),
        Err(error) => {
            failures += 1;
            let cause = format!("{error:#}").replace('\n', " ");
            output::text(format_args!("FAILED  {subject}: {cause}"))
        }
    };
    report("GPU", Gpu::headless().await.map(|gpu| gpu.describe()).map_err(with_remedy))?;
    report("Browser client", browser_client())?;
    report("GitHub", GitHub::from_environment().check().await.map_err(Into::into))?;
    match Sandbox::check().await {
        Ok(()) => report("Sandbox", Ok("bubblewrap can make one".to_owned()))?,
        Err(cause) => output::text(format_args!("warning Sandbox: {cause}"))?,
    }
    for program in settings::programs_in_use() {
        match hooks(program) {
            Ok(Hooks::Off(warnings)) => output::text(format_args!("warning Hooks: {}", warnings.join(" ")))?,
            Ok(Hooks::Fine(finding)) => report("Hooks", Ok(finding))?,
            Err(error) => report("Hooks", Err(error))?,
        }
    }
    let connections = match data_dir().and_then(|home| Ok((home.connections()?, home))) {
        Ok((connections, home)) => {
            report("Hub", hub(&home).await)?;
            if let Err(error @ DataDirError::UnknownField(..)) = home.check_spelling() {
                output::text(format_args!("warning Settings: {error}"))?;
            }
            match installed_agents(&home).await {
                Ok(names) => report("Agents", Ok(names.join(", ")))?,
                Err(remedies) => {
                    output::text(format_args!("warning Agents: none is installed.\n{remedies}"))?
                }
            }
            if let Some(outcome) = runner(&home).await.transpose() {
                report("Runner", outcome)?;
            }
            connections
        }
        Err(error) => {
            report("Data folder", Err(error))?;
            Vec::new()
        }
    };
    if let Some(client) = remote.client().transpose() {
        report("--url", describe_backend(client).await)?;
    }
    for saved in connections {
        report(&saved.name, describe_backend(saved.client().map_err(Into::into)).await)?;
    }
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

fn browser_client() -> Result<String> {
    match web_client() {
        WebClient::Embedded(_) => Ok("built in".to_owned()),
        WebClient::Folder(folder) => Ok(format!("in {folder:?}")),
        WebClient::Missing(reason) => Err(anyhow!(reason)),
    }
}

/// One program's hooks, unless they are broken.
enum Hooks {
    Fine(String),
    /// They are installed, and these settings keep them from running.
    Off(Vec<String>),
}

fn hooks(program: &'static dyn Program) -> Result<Hooks> {
    let settings = Settings::read(program, None)?;
    match settings.installation()? {
        Installation::Complete => Ok(match settings.warnings() {
            warnings if warnings.is_empty() => {
                Hooks::Fine(format!("{}'s are in {:?}", program.title(), settings.path()))
            }
            warnings => Hooks::Off(warnings),
        }),
        Installation::Broken => Err(anyhow!(
            "some are missing from {:?}, are out of date, or name a program that is gone. Run `autopilot hooks install`",
            settings.path()
        )),
        Installation::Absent => Ok(Hooks::Fine(format!(
            "not installed; `autopilot hooks install` shows {}'s terminal sessions here",
            program.title()
        ))),
    }
}

/// With none, it gives a line for each that the user could install.
async fn installed_agents(home: &DataDir) -> Result<Vec<String>, String> {
    let (mut names, mut remedies) = (Vec::new(), Vec::new());
    for (name, command) in autopilot_hub::agent_programs(home).map_err(|error| error.to_string())? {
        let has_no_remedy = programs::find(&name)
            .is_some_and(|program| program.install_hint().is_none() && command == CommandLine::of(program));
        match command.find().await {
            Ok(_) => names.push(name),
            Err(_) if has_no_remedy => {}
            Err(remedy) => remedies.push(format!("        {remedy}")),
        }
    }
    if names.is_empty() { Err(remedies.join("\n")) } else { Ok(names) }
}

/// `None` unless this machine has been paired.
async fn runner(home: &DataDir) -> Result<Option<String>> {
    if !home.has_runner() {
        return Ok(None);
    }
    let folder = home.of_runner()?;
    let Some(SavedRunner { credentials, .. }) = folder.runner()? else { return Ok(None) };
    let (name, url) = (&credentials.pairing.runner.identity.name, &credentials.url);
    ensure!(
        standing(&credentials).await? == Standing::Paired,
        "{url} has revoked {name}, or is another hub. Pair it again"
    );
    let state = if folder.is_locked()? { "running" } else { "not running; `autopilot runner` starts it" };
    Ok(Some(format!("{name}, paired with {url}, is {state}")))
}

async fn hub(home: &DataDir) -> Result<String> {
    autopilot_hub::check_files(home)?;
    let Some(hub) = running_hub(home).await? else {
        return Ok(format!(
            "not running; the window or `autopilot serve` starts it, with its data in {:?}",
            home.path()
        ));
    };
    let rooms = hub.operator()?.rooms().await?.len();
    Ok(format!("at {}; rooms: {rooms}; `autopilot hub stop` ends it", hub.url))
}

async fn describe_backend(client: Result<Client>) -> Result<String> {
    let client = client?;
    let kind = client.kind().await?;
    Ok(format!("{} at {}, with {}", kind.describe(), client.host(), client.offers().await?.join(", ")))
}
