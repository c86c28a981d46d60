//! A sample team, on a hub and in a data folder of its own.

use anyhow::{Context, Result};
use autopilot_hub::data_dir::DataDir;
use autopilot_hub::{Config, Listen};
use autopilot_protocol::access::NewLink;
use tokio::runtime::Runtime;

use super::window;
use crate::cli::{Remote, View, WindowOptions};
use crate::local_hub::ensure_hub;
use crate::output;

pub(crate) fn run(runtime: &Runtime, serve: bool, view: Option<View>, options: &WindowOptions) -> Result<()> {
    let _in_runtime = runtime.enter();
    let folder = tempfile::Builder::new()
        .prefix("autopilot-demo-")
        .tempdir()
        .context("cannot make a temporary folder")?;
    let shop = folder.path().join("shop");
    std::fs::create_dir(&shop).with_context(|| format!("cannot make {shop:?}"))?;
    let data_dir = DataDir::open(Some(folder.path().join("data")))?;
    let remote = Remote { url: None, key: None };
    let config = remote.hub_config_in(data_dir)?;
    let config = Config { listen: Listen { port: Some(0), ..Listen::default() }, ..config };
    let hub = runtime.block_on(ensure_hub(config.clone()))?;
    let own_hub = hub.own.as_ref().context("the new data folder is in use")?;
    runtime.block_on(own_hub.play_sample(&shop))?;
    if !serve {
        return window::show(runtime, config, &remote, options, view.map(View::opening).unwrap_or_default());
    }
    if let autopilot_hub::WebClient::Missing(reason) = config.web {
        output::note(reason);
    }
    output::note("Open this link in a browser. Ctrl+C ends the demo, and removes all that it made.");
    output::text(runtime.block_on(hub.operator()?.share(&NewLink::default()))?.url)?;
    runtime.block_on(crate::signals::interrupted());
    Ok(())
}
