//! Sends a task's agent a message, and starts that agent again if it has ended.

use autopilot_domain::post::parse_message;
use autopilot_hub_core::{Caller, Error, Result, TaskNumber, Transaction, posts, rooms, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::queue::Image;
use autopilot_protocol::room::{Invalid, NewMessage, Post, Record};
use autopilot_protocol::task::TaskMessage;
use serde_json::json;

use crate::hosts::{AgentHost, Store};
use crate::steering::Named;

const DEFAULT_SENDER: &str = "you";
const NO_MESSAGES: Error = Error::Conflict(
    "This task's agent cannot be sent messages from here. Write to it where it runs, or continue it here.",
);

/// `along` is part of the transaction that stores the message.
pub async fn send(
    host: &impl AgentHost,
    caller: Caller,
    task: TaskNumber,
    message: TaskMessage,
    idempotency_key: Option<String>,
    along: impl FnOnce(&mut Transaction) -> Result<()> + Send + 'static,
) -> Result<Record> {
    let task = host.store().read(move |db| tasks::get(db, task, Timestamp::now())).await?;
    let message = prompt("text", &message.text, &message.images, None, &task.agent_name)?;
    host.require_reachable(&task)?;
    Named { caller: caller.clone(), room_id: task.room_id.clone(), agent: task.agent_name }
        .wake(host)
        .await?;
    let record = host.store().write(move |tx| {
        let room = rooms::find(tx.db, &caller, &task.room_id)?;
        along(tx)?;
        let extras = posts::Extras { idempotency_key: idempotency_key.as_deref(), bulk: None };
        posts::submit(tx, &caller, room, Post::Message(message), extras, Timestamp::now())
    });
    record.await.map_err(|error| if error == Error::NOT_STEERABLE { NO_MESSAGES } else { error })
}

/// It is held to the same limits as a message that is posted to a room.
pub fn prompt(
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
