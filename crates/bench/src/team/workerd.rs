//! The team hub under test. `scripts/bench` has built it.

use std::time::Duration;

use autopilot_net::Client;
use autopilot_rig::Running;
use serde::Deserialize;

use crate::Result;
use crate::artifacts::folder_on_disk;
use crate::sandbox::sandboxed;

/// A room indexes what is new 15 seconds after it changed.
pub(super) const SETTLING: Duration = Duration::from_secs(20);
const SERVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../worker/serve.js");

pub(super) struct Workerd {
    pub url: String,
    pub key: String,
    pub client: Client,
    _process: Running,
    _folder: tempfile::TempDir,
}

#[derive(Deserialize)]
struct Started {
    url: String,
    key: String,
}

impl Workerd {
    pub(super) fn start() -> Result<Self> {
        let folder = folder_on_disk()?;
        let mut serve = sandboxed("node", folder.path())?;
        serve.args([SERVE, "--json", "--port", "0", "--store", "store"]);
        serve.env("AUTOPILOT_WORKER_EVENT_RATE", "0").env("AUTOPILOT_WORKER_METER", "1");
        let process = Running::start(&mut serve);
        let Started { url, key } = serde_json::from_str(&process.line())?;
        let client = Client::for_hub(&url, Some(&key))?;
        Ok(Self { url, key, client, _process: process, _folder: folder })
    }
}
