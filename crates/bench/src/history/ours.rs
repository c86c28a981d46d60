//! The real program, serving one user's history.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use autopilot_model::{Effect, Launch, Message, Model};
use autopilot_net::{Client, Session};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Request;
use autopilot_protocol::import::ImportState;
use autopilot_protocol::search::SearchResults;
use autopilot_protocol::usage::UsageReport;
use autopilot_rig::{PATIENCE, Running};
use futures::StreamExt;
use futures::channel::mpsc;
use serde::Deserialize;
use tokio::runtime::Runtime;
use tokio::time::timeout;
use web_time::Instant;

use super::process::{http, json_of};
use crate::Result;
use crate::artifacts::artifact;
use crate::sandbox::sandboxed;

/// As many as fill the top of a sidebar.
const FIRST_SESSIONS: usize = 5;

pub(super) struct Ours {
    pub process: Running,
    pub data: PathBuf,
    pub address: Address,
    pub client: Client,
    pub runtime: Runtime,
    home: PathBuf,
    http: reqwest::blocking::Client,
}

#[derive(Deserialize)]
pub(super) struct Address {
    pub url: String,
    pub key: String,
}

pub(super) fn data_folder(home: &Path) -> PathBuf {
    home.join("autopilot")
}

fn command(home: &Path, arguments: &[&str]) -> Result<Command> {
    let mut command = sandboxed(artifact("autopilot")?, home)?;
    command.env("AUTOPILOT_HOME", data_folder(home)).args(arguments);
    Ok(command)
}

impl Ours {
    pub(super) fn start(home: &Path) -> Result<Self> {
        let process = Running::start(&mut command(home, &["serve", "--json", "--port", "0"])?);
        let address: Address = serde_json::from_str(&process.line())?;
        Ok(Self {
            process,
            data: data_folder(home),
            client: Client::for_hub(&address.url, Some(&address.key))?,
            address,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            home: home.to_owned(),
            http: http()?,
        })
    }

    /// Imports all sessions, and gives the time until a client had the first few.
    pub(super) fn import(&self) -> Result<Duration> {
        self.runtime.block_on(async {
            let start = Instant::now();
            self.client.start_import().await?;
            self.first_tasks().await?;
            let elapsed = start.elapsed();
            self.end_of_import().await?;
            Ok(elapsed)
        })
    }

    /// Starts a client, and returns once its model has some tasks to show.
    pub(super) async fn first_tasks(&self) -> Result<()> {
        let (sender, mut replies) = mpsc::channel(16);
        let mut session = Session::new(self.client.clone(), None, None, sender);
        let mut model = Model::new(Launch::default());
        let mut message = Message::Started;
        loop {
            for effect in model.update(message, Timestamp::now()) {
                if let Effect::Request(request @ (Request::Backends | Request::FollowLobby(_))) = effect {
                    session.start(request);
                }
            }
            if model.stores.tasks.iter().nth(FIRST_SESSIONS - 1).is_some() {
                return Ok(());
            }
            message = timeout(PATIENCE, replies.next()).await?.ok_or("the session ended")?.into();
        }
    }

    async fn end_of_import(&self) -> Result<()> {
        loop {
            let run = self.client.import_run().await?.ok_or("no import runs")?;
            match run.state {
                ImportState::Running => {}
                ImportState::Done if run.added == run.sessions => return Ok(()),
                _ => return Err(format!("the import ended as {run:?}").into()),
            }
        }
    }

    pub(super) fn usage(&self) -> Result<UsageReport> {
        json_of(&mut command(&self.home, &["usage", "--json"])?)
    }

    pub(super) fn search(&self, query: &str) -> Result<()> {
        let request =
            self.http.get(format!("{}/api/search", self.address.url)).bearer_auth(&self.address.key);
        let results: SearchResults = request.query(&[("q", query)]).send()?.error_for_status()?.json()?;
        if results.hits.is_empty() { Err(format!("we find no {query}").into()) } else { Ok(()) }
    }
}
