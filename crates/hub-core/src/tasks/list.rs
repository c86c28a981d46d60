//! The list of tasks. Its cost goes by the tasks that it gives, and not by those that ended before.

use autopilot_domain::attention::{self, NEWS_LIMIT};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room_state::{Agent, known};
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{Scope, Task, TaskFilter};

use super::summary;
use crate::caller::Caller;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::{Database, MAX_INTEGER};
use crate::tables;
use crate::tables::task_list::{Names, Selection};

/// The caller's tasks, newest first.
pub fn list(db: &dyn Database, caller: &Caller, filter: &TaskFilter, now: Timestamp) -> Result<Vec<Task>> {
    let is_search = filter.query.is_some() || filter.reference.is_some();
    let selection = Selection {
        scope: if is_search && filter.scope == Scope::Current { Scope::All } else { filter.scope },
        live_at: filter.is_live.then_some(now),
        has_worktree: filter.has_worktree,
        room: filter.room_id.as_ref().map(|id| tables::rooms::find(db, caller, id)).transpose()?,
        before: filter.before.as_ref().map(|id| tables::tasks::find(db, caller, id)).transpose()?,
    };
    let query = filter.query.as_deref().map(|query| query.trim().to_lowercase());
    let test = |names: &Names| {
        query.as_deref().is_none_or(|query| holds(names, query))
            && filter.reference.as_deref().is_none_or(|reference| is_named(names, reference))
    };
    let limit = filter.limit.unwrap_or(TaskFilter::DEFAULT_LIMIT);
    let found = tables::task_list::select(db, caller, &selection, limit, test)?;
    found.into_iter().map(|task| summary::get(db, task, now)).collect()
}

fn holds(names: &Names, lowercase: &str) -> bool {
    [&names.title, &names.branch].into_iter().flatten().any(|name| name.to_lowercase().contains(lowercase))
}

fn is_named(names: &Names, reference: &str) -> bool {
    names.id.starts_with(reference) || names.branch.as_deref() == Some(reference)
}

/// Stores whether the agent has ended, and until when it needs the user even so. Lists go by these.
pub(crate) fn store_standing(db: &dyn Database, agent: &AgentRef, state: &Agent) -> Result<()> {
    let Some(ended) = state.session.as_ref().filter(|session| session.value.link == Link::Ended) else {
        return tables::tasks::set_standing(db, agent, None, Timestamp(MAX_INTEGER));
    };
    let changed_at = known(&state.changed_at).copied().unwrap_or_default();
    let news = attention::of_agent(&agent.name, state, changed_at);
    let live_until = news.map_or(changed_at, |item| item.since + NEWS_LIMIT);
    tables::tasks::set_standing(db, agent, Some(ended.seq), live_until)
}
