//! Starts and resumes agents.
//!
//! The hub runs its own agents through a tunnel on loopback, so local and remote agents share one path.

mod connectors;
mod reach;

use std::path::Path;

use autopilot_connector::{Enclosure, HubChannel, Surroundings, TunnelError, acp, relay};
use autopilot_hub_api::hosts::{self, AgentHost};
use autopilot_hub_api::tunnels::{left_to_user, tunnel_url};
use autopilot_hub_core::orders::{self, AgentStart, ModelWish};
use autopilot_hub_core::tasks::{OwnWorktree, SetUpState};
use autopilot_hub_core::tunnels::{self, Launch, NewTunnel, Tunnel, TunnelGrant};
use autopilot_hub_core::{Caller, Error, Result, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::menus::PastSession;
use autopilot_protocol::permission_ceiling::PermissionCeiling;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::runner::RunnerOffer;
use autopilot_protocol::session::Started;
use autopilot_protocol::task::{Place, Task, TaskId};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::address::Address;
use crate::data_dir::DataDir;
use crate::places::{self, Work};
use crate::set_up::{Next, SetUp};
use crate::store::Store;
use crate::{checkout, programs, sample};
pub(crate) use connectors::Connectors;
use connectors::Run;

#[derive(Clone)]
pub(crate) struct Launcher {
    pub address: Address,
    pub data_dir: DataDir,
    pub store: Store,
    /// Ends the agents that the hub runs.
    pub shutdown: CancellationToken,
    pub connectors: Connectors,
    /// On a runner, any of its offers. They differ only in their repository.
    pub offer: Option<RunnerOffer>,
    /// Changes whenever the user accepts a set-up.
    pub set_up_acceptances: watch::Sender<()>,
}

/// Whether the hub has what was said so far in the conversation that an agent goes on with.
#[derive(Clone, Copy, PartialEq)]
enum History {
    Known,
    Unknown,
}

impl AgentHost for Launcher {
    fn store(&self) -> &impl hosts::Store {
        &self.store
    }

    fn launch(&self, grant: &TunnelGrant) -> Started {
        self.launch_with(grant, History::Known)
    }

    fn require_reachable(&self, task: &Task) -> Result<()> {
        reach::require_reachable(task)
    }
}

impl Launcher {
    fn ceiling(&self) -> PermissionCeiling {
        self.offer.as_ref().map_or(PermissionCeiling::Any, |offer| offer.ceiling)
    }

    /// A runner's terms bind its earlier tasks too.
    pub(crate) fn enclosure(&self, place: &Place, work: Work<'_>) -> Enclosure {
        match &self.offer {
            Some(offer) if !offer.covers(work.program, place) => Enclosure::Missing(format!(
                "This task began under other terms, and its runner now runs only {}. Start a new task, or start the \
                 runner as it was.",
                offer.describe_agents()
            )),
            _ => places::enclosure(&self.data_dir, place, work),
        }
    }

    /// Starts the program of this name, or else the default, in a folder of the hub's machine. It goes on with
    /// the program's own `session`, if one is given.
    pub(crate) async fn start_local(
        &self,
        caller: Caller,
        folder: String,
        program: Option<&str>,
        session: Option<String>,
    ) -> Result<Started> {
        require_folder(&folder)?;
        let (program, command) = programs::find(&self.data_dir, program)?;
        command.find().await.map_err(Error::Unavailable)?;
        if let Some(session) = session.clone() {
            let reader = caller.clone();
            let known = self.store.read(move |db| tasks::agent_of_conversation(db, &reader, &session));
            if let Some((room_id, agent)) = known.await? {
                return Ok(Started { room_id, agent, command: None });
            }
        }
        let new = NewTunnel {
            repository: Target::Folder(folder.clone()),
            agent_name: program.clone(),
            checkout: checkout::find(&folder).await,
            launch: Launch::Hub { program, folder },
            conversation: session,
        };
        let history = if new.conversation.is_some() { History::Unknown } else { History::Known };
        Ok(self.launch_with(&self.create_tunnel(caller, new).await?, history))
    }

    pub(crate) async fn past_sessions(&self, program: &str, folder: &str) -> Result<Vec<PastSession>> {
        require_folder(folder)?;
        let (_, command) = programs::find(&self.data_dir, Some(program))?;
        acp::past_sessions(&command, Path::new(folder)).await.map_err(Error::Unavailable)
    }

    pub(crate) async fn create_tunnel(&self, caller: Caller, new: NewTunnel) -> Result<TunnelGrant> {
        self.store.write(move |tx| tunnels::create(tx, &caller, &new, Timestamp::now())).await
    }

    fn launch_with(&self, grant: &TunnelGrant, history: History) -> Started {
        let TunnelGrant { tunnel, token } = grant;
        if tunnel.launch == Launch::User {
            return left_to_user(&self.address.origin(), grant);
        }
        let url = tunnel_url(&self.address.local_origin(), &tunnel.id, token);
        let run = self.connectors.begin(&tunnel.id, &self.shutdown);
        tokio::spawn(self.clone().run_connector(tunnel.clone(), url, history, run));
        Started { room_id: tunnel.room_id.clone(), agent: tunnel.agent.name.clone(), command: None }
    }

    /// Looks up a local agent's branch again, in the background, as it may have changed.
    pub(crate) fn refresh_checkout(&self, tunnel: &Tunnel) {
        let Some(folder) = tunnel.launch.folder().map(str::to_owned) else { return };
        let agent = tunnel.agent.clone();
        let store = self.store.clone();
        tokio::spawn(async move {
            let Some(checkout) = checkout::find(&folder).await else { return };
            let stored = store.write(move |tx| tasks::observe_checkout(tx, &agent, &folder, &checkout));
            if let Err(error) = stored.await {
                tracing::warn!(%error, "a task's branch may be out of date");
            }
        });
    }

    async fn run_connector(self, tunnel: Tunnel, url: String, history: History, run: Run) {
        let driver = |hub| self.drive(&tunnel, history, &run, hub);
        let outcome = match autopilot_connector::Tunnel::new(&url) {
            Ok(connector) => connector.run(driver, run.stop.cancelled(), drop).await,
            Err(error) => Err(error),
        };
        // An agent's own failure has gone through the tunnel.
        if let Err(error @ TunnelError::Unreachable(..)) = outcome {
            let reason = AgentUpdate::Failed(error.to_string());
            // If this fails the hub is stopping, and the next one ends the agent as it starts.
            let _ = self.store.write(move |tx| tunnels::abandon(tx, &tunnel, reason, Timestamp::now())).await;
        }
    }

    async fn drive(
        &self,
        tunnel: &Tunnel,
        history: History,
        run: &Run,
        mut hub: HubChannel,
    ) -> Result<(), String> {
        let (program, folder) = match &tunnel.launch {
            Launch::Hub { program, folder } => (program, folder),
            Launch::Relay { url } => return relay::drive(url.clone(), hub).await,
            Launch::Sample { member, folder } => return sample::drive(*member, folder, hub).await,
            Launch::User => return Ok(()),
        };
        let (_, command) =
            programs::find(&self.data_dir, Some(program)).map_err(|error| error.to_string())?;
        let agent = tunnel.agent.clone();
        let start = self.store.read(move |db| orders::agent_start(db, &agent));
        let start = start.await.map_err(|error| error.to_string())?;
        let worktree = start.worktree.as_ref().map(|own| &own.layout);
        let work =
            Work { program, folder, repository: start.repository.as_deref().unwrap_or(folder), worktree };
        let surroundings = Surroundings {
            variables: variables(&start.id, start.worktree.as_ref()),
            presence: Some(run.presence.clone()),
            enclosure: self.enclosure(&start.placement.place, work),
        };
        if self.set_up(&start, &surroundings, &mut hub).await? == Next::Stop {
            return Ok(());
        }
        let config = acp::AgentConfig {
            command,
            folder: folder.into(),
            ceiling: self.ceiling(),
            asks_less: start.placement.asks_less && self.ceiling() == PermissionCeiling::Any,
            data_folder: Some(self.data_dir.root().to_owned()),
            reports_history: history == History::Unknown,
            is_remote: false,
            model: start.model.map(|wish| match wish {
                ModelWish::Ordered(name) => acp::WantedModel { name, is_required: true },
                ModelWish::Resumed(name) => acp::WantedModel { name, is_required: false },
            }),
            surroundings,
        };
        acp::drive(config, hub).await
    }

    /// A set-up that ends with the hub, or with the task's archiving, stays due.
    async fn set_up(
        &self,
        start: &AgentStart,
        surroundings: &Surroundings,
        hub: &mut HubChannel,
    ) -> Result<Next, String> {
        let Some(own) = start.worktree.as_ref().filter(|own| own.set_up == SetUpState::Due) else {
            return Ok(Next::StartAgent);
        };
        let set_up = SetUp {
            layout: &own.layout,
            surroundings,
            store: &self.store,
            acceptances: &self.set_up_acceptances,
        };
        let outcome = set_up.run(hub).await;
        let task = start.task;
        self.store
            .write(move |tx| tasks::settle_set_up(tx, task))
            .await
            .map_err(|error| error.to_string())?;
        outcome
    }
}

/// What a task's set-up, agent and checks find in their environment.
pub(crate) fn variables(task: &TaskId, worktree: Option<&OwnWorktree>) -> Vec<(&'static str, String)> {
    let port = worktree.and_then(|own| own.port);
    let mut variables = vec![("AUTOPILOT_TASK", task.to_string())];
    variables.extend(port.map(|port| ("AUTOPILOT_PORT", port.to_string())));
    variables
}

fn require_folder(folder: &str) -> Result<()> {
    let path = Path::new(folder);
    if path.is_absolute() && path.is_dir() {
        places::require_unconfined(folder)
    } else {
        Err(Invalid::new("path", "must be the whole path of a folder on the hub's machine").into())
    }
}
