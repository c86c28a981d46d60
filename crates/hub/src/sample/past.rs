//! Registers the sample team, and stores what it did before the demo began.

use std::path::Path;

use autopilot_hub_core::agents::{self, NewAgent};
use autopilot_hub_core::tasks::NewTask;
use autopilot_hub_core::tunnels::{self, Launch, NewTunnel, TunnelGrant};
use autopilot_hub_core::{
    AgentRef, Caller, Host, Result, Transaction, approvals, fleet, posts, rooms, sessions,
};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Choice, Verdict};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{NewEvent, Post};
use autopilot_protocol::rule::{Effect, Rule};
use autopilot_protocol::session::{Fact, Link, Origin};
use autopilot_protocol::task::Checkout;
use serde_json::Map;

use super::script::{self, Action, MEMBERS, Member, REVIEWER, Step, WATCHED};
use crate::host::NativeHost;
use crate::store::Store;

const ROOM_NAME: &str = "Sample team (demo)";
const DAILY_BUDGET_USD: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Team {
    /// Of the members that are yet to be launched.
    pub tunnels: Vec<TunnelGrant>,
    agents: Vec<AgentRef>,
}

pub(crate) async fn store_past(store: &Store, host: &NativeHost, key: &str, folder: &Path) -> Result<Team> {
    let caller = store.authenticate(key).await?;
    let folder = folder.to_string_lossy().into_owned();
    let past = script::past(&folder, Timestamp::now());
    let start = past.first().map_or_else(Timestamp::now, |step| step.at);
    let team = store.write({
        let caller = caller.clone();
        let host = host.clone();
        move |tx| {
            host.add_rules(&rules(&folder))?;
            register(tx, &caller, &folder, start)
        }
    });
    let team = team.await?;
    let steps = past.into_iter().map(|step| (team.agents[step.member].clone(), step)).collect();
    store.write_each(steps, move |tx, (agent, step)| store_step(tx, &caller, &agent, step)).await?;
    Ok(team)
}

fn rules(folder: &str) -> [Rule; 2] {
    [(Effect::Allow, "git status *"), (Effect::Deny, "git push *")].map(|(effect, pattern)| Rule {
        effect,
        tool: "Bash".to_owned(),
        pattern: pattern.to_owned(),
        repository: folder.to_owned(),
    })
}

fn register(tx: &mut Transaction, caller: &Caller, folder: &str, at: Timestamp) -> Result<Team> {
    let repository = Target::Folder(folder.to_owned());
    let mut team = Team::default();
    for (member, Member { name, color, branch, .. }) in MEMBERS.into_iter().enumerate() {
        // A client opens on the newest task.
        let at = at.shifted(if member == REVIEWER { -1 } else { -2 - member as i64 });
        let checkout = Checkout {
            repository: format!("{folder}/.git"),
            worktree: folder.to_owned(),
            branch: Some(branch.to_owned()),
            home: None,
        };
        let agent = if member == WATCHED {
            let origin = Origin::Terminal;
            let new = NewAgent {
                owner: caller.owner,
                repository: &repository,
                name,
                origin,
                task: NewTask::default(),
            };
            agents::register(tx, &new, at)?
        } else {
            let new = NewTunnel {
                conversation: None,
                repository: repository.clone(),
                agent_name: name.to_owned(),
                launch: Launch::Sample { member, folder: folder.to_owned() },
                checkout: Some(checkout),
            };
            let grant = tunnels::create(tx, caller, &new, at)?;
            let agent = grant.tunnel.agent.clone();
            team.tunnels.push(grant);
            agent
        };
        agents::ingest(tx, &agent, AgentUpdate::Session(Fact::Folder(folder.to_owned())), at)?;
        sessions::set_link(tx, &agent, Link::Live, at)?;
        let heartbeat = NewEvent {
            agent: name.to_owned(),
            event_type: "heartbeat".to_owned(),
            data: Map::new(),
            color: Some(color.to_owned()),
        };
        posts::append(tx, agent.room, Post::Event(heartbeat), posts::Extras::default(), at)?;
        team.agents.push(agent);
    }
    rooms::rename(tx, team.agents[0].room, ROOM_NAME, Timestamp::now())?;
    fleet::set_budget(tx, caller.owner, Some(DAILY_BUDGET_USD))?;
    Ok(team)
}

fn store_step(tx: &mut Transaction, caller: &Caller, agent: &AgentRef, step: Step) -> Result<()> {
    match step.action {
        Action::Update(update) => agents::ingest(tx, agent, update, step.at),
        Action::Answer { approval, allows } => {
            let choice = if allows { Choice::allow() } else { Choice::deny() };
            let verdict = Verdict { choice: choice.id, by: "me".to_owned(), ..Verdict::default() };
            approvals::decide(tx, caller, agent.room, &approval, verdict, step.at).map(drop)
        }
    }
}
