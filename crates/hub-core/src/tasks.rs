//! Tasks, turns and checkouts.
//!
//! Every agent in a room has a task. Each record is applied to its task in the transaction that stores it,
//! whichever way it came, so that tasks never disagree with the log.

mod archived;
mod checkouts;
mod lifecycle;
mod list;
mod pages;
mod progress;
mod summary;
mod titles;
mod turns;
mod worktrees;

pub use crate::tables::task_list::{are_any_live, is_visible};
pub use crate::tables::tasks::{
    NewTask, Placement, agent_of_conversation, exists, find, of_room, pending_folders, sandboxed,
    started_with,
};
pub use crate::tables::turns::after as turns_after;
pub use crate::tables::worktrees::{
    OwnWorktree, SetUpState, WorktreeLayout, accept_set_up, branches_in, get as worktree, is_set_up_accepted,
};
pub(crate) use archived::{require_current, set_archived_at, unarchive_on_activity};
pub use checkouts::{observe_checkout, resolve_pending};
pub(crate) use lifecycle::{
    abandon_turn, apply_prompt, apply_record, delete_message, set_conversation, start_or_resume,
};
pub use list::list;
pub(crate) use list::{Standing, store_standing};
pub use pages::{calls, records};
pub(crate) use progress::is_busy;
pub use progress::progress;
pub use summary::{get, of_agent};
pub use titles::rename;
pub(crate) use titles::{is_preamble, note_preamble};
pub(crate) use turns::{Signal, TurnChange, advance as advance_turns};
pub(crate) use worktrees::free_port;
pub use worktrees::{NO_PORT, require_alone, settle_set_up};
