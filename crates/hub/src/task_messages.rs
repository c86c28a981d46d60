//! Sends a task's agent a message, and starts that agent again if it has ended.

use autopilot_domain::post::parse_message;
use autopilot_hub_core::{Caller, Error, Result, TaskNumber, Transaction, posts, rooms, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::queue::Image;
use autopilot_protocol::room::{Invalid, NewMessage, Post, Record};
use autopilot_protocol::task::{Task, TaskMessage};
use serde_json::json;

use crate::launcher::Launcher;
use crate::store::Store;

const DEFAULT_SENDER: &str = "you";
const NO_MESSAGES: Error = Error::Conflict(
    "This task's agent cannot be sent messages from here. Write to it where it runs, or continue it here.",
);

/// `along` is part of the transaction that stores the message.
pub(crate) async fn send(
    launcher: &Launcher,
    caller: Caller,
    task: TaskNumber,
    message: TaskMessage,
    idempotency_key: Option<String>,
    along: impl FnOnce(&mut Transaction) -> Result<()> + Send + 'static,
) -> Result<Record> {
    let task = launcher.store.read(move |db| tasks::get(db, task, Timestamp::now())).await?;
    let message = prompt("text", &message.text, &message.images, None, &task.agent_name)?;
    require_reachable(&task)?;
    launcher.wake(caller.clone(), task.room_id.clone(), task.agent_name).await?;
    let record = launcher.store.write(move |tx| {
        let room = rooms::find(tx.db, &caller, &task.room_id)?;
        along(tx)?;
        let extras = posts::Extras { idempotency_key: idempotency_key.as_deref(), bulk: None };
        posts::submit(tx, &caller, room, Post::Message(message), extras, Timestamp::now())
    });
    record.await.map_err(|error| if error == Error::NOT_STEERABLE { NO_MESSAGES } else { error })
}

pub(crate) async fn require_agent_reachable(
    store: &Store,
    caller: &Caller,
    room_id: &str,
    name: &str,
) -> Result<()> {
    let (caller, room_id, name) = (caller.clone(), room_id.to_owned(), name.to_owned());
    let task = store.read(move |db| tasks::of_agent(db, &caller, &room_id, &name, Timestamp::now()));
    task.await?.as_ref().map_or(Ok(()), require_reachable)
}

/// An agent whose folder was deleted under it would go on, and fail at whatever it tried.
pub(crate) fn require_reachable(task: &Task) -> Result<()> {
    if task.is_only_imported() {
        return require_imported_folder(task);
    }
    let folder = task.folder.as_deref().filter(|_| task.worktree.is_some() && task.archived_at.is_none());
    match folder.filter(|folder| !std::path::Path::new(folder).is_dir()) {
        Some(folder) => Err(Error::Obstructed(format!(
            "The task's worktree is no longer at {folder:?}. Restore the task to make it again."
        ))),
        None => Ok(()),
    }
}

/// A program finds a session by the folder that it ran in.
fn require_imported_folder(task: &Task) -> Result<()> {
    match &task.folder {
        Some(folder) if std::path::Path::new(folder).is_dir() => Ok(()),
        Some(folder) => Err(Error::Obstructed(format!(
            "This session ran in {folder:?}, which is gone. Make that folder again to resume it."
        ))),
        None => {
            Err(Error::Conflict("This session's files do not say where it ran, so it cannot be resumed."))
        }
    }
}

/// It is held to the same limits as a message that is posted to a room.
pub(crate) fn prompt(
    field: &'static str,
    text: &str,
    images: &[Image],
    sender: Option<&str>,
    to: &str,
) -> Result<NewMessage, Invalid> {
    let body =
        json!({"sender": sender.unwrap_or(DEFAULT_SENDER), "content": text, "images": images, "to": to});
    parse_message(body.to_string().as_bytes())
        .map_err(|invalid| if invalid.field == "content" { Invalid { field, ..invalid } } else { invalid })
}
