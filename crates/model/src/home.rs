//! Where the product opens once it knows that there are tasks.

use autopilot_protocol::ids::TaskKey;

use crate::stores::Stores;
use crate::stores::tasks::is_over;

#[derive(Debug, Default)]
pub(crate) struct Home {
    /// Whether the screen shows one pane at a time.
    pub is_narrow: bool,
    /// Whether what shows now only stands in until the hub has listed its tasks, or the user does something.
    pub is_awaited: bool,
}

/// The task that was on screen last, or else the newest that is under way, or else the newest.
pub(crate) fn last_task(stores: &Stores) -> Option<TaskKey> {
    let remembered = stores.preferences.settings().last_task.as_ref();
    let tasks = stores.tasks.iter().filter(|(_, task)| !task.is_archived());
    let (key, _) =
        tasks.max_by_key(|(key, task)| (Some(*key) == remembered, !is_over(task), task.created_at))?;
    Some(key.clone())
}
