//! Tasks as the API gives them.

use autopilot_domain::attention::{self, Item};
use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::import::ImportedThread;
use autopilot_protocol::room_state::{Agent, known};
use autopilot_protocol::session::{Link, Origin};
use autopilot_protocol::task::{Attention, Task, Worktree};

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables;
use crate::tables::tasks::TaskRow;

/// The task of the agent that has this `name` in one of the caller's rooms.
pub fn of_agent(
    db: &dyn Database,
    caller: &Caller,
    room_id: &str,
    name: &str,
    now: Timestamp,
) -> Result<Option<Task>> {
    let agent = AgentRef::new(tables::rooms::find(db, caller, room_id)?, name);
    tables::tasks::of_agent(db, &agent)?.map(|(task, _)| get(db, task, now)).transpose()
}

pub fn get(db: &dyn Database, task: TaskNumber, now: Timestamp) -> Result<Task> {
    summarize(db, tables::tasks::get(db, task)?, now)
}

fn summarize(db: &dyn Database, row: TaskRow, now: Timestamp) -> Result<Task> {
    let state = tables::room_state::agent(db, &row.agent)?.unwrap_or_default();
    let session = known(&state.session);
    let origin = session.map(|session| session.origin);
    let earlier_names = tables::tasks::earlier_names(db, row.number, &row.agent.name)?;
    let repository = match (&row.checkout, origin) {
        (Some(checkout), _) => Some(checkout.main_folder().to_owned()),
        (None, Some(Origin::Tunnel | Origin::Worker)) => row.room_repository,
        (None, _) if row.is_imported => row.room_repository,
        // The room of a local agent is named after its folder, which need not be a repository.
        (None, _) => None,
    };
    let attention = match row.archived_at {
        Some(_) => Vec::new(),
        None => attention_of(db, &row.agent, &state, now)?,
    };
    if let Some(task) = row.published {
        let publisher = tables::rooms::get(db, row.agent.room)?.publisher.unwrap_or_default();
        let is_away = !publisher.is_connected;
        return Ok(Task {
            link: task.link.map(|link| {
                if is_away && matches!(link, Link::Awaited | Link::Live) { Link::Lost } else { link }
            }),
            status: assess(&state, now).status,
            attention,
            last_seen: known(&state.last_seen).copied(),
            ..task
        });
    }
    let reported_model = session.and_then(|session| session.model.as_ref()).map(|model| model.value.clone());
    let worktree = tables::worktrees::get(db, row.number)?;
    let review = tables::reviews::summary(db, row.number)?;
    let lines = review.as_ref().and_then(|review| review.lines);
    // Tasks on other machines cannot be merged with each other here.
    let is_forecast = lines.is_some() && row.checkout.is_some();
    let conflicts = is_forecast.then(|| tables::conflicts::ids(db, row.number)).transpose()?;
    let cost = tables::cost_sums::of_task(db, row.number)?;
    let imported = tables::imported::thread(db, row.number)?
        .filter(|thread| thread.revision > 0)
        .map(|thread| ImportedThread { revision: thread.revision, is_whole_task: row.is_imported });
    Ok(Task {
        id: row.id,
        title: row.title,
        agent: row.program.unwrap_or_else(|| row.agent.name.clone()),
        agent_name: row.agent.name,
        earlier_names,
        model: row.chosen_model.or(reported_model),
        origin,
        link: session.map(|session| session.link),
        worktree: worktree.map(|own| Worktree { base: own.layout.base, port: own.port }),
        place: Some(row.placement.place).filter(|place| !place.is_local()),
        runner: None,
        sibling_group: row.sibling_group,
        archived_at: row.archived_at,
        room_id: row.room_id,
        repository,
        folder: row.folder,
        branch: row.branch,
        checkout: row.checkout,
        status: assess(&state, now).status,
        attention,
        added: lines.map(|lines| lines.added),
        removed: lines.map(|lines| lines.removed),
        check: review.as_ref().and_then(|review| review.check),
        conflicts,
        changes: review.map(|review| review.changes),
        cost_usd: cost.known_usd(),
        cost_certainty: cost.certainty(),
        imported,
        turn_count: tables::turns::count(db, row.number)?,
        created_at: row.created_at,
        last_seen: known(&state.last_seen).copied(),
    })
}

fn attention_of(
    db: &dyn Database,
    agent: &AgentRef,
    state: &Agent,
    now: Timestamp,
) -> Result<Vec<Attention>> {
    let mut items = Vec::new();
    if known(&state.open_calls).is_some_and(|calls| calls.awaiting_approval > 0) {
        let waiting = tables::calls::waiting(db, agent.room)?;
        items.extend(waiting.iter().filter(|call| call.agent == agent.name).map(attention::of_request));
    }
    items.extend(attention::of_agent(&agent.name, state, now));
    let to_wire = |Item { cause, need, absence, summary, since, approval, .. }| Attention {
        need,
        absence,
        summary,
        since,
        seq: cause.seq(),
        approval,
    };
    Ok(items.into_iter().map(to_wire).collect())
}
