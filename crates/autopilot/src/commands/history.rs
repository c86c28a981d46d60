//! Importing, searching, pricing and copying a hub's history.

mod backup;
mod import;
mod search;
mod usage;

use anyhow::{Result, anyhow, ensure};
use autopilot_net::{Error, Kind};

use crate::cli::{HistoryCommand, Remote};

pub(crate) async fn run(remote: &Remote, command: HistoryCommand) -> Result<()> {
    let client = remote.client_with(|keys| &keys.operator).await?;
    let kind = client.kind().await?;
    ensure!(
        kind == Kind::Hub,
        "the {} at {} keeps no history. Leave out --url to use the built-in hub",
        kind.describe(),
        client.host()
    );
    let outcome = match command {
        HistoryCommand::Import { stop: true, .. } => import::stop(&client).await,
        HistoryCommand::Import { json, .. } => import::run(&client, json).await,
        HistoryCommand::Search(search) => search::run(&client, search).await,
        HistoryCommand::Usage { period, json } => usage::run(&client, period, json).await,
        HistoryCommand::Backup { file } => backup::run(&client, &file).await,
    };
    outcome.map_err(|error| match error.downcast_ref() {
        Some(Error::Refused { status: 404, message }) if message.starts_with("404") => {
            anyhow!("the hub at {} is of an earlier release, which lacks this. Update it", client.host())
        }
        _ => error,
    })
}
