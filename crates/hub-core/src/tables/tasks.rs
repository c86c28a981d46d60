//! `tasks`, with `task_agents` and `checkouts`.

use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{Checkout, Place, Task, TaskId};
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

/// What is known of a task as it starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct NewTask<'a> {
    pub program: Option<&'a str>,
    /// The agent's own id for the conversation.
    pub conversation: Option<&'a str>,
    pub folder: Option<&'a str>,
    pub checkout: Option<&'a Checkout>,
}

/// What a task remembers from one record to the next, to tell its turns apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TurnState {
    /// The agent whose turn is open.
    pub opened_by: Option<String>,
    /// A prompt that the agent has been given, and has not acted on yet.
    pub prompt: Option<PendingPrompt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PendingPrompt {
    pub message_seq: u64,
    /// The record with which the agent got it. That is a later one if the message was queued.
    pub delivered_seq: u64,
}

/// Where the hub runs a task's agent, and how. It never changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    pub place: Place,
    pub asks_less: bool,
}

pub(crate) struct TaskRow {
    pub agent: AgentRef,
    pub number: TaskNumber,
    pub id: TaskId,
    pub room_id: String,
    pub room_repository: Option<String>,
    pub program: Option<String>,
    pub title: Option<String>,
    pub folder: Option<String>,
    pub branch: Option<String>,
    pub created_at: Option<Timestamp>,
    pub checkout: Option<Checkout>,
    pub archived_at: Option<Timestamp>,
    pub sibling_group: Option<String>,
    pub chosen_model: Option<String>,
    pub conversation: Option<String>,
    /// Whether the hub has only imported it.
    pub is_imported: bool,
    /// As its publisher last gave it, in a copy of another hub's room.
    pub published: Option<Task>,
    pub placement: Placement,
}

impl FromRow for TaskRow {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let branch: Option<String> = row.get(9)?;
        let checkout = match (row.get(11)?, row.get(12)?) {
            (Some(repository), Some(worktree)) => {
                Some(Checkout { repository, worktree, branch: branch.clone(), home: row.get(13)? })
            }
            _ => None,
        };
        Ok(Self {
            agent: AgentRef::from_row(row)?,
            number: row.get(2)?,
            id: TaskId::new(row.get::<String>(3)?),
            room_id: row.get(4)?,
            room_repository: row.get(5)?,
            program: row.get(6)?,
            title: row.get(7)?,
            folder: row.get(8)?,
            branch,
            created_at: row.get(10)?,
            checkout,
            archived_at: row.get(14)?,
            sibling_group: row.get(15)?,
            chosen_model: row.get(16)?,
            conversation: row.get(17)?,
            is_imported: row.get(18)?,
            published: row.get::<Option<Json<_>>>(19)?.map(|Json(task)| task),
            placement: row.get::<Option<Json<_>>>(20)?.map(|Json(placement)| placement).unwrap_or_default(),
        })
    }
}

const SELECT: &str = "
    SELECT tasks.room, agent, tasks.number, tasks.id, rooms.id, rooms.repository, program,
        coalesce(user_title, title, first_prompt), folder, branch, tasks.created_at, checkouts.repository,
        worktree, home, archived_at, sibling_group, chosen_model, conversation, is_imported, published, placement
    FROM tasks CROSS JOIN rooms ON rooms.number = tasks.room
        LEFT JOIN checkouts ON checkouts.number = checkout";

/// A task in a room that the caller cannot see is as unknown as one that does not exist.
pub fn find(db: &dyn Database, caller: &Caller, id: &TaskId) -> Result<TaskNumber> {
    let number = db.optional(
        "SELECT tasks.number FROM tasks CROSS JOIN rooms ON rooms.number = room
         WHERE tasks.id = ?1 AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id)",
        params![id.as_str(), caller.owner, caller.only_room],
    )?;
    number.ok_or(Error::NotFound("task"))
}

pub(crate) fn get(db: &dyn Database, task: TaskNumber) -> Result<TaskRow> {
    db.one(&format!("{SELECT} WHERE tasks.number = ?1"), params![task])
}

pub fn exists(db: &dyn Database, task: TaskNumber) -> Result<bool> {
    db.exists("SELECT 1 FROM tasks WHERE number = ?1", params![task])
}

pub(crate) fn by_id(db: &dyn Database, id: &TaskId) -> Result<Option<TaskNumber>> {
    db.optional("SELECT number FROM tasks WHERE id = ?1", params![id.as_str()])
}

/// The room's tasks that were not only imported, oldest first.
pub fn of_room(db: &dyn Database, room: RoomNumber) -> Result<Vec<(TaskNumber, TaskId)>> {
    let sql = "SELECT number, id FROM tasks WHERE room = ?1 AND NOT is_imported ORDER BY number";
    Ok(db
        .all::<(TaskNumber, String)>(sql, params![room])?
        .into_iter()
        .map(|(task, id)| (task, TaskId::new(id)))
        .collect())
}

/// The other columns repeat what lists and searches go by.
pub(crate) fn set_published(db: &dyn Database, number: TaskNumber, task: &Task) -> Result<()> {
    db.execute(
        "UPDATE tasks SET published = ?2, agent = ?3, user_title = ?4, branch = ?5 WHERE number = ?1",
        params![number, Json(task), task.agent_name, task.title, task.branch],
    )
}

pub(crate) fn get_if_present(db: &dyn Database, task: TaskNumber) -> Result<Option<TaskRow>> {
    db.optional(&format!("{SELECT} WHERE tasks.number = ?1"), params![task])
}

/// The tasks that the caller's order with this key started, oldest first.
pub fn started_with(db: &dyn Database, caller: &Caller, idempotency_key: &str) -> Result<Vec<TaskNumber>> {
    db.all(
        "SELECT tasks.number FROM tasks INDEXED BY tasks_by_key CROSS JOIN rooms ON rooms.number = room
         WHERE tasks.idempotency_key = ?1 AND owner = ?2 ORDER BY tasks.number",
        params![idempotency_key, caller.owner],
    )
}

/// The other tasks of its room that work in the same checkout and are not archived.
pub(crate) fn neighbours(db: &dyn Database, task: TaskNumber) -> Result<Vec<TaskRow>> {
    let sql = format!(
        "{SELECT} WHERE checkout = (SELECT checkout FROM tasks WHERE number = ?1)
           AND tasks.number != ?1 AND archived_at IS NULL"
    );
    db.all(&sql, params![task])
}

pub(crate) fn of_agent(db: &dyn Database, agent: &AgentRef) -> Result<Option<(TaskNumber, TurnState)>> {
    let row: Option<(TaskNumber, Json<TurnState>)> = db.optional(
        "SELECT task, turn_state FROM task_agents CROSS JOIN tasks ON number = task
         WHERE task_agents.room = ?1 AND task_agents.agent = ?2",
        params![agent.room, agent.name],
    )?;
    Ok(row.map(|(task, Json(state))| (task, state)))
}

/// The id of the room and the name of the agent that last ran one of the caller's conversations.
pub fn agent_of_conversation(
    db: &dyn Database,
    caller: &Caller,
    conversation: &str,
) -> Result<Option<(String, String)>> {
    db.optional(
        "SELECT rooms.id, agent FROM rooms CROSS JOIN tasks ON room = rooms.number
         WHERE conversation = ?1 AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id) LIMIT 1",
        params![conversation, caller.owner, caller.only_room],
    )
}

pub(crate) fn of_conversation(
    db: &dyn Database,
    room: RoomNumber,
    conversation: &str,
) -> Result<Option<TaskNumber>> {
    db.optional(
        "SELECT min(number) FROM tasks WHERE room = ?1 AND conversation = ?2 GROUP BY conversation",
        params![room, conversation],
    )
}

/// Leaves the task without agents, and without its checkout.
pub(crate) fn insert(
    db: &dyn Database,
    id: &str,
    agent: &AgentRef,
    task: &NewTask,
    created_at: Option<Timestamp>,
) -> Result<TaskNumber> {
    db.one(
        "INSERT INTO tasks (id, room, agent, program, conversation, folder, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING number",
        params![id, agent.room, agent.name, task.program, task.conversation, task.folder, created_at],
    )
}

pub(crate) fn add_agent(db: &dyn Database, task: TaskNumber, agent: &AgentRef) -> Result<()> {
    db.execute(
        "INSERT INTO task_agents (room, agent, task, is_archived)
         SELECT ?1, ?2, number, archived_at IS NOT NULL FROM tasks WHERE number = ?3",
        params![agent.room, agent.name, task],
    )
}

/// The task's agents, if it is in this room and a summary may list them.
pub(crate) fn listed_agents(db: &dyn Database, room: RoomNumber, task: TaskNumber) -> Result<Vec<String>> {
    db.all(
        "SELECT agent FROM task_agents INDEXED BY agents_by_task
         WHERE task = ?2 AND room = ?1 AND NOT is_archived AND NOT is_imported",
        params![room, task],
    )
}

/// Since when the hub has seen the task live. `None` for one that it has only imported.
pub(crate) fn live_from(db: &dyn Database, task: TaskNumber) -> Result<Option<Timestamp>> {
    db.one(
        "SELECT iif(is_imported, NULL, coalesce(live_from, created_at, 0))
         FROM tasks LEFT JOIN imported_threads ON task = number WHERE number = ?1",
        params![task],
    )
}

pub(crate) fn set_imported(db: &dyn Database, task: TaskNumber, is_imported: bool) -> Result<()> {
    db.execute("UPDATE tasks SET is_imported = ?2 WHERE number = ?1", params![task, is_imported])?;
    db.execute("UPDATE task_agents SET is_imported = ?2 WHERE task = ?1", params![task, is_imported])
}

pub(crate) fn earlier_names(db: &dyn Database, task: TaskNumber, current: &str) -> Result<Vec<String>> {
    db.all(
        "SELECT agent FROM task_agents WHERE task = ?1 AND agent != ?2 ORDER BY agent",
        params![task, current],
    )
}

pub(crate) fn set_current_agent(db: &dyn Database, task: TaskNumber, name: &str) -> Result<()> {
    db.execute("UPDATE tasks SET agent = ?2 WHERE number = ?1 AND agent != ?2", params![task, name])
}

pub(crate) fn set_conversation(db: &dyn Database, task: TaskNumber, conversation: &str) -> Result<()> {
    db.execute("UPDATE tasks SET conversation = ?2 WHERE number = ?1", params![task, conversation])
}

pub(crate) fn set_turn_state(db: &dyn Database, task: TaskNumber, state: &TurnState) -> Result<()> {
    db.execute("UPDATE tasks SET turn_state = ?2 WHERE number = ?1", params![task, Json(state)])
}

/// An agent that has made no title may give a later prompt as one, which says less of the task than the first did.
pub(crate) fn set_title(db: &dyn Database, task: TaskNumber, title: &str) -> Result<()> {
    db.execute(
        "UPDATE tasks SET title = ?2 WHERE number = ?1 AND title IS NOT ?2
         AND NOT EXISTS (SELECT 1 FROM turns WHERE task = ?1 AND prompt = ?2)",
        params![task, title],
    )
}

pub(crate) fn user_title(db: &dyn Database, task: TaskNumber) -> Result<Option<String>> {
    db.one("SELECT user_title FROM tasks WHERE number = ?1", params![task])
}

pub(crate) fn set_user_title(db: &dyn Database, task: TaskNumber, title: Option<&str>) -> Result<()> {
    db.execute("UPDATE tasks SET user_title = ?2 WHERE number = ?1", params![task, title])
}

pub(crate) fn preamble(db: &dyn Database, task: TaskNumber) -> Result<Option<String>> {
    db.one("SELECT preamble FROM tasks WHERE number = ?1", params![task])
}

pub(crate) fn set_preamble_if_absent(db: &dyn Database, task: TaskNumber, words: &str) -> Result<()> {
    db.execute("UPDATE tasks SET preamble = ?2 WHERE number = ?1 AND preamble IS NULL", params![task, words])
}

pub(crate) fn set_order(
    db: &dyn Database,
    task: TaskNumber,
    model: Option<&str>,
    sibling_group: Option<&str>,
    idempotency_key: Option<&str>,
) -> Result<()> {
    db.execute(
        "UPDATE tasks SET chosen_model = ?2, sibling_group = ?3, idempotency_key = ?4 WHERE number = ?1",
        params![task, model, sibling_group, idempotency_key],
    )
}

pub(crate) fn set_placement(db: &dyn Database, task: TaskNumber, placement: &Placement) -> Result<()> {
    db.execute("UPDATE tasks SET placement = ?2 WHERE number = ?1", params![task, Json(placement)])
}

/// Those that run in a sandbox, archived ones too.
pub fn sandboxed(db: &dyn Database) -> Result<Vec<TaskNumber>> {
    db.all(
        "SELECT task FROM worktrees JOIN tasks ON number = task WHERE placement ->> '$.place' = 'sandbox'",
        &[],
    )
}

pub(crate) fn update_chosen_model(db: &dyn Database, task: TaskNumber, model: &str) -> Result<()> {
    db.execute(
        "UPDATE tasks SET chosen_model = ?2 WHERE number = ?1 AND chosen_model IS NOT ?2",
        params![task, model],
    )
}

pub(crate) fn is_archived(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    let sql = "SELECT 1 FROM task_agents WHERE room = ?1 AND agent = ?2 AND is_archived";
    db.exists(sql, params![agent.room, agent.name])
}

pub(crate) fn is_imported(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    let sql = "SELECT 1 FROM task_agents WHERE room = ?1 AND agent = ?2 AND is_imported";
    db.exists(sql, params![agent.room, agent.name])
}

pub(crate) fn set_archived_at(db: &dyn Database, task: TaskNumber, at: Option<Timestamp>) -> Result<()> {
    db.execute("UPDATE tasks SET archived_at = ?2 WHERE number = ?1", params![task, at])?;
    db.execute("UPDATE task_agents SET is_archived = ?2 WHERE task = ?1", params![task, at.is_some()])
}

pub(crate) fn set_standing(
    db: &dyn Database,
    agent: &AgentRef,
    ended_seq: Option<u64>,
    live_until: Timestamp,
) -> Result<()> {
    db.execute(
        "UPDATE task_agents SET ended_seq = ?3, live_until = ?4
         WHERE room = ?1 AND agent = ?2 AND (ended_seq IS NOT ?3 OR live_until != ?4)",
        params![agent.room, agent.name, ended_seq, live_until],
    )
}

pub(crate) fn set_first_prompt_if_absent(db: &dyn Database, task: TaskNumber, words: &str) -> Result<()> {
    db.execute(
        "UPDATE tasks SET first_prompt = ?2 WHERE number = ?1 AND first_prompt IS NULL",
        params![task, words],
    )
}

pub(crate) fn set_folder_if_absent(db: &dyn Database, task: TaskNumber, folder: &str) -> Result<()> {
    db.execute("UPDATE tasks SET folder = ?2 WHERE number = ?1 AND folder IS NULL", params![task, folder])
}

pub(crate) fn set_branch(db: &dyn Database, task: TaskNumber, branch: Option<&str>) -> Result<()> {
    let branch = branch.map(|branch| redact(branch).into_owned());
    db.execute("UPDATE tasks SET branch = ?2 WHERE number = ?1 AND branch IS NOT ?2", params![task, branch])
}

/// Leaves the branch as it is. Tasks in one worktree of one room share a row of `checkouts`.
pub(crate) fn set_checkout(db: &dyn Database, task: TaskNumber, checkout: &Checkout) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO checkouts (room, repository, worktree, home)
         SELECT room, ?2, ?3, ?4 FROM tasks WHERE number = ?1",
        params![task, checkout.repository, checkout.worktree, checkout.home],
    )?;
    db.execute(
        "UPDATE tasks SET is_checkout_pending = 0, checkout = (
             SELECT number FROM checkouts WHERE room = tasks.room AND repository = ?2 AND worktree = ?3)
         WHERE number = ?1",
        params![task, checkout.repository, checkout.worktree],
    )
}

pub(crate) fn set_checkout_pending(db: &dyn Database, task: TaskNumber, is_pending: bool) -> Result<()> {
    db.execute("UPDATE tasks SET is_checkout_pending = ?2 WHERE number = ?1", params![task, is_pending])
}

/// The folders of the tasks whose checkout has yet to be looked up.
pub fn pending_folders(db: &dyn Database) -> Result<Vec<String>> {
    db.all("SELECT DISTINCT folder FROM tasks WHERE is_checkout_pending AND folder IS NOT NULL", &[])
}

pub(crate) fn pending_in(db: &dyn Database, folder: &str) -> Result<Vec<TaskRow>> {
    db.all(&format!("{SELECT} WHERE is_checkout_pending AND folder = ?1"), params![folder])
}
