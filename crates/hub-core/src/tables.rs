//! All SQL, with a module for each table. These functions store and find rows. One that takes a
//! [`Caller`](crate::Caller) finds only what that may see; all other decisions are made above.
//!
//! Table and column names are those of the released migrations, so some differ from the names in Rust.

pub(crate) mod agent_notes;
pub(crate) mod agent_numbers;
pub(crate) mod approvals;
pub(crate) mod budgets;
pub(crate) mod call_index;
pub(crate) mod calls;
pub(crate) mod checkpoints;
pub(crate) mod commands;
pub(crate) mod conflicts;
pub(crate) mod conversations;
pub(crate) mod cost_sums;
pub(crate) mod costs;
pub(crate) mod edits;
pub(crate) mod held_asks;
pub(crate) mod images;
pub(crate) mod imported;
pub(crate) mod inbox_marks;
pub(crate) mod keys;
pub(crate) mod line_comments;
pub(crate) mod menus;
pub(crate) mod originals;
pub(crate) mod passages;
pub(crate) mod preferences;
pub(crate) mod purge;
pub(crate) mod push;
pub(crate) mod queue;
pub(crate) mod recent;
pub(crate) mod records;
pub(crate) mod reviews;
pub(crate) mod room_state;
pub(crate) mod rooms;
pub(crate) mod runner_orders;
pub(crate) mod runners;
pub(crate) mod storage;
pub(crate) mod task_list;
pub(crate) mod task_records;
pub(crate) mod task_removal;
pub(crate) mod tasks;
pub(crate) mod terminals;
pub(crate) mod tunnels;
pub(crate) mod turns;
pub(crate) mod undos;
pub(crate) mod viewed_files;
pub(crate) mod worktrees;
