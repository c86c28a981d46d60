//! Starts the tasks of an order: all of them, or none.

use std::path::Path;

use autopilot_hub_api::hosts::AgentHost;
use autopilot_hub_core::orders::{self, Order, OrderedTask};
use autopilot_hub_core::tasks::{self, Placement, WorktreeLayout};
use autopilot_hub_core::{Caller, Result};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Invalid, NewMessage};
use autopilot_protocol::task::{
    AgentChoice, Checkout, Place, RepositoryInfo, SetUp, Task, TaskOrder, Workplace,
};

use super::Tasks;
use crate::review::lifecycle;
use crate::set_up::{self, SetUpFile};
use crate::worktrees::{self, Plan, Source};
use crate::{places, programs, repository_name};

const AGENT_LIMIT: usize = 16;

impl Tasks {
    pub(crate) async fn repository_info(&self, folder: &str) -> Result<RepositoryInfo> {
        let source = Source::find(folder).await?;
        let branches = source.branches().await?;
        if branches.is_empty() {
            source.base(None).await?;
        }
        let set_up = self.set_up_info(&source).await?;
        Ok(RepositoryInfo {
            name: repository_name::of(&source).await,
            branches,
            current_branch: source.checkout.branch,
            set_up,
            places: places::all(&self.launcher.data_dir)?,
        })
    }

    /// A file with a mistake in it is shown too, so that the user can see it and skip it.
    async fn set_up_info(&self, source: &Source) -> Result<Option<SetUp>> {
        let text = match SetUpFile::read(source.folder()).await {
            Ok(None) => return Ok(None),
            Ok(Some(file)) => file.text,
            Err(error) => {
                // A file that is too large or cannot be read has no text to show.
                let text = set_up::read_text(source.folder()).await.ok().flatten().unwrap_or_default();
                return Ok(Some(SetUp { text, is_accepted: false, error: Some(error.to_string()) }));
            }
        };
        let repository = source.checkout.repository.clone();
        let read = self.store.read(move |db| {
            let is_accepted = tasks::is_set_up_accepted(db, &repository, &text)?;
            Ok(Some(SetUp { text, is_accepted, error: None }))
        });
        read.await
    }

    /// Returns once the worktrees exist and `prompt` is queued. Set-ups and agents start after that.
    pub(crate) async fn start(
        self,
        caller: Caller,
        order: TaskOrder,
        prompt: NewMessage,
        idempotency_key: Option<String>,
    ) -> Result<Vec<Task>> {
        check(&order)?;
        places::require_unconfined(&order.repository)?;
        let source = Source::find(&order.repository).await?;
        let _lock = self.lock(&source.checkout.repository).await;
        if let Some(earlier) = self.started_with(&caller, idempotency_key.clone()).await? {
            return Ok(earlier);
        }
        let has_worktree = order.workplace == Workplace::Worktree;
        places::require(&self.launcher.data_dir, &order.place, &source.checkout.repository, has_worktree)
            .await?;
        let mut made = Vec::new();
        let stored = async {
            let spare_ports = worktrees::free_ports();
            let tasks = self.prepare(&order, &source, &spare_ports, &mut made).await?;
            let placement = Placement { place: order.place.clone(), asks_less: order.asks_less };
            let order = Order {
                prompt,
                tasks,
                skips_set_up: order.skips_set_up,
                placement,
                spare_ports,
                idempotency_key,
            };
            let caller = caller.clone();
            self.store.write(move |tx| orders::start(tx, &caller, &order, Timestamp::now())).await
        };
        match stored.await {
            Ok(started) => {
                for (task, grant) in &started {
                    lifecycle::prepare(&self.reviews, caller.clone(), task.id.clone());
                    self.launcher.launch(grant);
                }
                Ok(started.into_iter().map(|(task, _)| task).collect())
            }
            Err(error) => {
                for layout in &made {
                    if let Err(error) = worktrees::delete(layout).await {
                        tracing::warn!(%error, path = layout.path, "the worktree of a failed order was not removed");
                    }
                }
                Err(error)
            }
        }
    }

    async fn started_with(&self, caller: &Caller, key: Option<String>) -> Result<Option<Vec<Task>>> {
        let Some(key) = key else { return Ok(None) };
        let caller = caller.clone();
        let read = self.store.read(move |db| {
            let earlier = tasks::started_with(db, &caller, &key)?;
            earlier.into_iter().map(|task| tasks::get(db, task, Timestamp::now())).collect::<Result<Vec<_>>>()
        });
        Ok(Some(read.await?).filter(|earlier| !earlier.is_empty()))
    }

    /// Gives each agent its folder and its model. Each worktree is added to `made` as soon as it exists.
    async fn prepare(
        &self,
        order: &TaskOrder,
        source: &Source,
        ports: &[u16],
        made: &mut Vec<WorktreeLayout>,
    ) -> Result<Vec<OrderedTask>> {
        let plan = self.plan(order, source).await?;
        let mut tasks = Vec::new();
        let mut agents = programs::usable(&self.launcher.data_dir, &order.agents, &order.place).await?;
        agents.truncate(order.agents.len().max(1));
        for AgentChoice { agent, model } in agents {
            let mut task = OrderedTask {
                program: agent,
                model: None,
                folder: order.repository.clone(),
                checkout: source.checkout.clone(),
                worktree: None,
                notice: None,
            };
            if let Some(plan) = &plan {
                let layout = worktrees::create(plan, *ports.first().ok_or(tasks::NO_PORT)?).await?;
                made.push(layout.clone());
                if plan.is_sandboxed {
                    let settings_files = places::git_settings_files(&layout.repository).await;
                    places::confine_git(&self.launcher.data_dir, &task.program, &layout, settings_files);
                }
                task.folder.clone_from(&layout.path);
                task.checkout = Checkout {
                    worktree: layout.path.clone(),
                    branch: Some(layout.branch.clone()),
                    ..task.checkout
                };
                if order.skips_set_up {
                    task.notice = set_up::submodule_notice(&layout).await;
                }
                task.worktree = Some(layout);
            }
            if let Some(model) = model.or_else(|| order.model.clone()).filter(|model| !model.is_empty()) {
                // Asking would run the agent outside its place. Its task checks the model as it starts.
                task.model = Some(match order.place {
                    Place::Local => self.choose_model(&task.program, &model, Path::new(&task.folder)).await?,
                    _ => model,
                });
            }
            tasks.push(task);
        }
        Ok(tasks)
    }

    /// `None` for an order that makes no worktree.
    async fn plan<'a>(&self, order: &'a TaskOrder, source: &'a Source) -> Result<Option<Plan<'a>>> {
        if order.workplace == Workplace::Here {
            source.require_files()?;
            return Ok(None);
        }
        let base = source.base(order.base.as_deref()).await?;
        if !order.skips_set_up {
            // The file may have changed since the user saw it, and then the task asks.
            let file = SetUpFile::read(source.folder()).await?;
            if let Some(file) = file.filter(|file| order.accepted_set_up.as_ref() == Some(&file.text)) {
                let repository = source.checkout.repository.clone();
                self.store.write(move |tx| tasks::accept_set_up(tx.db, &repository, &file.text)).await?;
                self.launcher.set_up_acceptances.send_replace(());
            }
        }
        let root = worktrees::root(&self.launcher.data_dir)?;
        let repository = source.checkout.repository.clone();
        let reserved_branches = self.store.read(move |db| tasks::branches_in(db, &repository)).await?;
        let branch = order.branch.as_deref();
        Ok(Some(Plan {
            source,
            base,
            root,
            prompt: &order.prompt,
            branch,
            reserved_branches,
            is_sandboxed: order.place == Place::Sandbox,
        }))
    }
}

fn check(order: &TaskOrder) -> Result<(), Invalid> {
    let is_here = order.workplace == Workplace::Here;
    if order.agents.len() > AGENT_LIMIT {
        Err(Invalid::new("agents", format!("must be at most {AGENT_LIMIT}")))
    } else if order.asks_less && order.place != Place::Sandbox {
        Err(Invalid::new("asks_less", "goes only with the sandbox, as --ask-less does with --on sandbox"))
    } else if is_here && order.base.is_some() {
        Err(Invalid::new("base", "goes only with a new worktree"))
    } else if order.branch.is_some() && (is_here || order.agents.len() > 1) {
        Err(Invalid::new("branch", "goes only with a new worktree for one agent"))
    } else {
        Ok(())
    }
}
