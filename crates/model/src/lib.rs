//! The client's state and how messages change it.
//!
//! [`Model::update`] is the only way in. It reads no clock and does no I/O: time is an argument and
//! effects are returned, so the window, the browser and `replay --json` all show the same thing.
//!
//! - [`stores`] hold what the backends said, by id, for any screen to read.
//! - [`screens`] and [`modals`] each own their state and their messages.
//! - [`command`] is the one table behind the palette, the keys and the list of shortcuts.
//!
//! This crate is internal to Autopilot. Only the items that `AutopilotChatPane`'s methods name are stable.

mod action;
mod announcer;
pub mod browser;
pub mod bulletin;
pub mod calendar;
pub mod call;
pub mod catch_up;
pub mod changes;
pub mod code;
pub mod command;
pub mod composer;
mod context;
pub mod conversation;
mod cycle;
mod effect;
mod exploring;
mod filter;
pub mod find;
pub mod hit_visit;
mod home;
mod ids;
pub mod intro;
pub mod keys;
mod location;
pub mod markdown;
mod message;
pub mod modals;
mod model;
mod opening;
pub mod overlay;
pub mod people;
pub mod period;
mod refresh;
pub mod replay;
pub mod repository;
pub mod screens;
pub mod sidebar;
pub mod storage;
pub mod stores;
pub mod thread;
mod throttle;
pub mod toast;
mod update;
pub mod words;

pub use action::{Action, RoomAction, TaskAction};
pub use effect::{Decode, Effect, FocusTarget, Notification, ScrollTarget, SignInFor, Timer};
pub use ids::{ConversationId, ThreadId};
pub use message::{FileMessage, Message, ThreadMessage};
pub use model::{Launch, Model};
pub use opening::Opening;
