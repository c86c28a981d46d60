//! Tasks, turns and checkouts.
//!
//! Every agent in a room has a task. Each record is applied to its task in the transaction that stores it,
//! whichever way it came, so that tasks never disagree with the log.

mod checkouts;
mod lifecycle;
mod pages;
mod summary;
mod turns;

pub use checkouts::{observe_checkout, resolve_pending};
pub(crate) use lifecycle::{abandon_turn, apply_record, set_conversation, start_or_resume};
pub use pages::{calls, records};
pub use summary::{TaskFilter, get, list};

pub use crate::tables::tasks::{NewTask, agent_of_conversation, find, pending_folders};
pub use crate::tables::turns::after as turns_after;
