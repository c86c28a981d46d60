//! Runs an agent here for a window or a browser elsewhere.

use anyhow::{Context, Result, anyhow, ensure};
use autopilot_connector::acp::{self, Terms};
use autopilot_connector::{CommandLine, News, PermissionCeiling, Tunnel};

use crate::cli::{ConnectOptions, LoosestMode};
use crate::output;
use crate::signals::interrupted;

pub(crate) async fn run(options: ConnectOptions) -> Result<()> {
    let ConnectOptions { tunnel_url, folder, loosest_mode, command } = options;
    let tunnel = Tunnel::new(&tunnel_url)?;
    let folder = std::path::absolute(&folder).context("cannot tell the current folder")?;
    ensure!(folder.is_dir(), "there is no folder at {folder:?}");
    let command = CommandLine::new(command);
    command.check().map_err(|remedy| anyhow!(remedy))?;
    let latitude = match loosest_mode {
        LoosestMode::Ask => PermissionCeiling::Ask,
        LoosestMode::Edits => PermissionCeiling::Edits,
        LoosestMode::Any => PermissionCeiling::Any,
    };
    let connected = format!("Connected. {command} runs in {}. Ctrl+C ends it.", folder.display());
    let on_news = |news| match news {
        News::Connected => output::note(&connected),
        News::Dropped => {
            output::note("The tunnel dropped. The agent goes on, and nothing is lost. Reconnecting…")
        }
    };
    let terms = Terms { command, folder, latitude };
    Ok(tunnel.run(|line| acp::drive(terms, line), interrupted(), on_news).await?)
}
