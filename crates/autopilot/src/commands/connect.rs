//! Runs an agent here for a window or a browser elsewhere.

use anyhow::{Context, Result, anyhow, ensure};
use autopilot_connector::acp::{self, AgentConfig};
use autopilot_connector::{
    CheckoutConfig, CheckoutService, CommandLine, Enclosure, Owner, Surroundings, Tunnel, TunnelEvent,
};
use autopilot_git::{BaseChoice, Checkout};
use autopilot_hub::data_dir::DataDir;
use autopilot_protocol::permission_ceiling::PermissionCeiling;

use crate::cli::ConnectOptions;
use crate::output;
use crate::signals::interrupted;

pub(crate) async fn run(options: ConnectOptions) -> Result<()> {
    let ConnectOptions { tunnel_url, folder, loosest_mode, command } = options;
    let mut tunnel = Tunnel::new(&tunnel_url)?;
    let folder = std::path::absolute(&folder).context("cannot tell the current folder")?;
    ensure!(folder.is_dir(), "there is no folder at {folder:?}");
    let command = CommandLine::new(command);
    command.find().await.map_err(|remedy| anyhow!(remedy))?;
    let ceiling = PermissionCeiling::from(loosest_mode);
    // A folder that is in no repository has no changes to show.
    if let Ok(checkout) = Checkout::open(&folder).await {
        let owner = Owner::Connector(ceiling.checkout_access());
        let config = CheckoutConfig {
            base: BaseChoice::Default,
            owner,
            source: None,
            variables: Vec::new(),
            enclosure: Enclosure::None,
        };
        tunnel = tunnel.with_checkout(CheckoutService::new(checkout, config));
    }
    let connected = format!("Connected. {command} runs in {}. Ctrl+C ends it.", folder.display());
    let on_event = |event| match event {
        TunnelEvent::Connected => output::note(&connected),
        TunnelEvent::Dropped => output::note("The tunnel dropped. The agent goes on. Reconnecting…"),
    };
    let data_folder = DataDir::locate(DataDir::chosen());
    let config = AgentConfig {
        command,
        folder,
        ceiling,
        data_folder,
        reports_history: false,
        is_remote: true,
        model: None,
        asks_less: false,
        surroundings: Surroundings::default(),
    };
    Ok(tunnel.run(|hub| acp::drive(config, hub), interrupted(), on_event).await?)
}
