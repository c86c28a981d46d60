//! Starts the tasks that a user orders. The embedder has made their worktrees by then.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{NewMessage, Post};
use autopilot_protocol::task::{Checkout, Task, TaskId};

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables::tasks::Placement;
use crate::tables::worktrees::{OwnWorktree, SetUpState, WorktreeLayout};
use crate::transaction::Transaction;
use crate::tunnels::{self, Launch, NewTunnel, TunnelGrant};
use crate::{agents, posts, tables, tasks};

pub struct Order {
    /// Each task's agent is put in as its recipient.
    pub prompt: NewMessage,
    pub tasks: Vec<OrderedTask>,
    pub skips_set_up: bool,
    pub placement: Placement,
    /// Free ports, for a worktree whose preferred one another task has.
    pub spare_ports: Vec<u16>,
    pub idempotency_key: Option<String>,
}

pub struct OrderedTask {
    pub program: String,
    pub model: Option<String>,
    pub folder: String,
    pub checkout: Checkout,
    pub worktree: Option<WorktreeLayout>,
    /// Something that the user should know about the folder.
    pub notice: Option<String>,
}

/// Makes each task, and queues the prompt for it. The grants are for the embedder to start the agents with.
pub fn start(
    tx: &mut Transaction,
    caller: &Caller,
    order: &Order,
    now: Timestamp,
) -> Result<Vec<(Task, TunnelGrant)>> {
    let sibling_group = (order.tasks.len() > 1).then(|| tx.host.random_uuid());
    let mut started = Vec::new();
    for ordered in &order.tasks {
        let new = NewTunnel {
            repository: Target::Folder(ordered.checkout.main_folder().to_owned()),
            agent_name: ordered.program.clone(),
            launch: Launch::Hub { program: ordered.program.clone(), folder: ordered.folder.clone() },
            checkout: Some(ordered.checkout.clone()),
            conversation: None,
        };
        let grant = tunnels::create(tx, caller, &new, now)?;
        let agent = &grant.tunnel.agent;
        let (task, _) = tables::tasks::of_agent(tx.db, agent)?.ok_or(Error::Bug)?;
        let key = order.idempotency_key.as_deref();
        tables::tasks::set_order(tx.db, task, ordered.model.as_deref(), sibling_group.as_deref(), key)?;
        if !order.placement.place.is_local() {
            tables::tasks::set_placement(tx.db, task, &order.placement)?;
        }
        if let Some(layout) = &ordered.worktree {
            add_worktree(tx.db, task, layout, order)?;
        }
        let prompt = NewMessage { to: Some(agent.name.clone()), ..order.prompt.clone() };
        posts::append(tx, agent.room, Post::Message(prompt), posts::Extras::default(), now)?;
        if let Some(notice) = &ordered.notice {
            agents::ingest(tx, agent, AgentUpdate::Notice(notice.clone()), now)?;
        }
        started.push((tasks::get(tx.db, task, now)?, grant));
    }
    Ok(started)
}

fn add_worktree(db: &dyn Database, task: TaskNumber, layout: &WorktreeLayout, order: &Order) -> Result<()> {
    let candidates = [layout.preferred_port].into_iter().chain(order.spare_ports.iter().copied());
    let port = tasks::free_port(db, candidates)?;
    let worktree = OwnWorktree {
        layout: WorktreeLayout { preferred_port: port, ..layout.clone() },
        port: Some(port),
        set_up: if order.skips_set_up { SetUpState::Unwanted } else { SetUpState::Due },
    };
    tables::worktrees::put(db, task, &worktree)
}

/// What the embedder must know to start a task's agent, for the first time or again.
pub struct AgentStart {
    pub task: TaskNumber,
    pub id: TaskId,
    pub model: Option<ModelWish>,
    /// Git's common folder.
    pub repository: Option<String>,
    pub placement: Placement,
    pub worktree: Option<OwnWorktree>,
}

pub enum ModelWish {
    /// The task was ordered with this model, or started on it, and has had no turn.
    Ordered(String),
    /// The task used this model last.
    Resumed(String),
}

pub fn agent_start(db: &dyn Database, agent: &AgentRef) -> Result<AgentStart> {
    let (task, _) = tables::tasks::of_agent(db, agent)?.ok_or(Error::NotFound("task"))?;
    let row = tables::tasks::get(db, task)?;
    let model = match row.chosen_model {
        Some(model) if tables::turns::count(db, task)? == 0 => Some(ModelWish::Ordered(model)),
        model => model.map(ModelWish::Resumed),
    };
    Ok(AgentStart {
        task,
        id: row.id,
        model,
        repository: row.checkout.map(|checkout| checkout.repository),
        placement: row.placement,
        worktree: tables::worktrees::get(db, task)?,
    })
}
