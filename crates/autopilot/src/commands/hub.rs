//! Looking at the data folder's hub, and stopping it.

use std::time::Duration;

use anyhow::{Result, bail};
use autopilot_model::words;
use autopilot_net::Client;
use autopilot_protocol::hub_process::{HubOrder, dependent_agents};
use serde_json::json;

use crate::backend::data_dir;
use crate::cli::HubCommand;
use crate::local_hub::{LocalHub, running_hub};
use crate::{output, window_hub};

const STOP_POLLS: u32 = 500;
const POLL: Duration = Duration::from_millis(20);
const NOT_RUNNING: &str = "No hub is running.";

pub(crate) async fn run(command: HubCommand) -> Result<()> {
    match command {
        HubCommand::Status { json } => status(json).await,
        HubCommand::Stop => stop().await,
        HubCommand::Run => window_hub::run_child().await,
    }
}

async fn status(as_json: bool) -> Result<()> {
    let Some(hub) = running_hub(&data_dir()?).await? else {
        return if as_json { output::json(json!({"running": false})) } else { output::text(NOT_RUNNING) };
    };
    let client = hub.operator()?;
    let process = client.hub_process().await?;
    let at_work = agents_at_work(&client).await?;
    if as_json {
        return output::json(json!({
            "running": true,
            "url": hub.url,
            "pid": process.pid,
            "background": process.is_kept,
            "agents_at_work": at_work,
        }));
    }
    let place = if process.is_kept { " in the background" } else { "" };
    output::text(format_args!(
        "A hub is running{place} at {}, as process {}, with {} at work. `autopilot hub stop` ends it.",
        hub.url,
        process.pid,
        words::count(at_work, "agent"),
    ))
}

async fn stop() -> Result<()> {
    let data_dir = data_dir()?;
    let Some(hub) = running_hub(&data_dir).await? else { return output::text(NOT_RUNNING) };
    let client = hub.operator()?;
    let pid = client.hub_process().await?.pid;
    let stopped = match agents_at_work(&client).await? {
        0 => "Stopped the hub.".to_owned(),
        count => format!("Stopped the hub, and {} at work.", words::count(count, "agent")),
    };
    client.order_hub(HubOrder::Stop).await?;
    for _ in 0..STOP_POLLS {
        tokio::time::sleep(POLL).await;
        match running_hub(&data_dir).await? {
            None => return output::text(stopped),
            Some(hub) if is_other_process(&hub, pid).await? => {
                return output::text(format_args!("{stopped} A window that is open has started a new one."));
            }
            Some(_) => {}
        }
    }
    bail!("the hub was told to stop, but still runs. End its process, which is {pid}")
}

/// A hub that does not answer is on its way out.
async fn is_other_process(hub: &LocalHub, pid: u32) -> Result<bool> {
    Ok(hub.operator()?.hub_process().await.is_ok_and(|process| process.pid != pid))
}

async fn agents_at_work(client: &Client) -> Result<u64> {
    Ok(client.rooms().await?.iter().flat_map(dependent_agents).count() as u64)
}
