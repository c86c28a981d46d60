//! The list of tasks. Its cost goes by the tasks that it gives, and not by those that ended before.

use autopilot_domain::attention::{self, NEWS_LIMIT};
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::Need;
use autopilot_protocol::room_state::{Agent, Status, known};
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{Scope, Task, TaskFilter};

use super::summary;
use crate::caller::Caller;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::{Database, MAX_INTEGER};
use crate::tables;
use crate::tables::task_list::{Names, Selection};

/// An agent whose process cannot be seen stops being live at the start of this day of its silence.
const SILENT_DAYS: i64 = 3;

/// The caller's tasks, newest first.
pub fn list(db: &dyn Database, caller: &Caller, filter: &TaskFilter, now: Timestamp) -> Result<Vec<Task>> {
    let is_search = filter.query.is_some() || filter.reference.is_some();
    let selection = Selection {
        scope: if is_search && filter.scope == Scope::Current { Scope::All } else { filter.scope },
        live_at: filter.is_live.then_some(now),
        has_worktree: filter.has_worktree,
        created_before: filter.created_before,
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

/// Whether an agent has ended, and until when it is live or needs the user. Lists go by these.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Standing {
    /// Its last record, once it has ended.
    ended_seq: Option<u64>,
    live_until: Timestamp,
}

impl Standing {
    pub(crate) fn of(name: &str, state: &Agent) -> Self {
        let ended_seq = match &state.session {
            Some(session) => (session.value.link == Link::Ended).then_some(session.seq),
            None => state.said.filter(|said| said.value == Status::Offline).map(|said| said.seq),
        };
        // Its cost, or the end of a call, can come after it has ended.
        let later = [
            state.last_seen.map(|fact| fact.seq),
            state.tokens_out.map(|fact| fact.seq),
            state.open_calls.map(|fact| fact.seq),
        ];
        let ended_seq = ended_seq.map(|seq| later.into_iter().flatten().fold(seq, u64::max));
        let last_seen = known(&state.last_seen).copied();
        let changed_at = known(&state.changed_at).copied().or(last_seen).unwrap_or_default();
        let news = || attention::of_agent(name, state, changed_at);
        let live_until = match (ended_seq, last_seen) {
            (Some(_), _) => {
                news().map_or(changed_at, |item| item.since + NEWS_LIMIT).max(last_seen.unwrap_or_default())
            }
            (None, Some(seen))
                if may_vanish(state) && news().is_none_or(|item| item.need == Need::Finished) =>
            {
                // It moves by whole days, so that a heartbeat seldom changes it.
                seen.shifted(-seen.0.rem_euclid(Timestamp::DAY) + SILENT_DAYS * Timestamp::DAY)
            }
            (None, _) => Timestamp(MAX_INTEGER),
        };
        Self { ended_seq, live_until }
    }
}

/// Whether nothing but silence would tell that it has gone, and it waits for no answer.
fn may_vanish(state: &Agent) -> bool {
    known(&state.session).is_none_or(|session| session.link == Link::Unknown)
        && state.calls().awaiting_approval == 0
}

pub(crate) fn store_standing(db: &dyn Database, agent: &AgentRef, state: &Agent) -> Result<()> {
    let Standing { ended_seq, live_until } = Standing::of(&agent.name, state);
    tables::tasks::set_standing(db, agent, ended_seq, live_until)
}
