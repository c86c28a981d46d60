//! The hub and the browser client, with no window.

use anyhow::{Result, ensure};
use autopilot_hub::{Config, Listen, WebClient};
use autopilot_protocol::access::NewLink;
use serde_json::json;

use crate::cli::{Remote, ServeOptions};
use crate::local_hub::ensure_hub;
use crate::output;

/// Long enough to come back to a terminal, short enough that an old scrollback signs nobody in.
const LINK_SECONDS: u64 = 3600;

pub(crate) async fn run(remote: &Remote, options: ServeOptions) -> Result<()> {
    let ServeOptions { port, json, event_rate, public_url, listen } = options;
    let config = remote.hub_config()?;
    let wants_own_hub = public_url.is_some() || remote.url().is_some() || event_rate != config.event_rate;
    let listen = Listen { port, address: listen.unwrap_or(config.listen.address) };
    let web = config.web.clone();
    let hub = ensure_hub(Config { listen, public_url, event_rate, ..config }).await?;

    if hub.own.is_none() {
        let is_other_port = port.is_some_and(|port| port != 0 && !hub.url.ends_with(&format!(":{port}")));
        ensure!(
            !wants_own_hub && !is_other_port,
            "a hub already runs at {}, so these options would have no effect. \
             End it first with `autopilot hub stop`, or set AUTOPILOT_HOME to another folder",
            hub.url
        );
        output::note(format_args!("A hub already runs at {}. This is a new link to it.", hub.url));
    } else if let WebClient::Missing(reason) = web {
        output::note(reason);
    }
    let link =
        hub.operator()?.share(&NewLink { expires_in_s: Some(LINK_SECONDS), ..NewLink::default() }).await?;
    if json {
        output::json(json!({"url": hub.url, "key": hub.keys.operator, "open": link.url}))?;
    } else {
        output::note(
            "Open this link in a browser. It signs one browser in; run `autopilot serve` again for another.",
        );
        output::text(&link.url)?;
    }
    let Some(own) = hub.own else { return Ok(()) };
    tokio::select! {
        () = crate::signals::interrupted() => Ok(()),
        () = own.lifetime().stop_requested() => Ok(()),
    }
}
