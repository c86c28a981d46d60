//! What a review needs to know of its task.

use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{Checkout, Place, TaskId};

use crate::error::{Error, Result};
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables::worktrees::OwnWorktree;
use crate::{tables, tasks};

#[derive(Clone, Debug)]
pub struct Subject {
    pub number: TaskNumber,
    pub id: TaskId,
    pub name: String,
    pub agent: AgentRef,
    /// Known only on the hub's own machine.
    pub checkout: Option<Checkout>,
    pub worktree: Option<OwnWorktree>,
    pub program: Option<String>,
    pub place: Place,
    pub is_archived: bool,
    /// Whether another hub publishes it, and so is the one to follow its files.
    pub is_copy: bool,
    /// Whether what happens in its checkout is still the task's business. Once an agent has ended in a checkout
    /// that is not its own, later changes there are someone else's.
    pub is_followed: bool,
    pub turn_count: u64,
}

pub fn subject(db: &dyn Database, task: TaskNumber) -> Result<Subject> {
    let row = tables::tasks::get_if_present(db, task)?.ok_or(Error::NotFound("task"))?;
    Ok(Subject {
        number: task,
        id: row.id,
        name: row.title.unwrap_or_else(|| row.agent.name.clone()),
        agent: row.agent,
        checkout: row.checkout,
        worktree: tables::worktrees::get(db, task)?,
        program: row.program,
        place: row.placement.place,
        is_archived: row.archived_at.is_some(),
        is_copy: row.published.is_some(),
        is_followed: tables::reviews::is_followed(db, task)?,
        turn_count: tables::turns::count(db, task)?,
    })
}

pub fn of_agent(db: &dyn Database, agent: &AgentRef) -> Result<Option<TaskNumber>> {
    Ok(tables::tasks::of_agent(db, agent)?.map(|(task, _)| task))
}

/// The name of a task whose agent works in this task's checkout, or is about to. It may be this task.
pub fn working_beside(db: &dyn Database, task: TaskNumber, now: Timestamp) -> Result<Option<String>> {
    for candidate in [task].into_iter().chain(tables::checkpoints::in_turn_beside(db, task)?) {
        let Subject { agent, name, .. } = subject(db, candidate)?;
        if tasks::is_busy(db, &agent, now)? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}
