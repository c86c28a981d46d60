//! Archives, restores and deletes a task together with its worktree.

use std::path::Path;

use autopilot_hub_api::steering::Named;
use autopilot_hub_core::archive::{self, Folder};
use autopilot_hub_core::tasks::{self, OwnWorktree, SetUpState, WorktreeLayout};
use autopilot_hub_core::{Caller, Error, Result, TaskNumber, agents, purge, review};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::session::Steering;
use autopilot_protocol::task::{Discard, Removal, Task, TaskId};
use tokio::sync::OwnedMutexGuard;

use super::Tasks;
use crate::checkout;
use crate::review::{lifecycle, recovery};
use crate::set_up::{self, SetUpFile};
use crate::worktrees::{self, Restored};

/// A task, and the right to change its worktree if it has one.
struct Held {
    task: TaskNumber,
    layout: Option<WorktreeLayout>,
    _lock: Option<OwnedMutexGuard<()>>,
}

impl Tasks {
    async fn hold(&self, caller: Caller, id: TaskId) -> Result<Held> {
        let find = || {
            let (caller, id) = (caller.clone(), id.clone());
            self.store.read(move |db| {
                let task = tasks::find(db, &caller, &id)?;
                Ok((task, tasks::worktree(db, task)?))
            })
        };
        let (task, worktree) = find().await?;
        let Some(OwnWorktree { layout, .. }) = worktree else {
            return Ok(Held { task, layout: None, _lock: None });
        };
        let lock = self.lock(&layout.repository).await;
        // The request that had the lock may have deleted the task.
        find().await?;
        Ok(Held { task, layout: Some(layout), _lock: Some(lock) })
    }

    async fn get(&self, task: TaskNumber) -> Result<Task> {
        self.store.read(move |db| tasks::get(db, task, Timestamp::now())).await
    }

    pub(crate) async fn removal(&self, caller: Caller, id: TaskId) -> Result<Removal> {
        let held = self.hold(caller, id).await?;
        match &held.layout {
            Some(layout) => Ok(worktrees::assess(layout).await?),
            None => Ok(Removal::default()),
        }
    }

    /// This fails if it would remove ignored files beyond those that the user was `shown`.
    pub(crate) async fn archive(self, caller: Caller, id: TaskId, shown: Option<Removal>) -> Result<Task> {
        let held = self.hold(caller, id).await?;
        let put_away = async move |layout: &WorktreeLayout| {
            if let Some(shown) = &shown {
                require_ignored_shown(&worktrees::assess(layout).await?, shown)?;
            }
            Ok(worktrees::archive(layout).await?)
        };
        self.with_agent_ended(&held, put_away).await?;
        self.announce_files(held.task).await?;
        self.get(held.task).await
    }

    /// This fails if it would lose more than `discard` allows.
    pub(crate) async fn delete(self, caller: Caller, id: TaskId, discard: Discard) -> Result<()> {
        let held = self.hold(caller, id).await?;
        // A first look spares the agent if the answer is no. A user who has looked already wants it ended, and
        // could never catch up with one that works on.
        if let Some(layout) = held.layout.as_ref().filter(|_| discard == Discard::NoWork) {
            require_merged(layout).await?;
        }
        let remove = async move |layout: &WorktreeLayout| {
            match &discard {
                Discard::NoWork => require_merged(layout).await?,
                Discard::Shown(shown) => require_all_shown(&worktrees::assess(layout).await?, shown)?,
                Discard::Everything => {}
            }
            Ok(worktrees::delete(layout).await?)
        };
        let task = held.task;
        lifecycle::end_work(&self.reviews, task).await?;
        lifecycle::forget_remote(&self.reviews, task).await?;
        self.with_agent_ended(&held, remove).await?;
        while self.store.write(move |tx| purge::empty_task(tx, task)).await? {}
        self.store.write(move |tx| archive::delete(tx, task, Timestamp::now())).await?;
        lifecycle::sweep(self.reviews).await
    }

    /// The task is archived first, so that no message starts its agent again. If `change` fails, it comes back.
    async fn with_agent_ended(
        &self,
        held: &Held,
        change: impl AsyncFnOnce(&WorktreeLayout) -> Result<()>,
    ) -> Result<()> {
        let task = held.task;
        let was_current = self.get(task).await?.archived_at.is_none();
        let has_worktree = held.layout.is_some();
        lifecycle::end_work(&self.reviews, task).await?;
        let tunnels = self.store.write(move |tx| {
            if has_worktree {
                tasks::require_alone(tx.db, task)?;
            }
            archive::archive(tx, task, Timestamp::now())
        });
        self.launcher.connectors.end(&tunnels.await?).await;
        let Some(layout) = &held.layout else { return Ok(()) };
        lifecycle::take_last_look(&self.reviews, task).await?;
        // Archiving first makes a folder again that was deleted by hand.
        let folder = if Path::new(&layout.path).is_dir() { Folder::Unchanged } else { Folder::New };
        let outcome = change(layout).await;
        if outcome.is_err() && was_current {
            let ports = worktrees::free_ports();
            self.store.write(move |tx| archive::restore(tx, task, folder, &ports)).await?;
            lifecycle::note_change(&self.reviews, task);
        }
        outcome
    }

    /// This also makes a worktree again that was deleted by hand.
    pub(crate) async fn restore(self, caller: Caller, id: TaskId) -> Result<Task> {
        let held = self.hold(caller.clone(), id).await?;
        let task = held.task;
        let lost = recovery::lost_files(&self.reviews, task).await?;
        let mut restored = match &held.layout {
            Some(layout) => self.bring_back(task, layout).await?,
            None => Restored::WasThere,
        };
        if let (Some(look), Restored::Anew { remark: Some(remark) }) = (lost, &mut restored) {
            *remark = format!("{remark} {}", recovery::recover_files(&self.reviews, task, look).await?);
        }
        let folder = if restored == Restored::WasThere { Folder::Unchanged } else { Folder::New };
        let checkout = match &held.layout {
            Some(layout) => checkout::find(&layout.path).await,
            None => None,
        };
        let ports = worktrees::free_ports();
        let worktree = self.store.write(move |tx| {
            let agent = archive::restore(tx, task, folder, &ports)?;
            if let Some(checkout) = checkout {
                tasks::observe_checkout(tx, &agent, &checkout.worktree, &checkout)?;
            }
            if let Restored::Anew { remark: Some(remark) } = restored {
                agents::ingest(tx, &agent, AgentUpdate::Notice(remark), Timestamp::now())?;
            }
            tasks::worktree(tx.db, task)
        });
        if let Some(own) =
            worktree.await?.filter(|own| folder == Folder::New && own.set_up == SetUpState::Due)
            && SetUpFile::read(&set_up::source_folder(&own.layout)).await.is_ok_and(|file| file.is_some())
        {
            self.start_for_set_up(caller, self.get(task).await?).await?;
        }
        lifecycle::note_change(&self.reviews, task);
        self.announce_files(task).await?;
        self.get(task).await
    }

    /// A review says whether the task's files are on disk.
    async fn announce_files(&self, task: TaskNumber) -> Result<()> {
        if self.get(task).await?.changes.is_none() {
            return Ok(());
        }
        self.store.write(move |tx| review::touch(tx, task)).await
    }

    async fn bring_back(&self, task: TaskNumber, layout: &WorktreeLayout) -> Result<Restored> {
        if !Path::new(&layout.path).is_dir() {
            // An agent that still runs is in the deleted folder, and would not see the new one.
            let reason = "The agent was ended, since its worktree was gone.";
            let tunnels = self.store.write(move |tx| archive::end_agents(tx, task, reason, Timestamp::now()));
            self.launcher.connectors.end(&tunnels.await?).await;
        }
        Ok(worktrees::restore(layout).await?)
    }

    /// Only a first prompt that never reached the agent goes by itself. Other held messages wait for the user.
    async fn start_for_set_up(&self, caller: Caller, task: Task) -> Result<()> {
        let agent = Named { caller, room_id: task.room_id, agent: task.agent_name };
        if task.turn_count == 0 {
            agent.steer(&self.launcher, Steering::Resume).await.map(drop)
        } else {
            agent.wake(&self.launcher).await
        }
    }
}

async fn require_merged(layout: &WorktreeLayout) -> Result<()> {
    let Some(work) = worktrees::assess(layout).await?.unmerged_work() else { return Ok(()) };
    Err(Error::Obstructed(format!(
        "Deleting this task would lose {work}. Merge that work, archive the task instead, or delete it and discard the work."
    )))
}

fn require_all_shown(removal: &Removal, shown: &Removal) -> Result<()> {
    match removal.unmerged_work().filter(|_| removal.has_more_work_than(shown)) {
        Some(work) => Err(outdated(&format!("{work} by now"))),
        None => require_ignored_shown(removal, shown),
    }
}

fn require_ignored_shown(removal: &Removal, shown: &Removal) -> Result<()> {
    match removal.ignored_beyond(shown) {
        Some(name) => Err(outdated(&format!("new ignored files, such as {name:?}"))),
        None => Ok(()),
    }
}

fn outdated(news: &str) -> Error {
    Error::Obstructed(format!(
        "Nothing was removed, since the task has {news}. Its agent has ended. Check what is at stake, and try again."
    ))
}
