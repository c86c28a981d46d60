//! Pairing, listing and revoking a hub's runners.

use anyhow::{Context, Result, anyhow};
use autopilot_net::Client;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::runner::{Runner, RunnerStatus};
use serde_json::json;

use crate::cli::{Remote, RunnerCommand};
use crate::output;

pub(crate) async fn run(remote: &Remote, command: RunnerCommand) -> Result<()> {
    let client = remote.client_with(|keys| &keys.operator).await?;
    let runners = client.runners().await.map_err(|error| match error {
        _ if error.is_not_found() => {
            anyhow!("{} takes no runners. Update it, and start it again", client.host())
        }
        error => error.into(),
    })?;
    match command {
        RunnerCommand::Code { json } => print_code(&client, json).await,
        RunnerCommand::List { json } => list(&client, runners, json).await,
        RunnerCommand::Revoke { name } => {
            let runner = runners.iter().find(|runner| runner.identity.name.eq_ignore_ascii_case(&name));
            let runner = runner
                .with_context(|| format!("there is no runner named {name:?}. See `autopilot runner list`"))?;
            client.revoke_runner(&runner.identity.id).await?;
            output::note(format_args!("{} is revoked. Its tasks can still be read.", runner.identity.name));
            Ok(())
        }
    }
}

async fn print_code(client: &Client, as_json: bool) -> Result<()> {
    let code = client.create_pairing_code().await?;
    if as_json {
        return output::json(json!(code));
    }
    output::note("Run this in a repository on the other machine, within ten minutes. It works once.");
    code.loopback_advice().into_iter().for_each(output::note);
    output::text(code.command())
}

async fn list(client: &Client, runners: Vec<Runner>, as_json: bool) -> Result<()> {
    let publishers: Vec<Publisher> =
        client.rooms_beside_tasks().await?.into_iter().filter_map(|room| room.publisher).collect();
    let statuses: Vec<_> =
        runners.into_iter().map(|runner| Publisher::status_of(runner, &publishers)).collect();
    match &statuses[..] {
        _ if as_json => output::json(json!(statuses)),
        [] => output::text("No runner is paired. `autopilot runner code` prints the command that pairs one."),
        _ => statuses.iter().try_for_each(|status| output::text(describe(status))),
    }
}

fn describe(status: &RunnerStatus) -> String {
    let identity = &status.runner.identity;
    let member = status
        .runner
        .member
        .as_ref()
        .map(|member| format!(", paired by {}", member.login))
        .unwrap_or_default();
    format!("{}, key {}{member}\n  {}", identity.name, identity.public_key.fingerprint(), status.describe())
}
