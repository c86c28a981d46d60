//! The client's state and how messages change it.
//!
//! [`Model::update`] is the only way in. It reads no clock and does no I/O: time is an argument and
//! effects are returned, so the window, the browser and `replay --json` all show the same thing.

pub mod bulletin;
pub mod call;
pub mod catch_up;
pub mod code;
pub mod conversation;
pub mod cost;
pub mod find;
pub mod inbox;
pub mod intro;
pub mod launcher;
pub mod markdown;
mod message;
mod model;
pub mod overlay;
pub mod palette;
mod refresh;
pub mod replay;
pub mod repository;
pub mod room;
pub mod rules;
pub mod start;
pub mod stopping;
pub mod storage;
pub mod thread;
pub mod timeline;
pub mod words;

pub use message::{Effect, Message, Notification, ScrollTarget};
pub use model::{Launch, Model, Opening, Screen};
