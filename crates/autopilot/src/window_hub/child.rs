//! `autopilot hub run`: the process that a window starts for its hub.

use std::io;

use anyhow::{Context, Result};
use autopilot_hub::data_dir::DataDir;
use autopilot_hub::{Config, Hub, Listen};

use super::lines::{self, Orders, Report};
use crate::cli::Remote;
use crate::local_hub::ensure_hub;
use crate::{output, signals};

pub(crate) async fn run() -> Result<()> {
    let orders = lines::read(&mut io::stdin().lock());
    let orders = orders.context("only a window runs this. Use `autopilot serve` for a hub without one")?;
    let hub = match start(orders).await {
        Ok(Some(hub)) => hub,
        Ok(None) => return report(&Report::AnotherRuns),
        Err(error) => return report(&Report::Failed(format!("{error:#}"))),
    };
    report(&Report::Started)?;
    tokio::select! {
        () = abandoned(&hub) => {}
        () = hub.lifetime().stop_requested() => {}
        () = signals::interrupted() => {}
    }
    Ok(())
}

async fn start(Orders { data_dir, url, key, port }: Orders) -> Result<Option<Hub>> {
    // In a session of its own, neither the hub nor its agents get the terminal's Ctrl+C or its hangup.
    #[cfg(unix)]
    rustix::process::setsid().context("cannot leave the terminal's session")?;
    let config = Remote { url, key }.hub_config_in(DataDir::open(Some(data_dir.into()))?)?;
    Ok(ensure_hub(Config { listen: Listen { port, ..config.listen }, ..config }).await?.own)
}

/// Returns when the window has gone without having kept the hub.
async fn abandoned(hub: &Hub) {
    // An error means that the window has gone, just as the end of the input does.
    let _ = tokio::task::spawn_blocking(|| io::copy(&mut io::stdin(), &mut io::sink())).await;
    if hub.lifetime().is_kept() {
        // The window need not be there to hear this.
        let _ = report(&Report::Staying);
        std::future::pending::<()>().await;
    }
}

fn report(report: &Report) -> Result<()> {
    output::text(serde_json::to_string(report)?)
}
