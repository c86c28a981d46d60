//! What a task is called: by the user, or else by its agent.

use autopilot_protocol::arguments::one_line;
use autopilot_protocol::room::Invalid;
use autopilot_text::plain::first_characters;
use autopilot_text::redact::redact;

use crate::change::Change;
use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables;
use crate::transaction::Transaction;

/// In characters.
const USER_TITLE_LIMIT: usize = 200;
/// A title that shares this many first characters with a prompt's context is taken to be made of it.
const PREAMBLE_LENGTH: usize = 24;

/// A blank title gives the task its agent's title back.
pub fn rename(tx: &mut Transaction, task: TaskNumber, title: &str) -> Result<()> {
    if title.chars().nth(USER_TITLE_LIMIT).is_some() {
        return Err(Invalid::new("title", format!("must be at most {USER_TITLE_LIMIT} characters")).into());
    }
    let title = redact(&one_line(title)).into_owned();
    tables::tasks::set_user_title(tx.db, task, Some(title.as_str()).filter(|title| !title.is_empty()))?;
    tx.announce(Change::TaskChanged(task));
    Ok(())
}

/// Remembers how the context before a prompt starts, since some agents take the first words they get as a title.
pub(crate) fn note_preamble(db: &dyn Database, agent: &AgentRef, context: &str) -> Result<()> {
    let words = one_line(&redact(context));
    match tables::tasks::of_agent(db, agent)? {
        Some((task, _)) if !words.is_empty() => {
            tables::tasks::set_preamble_if_absent(db, task, first_characters(&words, PREAMBLE_LENGTH))
        }
        _ => Ok(()),
    }
}

pub(crate) fn is_preamble(db: &dyn Database, agent: &AgentRef, title: &str) -> Result<bool> {
    let Some((task, _)) = tables::tasks::of_agent(db, agent)? else { return Ok(false) };
    Ok(tables::tasks::preamble(db, task)?.is_some_and(|preamble| one_line(title).starts_with(&preamble)))
}
