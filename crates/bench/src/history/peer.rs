//! agentsview, with its telemetry and its update check off, and with no way out to the network.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use autopilot_rig::{Running, eventually};
use serde_json::Value;

use super::process::{Cost, http, json_of};
use crate::Result;
use crate::sandbox::sandboxed;

pub(super) struct Peer {
    pub data: PathBuf,
    home: PathBuf,
    url: String,
    http: reqwest::blocking::Client,
    _server: Running,
}

fn command(home: &Path, arguments: &[&str]) -> Result<Command> {
    let program = std::env::var_os("AUTOPILOT_BENCH_AGENTSVIEW")
        .ok_or("run scripts/bench, which installs agentsview")?;
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0")?.local_addr()?);
    let mut command = sandboxed(program, home)?;
    command.env("AGENTSVIEW_TELEMETRY_ENABLED", "0").env("AGENTSVIEW_DISABLE_UPDATE_CHECK", "1");
    command.env("HTTPS_PROXY", &closed).env("HTTP_PROXY", &closed).args(arguments);
    Ok(command)
}

impl Peer {
    /// Takes in the history in `home`, gives what that cost, and serves it.
    pub(super) fn import(home: &Path) -> Result<(Self, Cost)> {
        let mut import =
            command(home, &["sync"])?.env("AGENTSVIEW_NO_DAEMON", "1").stdout(Stdio::null()).spawn()?;
        let mut cost = Cost::default();
        while let Ok(so_far) = Cost::of(import.id()) {
            cost = so_far;
            sleep(Duration::from_millis(10));
        }
        if !import.wait()?.success() {
            return Err("agentsview could not import the history".into());
        }
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
        let server =
            Running::start(&mut command(home, &["serve", "--no-sync", "--no-browser", "--port", &port])?);
        let url = format!("http://127.0.0.1:{port}");
        let peer = Self {
            data: home.join(".agentsview"),
            home: home.to_owned(),
            url,
            http: http()?,
            _server: server,
        };
        eventually("agentsview answers", || peer.search("marker0z").ok());
        Ok((peer, cost))
    }

    pub(super) fn dollars(&self) -> Result<f64> {
        let arguments = ["usage", "daily", "--all", "--json", "--offline", "--no-sync"];
        let usage: Value = json_of(&mut command(&self.home, &arguments)?)?;
        let microdollars = usage["totals"]["totalCost"]["microdollars"].as_f64();
        Ok(microdollars.ok_or_else(|| format!("agentsview gives no cost in {}", usage["totals"]))? / 1e6)
    }

    pub(super) fn search(&self, query: &str) -> Result<()> {
        let request = self.http.get(format!("{}/api/v1/search", self.url)).query(&[("q", query)]);
        let found: Value = request.send()?.error_for_status()?.json()?;
        if found["results"][0].is_object() {
            Ok(())
        } else {
            Err(format!("agentsview finds no {query}").into())
        }
    }
}
